"""How many people there are, and whose each piece of speech is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, agglomerate, compact
from diarist.cluster.cooccurrence import Cooccurrence
from diarist.cluster.groups import Groups
from diarist.cluster.kmeans import group_sums
from diarist.core.options import Count
from diarist.core.units import Floats, Ints, Mask

_MAX_FIRST_GROUPS = 800
_SPEAKER_SECONDS, _MUCH_SECONDS = 2, 40
_USUAL_DISAGREEMENT = 0.15
_MIN_MOVING_SIMILARITY = 0.55
_MIN_ALONENESS, _MAX_AGREEMENT = 0.82, 0.65


@dataclass(frozen=True)
class Calibration:
    """The similarity below which two long groups are two people, and what raises it."""

    threshold: float
    narrowband: float
    """The telephone band makes everybody more alike."""
    last_pair: float
    """Most recordings hold at least two people."""
    disagreement: float
    """The weight of the segmentation's opinion."""
    sure_gain: float
    """Joins this good are made before pieces are moved, which would sharpen a false split."""
    brevity_seconds: float
    """This over the shorter group's length is how much less alike the two may be.

    It counts double on a telephone, where a few words say less.
    """
    continuity: float
    """The weight of two groups following each other without a pause."""

    def joining_similarity(self, *, narrowband: bool) -> float:
        return self.threshold + self.narrowband * narrowband


@dataclass(frozen=True)
class EmbeddingSpace:
    """The pieces as one voice model sees them, and its say in each kind of decision."""

    pieces: Groups
    joining_share: float
    moving_share: float


@dataclass(frozen=True)
class Evidence:
    views: list[EmbeddingSpace]
    seconds: Floats
    """Each piece's length times its `aloneness`, the chance that exactly one person talks."""
    aloneness: Floats
    runs_on: Mask
    """Whether each piece follows the one before without a pause."""
    votes: Cooccurrence
    narrowband: bool


def cluster_speakers(
    first_groups: Ints, evidence: Evidence, calibration: Calibration, count: Count
) -> Ints:
    """A speaker for every piece, starting from groups that are small enough to be pure."""

    def joined(bounds: Count) -> Ints:
        return agglomerate(
            _starting_point(first_groups, evidence.seconds, bounds),
            lambda current: _join_gains(current, evidence, calibration),
            bounds,
            sure_gain=calibration.sure_gain,
            refine=lambda current: _move_pieces(_move_pieces(current, evidence), evidence),
        )

    # Bounds are applied only if they are broken, so that a right hint changes nothing.
    labels = _without_oddments(joined(Count()), evidence)
    if (wanted := count.clamp(found := labels.max() + 1)) != found:
        labels = joined(Count(wanted, wanted))
    return np.where(labels < 0, _best_groups(labels, evidence)[0], labels)


def _without_oddments(labels: Ints, evidence: Evidence) -> Ints:
    """Laughter, hums and overlap sound alike whoever makes them, and so form a group.

    It shows in two ways at once: the segmentation doubts that it is one person talking, and hears
    it as part of other people's turns.
    """
    agreed, met = (votes.sum(axis=1) - votes.diagonal() for votes in evidence.votes.between(labels))
    seconds = group_sums(evidence.seconds, labels)
    doubtful = seconds / group_sums(evidence.seconds / evidence.aloneness, labels) < _MIN_ALONENESS
    odd = doubtful & (agreed > _MAX_AGREEMENT * (met + 3)) & (seconds < seconds.max() / 2)
    return compact(np.where(odd[labels], UNASSIGNED, labels))


def _starting_point(labels: Ints, seconds: Floats, count: Count) -> Ints:
    if labels.max() + 1 < count.least:
        return (
            np.arange(len(labels))
            if len(labels) <= _MAX_FIRST_GROUPS
            else np.arange(len(labels)) * _MAX_FIRST_GROUPS // len(labels)
        )
    largest = np.argsort(-group_sums(seconds, labels))[:_MAX_FIRST_GROUPS]
    return compact(np.where(np.isin(labels, largest), labels, UNASSIGNED))


def _join_gains(labels: Ints, evidence: Evidence, calibration: Calibration) -> Floats:
    seconds = group_sums(evidence.seconds, labels)
    shorter = np.minimum.outer(seconds, seconds)
    brevity = calibration.brevity_seconds * (1 + evidence.narrowband) / np.maximum(shorter, 0.6)
    gains: Floats = brevity - calibration.joining_similarity(narrowband=evidence.narrowband)
    is_speaker = (seconds > _SPEAKER_SECONDS).astype(int)
    gains -= calibration.last_pair * (np.add.outer(is_speaker, is_speaker) == is_speaker.sum())
    for view in evidence.views:
        groups = view.pieces.merged(labels)
        gains += view.joining_share * groups.similarity(groups)

    # How often the segmentation, hearing both in one window, took them for two. It also reacts to
    # a change of microphone, so with much speech the embeddings are left to decide.
    agreed, met = evidence.votes.between(labels)
    disagreement = (met - agreed - _USUAL_DISAGREEMENT * met) / (met + 30)
    gains -= calibration.disagreement * disagreement / (1 + shorter / 20)
    # Nor does one person in two sittings run on from the one into the other.
    continuity = _continuity(labels, evidence.runs_on) / (1 + (shorter / _MUCH_SECONDS) ** 2)
    gains += calibration.continuity * continuity
    return gains


def _continuity(labels: Ints, runs_on: Mask) -> Floats:
    """Two halves of one voice follow each other mid-sentence; two people seldom do."""
    sizes = np.bincount(labels[labels >= 0])
    follows = np.zeros((len(sizes),) * 2)
    paired = runs_on[1:] & (labels[:-1] >= 0) & (labels[1:] >= 0)
    np.add.at(follows, (labels[:-1][paired], labels[1:][paired]), 1)
    across, within = follows + follows.T, follows.diagonal()
    by_chance = 2 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes) ** 2
    expected = by_chance * (across + np.add.outer(within, within))
    against_chance = np.minimum((across + 0.5) / (expected + 1), 1) - 0.5
    share_of_edges = across / (2 * np.minimum.outer(sizes, sizes))
    return against_chance + share_of_edges


def _best_groups(labels: Ints, evidence: Evidence) -> tuple[Ints, Floats]:
    """Where each piece fits best, and how alike the best model finds that group and its own."""
    groups = [view.pieces.merged(labels) for view in evidence.views]
    fits = [
        view.moving_share * merged.fit_of(view.pieces, labels)
        for view, merged in zip(evidence.views, groups, strict=True)
    ]
    best: Ints = sum(fits[1:], fits[0]).argmax(axis=1)
    return best, groups[0].similarity(groups[0])[labels, best]


def _move_pieces(labels: Ints, evidence: Evidence) -> Ints:
    """A piece that the best model did not hear moves only to a group that it finds alike.

    A group that is left with only such pieces could never be joined, so it is dissolved.
    """
    heard = evidence.views[0].pieces.weights > 0
    best, similarity = _best_groups(labels, evidence)
    free = (similarity > _MIN_MOVING_SIMILARITY) | heard
    in_company = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] > 1)
    moved = np.where(in_company & free, best, labels)
    return compact(np.where(np.isin(moved, moved[heard]), moved, UNASSIGNED))
