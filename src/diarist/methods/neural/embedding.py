"""Which segments the embedding network runs on. It costs eight times the built-in model."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, average_linkage, compact, relabelled
from diarist.cluster.groups import Groups
from diarist.core.units import Floats, Ints, Mask
from diarist.features.spectrogram import Spectrogram
from diarist.models.library import Voice
from diarist.models.specs import Calibration
from diarist.runtime.workers import stage
from diarist.speakers.embeddings import SegmentEmbeddings
from diarist.speakers.segments import SpeechSegment, network_embeddings

_FEW_SEGMENTS = 70  # about 100 s of speech: little evidence, and cheap to embed whole
_LARGE_CLUSTER_SEGMENTS, _SURE_SIMILARITY = 10, 0.75
_FIRST_SAMPLE, _BORDERLINE_SAMPLE = 6, 30
_BORDERLINE_BELOW, _BORDERLINE_ABOVE = 0.085, 0.155  # around the similarity that merges two


def embed(
    segments: list[SpeechSegment], spectrogram: Spectrogram, model: Voice
) -> tuple[SegmentEmbeddings, Ints]:
    """Also gives initial clusters: of many segments, the network embeds a sample of each."""
    network, calibration = model.network, model.spec.calibration
    builtin = SegmentEmbeddings(segments, None, calibration)
    if not network:
        return builtin, builtin.initial_clusters()

    def by_network(chosen: Ints) -> Floats:
        return network_embeddings([segments[i] for i in chosen], spectrogram, network)

    if len(segments) <= _FEW_SEGMENTS:
        whole = SegmentEmbeddings(segments, by_network(np.arange(len(segments))), calibration)
        return whole, whole.initial_clusters()
    clusters = absorb_small_clusters(builtin.initial_clusters(), builtin.statistics)
    sampled = embed_sample(segments, clusters, by_network, calibration)
    return sampled, sampled.reclustered(clusters)


def absorb_small_clusters(clusters: Ints, segments: Groups) -> Ints:
    """A small cluster that is plainly a large one's voice needs no sample of its own."""
    small = np.bincount(clusters[clusters >= 0]) < _LARGE_CLUSTER_SEGMENTS
    if not len(large := np.flatnonzero(~small)):
        return clusters
    centres = segments.merged(clusters).centres
    similarity = centres @ centres[large].T
    absorbed = small & (similarity.max(axis=1) > _SURE_SIMILARITY)
    owners = np.where(absorbed, large[similarity.argmax(axis=1)], np.arange(len(small)))
    return compact(relabelled(clusters, owners))


def embed_sample(
    segments: list[SpeechSegment],
    clusters: Ints,
    by_network: Callable[[Ints], Floats],
    calibration: Calibration,
) -> SegmentEmbeddings:
    """A few segments of each cluster, then more of the voices that so few leave borderline."""
    first = _spread(clusters, np.full(clusters.max() + 1, _FIRST_SAMPLE))
    with stage(0.8):
        found = by_network(first)
    embeddings = np.zeros((len(segments), found.shape[1]), np.float32)
    embeddings[first] = found
    voices, borderline = _borderline(SegmentEmbeddings(segments, embeddings, calibration), clusters)
    lacking = borderline * (_BORDERLINE_SAMPLE - np.bincount(voices[first]))
    voices[first] = UNASSIGNED
    if len(more := _spread(voices, lacking)):
        with stage(0.2):
            embeddings[more] = by_network(more)
    return SegmentEmbeddings(segments, embeddings, calibration)


def _borderline(embeddings: SegmentEmbeddings, clusters: Ints) -> tuple[Ints, Mask]:
    """Each segment's voice once the plain merges are made, and which voices may yet be another."""
    segments = embeddings.statistics
    threshold = embeddings.calibration.merge_similarity(narrowband=embeddings.narrowband)
    plain = average_linkage(segments.merged(clusters).centres, threshold + _BORDERLINE_ABOVE)
    voices = relabelled(clusters, plain)
    large = np.bincount(voices[voices >= 0]) >= _LARGE_CLUSTER_SEGMENTS
    merged = segments.merged(voices)
    alike = merged.similarity(merged) > threshold - _BORDERLINE_BELOW
    np.fill_diagonal(alike, False)
    return voices, large & (alike & large).any(axis=1)


def _spread(clusters: Ints, counts: Ints) -> Ints:
    """Up to `counts` segments of each cluster, spread over time."""
    chosen = np.zeros(len(clusters), bool)
    for cluster in np.flatnonzero(counts > 0):
        members = np.flatnonzero(clusters == cluster)
        places = np.linspace(0, len(members) - 1, min(counts[cluster], len(members)))
        chosen[members[places.astype(int)]] = True
    return np.flatnonzero(chosen)
