"""The default method: segment, cut into pieces, embed, cluster, and resegment."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from diarist.detect.scene import Scene
from diarist.detect.talk import find_talk
from diarist.methods.doubt import doubtful_frames
from diarist.methods.grouping import Embedded
from diarist.methods.labels import Labels
from diarist.methods.resegment import resegment
from diarist.models.library import Library
from diarist.settings import Count
from diarist.units import FRAME_RATE_HZ, Floats, Ints
from diarist.voices.frames import VoiceFrames
from diarist.voices.pieces import Piece, find_pieces, network_embeddings


@dataclass(frozen=True)
class Neural:
    """A short recording has little evidence and costs little, so it is examined more closely."""

    close_look_seconds: float = 180
    """Up to this length, the voice network hears every piece."""

    name = "neural"
    default_speakers = None

    def models(self, library: Library) -> tuple[str, ...]:
        return library.load()

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels:
        closely = scene.frame_count <= self.close_look_seconds * FRAME_RATE_HZ
        voice = VoiceFrames(scene.spectrogram)
        talk = find_talk(scene, library.segmentation(), doubtful_frames(scene, voice))
        pieces = find_pieces(talk.talkers[:, 1], talk.local.changes(), voice, scene.job)
        if not pieces:  # a word or two
            return Labels.one_voice(talk.talkers)
        if len(talk.local.starts) and _much_overlap(talk.talkers):
            count = replace(count, least=count.clamp(2))
        embedded, groups = _embed(pieces, scene, library, closely)
        # One side of a call is usually one person.
        changes = {} if scene.track.muted is None else {"last_pair": 0.0}
        shares = talk.local.shares([piece.frames for piece in pieces])
        speakers = embedded.speakers(groups, shares, count, **changes)
        labels = resegment(pieces, speakers, talk, voice, scene.job)
        return replace(labels, voices=embedded.views[0].pieces.merged(speakers))


def _much_overlap(talkers: Floats) -> bool:
    """Then there are two people, however alike they sound."""
    overlap = np.sum(talkers[:, 2] > 0.5)
    return bool(overlap > max(FRAME_RATE_HZ, 0.04 * np.sum(talkers[:, 0] < 0.5)))


def _embed(
    pieces: list[Piece], scene: Scene, library: Library, closely: bool
) -> tuple[Embedded, Ints]:
    """In a long recording the built-in model finds small groups, and the network samples each."""
    network = library.voice().network
    if network and closely:
        embedded = Embedded(
            pieces, network_embeddings(pieces, scene.spectrogram, network, scene.job)
        )
        return embedded, embedded.first_groups()
    groups = Embedded(pieces).first_groups()
    if not network:
        return Embedded(pieces), groups
    heard = _representatives(groups)
    found = network_embeddings([pieces[i] for i in heard], scene.spectrogram, network, scene.job)
    embeddings = np.zeros((len(pieces), found.shape[1]), np.float32)
    embeddings[heard] = found
    embedded = Embedded(pieces, embeddings)
    return embedded, embedded.regrouped(groups)


def _representatives(groups: Ints, least: int = 6, share: float = 0.12) -> Ints:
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
