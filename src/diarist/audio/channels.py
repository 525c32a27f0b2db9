"""Decide whether a recording's channels are one signal or one microphone a side."""

from __future__ import annotations

from itertools import combinations
from typing import Literal

import numpy as np

from diarist.audio.recording import Recording
from diarist.audio.track import Track
from diarist.core.arrays import fill_gaps, long_runs, moving_mean
from diarist.core.units import FRAME_SAMPLES, Floats, Mask

ChannelMode = Literal["auto", "mix", "split"]

_BLOCK_FRAMES = 1500
_MIN_SPEECH_FRAMES = 25
_ABOVE_FLOOR_DB = 12
_DEAD_BELOW_DB = 55
_MIN_SWING_DB = 14  # how far the balance of two channels must move for them to be two sides
_MAX_SHARE_BETWEEN = 0.25
_ECHO_FRAMES = 21  # echo and a room's ring follow their source by up to 0.4 s
_OVER_BLEED_DB = 7


class _Channels:
    """Each channel's level in each frame, and how the channels correlate."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        count = len(recording.channels)
        self.products = np.zeros((count, count))
        powers = []
        for block in Track(recording, {}).blocks(_BLOCK_FRAMES):
            samples = recording.read(block.start * FRAME_SAMPLES, block.stop * FRAME_SAMPLES)
            frames = samples.reshape(count, -1, FRAME_SAMPLES)
            frames -= frames.mean(axis=2, keepdims=True)
            self.products += samples @ samples.T
            powers.append(np.einsum("cfs,cfs->fc", frames, frames))
        self.level_db: Floats = 10 * np.log10(
            np.maximum(moving_mean(np.concatenate(powers), 5), 1e-16)
        )
        self.peak_db: Floats = _nth_largest(self.level_db, _MIN_SPEECH_FRAMES)
        # Dead air is no noise floor, and a floor far below the peak has no meaning.
        self.floor_db = np.maximum(np.percentile(self.level_db, 10, axis=0), self.peak_db - 50)
        self.level_db = np.maximum(self.level_db, self.floor_db.astype(np.float32))
        self.sounding = self.level_db > self.floor_db + _ABOVE_FLOOR_DB

    def live(self) -> list[int]:
        audible = self.peak_db > self.peak_db.max() - _DEAD_BELOW_DB
        varied = audible & (self.peak_db > self.floor_db + _ABOVE_FLOOR_DB)
        return np.flatnonzero(varied if varied.any() else audible).tolist()

    def separate(self, a: int, b: int, live: list[int]) -> bool:
        """Whether each has sound that the other hears only faintly, and little lies between."""
        relative = self.level_db - self.peak_db
        leading = relative[:, [a, b]].max(axis=1) > np.maximum(
            relative[:, live].max(axis=1) - 3, -25
        )
        balance = (relative[:, a] - relative[:, b])[leading & self.sounding[:, [a, b]].any(axis=1)]
        if len(balance) < 2 * _MIN_SPEECH_FRAMES:
            return False
        rank = max(_MIN_SPEECH_FRAMES, len(balance) // 200)
        middle = (_nth_largest(balance, rank) - _nth_largest(-balance, rank)) / 2
        if min(np.sum(balance > middle), np.sum(balance < middle)) < _MIN_SPEECH_FRAMES:
            return False
        low, high = np.median(balance[balance < middle]), np.median(balance[balance > middle])
        between = abs(balance - (low + high) / 2) < (high - low) / 6
        return bool(high - low > _MIN_SWING_DB and between.mean() < _MAX_SHARE_BETWEEN)

    def groups(self) -> list[list[int]]:
        """Live channels, with those that carry one signal together."""
        live = self.live()
        group_of = {channel: channel for channel in live}
        for a, b in combinations(live, 2):
            if group_of[a] == a and group_of[b] == b and not self.separate(a, b, live):
                group_of[b] = a
        return [[c for c in live if group_of[c] == head] for head in live if group_of[head] == head]

    def weights(self, group: list[int]) -> dict[int, float]:
        """A sum in which opposite phases add, and a much noisier channel counts for less."""
        loudest = max(group, key=lambda channel: self.products[channel, channel])
        norms = np.sqrt(self.products.diagonal()) + 1e-12
        opposed = self.products[loudest] / norms / norms[loudest] < -0.1
        noise_db = (self.floor_db - self.peak_db)[group]
        trust = 10 ** (np.minimum(0, noise_db.min() + 6 - noise_db) / 10)
        gains = np.where(opposed[group], -1, 1) * trust / trust.sum()
        return dict(zip(group, gains.tolist(), strict=True))

    def bleed(self, own: int, others: list[int]) -> Mask:
        """Frames in which a channel holds no more than what leaks in from the others."""
        from scipy.ndimage import maximum_filter1d

        level, relative = self.level_db[:, own], self.level_db - self.peak_db
        leak_db = np.full(len(level), -np.inf)
        for other in others:
            theirs = self.sounding[:, other] & (
                relative[:, other] > np.maximum(relative[:, own], -20)
            )
            if theirs.any():
                recent = maximum_filter1d(
                    self.level_db[:, other], _ECHO_FRAMES, origin=_ECHO_FRAMES // 2 - 1
                )
                coupling_db = np.percentile((level - recent)[theirs], 60)
                leak_db = np.maximum(leak_db, recent + coupling_db)
        # A channel's own speech is never far below its peak and fainter than the leak at once.
        leaking = leak_db + _OVER_BLEED_DB > self.floor_db[own]
        speaking = (level > leak_db + _OVER_BLEED_DB) & self.sounding[:, own]
        speaking = maximum_filter1d(fill_gaps(long_runs(speaking, 5), 15), 5)
        return leaking & ~speaking


def _nth_largest(values: Floats, rank: int) -> Floats:
    return np.partition(values, max(-rank, -len(values)), axis=0)[max(-rank, -len(values))]


def choose_tracks(recording: Recording, mode: ChannelMode) -> list[Track]:
    if len(recording.channels) == 1:
        return [Track(recording, {0: 1}, 1 if mode == "split" else None)]
    channels = _Channels(recording)
    if mode == "auto":
        groups = channels.groups()
    else:
        groups = [channels.live()] if mode == "mix" else [[channel] for channel in channels.live()]
    if len(groups) == 1 and mode != "split":
        return [Track(recording, channels.weights(groups[0]))]
    tracks = []
    for group in groups:
        others = [
            g[0]
            for g in groups
            if g != group and channels.separate(group[0], g[0], channels.live())
        ]
        tracks.append(
            Track(
                recording, channels.weights(group), group[0] + 1, channels.bleed(group[0], others)
            )
        )
    return tracks
