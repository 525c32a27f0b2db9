"""What every method is handed: a track, its spectrogram, and what on it is not a speaker."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from diarist.audio.track import Track
from diarist.core.arrays import long_runs, moving_mean, runs, sigmoid
from diarist.core.records import Event
from diarist.core.units import FRAME_RATE_HZ, FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats, Mask
from diarist.detect.music import find_music, own_music
from diarist.detect.tones import Tone, find_keys, find_steady_tones
from diarist.detect.zeros import dead_frames, frame_ranges
from diarist.features.spectrogram import Spectrogram
from diarist.models.builtin import SOUND_CONTEXT_FRAMES, sound_logits

EVENT_KINDS = ("music", "dtmf", "zeros")
MIN_ZERO_FRAMES = 25  # shorter runs are a noise gate closing between words
_TONE_CONTEXT_FRAMES = 10


@dataclass(frozen=True, eq=False)
class Scene:
    """Arrays have one value a frame, from the start of the track."""

    track: Track
    spectrogram: Spectrogram
    speech_logits: Floats
    overlap_logits: Floats
    peak_levels_db: Floats
    tones: list[Tone]
    dead: Mask
    """Digital silence, however short."""
    zeros: Mask
    music: Mask
    removed: frozenset[str]
    """The kinds of event that are kept out of speech."""
    occupied: Mask
    """Frames that such an event has taken, which no turn may cross."""

    @property
    def frame_count(self) -> int:
        return self.spectrogram.frame_count

    @cached_property
    def usable(self) -> Mask:
        """Frames in which somebody on this track could be speaking."""
        muted = self.track.muted
        return ~self.occupied if muted is None else ~(self.occupied | muted)

    @cached_property
    def talker_probabilities(self) -> Floats:
        """The built-in model's chances of nobody, one and two talking, as [frame, 3]."""
        speech, overlap = (
            sigmoid(moving_mean(x, 5)) for x in (self.speech_logits, self.overlap_logits)
        )
        overlap = np.minimum(overlap, speech)
        return np.stack([1 - speech, speech - overlap, overlap], axis=1)

    def speech(self) -> Mask:
        """Where the built-in model detects speech."""
        return (moving_mean(self.speech_logits, 5) > 0) & self.usable

    def key_presses(self) -> list[Event]:
        """Each with the key in its kind, as `dtmf:5`."""
        pressed = (tone for tone in self.tones if tone.key)
        return [
            Event(t.start / SAMPLE_RATE_HZ, t.stop / SAMPLE_RATE_HZ, f"dtmf:{t.key}")
            for t in pressed
        ]


def detect_scene(track: Track, remove: Collection[str] = EVENT_KINDS) -> Scene:
    """`remove` names the kinds of event to keep out of speech."""
    spectrogram = Spectrogram(track, share=0.4)
    blocks = spectrogram.map_blocks(partial(_detect_in, track, spectrogram), share=0.6)
    logits, block_ranges, block_tones = zip(*blocks, strict=True)
    music_logits, speech_logits, overlap_logits = np.concatenate(logits).T
    tones = _joined([tone for block in block_tones for tone in block])
    if (muted := track.muted) is not None:  # an echo of the other side's key is no key
        tones = [t for t in tones if not muted[(t.start + t.stop) // 2 // FRAME_SAMPLES]]
    keyed = _covering([tone for tone in tones if tone.key], track.frame_count)
    toned = _covering(tones, track.frame_count)

    ranges = np.concatenate(block_ranges)
    dead, levels_db = dead_frames(ranges), 20 * np.log10(ranges[:, 0] + 1e-9)
    zeros = long_runs(dead, MIN_ZERO_FRAMES)
    music = find_music(music_logits, zeros | keyed, toned)
    if muted is not None:
        music = own_music(music, muted & ~zeros, levels_db, speech_logits > 0, dead)

    masks = {"music": music, "dtmf": toned, "zeros": zeros}
    return Scene(
        track,
        spectrogram,
        speech_logits,
        overlap_logits,
        peak_levels_db=levels_db,
        tones=tones,
        dead=dead,
        zeros=zeros,
        music=music,
        removed=frozenset(remove),
        occupied=np.any([np.zeros_like(dead), *(masks[kind] for kind in remove)], axis=0),
    )


def _covering(tones: list[Tone], frame_count: int) -> Mask:
    mask = np.zeros(frame_count, bool)
    for tone in tones:
        mask[tone.start // FRAME_SAMPLES : -(-tone.stop // FRAME_SAMPLES)] = True
    return mask


def mask_events(mask: Mask, kind: str) -> list[Event]:
    return [Event(first, stop, kind) for first, stop in (runs(mask) / FRAME_RATE_HZ).tolist()]


def _detect_in(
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
    """Neighbouring blocks both find a tone on their border."""
    joined: list[Tone] = []
    latest: dict[str | None, int] = {}
    for tone in sorted(tones, key=lambda tone: tone.start):
        if tone.key in latest and tone.start < (last := joined[latest[tone.key]]).stop:
            joined[latest[tone.key]] = Tone(last.start, max(last.stop, tone.stop), tone.key)
        else:
            latest[tone.key] = len(joined)
            joined.append(tone)
    return joined
