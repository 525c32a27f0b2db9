"""The default method, a step at a time, over a bounded memory of everybody heard so far."""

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
from diarist.methods.neural.clustering import Embedded
from diarist.methods.neural.first_pass import Excerpt
from diarist.methods.neural.resegmentation import decide_frames, frame_speakers
from diarist.models.library import Library
from diarist.speakers.frames import VoiceFrames
from diarist.speakers.lda import Lda
from diarist.speakers.people import People
from diarist.speakers.segments import SpeechSegment, network_embeddings, single_speaker_segments

_MEMORY_PIECES = 300
_OPEN_FRAMES = 40  # a piece that ends this near the present may still grow
_REGROUP_FRAMES = 6 * FRAME_RATE_HZ
_YOUNG_PIECES = 60
# Early on a new voice is likely, and its first words cannot be given to it later.
_YOUNG_BREVITY_SECONDS, _BREVITY_SECONDS = 0.2, 0.4


@dataclass
class _Memory:
    piece: SpeechSegment
    """With frames counted from the start of the stream."""
    embedding: Floats | None
    speaker: int = UNASSIGNED
    """In the latest clustering."""
    label: str | None = None
    """What listeners were told, or have been since."""


@dataclass
class Listener:
    library: Library
    bounds: Count
    known: People | None
    _memories: list[_Memory] = field(default_factory=list)
    _current: list[_Memory] = field(default_factory=list)
    _open: list[_Memory] = field(default_factory=list)
    _remembered_until: int = 0
    _regrouped_at: int = 0
    _labels_given: set[str] = field(default_factory=set)

    def hear(self, scene: Scene, offset: int) -> tuple[Labels, list[str | None]]:
        """The labels of a window that begins at frame `offset`, and what each speaker is called.

        Somebody new is not called anything until `christen` is asked.
        """
        talk = detect_voice_activity(
            scene, self.library.segmentation(), np.ones(scene.frame_count, bool)
        )
        talkers = talk.talkers
        voice = VoiceFrames(scene.spectrogram)
        unheard = np.arange(offset, offset + scene.frame_count) >= self._remembered_until
        fresh = self._remember(
            single_speaker_segments(talkers[:, 1] * unheard, talk.local.changes(), voice),
            scene,
            offset,
        )
        for memory, earlier in product(fresh, self._open):  # an open piece is cut afresh each step
            if np.isin(earlier.piece.frames, memory.piece.frames).mean() > 0.5:
                memory.label = earlier.label
        self._current, self._open = self._memories + fresh, fresh
        if not self._current or not (talkers[:, 0] < 0.5).any():
            return Labels.one_voice(talkers), [speaker_label(0) if self._labels_given else None]

        present = offset + scene.frame_count
        speakers, names = self._cluster(self._current, present)
        pieces = [memory.piece for memory in self._current]
        clustered = frame_speakers(pieces, speakers, scene.frame_count, offset)
        discriminant = Lda(pieces, speakers)
        excerpt = Excerpt(talk, voice.read(0, scene.frame_count), clustered)
        self._keep([memory for memory in fresh if memory.piece.frames[-1] < present - _OPEN_FRAMES])
        return decide_frames(excerpt, discriminant), names

    def christen(self, speaker: int) -> str:
        label = next(
            label for label in map(speaker_label, count()) if label not in self._labels_given
        )
        self._labels_given.add(label)
        for memory in self._current:
            if memory.speaker == speaker:
                memory.label = label
        return label

    def _remember(self, pieces: list[SpeechSegment], scene: Scene, offset: int) -> list[_Memory]:
        network = self.library.voice().network
        found = (
            network_embeddings(pieces, scene.spectrogram, network) if network and pieces else None
        )
        return [
            _Memory(
                replace(piece, frames=piece.frames + offset),
                None if found is None else found[index],
            )
            for index, piece in enumerate(pieces)
        ]

    def _cluster(self, memories: list[_Memory], present: int) -> tuple[Ints, list[str | None]]:
        vectors = [memory.embedding for memory in memories if memory.embedding is not None]
        embedded = Embedded(
            [memory.piece for memory in memories], np.stack(vectors) if vectors else None
        )
        groups = np.array([memory.speaker for memory in memories])
        young = len(memories) < _YOUNG_PIECES
        if young or present >= self._regrouped_at + _REGROUP_FRAMES:
            groups, self._regrouped_at = (
                embedded.first_groups(),
                present,
            )  # so a wrong join is undone
        else:
            groups = compact(
                np.where(groups < 0, groups.max() + 1 + np.arange(len(groups)), groups)
            )
        speakers = embedded.speakers(
            groups,
            Count(most=self.bounds.most),
            brevity_seconds=_YOUNG_BREVITY_SECONDS if young else _BREVITY_SECONDS,
        )
        names = self._carry_labels_over(memories, speakers)
        if self.known:
            voices = embedded.views[0].pieces.merged(speakers).rows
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
                shared[speaker, labels.index(memory.label)] += len(memory.piece.frames)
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
            self._remembered_until = int(finished[-1].piece.frames[-1]) + 1
        while len(self._memories) > _MEMORY_PIECES:
            ((commonest, _),) = Counter(memory.label for memory in self._memories).most_common(1)
            own = [i for i, memory in enumerate(self._memories) if memory.label == commonest]
            older = own[: max(1, len(own) * 3 // 4)]
            del self._memories[older[self._remembered_until % len(older)]]
