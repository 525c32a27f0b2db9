"""Find runs of spoken digits among words, to silence them or to mask them.

A number that is missed is a leak and one too many is a nuisance, so every doubt counts as a number.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from diarist.core.records import Event
from diarist.core.spans import Span, join_spans, subtract, touching
from diarist.core.units import Seconds
from diarist.core.words import Segment, Word, join_texts
from diarist.results.transcript import Transcript

MASK = "###"
LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "da")
"""Those whose number words text2num reads."""

_MIN_DIGITS = 3  # a card's security code
_MAX_PAUSE_SECONDS = 6.0  # to find the place on the card, or to wait for "go ahead"
_MAX_WORDS_BETWEEN = 3  # "sorry, I mean", or a digit that was misheard
_MAX_MISHEARD_WORDS = 2  # "I know" for "nine oh"
_BREATH_SECONDS = 0.7
_MARGIN_SECONDS = 0.3  # a word's edges are seldom further off
_MAX_UNHEARD_SECONDS = 15.0  # a whole card number, slowly

_PIECE = re.compile(rf"{MASK}|\d+|[^\W\d_]+")
_ASIDE = re.compile(r"u+h+|u+m+|e+r+m?|a+h+|m*h?m+|huh|ok|okay|yeah|yes|and|dash|then")
# These add a digit beside a number, and are common words elsewhere.
_BESIDE_A_NUMBER = dict.fromkeys(("oh", "naught", "aught", "meia"), 1)
_BESIDE_A_NUMBER |= dict.fromkeys(("double", "doble", "doppel", "doppio", "dubbel"), 1)
_BESIDE_A_NUMBER |= {"triple": 2, "treble": 2, "quadruple": 3}
_SOUNDS_ALIKE = re.compile(r"won|to|too|tree|for|fore|sex|ate|nein")


class _Heard(NamedTuple):
    place: tuple[int, int]
    """The index of its segment, and its own there."""
    start: Seconds
    end: Seconds
    speaker: str | None
    digits: int
    doubtful: bool
    """It may be a digit, or part of a number."""
    beside: int
    """The digits that it adds to a number next to it, as "oh" and "double" do."""
    aside: bool


def number_spans(transcript: Transcript) -> list[Span]:
    """When a number may be sounding.

    A recogniser drops digits, mishears them and times them badly. So each run is widened over
    its speakers' talk, as far as their nearest sentence of real words.
    """
    words, talk = _heard(transcript), transcript.timeline().spans()
    sentences, spans = _sentences(words), list[Span]()
    for first, last, speakers in _runs(words):
        start, end = words[first].start, max(word.end for word in words[first : last + 1])
        low, high = start - _MAX_UNHEARD_SECONDS, end + _MAX_UNHEARD_SECONDS
        theirs = _during(talk, speakers, low, high)
        others = _during(sentences, sentences.keys() - speakers, low, high)
        said = _during(sentences, speakers, low, high)
        low = max([low, *(min(b, start) for a, b in said if a < start)])
        high = min([high, *(max(a, end) for a, b in said if b > end)])
        unheard = [(max(a, low), min(b, high)) for a, b in touching(theirs, low, high)]
        near = join_spans([(start, end), *unheard], _MAX_PAUSE_SECONDS)
        # The other party's question between two numbers can stay.
        spans += subtract(touching(near, start, end + 1e-6), subtract(others, theirs))
        spans += ((word.start, word.end) for word in words[first : last + 1] if word.digits)
    return join_spans((max(0, a - _MARGIN_SECONDS), b + _MARGIN_SECONDS) for a, b in spans)


def _sentences(words: Sequence[_Heard]) -> dict[str, list[Span]]:
    """When each speaker says more words in one breath than misheard digits would make."""
    groups: dict[str, list[list[_Heard]]] = defaultdict(lambda: [[]])
    for word in words:
        own = groups[word.speaker or ""]
        if word.digits or (own[-1] and word.start - own[-1][-1].end > _BREATH_SECONDS):
            own.append([])
        if not word.digits:
            own[-1].append(word)
    return {
        speaker: join_spans(
            (group[0].start, group[-1].end)
            for group in own
            if sum(not (word.aside or word.doubtful) for word in group) > _MAX_MISHEARD_WORDS
        )
        for speaker, own in groups.items()
    }


def _during(
    spans: Mapping[str, list[Span]], speakers: Iterable[str | None], start: Seconds, end: Seconds
) -> list[Span]:
    return join_spans(s for who in speakers for s in touching(spans.get(who or "", []), start, end))


def masked(transcript: Transcript) -> Transcript:
    """Other tools' fields repeat the text, as tokens too, so only their plain figures are kept."""
    words = _heard(transcript)
    hidden = {
        word.place
        for first, last, speakers in _runs(words)
        for word in words[first : last + 1]
        if word.digits or word.doubtful or (word.speaker in speakers and not word.aside)
    }

    def cleaned(index: int, segment: Segment) -> Segment:
        own = (
            replace(_masked(word) if (index, i) in hidden else word, fields=_figures(word.fields))
            for i, word in enumerate(segment.words)
        )
        return replace(segment, words=tuple(own), fields=_figures(segment.fields))

    segments = tuple(cleaned(index, segment) for index, segment in enumerate(transcript))
    fields = _figures(transcript.fields)
    if "text" in transcript.fields:
        fields["text"] = join_texts(segment.text for segment in segments)
    if (result := transcript.diarization) is not None:
        unkeyed = (Event(e.start, e.end, e.kind.partition(":")[0]) for e in result.events)
        result = result.replace(events=unkeyed)
    return replace(transcript, segments=segments, fields=fields, diarization=result)


def _masked(word: Word) -> Word:
    return replace(word, text=re.sub(r"\w(?:.*\w)?", MASK, word.text, flags=re.DOTALL))


def _figures(fields: Mapping[str, Any] | None) -> dict[str, Any]:
    kept = "id seek duration temperature avg_logprob compression_ratio no_speech_prob probability"
    return {
        k: v for k, v in (fields or {}).items() if k in kept.split() and type(v) in (int, float)
    }


def _heard(transcript: Transcript) -> list[_Heard]:
    """In order of time. A word with no times of its own may be anywhere in its segment."""
    found = []
    for index, segment in enumerate(transcript):
        language = segment.language or transcript.language
        languages = (language, "en") if language in LANGUAGES else LANGUAGES
        for i, (word, span) in enumerate(zip(segment.words, segment.word_spans(), strict=True)):
            kind = _read(word.text, languages)
            edges = span if word.start is not None else (segment.start, segment.end)
            found.append(
                (span[0], _Heard((index, i), *edges, word.speaker or segment.speaker, *kind))
            )
    return [word for _, word in sorted(found, key=lambda item: item[0])]


@lru_cache(1 << 14)
def _read(text: str, languages: Sequence[str]) -> tuple[int, bool, int, bool]:
    """The last four fields of `_Heard`."""
    pieces = _PIECE.findall(unicodedata.normalize("NFKC", text).casefold())
    digits = sum(_digits(piece, languages) for piece in pieces)
    beside = sum(_BESIDE_A_NUMBER.get(piece, 0) for piece in pieces)
    doubtful = bool(beside) or any(map(_SOUNDS_ALIKE.fullmatch, pieces))
    return digits + beside * bool(digits), doubtful, beside, all(map(_ASIDE.fullmatch, pieces))


def _digits(piece: str, languages: Sequence[str]) -> int:
    from text_to_num import text2num  # type: ignore[import-untyped]

    if numerals := sum(c.isnumeric() or c in "#幺两" for c in piece):  # Chinese ones too
        return numerals
    if languages is LANGUAGES and (_ASIDE.fullmatch(piece) or _SOUNDS_ALIKE.fullmatch(piece)):
        return 0  # "um" and "to" count only where the text is known to be Portuguese or Danish
    for language in languages:
        with suppress(ValueError):
            return len(str(text2num(piece, language)))
    return 0


def _runs(words: Sequence[_Heard]) -> Iterator[tuple[int, int, set[str | None]]]:
    """The first and last word of each run, and who says it.

    Anybody's digits carry a run on, as they are read back or given to the wrong speaker.
    """
    for indices in _chains(words):
        speakers = {words[index].speaker for index in indices}
        first, last = _widened(words, indices[0], -1), _widened(words, indices[-1], 1)
        run = words[first : last + 1]
        digits = sum(word.digits or word.beside for word in run)
        if len(indices) > 1:  # "4 to 7" may be 427, but "for 25 dollars" is no run
            digits += sum(word.doubtful and not (word.digits or word.beside) for word in run)
        if digits >= _MIN_DIGITS:
            yield first, last, speakers


def _chains(words: Sequence[_Heard]) -> list[list[int]]:
    """The indices of numbers that follow each other closely."""
    chains: list[list[int]] = []
    between = Counter[str | None]()
    for index, word in enumerate(words):
        if not word.digits:
            between[word.speaker] += not (word.aside or word.doubtful)
            continue
        last = words[chains[-1][-1]] if chains else None
        if (
            last
            and word.start - last.end <= _MAX_PAUSE_SECONDS
            and max(between[word.speaker], between[last.speaker]) <= _MAX_WORDS_BETWEEN
        ):
            chains[-1].append(index)
        else:
            chains.append([index])
        between.clear()
    return chains


def _widened(words: Sequence[_Heard], index: int, step: int) -> int:
    while 0 <= index + step < len(words) and words[index + step].doubtful:
        early, late = words[min(index, index + step)], words[max(index, index + step)]
        if words[index + step].digits or late.start - early.end > _MAX_PAUSE_SECONDS:
            break
        index += step
    return index
