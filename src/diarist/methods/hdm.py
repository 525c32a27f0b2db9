"""The hidden-distortion model of the call-centre paper. Nothing is downloaded."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from diarist.cluster.kmeans import kmeans
from diarist.cluster.viterbi import viterbi
from diarist.core.arrays import moving_mean, runs
from diarist.core.options import Count
from diarist.core.units import Floats, Ints, Mask
from diarist.detect.energy import overlap_by_entropy, speech_by_energy
from diarist.detect.scene import Scene
from diarist.features.cepstra import Mfcc
from diarist.features.spectrogram import ROWS_PER_FRAME
from diarist.methods.labels import NOBODY, Labels
from diarist.models.library import Library
from diarist.runtime.workers import parallel_map, stage
from diarist.speakers.som import SelfOrganisingMap

_MFCC = Mfcc(count=12, window_ms=20, low_hz=100, high_hz=3800)
_MAX_SEGMENT_ROWS = 300


@dataclass(frozen=True)
class Hdm:
    """State 0 is non-speech, and the speakers follow."""

    tied_states: tuple[int, ...] = (20, 20, 20, 20, 20, 10)
    """The shortest stay in each pass, in 10 ms rows."""
    map_shape: tuple[int, int] = (6, 10)
    regularisation: float = 1.5
    """Scales the transition costs, in units of a row's mean distortion."""

    name = "hdm"
    default_speakers = 2

    def models(self, library: Library) -> tuple[str, ...]:
        return ()

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels:
        speech = speech_by_energy(scene)
        if not speech.any():
            return Labels.silent(scene.frame_count)
        usable, loud, overlap = (
            np.repeat(mask, ROWS_PER_FRAME)
            for mask in (scene.usable, speech, overlap_by_entropy(scene, speech))
        )
        with stage(0.25):
            rows = _MFCC.of_track(scene.track)[usable]
        loud, clean = loud[usable], ~overlap[usable]

        states = _segmental_kmeans(rows, loud, count.clamp(1))
        for tied in self.tied_states:
            with stage(0.75 / len(self.tied_states)):
                distortions = self._distortions(rows, states, clean)
                costs = self._transition_costs(states, distortions)
                decoded = viterbi(distortions, costs, min_frames=tied)
            if set(np.unique(states)) - set(np.unique(decoded)) - {0}:
                break  # this pass would lose a speaker
            states = decoded

        speakers, confidence = np.full(len(usable), NOBODY), np.zeros(len(usable))
        speakers[usable], confidence[usable] = states - 1, _confidence(distortions, states)
        return Labels.single(speakers[::ROWS_PER_FRAME], confidence[::ROWS_PER_FRAME])

    def _distortions(self, rows: Floats, states: Ints, clean: Mask) -> Floats:
        def of_state(state: int) -> Floats:
            own = rows[(states == state) & clean]
            if len(own) < 2:
                return np.full(len(rows), 1e6, np.float32)
            return SelfOrganisingMap(own, self.map_shape).distortions(rows)

        return np.stack(parallel_map(of_state, range(states.max() + 1), share=0.5), axis=1)

    def _transition_costs(self, states: Ints, distortions: Floats) -> Floats:
        counts = np.ones((distortions.shape[1],) * 2)
        np.add.at(counts, (states[:-1], states[1:]), 1)
        surprise = -np.log(counts / counts.sum(axis=1, keepdims=True))
        return self.regularisation * float(distortions.min(axis=1).mean()) * surprise


def _segmental_kmeans(rows: Floats, speech: Mask, speakers: int) -> Ints:
    """Cluster the means of the speech segments, each weighted by its length."""
    segments = [
        part
        for first, stop in runs(speech)
        for part in np.array_split(np.arange(first, stop), -((first - stop) // _MAX_SEGMENT_ROWS))
    ]
    means = np.stack([rows[segment].mean(axis=0) for segment in segments])
    lengths = np.array([len(segment) for segment in segments])
    labels, _ = kmeans(
        means / (rows[speech].std(axis=0) + 1e-6), min(speakers, len(means)), lengths.astype(float)
    )
    states = np.zeros(len(rows), int)
    states[speech] = np.repeat(labels, lengths) + 1
    return states


def _confidence(distortions: Floats, states: Ints) -> Floats:
    """How often, nearby, the chosen state is also the row's own best."""
    return moving_mean((distortions.argmin(axis=1) == states).astype(float), 25).clip(0, 1)
