"""Diarization error rate as NIST's md-eval computes it, Jaccard error rate and Cohen's kappa."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from diarist.cluster.matching import best_pairs
from diarist.core.spans import Span
from diarist.core.units import Floats, Ints, Seconds
from diarist.results.diarization import Diarization


@dataclass(frozen=True)
class Totals:
    """Fields that add up: the sum of several recordings' totals is their pooled score."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Score(Totals):
    """Errors in seconds of speaker time."""

    speech: Seconds = 0
    missed: Seconds = 0
    false_alarm: Seconds = 0
    confusion: Seconds = 0
    jaccard_errors: float = 0
    """Summed over the reference's speakers."""
    reference_speakers: int = 0
    hypothesis_speakers: int = 0
    differing: Seconds = 0
    """The time, not speaker time, in which the two sides differ at all."""
    differing_by_chance: Seconds = 0

    @property
    def der(self) -> float:
        """In percent."""
        return percent(self.missed + self.false_alarm + self.confusion, self.speech)

    @property
    def jer(self) -> float:
        """In percent."""
        if not self.reference_speakers:
            return percent(self.hypothesis_speakers, 0)
        return percent(self.jaccard_errors, self.reference_speakers)

    @property
    def kappa(self) -> float:
        """Cohen's: 1 for full agreement, and 0 for no more than chance gives."""
        return (
            1 - self.differing / self.differing_by_chance
            if self.differing_by_chance > 1e-9
            else 1.0
        )


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 100.0 * (part > 0)


class Pieces:
    """Time cut at every edge, so that nothing changes inside a piece."""

    def __init__(self, *span_lists: Iterable[Span]) -> None:
        edges = [edge for spans in span_lists for span in spans for edge in span]
        self.edges = np.unique([0.0, *edges])
        self.seconds: Floats = np.diff(self.edges)

    @classmethod
    def cutting(
        cls,
        reference: Diarization,
        hypothesis: Diarization,
        collar: Seconds,
        uem: Sequence[Span] | None,
    ) -> Pieces:
        turns = ((turn.start, turn.end) for result in (reference, hypothesis) for turn in result)
        return cls(turns, _collars(reference, collar), uem or [])

    def _indices(self, spans: Sequence[Span]) -> Ints:
        return np.searchsorted(self.edges, np.reshape(spans, (-1, 2)))

    def depth(self, spans: Sequence[Span]) -> Ints:
        """How many of the spans cover each piece."""
        opened, closed = (np.bincount(i, minlength=len(self.edges)) for i in self._indices(spans).T)
        return np.cumsum(opened - closed)[:-1]

    def activity(self, speakers: Mapping[str, Sequence[Span]]) -> csr_array:
        """1 where a speaker talks, as [speaker, piece]."""
        first, stop = self._indices([span for spans in speakers.values() for span in spans]).T
        lengths = stop - first
        owners = np.repeat(np.arange(len(speakers)), np.fromiter(map(len, speakers.values()), int))
        pieces = np.arange(lengths.sum()) + np.repeat(first - np.cumsum(lengths) + lengths, lengths)
        cells = np.ones(len(pieces)), (np.repeat(owners, lengths), pieces)
        return csr_array(cells, shape=(len(speakers), len(self.seconds)))


def _collars(reference: Diarization, collar: Seconds) -> list[Span]:
    edges = (edge for turn in reference for edge in (turn.start, turn.end)) if collar else ()
    return [(max(0, edge - collar), edge + collar) for edge in edges]


def scored_seconds(
    pieces: Pieces,
    reference: Diarization,
    talking: Ints,
    collar: Seconds,
    skip_overlap: bool,
    uem: Sequence[Span] | None,
) -> tuple[Floats, Floats]:
    """How much of each piece is inside the UEM, and how much is left after what is forgiven."""
    evaluated = pieces.seconds * (1 if uem is None else pieces.depth(uem) > 0)
    forgiven = (pieces.depth(_collars(reference, collar)) > 0) | ((talking > 1) & skip_overlap)
    return evaluated, evaluated * ~forgiven


class Alignment:
    """Two labellings cut into the same pieces, with their speakers paired.

    `collar` is forgiven on each side of every reference boundary. Speakers are paired to give the
    least error, or with `by_name` only where their names agree.
    """

    def __init__(
        self,
        reference: Diarization,
        hypothesis: Diarization,
        *,
        collar: Seconds = 0,
        skip_overlap: bool = False,
        uem: Sequence[Span] | None = None,
        by_name: bool = False,
    ) -> None:
        truth, guess = reference.spans(), hypothesis.spans()
        self.reference_names, self.hypothesis_names = list(truth), list(guess)
        if uem is None:  # silence adds no error, but it is a label that the two agree on
            sides = [side for side in (reference, hypothesis) if side.duration] or [reference]
            start = min(min([side.start, *(t.start for t in side.turns[:1])]) for side in sides)
            ends = [end for own in (*truth.values(), *guess.values()) for _, end in own[-1:]]
            uem = [(start, max([*ends, *(side.end for side in sides)]))]
        self.pieces = pieces = Pieces.cutting(reference, hypothesis, collar, uem)
        self.said, self.heard = said, heard = pieces.activity(truth), pieces.activity(guess)
        evaluated, self.scored = scored_seconds(
            pieces, reference, said.sum(axis=0), collar, skip_overlap, uem
        )
        if by_name:
            column_of = {name: column for column, name in enumerate(guess)}
            pairs = [(row, column_of[name]) for row, name in enumerate(truth) if name in column_of]
            self.rows, self.columns = np.array(pairs, int).reshape(-1, 2).T
        else:  # like md-eval, pair the speakers before anything is forgiven
            self.rows, self.columns = best_pairs(said.multiply(evaluated) @ heard.T)

    def categories(self) -> Ints:
        """[side, piece]: a number for each set of people who talk, the same on both sides."""
        count = len(self.scored)
        people = np.arange(len(self.hypothesis_names)) + len(self.reference_names)
        people[self.columns] = self.rows
        places: dict[int, list[Ints]] = {}
        for offset, activity, owners in (
            (0, self.said, range(len(self.reference_names))),
            (count, self.heard, people.tolist()),
        ):
            for person, (first, stop) in zip(owners, pairwise(activity.indptr), strict=True):
                places.setdefault(person, []).append(activity.indices[first:stop] + offset)
        numbers, unused = np.zeros(2 * count, np.int64), 1
        for own in map(np.concatenate, places.values()):  # each person parts the sets in two
            before, fresh = np.unique(numbers[own], return_inverse=True)
            numbers[own], unused = unused + fresh, unused + len(before)
        return numbers.reshape(2, count)


def score_alignment(aligned: Alignment) -> Score:
    said, heard, scored = aligned.said, aligned.heard, aligned.scored
    rows, columns = aligned.rows, aligned.columns
    talking, found = said.sum(axis=0), heard.sum(axis=0)
    agreed = said[rows].multiply(heard[columns]) @ scored
    said_seconds, heard_seconds = said @ scored, heard @ scored
    either = said_seconds[rows] + heard_seconds[columns] - agreed
    speakers = int(np.count_nonzero(said_seconds))
    categories, total = aligned.categories(), max(scored.sum(), 1e-12)
    first, second = (np.bincount(c, scored, categories.max(initial=0) + 1) for c in categories)
    return Score(
        speech=float(talking @ scored),
        missed=float(np.maximum(talking - found, 0) @ scored),
        false_alarm=float(np.maximum(found - talking, 0) @ scored),
        confusion=max(0.0, float(np.minimum(talking, found) @ scored - agreed.sum())),
        jaccard_errors=max(0.0, speakers - float(np.sum(agreed / np.maximum(either, 1e-12)))),
        reference_speakers=speakers,
        hypothesis_speakers=int(np.count_nonzero(heard_seconds)),
        differing=float((categories[0] != categories[1]) @ scored),
        differing_by_chance=float(first @ (total - second) / total),
    )
