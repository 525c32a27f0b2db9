"""Which of a channel's sound is its own, and which is a copy, echo or bleed of another's."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from diarist.audio.coherence import STRETCH_FRAMES, Coherence
from diarist.core.arrays import fill_gaps, long_runs, moving_mean, nearest_known, runs_touching
from diarist.core.units import FRAME_SAMPLES, Floats, Ints, Mask
from diarist.runtime.spool import Spool
from diarist.runtime.workers import parallel_map

FLAT_DB = 3  # speech that lifts a channel less than this is lost in its noise

_MIN_SPEECH_FRAMES = 25  # a word or two
_BLOCK_FRAMES = 1500
_RANGE_DB = 50  # a floor further below the peak has no meaning
_ABOVE_FLOOR_DB = 12  # breath and rustle stay below this
_LOUD_DB = -20  # the range of one talker's syllables
_TIE_DB = 3  # so that each of two copies leads the other
_MIN_SHARED = 0.15  # a leak that fewer of the stretches show is chance
_FAINT_DB = -22  # so far down, what follows another channel is its echo even if a codec blurred it
_DIFFUSE_DB = 8  # what a room or a line adds to the part of a leak that arrives at one lag
_LEAST_GAIN_DB = -32  # near the floor, a leak's level is mismeasured
_SPREAD_DB = 5  # a leak's level wavers this much from its lowest tenth to its middle
_OVER_LEAK_DB = 6  # speech must add this much to a leak to stand out from its wavering
_OWN_DB = 12  # a talker must be this much clearer on a side for sides to beat a mix
_ONE_SOUND = 0.6  # two talkers who bleed into each other's microphones correlate less
_EARLY_FRAMES, _RING_FRAMES, _RING_DB_A_FRAME = 2, 20, 1  # a room that rings for 1.2 s


@dataclass(frozen=True, eq=False)
class Levels:
    """A channel's level in each frame, in decibels from its own peak, so that gain is nothing."""

    db: Floats
    floor_db: float
    peak_db: float
    """On the scale of the samples."""

    @classmethod
    def of(cls, channel: Spool, frame_count: int) -> Levels:
        def powers(first: int) -> Floats:
            stop = min(first + _BLOCK_FRAMES, frame_count)
            frames = channel.read(first * FRAME_SAMPLES, stop * FRAME_SAMPLES)
            frames = frames.reshape(-1, FRAME_SAMPLES)
            frames -= frames.mean(axis=1, keepdims=True)
            return np.vecdot(frames, frames)

        power = np.concatenate(parallel_map(powers, range(0, frame_count, _BLOCK_FRAMES)))
        db = 10 * np.log10(np.maximum(moving_mean(power, 5), 1e-16))
        peak_db = float(np.sort(db)[-_MIN_SPEECH_FRAMES:][0])
        floor_db = max(float(np.percentile(db, 10)) - peak_db, -_RANGE_DB)
        return cls(np.maximum(db - peak_db, floor_db), floor_db, peak_db)

    @cached_property
    def sounding(self) -> Mask:
        """A noisy channel, or one that never pauses, rises little above its floor."""
        return self.db > self.floor_db + min(_ABOVE_FLOOR_DB, -self.floor_db / 2)


class Leak:
    """How one channel, the `source`, leaks into another, the `target`.

    `near` has the frames in which no third channel is louder than both.
    """

    def __init__(self, source: Levels, target: Levels, coherence: Coherence, near: Mask) -> None:
        self.source, self.target, self.coherence, self.near = source, target, coherence, near
        ours, theirs = _by_stretch(source.db), _by_stretch(target.db)
        leads = (ours > theirs - _TIE_DB) & (ours > _LOUD_DB)
        leaking = np.flatnonzero(leads & coherence.shared)
        self._coherent = bool(len(leaking) > _MIN_SHARED * leads.sum())
        self.lag_frames = np.zeros_like(coherence.lag_frames)
        coherent_db = -np.inf
        if self._coherent:
            self.lag_frames = _steadied(coherence.lag_frames, leaking)
            coherent_db = np.median(
                (theirs - ours + 20 * np.log10(coherence.at_lag + 1e-9))[leaking]
            )
        self.echoes = bool(np.mean(abs(self.lag_frames) > 1) > 0.02)
        """Whether a sum of the two would say things twice."""

        arriving = self._arriving(source.db)
        direct = self._late(source.db) if self._coherent else arriving
        self._gain_db = self._fit_gain(direct, coherent_db)
        one_sound = (coherence.at_lag > _ONE_SOUND).repeat(STRETCH_FRAMES)[: len(arriving)]
        copied = one_sound & (target.db < arriving + _OVER_LEAK_DB)
        self.own = target.sounding & ~copied & (target.db > arriving + self._gain_db + _OWN_DB)
        """Frames with sound that the source lacks, or holds only faintly."""
        self.leaves_speech = bool(long_runs(self.own, 10).sum() >= _MIN_SPEECH_FRAMES)

    def explains(self, without: Mask | None = None) -> Mask:
        """Frames of the target that hold no more than the leak, `without` some of the source's."""
        db = self.source.db if without is None else np.where(without, -np.inf, self.source.db)
        return self.target.db < self._arriving(db) + self._gain_db + _OVER_LEAK_DB

    def _fit_gain(self, source_db: Floats, coherent_db: float) -> float:
        """By the levels while the source leads, as far as the coherent part bears them out."""
        least_db = max(_LOUD_DB, self.source.floor_db)
        leads = self.near & (source_db > np.maximum(self.target.db - _TIE_DB, least_db))
        gains_db = (self.target.db - source_db)[leads] if leads.any() else np.zeros(1)
        low_db, gain_db = map(float, np.percentile(gains_db, [10, 50]))
        if gain_db > _FAINT_DB:  # which may be no leak, but somebody who talks at the time
            return min(gain_db, coherent_db + _DIFFUSE_DB, low_db + _SPREAD_DB)
        return max(gain_db, _LEAST_GAIN_DB) if self._coherent else gain_db

    def _late(self, source_db: Floats) -> Floats:
        frames = np.arange(len(source_db))
        return source_db.take(frames - self.lag_frames[frames // STRETCH_FRAMES], mode="clip")

    def _arriving(self, source_db: Floats) -> Floats:
        """The source's level as it reaches the target: late, and ringing on."""
        late = self._late(source_db)
        padded = np.pad(late, (_RING_FRAMES, _EARLY_FRAMES), constant_values=-np.inf)
        for age in range(-_EARLY_FRAMES, _RING_FRAMES + 1):
            # Without a lag to go by, the echo may come at any time.
            decay_db = _RING_DB_A_FRAME * max(0, age - _EARLY_FRAMES) * self._coherent
            np.maximum(late, padded[_RING_FRAMES - age :][: len(late)] - decay_db, out=late)
        return late


def muted_frames(levels: Levels, leaking: Mask) -> Mask:
    """The `leaking` frames, less the soft sounds within and around the channel's own speech."""
    speaking = fill_gaps(long_runs(levels.sounding & ~leaking, 5), 15)
    speaking = moving_mean(speaking.astype(np.float32), 5) > 0
    # A scrap of silence between muted frames would pass for a word.
    return ~runs_touching(speaking | ~leaking, levels.db > levels.floor_db + FLAT_DB)


def _by_stretch(db: Floats) -> Floats:
    power = np.add.reduceat(10 ** (db / 10), np.arange(0, len(db), STRETCH_FRAMES))
    return 10 * np.log10(power / STRETCH_FRAMES)


def _steadied(lags: Ints, known: Ints) -> Ints:
    """A lag for every stretch that follows drift and jumps, but no stray value."""
    around = sliding_window_view(np.pad(lags[known], 4, mode="reflect"), 9)
    return nearest_known(np.median(around, axis=1).astype(int), known, len(lags))
