"""The default method, a step at a time, over a bounded memory of every speaker so far."""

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

_MEMORY_SEGMENTS = 300
_OPEN_FRAMES = 40  # a segment that ends this near the present may still grow
_RECLUSTER_FRAMES = 6 * FRAME_RATE_HZ
_YOUNG_SEGMENTS = 60
# Early on a new voice is likely, and its first words cannot be given to it later.
_YOUNG_BREVITY_SECONDS, _BREVITY_SECONDS = 0.2, 0.4


@dataclass
class _Memory:
    segment: SpeechSegment
    """With frames counted from the start of the stream."""
    embedding: Floats | None
    speaker: int = UNASSIGNED
    """In the latest clustering."""
    label: str | None = None
    """What it was reported as, or its speaker's known name."""


@dataclass
class Listener:
    library: Library
    bounds: Count
    known: People | None
    _memories: list[_Memory] = field(default_factory=list)
    _current: list[_Memory] = field(default_factory=list)
    _open: list[_Memory] = field(default_factory=list)
    _remembered_until: int = 0
    _reclustered_at: int = 0
    _labels_given: set[str] = field(default_factory=set)

    def hear(self, scene: Scene, offset: int) -> tuple[Labels, list[str | None]]:
        """The labels of a window that begins at frame `offset`, and what each speaker is called.

        Somebody new is not called anything until `christen` is asked.
        """
        vad = detect_voice_activity(
            scene, self.library.segmentation(), np.ones(scene.frame_count, bool)
        )
        counts = vad.counts
        voice_frames = VoiceFrames(scene.spectrogram)
        new = np.arange(offset, offset + scene.frame_count) >= self._remembered_until
        fresh = self._remember(
            single_speaker_segments(counts[:, 1] * new, vad.local.changes(), voice_frames),
            scene,
            offset,
        )
        for memory, earlier in product(
            fresh, self._open
        ):  # an open segment is cut afresh each step
            if np.isin(earlier.segment.frames, memory.segment.frames).mean() > 0.5:
                memory.label = earlier.label
        self._current, self._open = self._memories + fresh, fresh
        if not self._current or not (counts[:, 0] < 0.5).any():
            return Labels.one_voice(counts), [speaker_label(0) if self._labels_given else None]

        present = offset + scene.frame_count
        speakers, names = self._cluster(self._current, present)
        segments = [memory.segment for memory in self._current]
        clustered = frame_speakers(segments, speakers, scene.frame_count, offset)
        lda = Lda(segments, speakers)
        excerpt = Excerpt(vad, voice_frames.read(0, scene.frame_count), clustered)
        self._keep(
            [memory for memory in fresh if memory.segment.frames[-1] < present - _OPEN_FRAMES]
        )
        return decide_frames(excerpt, lda), names

    def recognise(self, known: People | None) -> None:
        """From now on name these people, and nobody who has been removed, renamed or replaced."""
        before, now = (people.rows if people else {} for people in (self.known, known))
        if known is not self.known:
            gone = {name for name in before if not np.array_equal(before[name], now.get(name, ()))}
            for memory in (*self._current, *self._open):
                if memory.label in gone:
                    memory.label = None
        self.known = known

    def christen(self, speaker: int) -> str:
        label = next(
            label for label in map(speaker_label, count()) if label not in self._labels_given
        )
        self._labels_given.add(label)
        for memory in self._current:
            if memory.speaker == speaker:
                memory.label = label
        return label

    def _remember(self, segments: list[SpeechSegment], scene: Scene, offset: int) -> list[_Memory]:
        network = self.library.voice().network
        found = (
            network_embeddings(segments, scene.spectrogram, network)
            if network and segments
            else None
        )
        return [
            _Memory(
                replace(segment, frames=segment.frames + offset),
                None if found is None else found[index],
            )
            for index, segment in enumerate(segments)
        ]

    def _cluster(self, memories: list[_Memory], present: int) -> tuple[Ints, list[str | None]]:
        vectors = [memory.embedding for memory in memories if memory.embedding is not None]
        embeddings = SegmentEmbeddings(
            [memory.segment for memory in memories],
            np.stack(vectors) if vectors else None,
            self.library.voice().spec.calibration,
        )
        clusters = np.array([memory.speaker for memory in memories])
        young = len(memories) < _YOUNG_SEGMENTS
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
        names = self._carry_labels_over(memories, speakers)
        if self.known:
            voices = embeddings.statistics.merged(speakers).rows
            unnamed = {
                str(i): row for i, row in enumerate(voices) if names[i] not in self.known.rows
            }
            for speaker, (name, _) in self.known.match(unnamed, one_each=True).items():
                names[int(speaker)] = names[int(speaker)] if name in names else name
        for memory, speaker in zip(memories, speakers.tolist(), strict=True):
            if memory.label is None or (self.known and names[speaker] in self.known.rows):
                memory.label = names[speaker]
            memory.speaker = speaker
        return speakers, names

    def _carry_labels_over(self, memories: list[_Memory], speakers: Ints) -> list[str | None]:
        labels = sorted({memory.label for memory in memories if memory.label})
        shared = np.zeros((speakers.max() + 1, len(labels)))
        for memory, speaker in zip(memories, speakers, strict=True):
            if memory.label:
                shared[speaker, labels.index(memory.label)] += len(memory.segment.frames)
        names: list[str | None] = [None] * len(shared)
        for speaker, column in zip(*best_pairs(shared), strict=True):
            names[speaker] = labels[column]
        if not labels and self._labels_given:  # the first words were too few to remember
            names[speakers[0]] = speaker_label(0)
        return names

    def _keep(self, finished: list[_Memory]) -> None:
        """Whoever is remembered best gives way, so that a brief speaker is never forgotten."""
        self._memories += finished
        if finished:
            self._remembered_until = int(finished[-1].segment.frames[-1]) + 1
        while len(self._memories) > _MEMORY_SEGMENTS:
            ((commonest, _),) = Counter(memory.label for memory in self._memories).most_common(1)
            own = [i for i, memory in enumerate(self._memories) if memory.label == commonest]
            older = own[: max(1, len(own) * 3 // 4)]
            del self._memories[older[self._remembered_until % len(older)]]
