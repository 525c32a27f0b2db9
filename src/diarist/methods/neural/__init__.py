"""The default method: VAD, segments, embeddings, agglomerative clustering and resegmentation."""

from __future__ import annotations

from dataclasses import dataclass, replace

from diarist.core.options import Count
from diarist.detect.scene import Scene
from diarist.detect.vad import detect_voice_activity
from diarist.methods.labels import Labels
from diarist.methods.neural.clustering import cluster
from diarist.methods.neural.embedding import embed
from diarist.methods.neural.resegmentation import resegment
from diarist.methods.neural.uncertainty import uncertain_frames
from diarist.models.library import Library
from diarist.runtime.workers import stage
from diarist.speakers.frames import VoiceFrames
from diarist.speakers.segments import single_speaker_segments


@dataclass(frozen=True)
class Neural:
    name = "neural"
    default_speakers = None

    def models(self, library: Library) -> tuple[str, ...]:
        return library.load()

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels:
        with stage(0.2):
            frames = VoiceFrames(scene.spectrogram)
            uncertain = uncertain_frames(scene, frames)
        with stage(0.4):
            vad = detect_voice_activity(scene, library.segmentation(), uncertain)
        segments = single_speaker_segments(vad.single_speaker, vad.local.changes(), frames)
        if not segments:  # a word or two
            return Labels.one_voice(vad.counts)
        with stage(0.3):
            embeddings, initial = embed(segments, scene.spectrogram, library.voice())
        with stage(0.03):
            speakers = cluster(embeddings, initial, vad, count, scene.track)
        with stage(0.07):
            labels = resegment(segments, speakers, vad, frames)
        return replace(labels, voices=embeddings.statistics.merged(speakers))
