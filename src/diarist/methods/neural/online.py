"""The default method, a step at a time, over a bounded history of every speaker so far."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count, product

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, compact
from diarist.cluster.matching import best_pairs
from diarist.core.options import Count
from diarist.core.records import speaker_label
from diarist.core.units import FRAME_RATE_HZ, Floats, Ints
from diarist.detect.scene import Scene
from diarist.detect.vad import detect_voice_activity
from diarist.methods.labels import Labels
from diarist.methods.neural.clustering import merge_clusters
from diarist.methods.neural.first_pass import Excerpt
from diarist.methods.neural.resegmentation import decide_frames, frame_speakers
from diarist.models.library import Library
from diarist.speakers.embeddings import SegmentEmbeddings
from diarist.speakers.frames import VoiceFrames
from diarist.speakers.lda import Lda
from diarist.speakers.people import People
from diarist.speakers.segments import SpeechSegment, network_embeddings, single_speaker_segments

_HISTORY_SEGMENTS = 300
_OPEN_FRAMES = 40  # a segment that ends this near the present may still grow
_RECLUSTER_FRAMES = 6 * FRAME_RATE_HZ
_YOUNG_SEGMENTS = 60
# Early on a new voice is likely, and its first words cannot be given to it later.
_YOUNG_BREVITY_SECONDS, _BREVITY_SECONDS = 0.2, 0.4


@dataclass
class _StoredSegment:
    segment: SpeechSegment
    """With frames counted from the start of the stream."""
    embedding: Floats | None
    speaker: int = UNASSIGNED
    """In the latest clustering."""
    label: str | None = None
    """What it was reported as, or its speaker's known name."""


@dataclass
class OnlineDiarizer:
    library: Library
    bounds: Count
    known: People | None = None
    _history: list[_StoredSegment] = field(default_factory=list)
    _current: list[_StoredSegment] = field(default_factory=list)
    _open: list[_StoredSegment] = field(default_factory=list)
    _stored_until: int = 0
    _reclustered_at: int = 0
    _labels_given: set[str] = field(default_factory=set)

    def step(self, scene: Scene, offset: int) -> tuple[Labels, list[str | None]]:
        """The labels of a window that begins at frame `offset`, and what each speaker is called.

        Somebody new is not called anything until `new_label` is called.
        """
        vad = detect_voice_activity(
            scene, self.library.segmentation(), np.ones(scene.frame_count, bool)
        )
        counts = vad.counts
        voice_frames = VoiceFrames(scene.spectrogram)
        new = np.arange(offset, offset + scene.frame_count) >= self._stored_until
        fresh = self._embed(
            single_speaker_segments(vad.single_speaker * new, vad.local.changes(), voice_frames),
            scene,
            offset,
        )
        # An open segment is cut afresh at each step.
        for stored, earlier in product(fresh, self._open):
            if np.isin(earlier.segment.frames, stored.segment.frames).mean() > 0.5:
                stored.label = earlier.label
        self._current, self._open = self._history + fresh, fresh
        if not self._current or not (counts[:, 0] < 0.5).any():
            return Labels.one_voice(counts), [speaker_label(0) if self._labels_given else None]

        present = offset + scene.frame_count
        speakers, names = self._cluster(self._current, present)
        segments = [stored.segment for stored in self._current]
        clustered = frame_speakers(segments, speakers, scene.frame_count, offset)
        lda = Lda(segments, speakers)
        excerpt = Excerpt(vad, voice_frames.read(0, scene.frame_count), clustered)
        self._keep(
            [stored for stored in fresh if stored.segment.frames[-1] < present - _OPEN_FRAMES]
        )
        return decide_frames(excerpt, lda), names

    def recognise(self, known: People | None) -> None:
        """From now on name these people, and nobody who has been removed, renamed or replaced."""
        before, now = (people.rows if people else {} for people in (self.known, known))
        if known is not self.known:
            gone = {name for name in before if not np.array_equal(before[name], now.get(name, ()))}
            for stored in (*self._current, *self._open):
                if stored.label in gone:
                    stored.label = None
        self.known = known

    def new_label(self, speaker: int) -> str:
        label = next(
            label for label in map(speaker_label, count()) if label not in self._labels_given
        )
        self._labels_given.add(label)
        for stored in self._current:
            if stored.speaker == speaker:
                stored.label = label
        return label

    def _embed(
        self, segments: list[SpeechSegment], scene: Scene, offset: int
    ) -> list[_StoredSegment]:
        network = self.library.voice().network
        found = (
            network_embeddings(segments, scene.spectrogram, network)
            if network and segments
            else None
        )
        return [
            _StoredSegment(
                replace(segment, frames=segment.frames + offset),
                None if found is None else found[index],
            )
            for index, segment in enumerate(segments)
        ]

    def _cluster(
        self, history: list[_StoredSegment], present: int
    ) -> tuple[Ints, list[str | None]]:
        vectors = [stored.embedding for stored in history if stored.embedding is not None]
        embeddings = SegmentEmbeddings(
            [stored.segment for stored in history],
            np.stack(vectors) if vectors else None,
            self.library.voice().spec.calibration,
        )
        clusters = np.array([stored.speaker for stored in history])
        young = len(history) < _YOUNG_SEGMENTS
        if young or present >= self._reclustered_at + _RECLUSTER_FRAMES:
            # From the start again, so that a wrong merge is undone.
            clusters, self._reclustered_at = embeddings.initial_clusters(), present
        else:
            clusters = compact(
                np.where(clusters < 0, clusters.max() + 1 + np.arange(len(clusters)), clusters)
            )
        brevity_seconds = _YOUNG_BREVITY_SECONDS if young else _BREVITY_SECONDS
        speakers = merge_clusters(
            embeddings.recalibrated(brevity_seconds=brevity_seconds),
            clusters,
            Count(most=self.bounds.most),
        )
        names = self._carry_labels_over(history, speakers)
        if self.known:
            voices = embeddings.statistics.merged(speakers).rows
            unnamed = {
                str(i): row for i, row in enumerate(voices) if names[i] not in self.known.rows
            }
            for speaker, (name, _) in self.known.match(unnamed, one_each=True).items():
                names[int(speaker)] = names[int(speaker)] if name in names else name
        for stored, speaker in zip(history, speakers.tolist(), strict=True):
            if stored.label is None or (self.known and names[speaker] in self.known.rows):
                stored.label = names[speaker]
            stored.speaker = speaker
        return speakers, names

    def _carry_labels_over(self, history: list[_StoredSegment], speakers: Ints) -> list[str | None]:
        labels = sorted({stored.label for stored in history if stored.label})
        shared = np.zeros((speakers.max() + 1, len(labels)))
        for stored, speaker in zip(history, speakers, strict=True):
            if stored.label:
                shared[speaker, labels.index(stored.label)] += len(stored.segment.frames)
        names: list[str | None] = [None] * len(shared)
        for speaker, column in zip(*best_pairs(shared), strict=True):
            names[speaker] = labels[column]
        if not labels and self._labels_given:  # the first words were too few to store
            names[speakers[0]] = speaker_label(0)
        return names

    def _keep(self, finished: list[_StoredSegment]) -> None:
        """Whoever has most segments gives way, so that a brief speaker is never forgotten."""
        self._history += finished
        if finished:
            self._stored_until = int(finished[-1].segment.frames[-1]) + 1
        while len(self._history) > _HISTORY_SEGMENTS:
            ((commonest, _),) = Counter(stored.label for stored in self._history).most_common(1)
            own = [i for i, stored in enumerate(self._history) if stored.label == commonest]
            older = own[: max(1, len(own) * 3 // 4)]
            del self._history[older[self._stored_until % len(older)]]
