"""The default method: segment, cut into pieces, embed, cluster, and resegment."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from diarist.cluster.cooccurrence import Cooccurrence
from diarist.core.options import Count
from diarist.core.units import FRAME_RATE_HZ, Floats
from diarist.detect.scene import Scene
from diarist.detect.vad import detect_voice_activity
from diarist.methods.labels import Labels
from diarist.methods.neural.embedding import embed_sample
from diarist.methods.neural.resegmentation import resegment
from diarist.methods.neural.uncertainty import uncertain_frames
from diarist.models.library import Library
from diarist.speakers.frames import VoiceFrames
from diarist.speakers.segments import single_speaker_segments


class Neural:
    name = "neural"
    default_speakers = None

    def models(self, library: Library) -> tuple[str, ...]:
        return library.load()

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels:
        voice = VoiceFrames(scene.spectrogram)
        talk = detect_voice_activity(scene, library.segmentation(), uncertain_frames(scene, voice))
        pieces = single_speaker_segments(talk.talkers[:, 1], talk.local.changes(), voice)
        if not pieces:  # a word or two
            return Labels.one_voice(talk.talkers)
        if len(talk.local.starts) and _much_overlap(talk.talkers):
            count = replace(count, least=count.clamp(2))
        embedded, groups = embed_sample(pieces, scene, library.voice().network)
        # One side of a call is usually one person.
        changes = {} if scene.track.muted is None else {"last_pair": 0.0}
        votes = Cooccurrence.of_windows(talk.local.shares([piece.frames for piece in pieces]))
        speakers = embedded.speakers(groups, count, votes, **changes)
        labels = resegment(pieces, speakers, talk, voice)
        return replace(labels, voices=embedded.views[0].pieces.merged(speakers))


def _much_overlap(talkers: Floats) -> bool:
    """Then there are two people, however alike they sound."""
    overlap = np.sum(talkers[:, 2] > 0.5)
    return bool(overlap > max(FRAME_RATE_HZ, 0.04 * np.sum(talkers[:, 0] < 0.5)))
