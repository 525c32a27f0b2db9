"""Word error rate, and the same with speakers: concatenated minimum-permutation WER (cpWER)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from diarist.analysis.score import Totals, percent
from diarist.cluster.matching import best_pairs
from diarist.core.errors import OptionError, require_extra
from diarist.core.spans import Span, join_spans
from diarist.core.timeline import Timeline
from diarist.core.words import Segment, split_words

MAX_WORDS = 200_000
"""In one recording: about twenty hours of talk. Aligning takes time by the square of this."""

_NOTE = re.compile(r"\[[^\[\]]*\]|<[^<>]*>|\([^()]*\)")  # such as [music]: nobody said it
_BRACKETS = str.maketrans("[]<>()", "      ")
_APOSTROPHES = str.maketrans("\u2019\u02bc", "''")


@dataclass(frozen=True)
class WordScore(Totals):
    """Counts of words after normalising. Those that begin `cp_` take the speakers into account."""

    reference_words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    cp_substitutions: int = 0
    cp_deletions: int = 0
    cp_insertions: int = 0

    @property
    def wer(self) -> float:
        """In percent."""
        return percent(self.substitutions + self.deletions + self.insertions, self.reference_words)

    @property
    def cpwer(self) -> float:
        """In percent."""
        errors = self.cp_substitutions + self.cp_deletions + self.cp_insertions
        return percent(errors, self.reference_words)


def score_words(
    reference: Timeline, hypothesis: Timeline, *, uem: Sequence[Span] | None = None
) -> WordScore:
    """WER takes the segments in order of time; cpWER pairs speakers to give the least error."""
    require_extra("meeteval", "transcribe")
    english = _is_english(reference)
    said, said_by = _streams(reference, uem, english)
    heard, heard_by = _streams(hypothesis, uem, english)
    # Somebody without a partner is paired with silence.
    size = max(len(said_by), len(heard_by))
    said_by, heard_by = (side + [[]] * (size - len(side)) for side in (said_by, heard_by))
    edits = np.reshape([[_edits(a, b) for b in heard_by] for a in said_by], (size, size, 3))
    errors = edits.sum(axis=2)
    rows, columns = best_pairs(errors.max(initial=0) + 1 - errors)
    return WordScore(len(said), *_edits(said, heard), *map(int, edits[rows, columns].sum(axis=0)))


def normalize(text: str, *, english: bool) -> list[str]:
    """The words that are compared. Digits count one by one, as do Chinese and Japanese signs.

    >>> normalize("Um, it's forty-two Colours!", english=True)
    ['it', 'is', '4', '2', 'colors']
    """
    text = unicodedata.normalize("NFKC", text).translate(_APOSTROPHES).translate(_BRACKETS)
    if english:
        text = re.sub(r"\bone\b", "1", _english_normalizer()(text))  # it spells out a lone 1
    kept = "".join(map(_letter_or_space, text.casefold()))
    return [word.text.strip() for word in split_words(re.sub(r"\d", r" \g<0> ", kept))]


@cache
def _letter_or_space(character: str) -> str:
    kind = unicodedata.category(character)
    return character if kind[0] in "LMN" else "" if kind == "Cf" else " "


@cache
def _english_normalizer() -> Callable[[str], str]:
    require_extra("whisper_normalizer", "transcribe")
    from whisper_normalizer.english import EnglishTextNormalizer  # type: ignore[import-untyped,unused-ignore]

    normalizer: Callable[[str], str] = EnglishTextNormalizer(compat="whisper")
    return normalizer


def _is_english(reference: Timeline) -> bool:
    """The reference alone decides, so that every hypothesis is scored by the same rules."""
    if reference.language:
        return reference.language.lower().split("-")[0] in {"en", "eng", "english"}
    letters = [c for segment in reference.segments for c in segment.text if c.isalpha()]
    return sum(map(str.isascii, letters)) >= 0.995 * len(letters)  # a few foreign names may occur


def _streams(
    result: Timeline, uem: Sequence[Span] | None, english: bool
) -> tuple[list[str], list[list[str]]]:
    """Everybody's words, and each speaker's. A number may run on across segments."""
    segments: Sequence[Segment] = result.segments
    if uem is not None:
        segments = [s for span in join_spans(uem) for s in result.crop(*span).segments]
    if sum(len(segment.words) for segment in segments) > MAX_WORDS:
        raise OptionError(f"{result.name}: more than {MAX_WORDS:,} words cannot be scored at once")
    texts: dict[str | None, list[str]] = {}
    everybody = []
    for segment in sorted(segments, key=lambda segment: segment.start):
        everybody.append(_NOTE.sub(" ", segment.text))
        for speaker, words in groupby(segment.words, lambda word: word.speaker):
            text = "".join(word.text for word in words)
            texts.setdefault(speaker or segment.speaker, []).append(_NOTE.sub(" ", text))
    whole, *own = (normalize(" ".join(t), english=english) for t in (everybody, *texts.values()))
    return whole, own


def _edits(said: list[str], heard: list[str]) -> tuple[int, int, int]:
    from meeteval.wer.wer.siso import siso_word_error_rate  # type: ignore[import-untyped,unused-ignore]

    found = siso_word_error_rate(" ".join(said), " ".join(heard))
    return found.substitutions, found.deletions, found.insertions
