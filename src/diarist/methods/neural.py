"""The default method: segment, cut into pieces, embed, cluster, and resegment."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, average_linkage
from diarist.cluster.groups import Groups, reliability
from diarist.cluster.speakers import Calibration, Evidence, View, cluster_speakers
from diarist.detect.local_speakers import WINDOW_FRAMES, LocalSpeakers, find_local_speakers
from diarist.detect.scene import Scene
from diarist.methods.labels import NOBODY, Labels
from diarist.methods.resegment import resegment
from diarist.models.library import Library
from diarist.settings import Count
from diarist.units import FRAME_RATE_HZ, Floats, Ints
from diarist.voices.frames import VoiceFrames, is_narrowband
from diarist.voices.pieces import (
    Piece,
    builtin_embeddings,
    find_pieces,
    network_embeddings,
    seconds_of,
)

WITH_NETWORK = Calibration(threshold=0.72, narrowband=0.09, last_pair=0.1, disagreement=0.2)
BUILTIN_ALONE = Calibration(threshold=0.55, narrowband=0.15, last_pair=0.15, disagreement=0.5)
_FIRST_GROUP_SIMILARITY = 0.55
_MIN_FOUNDING_SECONDS = 0.6


@dataclass(frozen=True)
class Neural:
    """A short recording has little evidence and costs little, so it is examined more closely."""

    close_look_seconds: float = 180
    """Up to this length, windows overlap by half and the voice network hears every piece."""

    name = "neural"
    default_speakers = None

    def models(self, library: Library) -> tuple[str, ...]:
        return library.load()

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels:
        job, closely = scene.job, scene.frame_count <= self.close_look_seconds * FRAME_RATE_HZ
        local = LocalSpeakers.none(scene.frame_count)
        if segmentation := library.segmentation():
            hop_frames = WINDOW_FRAMES // 2 if closely else WINDOW_FRAMES - 25
            local = find_local_speakers(scene.track, segmentation, job, hop_frames)
        talkers = local.talker_probabilities(scene.talker_probabilities())
        talkers[~scene.usable] = [1, 0, 0]

        voice = VoiceFrames(scene.spectrogram)
        pieces = find_pieces(talkers[:, 1] > 0.5, local.changes(), voice, job)
        if not pieces:  # a word or two at most
            return Labels.single(np.where(talkers[:, 0] < 0.5, 0, NOBODY), 1 - talkers[:, 0])

        seconds = seconds_of(pieces) * [talkers[piece.frames, 1].mean() for piece in pieces]
        first_groups, views = _embed(pieces, seconds, scene, library, closely)
        starts, ends = (np.array([piece.frames[edge] for piece in pieces]) for edge in (0, -1))
        evidence = Evidence(
            views,
            seconds,
            runs_on=np.append(False, starts[1:] - ends[:-1] <= 3),
            local_speakers=local.shares([piece.frames for piece in pieces]),
            narrowband=is_narrowband(np.mean([piece.mean for piece in pieces], axis=0)),
        )
        calibration = WITH_NETWORK if len(views) > 1 else BUILTIN_ALONE
        speakers = cluster_speakers(first_groups, evidence, calibration, count)
        labels = resegment(pieces, speakers, talkers, voice, local, job)
        return replace(labels, voices=views[0].pieces.merged(speakers))


def _embed(
    pieces: list[Piece], seconds: Floats, scene: Scene, library: Library, closely: bool
) -> tuple[Ints, list[View]]:
    """Small pure groups of pieces, and each model's view of the pieces, the best first."""
    weights, builtin = reliability(seconds_of(pieces)), builtin_embeddings(pieces)
    network = library.voice().network
    if network is None:
        return _first_groups(builtin, weights, seconds), [
            View(Groups.of_each(builtin, weights), 1, 1)
        ]
    if closely:
        heard = np.arange(len(pieces))
    else:
        groups = _first_groups(builtin, weights, seconds)
        heard = _representatives(groups)
    found = network_embeddings([pieces[i] for i in heard], scene.spectrogram, network, scene.job)
    embeddings = np.zeros((len(pieces), found.shape[1]), np.float32)
    embeddings[heard] = found
    if closely:
        groups = _first_groups(np.hstack([0.8 * embeddings, 0.6 * builtin]), weights, seconds)
    return groups, [
        View(
            Groups.of_each(embeddings, weights * embeddings.any(axis=1)),
            joining_share=0.9,
            moving_share=0.65,
        ),
        View(Groups.of_each(builtin, weights), joining_share=0.1, moving_share=0.35),
    ]


def _first_groups(embeddings: Floats, weights: Floats, seconds: Floats) -> Ints:
    """The shortest pieces are too unreliable to found a group; they join one at the end."""
    founders = seconds >= min(_MIN_FOUNDING_SECONDS, seconds.max())
    groups = np.full(len(seconds), UNASSIGNED)
    scaled = (embeddings / np.sqrt(weights)[:, None])[founders].astype(np.float32)
    groups[founders] = average_linkage(scaled, _FIRST_GROUP_SIMILARITY)
    return groups


def _representatives(groups: Ints, least: int = 8, share: float = 0.2) -> Ints:
    """Some pieces of each group, spread over time."""
    chosen = []
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        chosen.append(
            members[
                np.linspace(0, len(members) - 1, max(least, int(share * len(members)))).astype(int)
            ]
        )
    return np.unique(np.concatenate(chosen))
