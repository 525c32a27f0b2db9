"""From the segments' embeddings to speakers."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from diarist.audio.track import Track
from diarist.cluster.cooccurrence import Cooccurrence
from diarist.cluster.speakers import Evidence, cluster_speakers
from diarist.core.options import Count
from diarist.core.units import FRAME_RATE_HZ, Ints
from diarist.detect.vad import VoiceActivity
from diarist.speakers.embeddings import SegmentEmbeddings

_MAX_CONTIGUOUS_GAP_FRAMES = 3


def cluster(
    embeddings: SegmentEmbeddings, initial: Ints, vad: VoiceActivity, count: Count, track: Track
) -> Ints:
    """Each segment's speaker, with what the segmentation and the track tell of their number."""
    if len(vad.local.starts) and _much_overlap(vad):
        count = replace(count, least=count.clamp(2))
    if track.muted is not None:  # one side of a call is usually one person
        embeddings = embeddings.recalibrated(last_pair=0.0)
    shares = vad.local.shares([segment.frames for segment in embeddings.segments])
    return merge_clusters(embeddings, initial, count, Cooccurrence.of_windows(shares))


def merge_clusters(
    embeddings: SegmentEmbeddings,
    initial: Ints,
    count: Count,
    cooccurrence: Cooccurrence = Cooccurrence.of_windows([]),
) -> Ints:
    segments = embeddings.segments
    starts, ends = (np.array([segment.frames[edge] for segment in segments]) for edge in (0, -1))
    evidence = Evidence(
        embeddings.spaces,
        embeddings.pure_seconds,
        np.array([segment.purity for segment in segments]),
        contiguous=np.append(False, starts[1:] - ends[:-1] <= _MAX_CONTIGUOUS_GAP_FRAMES),
        cooccurrence=cooccurrence,
        narrowband=embeddings.narrowband,
    )
    return cluster_speakers(initial, evidence, embeddings.calibration, count)


def _much_overlap(vad: VoiceActivity) -> bool:
    """Then there are two people, however alike they sound."""
    overlap = np.sum(vad.counts[:, 2] > 0.5)
    return bool(overlap > max(FRAME_RATE_HZ, 0.04 * np.sum(vad.counts[:, 0] < 0.5)))
