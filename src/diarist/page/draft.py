"""A result in the form that the editor changes. `editor/src/model/draft.ts` is its twin.

Every item has an id, so that an edit names only what it touches, and a speaker can be renamed
without touching anything else.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, count

from diarist.core import records, words
from diarist.core.units import Seconds
from diarist.core.words import Segment, space_between, split_words
from diarist.results.diarization import Diarization

# A paragraph ends at a pause that a listener would notice, or once it is a screenful on a phone.
_PARAGRAPH_PAUSE_SECONDS = 2
_PARAGRAPH_WORDS = 80
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]+")


@dataclass(frozen=True)
class Speaker:
    id: str
    name: str
    order: int


@dataclass(frozen=True)
class Turn:
    id: str
    speaker: str
    start: Seconds
    end: Seconds
    confidence: float | None
    channel: int | None


@dataclass(frozen=True)
class Word:
    text: str
    start: Seconds
    end: Seconds
    score: float | None
    typed: bool


@dataclass(frozen=True)
class Paragraph:
    id: str
    speaker: str
    start: Seconds
    end: Seconds
    words: list[Word]


@dataclass(frozen=True)
class Draft:
    speakers: list[Speaker]
    turns: list[Turn]
    paragraphs: list[Paragraph]


def draft_of(result: Diarization, prefix: str = "") -> Draft:
    """Ids begin with `prefix`, and are the same for the same result."""
    names = dict.fromkeys([*result.speakers, *(_speaker_of(s) for s in result.segments if s.words)])
    speakers = [Speaker(f"{prefix}s{order}", name, order) for order, name in enumerate(names)]
    return draft_with(result, speakers, {speaker.name: speaker.id for speaker in speakers}, prefix)


def draft_with(
    result: Diarization,
    speakers: list[Speaker],
    ids: Mapping[str, str],
    prefix: str,
    breaks: Collection[Seconds] = (),
) -> Draft:
    """`ids` gives the speaker for each of the result's labels. A paragraph begins at each break.

    With no words at all, each turn gets an empty paragraph to type into.
    """
    fresh = (f"{prefix}{number:06d}" for number in count())
    turns = [
        Turn(next(fresh), ids[t.speaker], t.start, t.end, t.confidence, t.channel) for t in result
    ]
    paragraphs = [
        Paragraph(
            next(fresh),
            ids[_speaker_of(group[0])],
            min(group[0].start, said[0].start),
            max(*(segment.end for segment in group), said[-1].end),
            said,
        )
        for group in _grouped(result.segments, breaks)
        if (said := _words_of(group))
    ]
    blanks = (Paragraph(next(fresh), turn.speaker, turn.start, turn.end, []) for turn in turns)
    return Draft(speakers, turns, sorted(paragraphs or blanks, key=lambda p: p.start))


def result_of(draft: Draft, frame: Diarization) -> Diarization:
    """`frame` with the draft's turns and words in place of its own."""
    names = {speaker.id: speaker.name for speaker in draft.speakers}
    return frame.replace(
        turns=(
            records.Turn(t.start, t.end, names[t.speaker], t.confidence, t.channel)
            for t in draft.turns
        ),
        segments=[
            segment
            for paragraph in draft.paragraphs
            if (segment := _segment_of(paragraph, names[paragraph.speaker])).words
        ],
    )


def _speaker_of(segment: Segment) -> str:
    return segment.speaker or records.OTHER


def _grouped(segments: Iterable[Segment], breaks: Collection[Seconds]) -> Iterator[list[Segment]]:
    group: list[Segment] = []
    length = 0
    for segment in sorted((s for s in segments if s.words), key=lambda s: s.start):
        if group and (
            segment.speaker != group[-1].speaker
            or segment.start - group[-1].end > _PARAGRAPH_PAUSE_SECONDS
            or segment.start in breaks
            or length >= _PARAGRAPH_WORDS
        ):
            yield group
            group, length = [], 0
        group.append(segment)
        length += len(segment.words)
    if group:
        yield group


def _words_of(segments: list[Segment]) -> list[Word]:
    """Cut as the editor cuts typed text, which is not always as the recogniser did."""
    texts: list[str] = []
    for segment in segments:
        first, *rest = (_BREAKS.sub(" ", word.text) for word in segment.words)
        texts += [space_between(texts[-1] if texts else "", first) + first, *rest]
    spans = [span for segment in segments for span in segment.word_spans()]
    scores = [word.confidence for segment in segments for word in segment.words]
    edges = list(accumulate(map(len, texts), initial=0))
    # Where each piece's letters begin: the space before them takes no time.
    firsts = [end - len(text.lstrip()) for end, text in zip(edges[1:], texts, strict=True)]

    def time_at(letter: int, piece: int) -> Seconds:
        start, end = spans[piece]
        share = (letter - firsts[piece]) / max(1, len(texts[piece].strip()))
        return round(start + (end - start) * min(share, 1), 3)

    made: list[Word] = []
    stop = 0
    for token in split_words("".join(texts)):
        stop += len(token.text)
        letters = token.text.lstrip()
        low, high = (bisect_right(edges, at) - 1 for at in (stop - len(letters), stop - 1))
        start = time_at(stop - len(letters), low)
        known = [round(score, 3) for score in scores[low : high + 1] if score is not None]
        text = f" {letters}" if made and letters != token.text else letters
        made.append(
            Word(text, start, max(start, time_at(stop, high)), min(known, default=None), False)
        )
    return made


def _segment_of(paragraph: Paragraph, name: str) -> Segment:
    said = [word for word in paragraph.words if word.text.strip()]
    texts = [_BREAKS.sub(" ", word.text).rstrip() for word in said]
    made = (
        words.Word(text if i else text.lstrip(), w.start, w.end, name, confidence=w.score)
        for i, (w, text) in enumerate(zip(said, texts, strict=True))
    )
    return Segment(paragraph.start, paragraph.end, tuple(made), name)
