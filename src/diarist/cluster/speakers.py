"""Agglomerative clustering of segments into speakers, which also finds how many there are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, agglomerate, compact
from diarist.cluster.cooccurrence import Cooccurrence
from diarist.cluster.groups import Groups
from diarist.cluster.kmeans import group_sums
from diarist.core.options import Count
from diarist.core.units import Floats, Ints, Mask
from diarist.models.specs import Calibration

_MAX_INITIAL_CLUSTERS = 800
_SPEAKER_SECONDS, _MUCH_SECONDS = 2, 40
_USUAL_DISAGREEMENT = 0.15
_MIN_REASSIGNMENT_SIMILARITY = 0.55
_MIN_PURITY, _MAX_AGREEMENT = 0.82, 0.65


@dataclass(frozen=True)
class EmbeddingSpace:
    """The segments by one embedding model, and its weight in each kind of decision."""

    segments: Groups
    merge_weight: float
    assignment_weight: float


@dataclass(frozen=True)
class Evidence:
    spaces: list[EmbeddingSpace]
    seconds: Floats
    """Each segment's length times its `purity`, the probability of exactly one speaker."""
    purity: Floats
    contiguous: Mask
    """Whether each segment follows the one before without a pause."""
    cooccurrence: Cooccurrence
    narrowband: bool


def cluster_speakers(
    initial: Ints, evidence: Evidence, calibration: Calibration, count: Count
) -> Ints:
    """A speaker for every segment, starting from clusters that are small enough to be pure."""

    def agglomerated(bounds: Count) -> Ints:
        return agglomerate(
            _starting_point(initial, evidence.seconds, bounds),
            lambda current: _merge_gains(current, evidence, calibration),
            bounds,
            sure_gain=calibration.sure_gain,
            refine=lambda current: _reassign(_reassign(current, evidence), evidence),
        )

    # Bounds are applied only if they are broken, so that a right hint changes nothing.
    labels = _without_non_speakers(agglomerated(Count()), evidence)
    if (wanted := count.clamp(found := labels.max() + 1)) != found:
        labels = agglomerated(Count(wanted, wanted))
    return np.where(labels < 0, _best_clusters(labels, evidence)[0], labels)


def _without_non_speakers(labels: Ints, evidence: Evidence) -> Ints:
    """Laughter, hums and overlap sound alike whoever makes them, and so form a cluster.

    It shows in two ways at once: its segments are impure, and the segmentation gives them the
    local speakers of other clusters.
    """
    same_speaker, same_window = (
        pairs.sum(axis=1) - pairs.diagonal() for pairs in evidence.cooccurrence.between(labels)
    )
    seconds = group_sums(evidence.seconds, labels)
    impure = seconds / group_sums(evidence.seconds / evidence.purity, labels) < _MIN_PURITY
    spurious = (
        impure & (same_speaker > _MAX_AGREEMENT * (same_window + 3)) & (seconds < seconds.max() / 2)
    )
    return compact(np.where(spurious[labels], UNASSIGNED, labels))


def _starting_point(labels: Ints, seconds: Floats, count: Count) -> Ints:
    if labels.max() + 1 < count.least:
        return (
            np.arange(len(labels))
            if len(labels) <= _MAX_INITIAL_CLUSTERS
            else np.arange(len(labels)) * _MAX_INITIAL_CLUSTERS // len(labels)
        )
    largest = np.argsort(-group_sums(seconds, labels))[:_MAX_INITIAL_CLUSTERS]
    return compact(np.where(np.isin(labels, largest), labels, UNASSIGNED))


def _merge_gains(labels: Ints, evidence: Evidence, calibration: Calibration) -> Floats:
    seconds = group_sums(evidence.seconds, labels)
    shorter = np.minimum.outer(seconds, seconds)
    brevity = calibration.brevity_seconds * (1 + evidence.narrowband) / np.maximum(shorter, 0.6)
    gains = brevity - calibration.merge_similarity(narrowband=evidence.narrowband)
    is_speaker = (seconds > _SPEAKER_SECONDS).astype(int)
    gains -= calibration.last_pair * (np.add.outer(is_speaker, is_speaker) == is_speaker.sum())
    for space in evidence.spaces:
        clusters = space.segments.merged(labels)
        gains += space.merge_weight * clusters.similarity(clusters)

    # How often the segmentation, with both in one window, took them for two. It also reacts to
    # a change of microphone, so with much speech the embeddings are left to decide.
    same_speaker, same_window = evidence.cooccurrence.between(labels)
    disagreement = (same_window - same_speaker - _USUAL_DISAGREEMENT * same_window) / (
        same_window + 30
    )
    gains -= calibration.disagreement * disagreement / (1 + shorter / 20)
    # Nor does one person in two sittings run on from the one into the other.
    continuity = _continuity(labels, evidence.contiguous) / (1 + (shorter / _MUCH_SECONDS) ** 2)
    gains += calibration.continuity * continuity
    return gains


def _continuity(labels: Ints, contiguous: Mask) -> Floats:
    """Two halves of one voice follow each other mid-sentence; two people seldom do."""
    sizes = np.bincount(labels[labels >= 0])
    follows = np.zeros((len(sizes),) * 2)
    paired = contiguous[1:] & (labels[:-1] >= 0) & (labels[1:] >= 0)
    np.add.at(follows, (labels[:-1][paired], labels[1:][paired]), 1)
    across, within = follows + follows.T, follows.diagonal()
    by_chance = 2 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes) ** 2
    expected = by_chance * (across + np.add.outer(within, within))
    against_chance = np.minimum((across + 0.5) / (expected + 1), 1) - 0.5
    share_of_edges = across / (2 * np.minimum.outer(sizes, sizes))
    return against_chance + share_of_edges


def _best_clusters(labels: Ints, evidence: Evidence) -> tuple[Ints, Floats]:
    """Where each segment fits best, and how alike the best model finds that cluster and its own."""
    clusters = [space.segments.merged(labels) for space in evidence.spaces]
    fits = [
        space.assignment_weight * merged.fit_of(space.segments, labels)
        for space, merged in zip(evidence.spaces, clusters, strict=True)
    ]
    best = sum(fits[1:], fits[0]).argmax(axis=1)
    return best, clusters[0].similarity(clusters[0])[labels, best]


def _reassign(labels: Ints, evidence: Evidence) -> Ints:
    """A segment that the best model did not embed moves only to a cluster that it finds alike.

    A cluster that is left with only such segments could never be merged, so it is dissolved.
    """
    embedded = evidence.spaces[0].segments.weights > 0
    best, similarity = _best_clusters(labels, evidence)
    free = (similarity > _MIN_REASSIGNMENT_SIMILARITY) | embedded
    in_company = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] > 1)
    moved = np.where(in_company & free, best, labels)
    return compact(np.where(np.isin(moved, moved[embedded]), moved, UNASSIGNED))
