"""Decide whether a recording's channels are one signal or one microphone a side."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from itertools import combinations

import numpy as np

from diarist.audio.coherence import STRETCH_FRAMES, coherence
from diarist.audio.crosstalk import FLAT_DB, Leak, Levels, muted_frames
from diarist.audio.recording import Recording
from diarist.audio.track import Track
from diarist.core.arrays import nearest_known
from diarist.core.options import ChannelMode
from diarist.core.units import FRAME_SAMPLES, Mask

_CLEAN_DB = 25  # noise this far below the peak costs nothing
_MUCH_NOISIER_DB = 6  # from here on, adding a copy adds more noise than speech
_NEAR_DB = 4  # people differ this much in how loudly they talk
_MAX_COMMON_SHARE = 0.3  # what is common to two sides is diarized twice
_OPPOSED = -0.7  # microphones that are merely apart correlate more than this


def choose_tracks(recording: Recording, mode: ChannelMode) -> list[Track]:
    if len(recording.channels) == 1 or not recording.sample_count:
        return [Track(recording, {0: 1}, 1 if mode == "split" else None)]
    channels = _Channels(recording)
    if mode == "auto":
        groups = channels.groups()
    else:
        groups = [channels.live] if mode == "mix" else [[channel] for channel in channels.live]
    if len(groups) == 1 and mode != "split":
        return [channels.on_time(channels.mix(groups[0]))]
    sides = []
    for group in groups:
        head = channels.best(group)
        muted = channels.bleed(head, [other for other in channels.live if other not in group])
        sides.append(replace(channels.mix(group), channel=head + 1, muted=muted))
    return sides


class _Channels:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.frame_count = Track(recording, {}).frame_count
        self.levels = [Levels.of(channel, self.frame_count) for channel in recording.channels]
        everything = range(len(self.levels))
        self.live = [c for c in everything if self.levels[c].floor_db < -FLAT_DB]
        self.live = self.live or [max(everything, key=lambda c: self.levels[c].peak_db)]
        self._loudest_db = reduce(np.maximum, (self.levels[c].db for c in self.live))
        self._leaks: dict[tuple[int, int], Leak] = {}

    def leak(self, source: int, target: int) -> Leak:
        if (source, target) not in self._leaks:
            channels = self.recording.channels
            found = coherence(channels[source], channels[target], self.frame_count)
            ours, theirs = self.levels[source], self.levels[target]
            # Whoever is nearer to a third microphone says nothing about these two.
            near = np.maximum(ours.db, theirs.db) > self._loudest_db - _NEAR_DB
            self._leaks[source, target] = Leak(ours, theirs, found, near)
            self._leaks[target, source] = Leak(theirs, ours, found.swapped(), near)
        return self._leaks[source, target]

    def adds_to(self, channel: int, other: int) -> bool:
        return self.leak(other, channel).leaves_speech

    def apart(self, a: int, b: int) -> bool:
        """Whether each has sound of its own, and little is as much the one's as the other's."""
        if not (self.adds_to(a, b) and self.adds_to(b, a)):
            return False
        there, back = self.leak(a, b), self.leak(b, a)
        own = (there.own | back.own) & there.near
        common = self.levels[a].sounding & self.levels[b].sounding & there.near & ~own
        return there.echoes or common.sum() < _MAX_COMMON_SHARE * (common | own).sum()

    def groups(self) -> list[list[int]]:
        """Live channels, together where they are apart from the same others.

        So a mix that lies beside its own tracks does not join them up.
        """
        first, *others = self.live
        if not any(self.adds_to(first, c) or self.adds_to(c, first) for c in others):
            return [self.live]
        apart = [pair for pair in combinations(self.live, 2) if self.apart(*pair)]
        groups: dict[frozenset[int], list[int]] = {}
        for channel in self.live:
            strangers = frozenset(a + b - channel for a, b in apart if channel in (a, b))
            groups.setdefault(strangers, []).append(channel)
        return list(groups.values())

    def bleed(self, channel: int, others: list[int]) -> Mask:
        """Frames in which a channel holds no more than what leaks in from the others."""
        leaking = np.zeros(self.frame_count, bool)
        for other in others:
            # What each explains in the other stays in both, unless this is a mix of that track.
            contains = self.adds_to(channel, other) and not self.adds_to(other, channel)
            disputed = None if contains else self.leak(channel, other).explains()
            leaking |= self.leak(other, channel).explains(without=disputed)
        return muted_frames(self.levels[channel], leaking)

    def best(self, group: list[int]) -> int:
        """The channel that has what the others lack, or else is much cleaner."""

        def merit(channel: int, other: int) -> tuple[bool, bool]:
            return self.adds_to(channel, other), not self._excess_noise_db(channel, other)

        return reduce(lambda a, b: b if merit(b, a) > merit(a, b) else a, group)

    def mix(self, group: list[int]) -> Track:
        """A sum in which nothing cancels or comes twice, and nobody is drowned."""
        levels, head = self.levels, self.best(group)
        weights, inverted, sides = {head: 1.0}, {}, [head]
        for channel in (c for c in group if c != head):
            original = next((side for side in sides if not self.adds_to(channel, side)), head)
            leak = self.leak(original, channel)
            at_once = leak.coherence.at_once
            if leak.leaves_speech:
                weights[channel] = 1.0
                sides.append(channel)
                if at_once.min() < _OPPOSED:
                    telling = np.flatnonzero(abs(at_once) > -_OPPOSED)
                    opposed = nearest_known(np.sign(at_once[telling]), telling, len(at_once)) < 0
                    inverted[channel] = opposed.repeat(STRETCH_FRAMES)
            elif original not in inverted and not leak.echoes and at_once.min() > _OPPOSED:
                # A copy that does no harm averages the noise.
                weights[channel] = 10 ** (-self._excess_noise_db(channel, original) / 10)
        for side in sides:  # a quiet one is raised as far as its noise allows
            quieter_db = max(levels[c].peak_db for c in sides) - levels[side].peak_db
            weights[side] = 10 ** (
                max(0, quieter_db - max(0, levels[side].floor_db + _CLEAN_DB)) / 20
            )
        shares = {channel: weight / len(weights) for channel, weight in weights.items()}
        return Track(self.recording, shares, inverted=inverted)

    def _excess_noise_db(self, channel: int, other: int) -> float:
        harmless_db = max(self.levels[other].floor_db + _MUCH_NOISIER_DB, -_CLEAN_DB)
        return max(0, self.levels[channel].floor_db - harmless_db)

    def on_time(self, track: Track) -> Track:
        """Of one signal at several delays, the earliest gives the times."""
        head = next(iter(track.weights))
        lags = [
            np.median(self.leak(c, head).lag_frames) for c in self.live if c not in track.weights
        ]
        return replace(track, delay_samples=FRAME_SAMPLES * int(max([0, *lags])))
