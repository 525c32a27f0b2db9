"""What every method is handed: a track, its spectrogram, and what on it is not a speaker."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property, partial

import numpy as np

from diarist.arrays import long_runs, moving_mean, runs, sigmoid
from diarist.audio.track import Track
from diarist.detect.music import find_music
from diarist.detect.tones import Tone, find_keys, find_steady_tones
from diarist.detect.zeros import dead_frames, frame_ranges
from diarist.features.spectrogram import Spectrogram
from diarist.models.builtin import SOUND_CONTEXT_FRAMES, sound_logits
from diarist.timeline import Event
from diarist.units import FRAME_RATE_HZ, FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats, Mask
from diarist.workers import Job

EVENT_KINDS = ("music", "dtmf", "zeros")
MIN_ZERO_FRAMES = 25  # shorter runs are a noise gate closing between words
_TONE_CONTEXT_FRAMES = 10


class Scene:
    """Times are from the start of the track. `remove` names the kinds to keep out of speech."""

    def __init__(self, track: Track, job: Job, remove: Collection[str] = EVENT_KINDS) -> None:
        self.track = track
        self.job = job
        self.frame_count = track.frame_count
        self.spectrogram = Spectrogram(track, job)
        heard = self.spectrogram.map_blocks(partial(_listen, track, self.spectrogram))
        logits, ranges, tones = zip(*heard, strict=True)
        music_logits, self.speech_logits, self.overlap_logits = np.concatenate(logits).T
        self.tones = _joined([tone for block in tones for tone in block])
        if track.muted is not None:  # an echo of the other side's key is no key
            muted = track.muted
            self.tones = [
                t for t in self.tones if not muted[(t.start + t.stop) // 2 // FRAME_SAMPLES]
            ]

        keyed = self._covering([tone for tone in self.tones if tone.key])
        toned = self._covering(self.tones)
        all_ranges = np.concatenate(ranges)
        self.peak_levels_db: Floats = 20 * np.log10(all_ranges[:, 0] + 1e-9)
        self.dead = dead_frames(all_ranges)
        self.zeros = long_runs(self.dead, MIN_ZERO_FRAMES)
        self.music = find_music(music_logits, self.zeros | keyed, toned)
        if track.muted is not None:
            self.music &= ~long_runs(track.muted & ~self.zeros, 2 * FRAME_RATE_HZ)

        masks = {"music": self.music, "dtmf": toned, "zeros": self.zeros}
        self.removed = frozenset(remove)
        self.occupied: Mask = np.zeros(self.frame_count, bool)
        """Frames that an event has taken, which no turn may cross."""
        for kind in remove:
            self.occupied |= masks[kind]
        self.usable: Mask = (
            ~self.occupied if track.muted is None else ~(self.occupied | track.muted)
        )
        """Frames in which somebody on this track could be speaking."""

    @cached_property
    def talker_probabilities(self) -> Floats:
        """The built-in model's chances of nobody, one and two talking, as [frame, 3]."""
        speech, overlap = (
            sigmoid(moving_mean(x, 5)) for x in (self.speech_logits, self.overlap_logits)
        )
        overlap = np.minimum(overlap, speech)
        return np.stack([1 - speech, speech - overlap, overlap], axis=1)

    def speech(self) -> Mask:
        """Where the built-in model hears somebody talk."""
        return (moving_mean(self.speech_logits, 5) > 0) & self.usable

    def key_presses(self) -> list[Event]:
        """Each with the key in its kind, as `dtmf:5`."""
        pressed = (tone for tone in self.tones if tone.key)
        return [
            Event(t.start / SAMPLE_RATE_HZ, t.stop / SAMPLE_RATE_HZ, f"dtmf:{t.key}")
            for t in pressed
        ]

    def _covering(self, tones: list[Tone]) -> Mask:
        mask = np.zeros(self.frame_count, bool)
        for tone in tones:
            mask[tone.start // FRAME_SAMPLES : -(-tone.stop // FRAME_SAMPLES)] = True
        return mask


def mask_events(mask: Mask, kind: str) -> list[Event]:
    return [Event(first, stop, kind) for first, stop in (runs(mask) / FRAME_RATE_HZ).tolist()]


def _listen(
    track: Track, spectrogram: Spectrogram, block: range
) -> tuple[Floats, Floats, list[Tone]]:
    first, stop = block.start - _TONE_CONTEXT_FRAMES, block.stop + _TONE_CONTEXT_FRAMES
    samples = track.read_frames(first, stop)
    offset, end = first * FRAME_SAMPLES, track.recording.sample_count
    tones = [
        Tone(max(0, offset + tone.start), min(end, offset + tone.stop), tone.key)
        for tone in find_keys(samples) + find_steady_tones(samples, spectrogram.read(first, stop))
        if offset + tone.stop > 0 and offset + tone.start < end
    ]
    ranges = frame_ranges(samples)[_TONE_CONTEXT_FRAMES:-_TONE_CONTEXT_FRAMES]
    return spectrogram.apply(sound_logits, block, SOUND_CONTEXT_FRAMES), ranges, tones


def _joined(tones: list[Tone]) -> list[Tone]:
    """Neighbouring blocks both hear a tone on their border."""
    joined: list[Tone] = []
    latest: dict[str | None, int] = {}
    for tone in sorted(tones, key=lambda tone: tone.start):
        if tone.key in latest and tone.start < (last := joined[latest[tone.key]]).stop:
            joined[latest[tone.key]] = Tone(last.start, max(last.stop, tone.stop), tone.key)
        else:
            latest[tone.key] = len(joined)
            joined.append(tone)
    return joined
