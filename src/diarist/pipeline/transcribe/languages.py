"""Which language each utterance is in.

Told the wrong language, Whisper translates. Yet a few words, or an accent, can sound like any
language. So the recording's languages are settled first, from each speaker's longest stretches,
and only if there are several does each utterance choose among them.
"""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import compress
from typing import NamedTuple

import numpy as np

from diarist.cluster.viterbi import viterbi
from diarist.core.units import FRAME_RATE_HZ, seconds_to_frames
from diarist.models.recognition import Recogniser
from diarist.pipeline.transcribe.speech import Side, Utterance
from diarist.pipeline.transcribe.windows import Window, pack
from diarist.runtime.workers import parallel_map

_PROBE_FRAMES = 8 * FRAME_RATE_HZ
_ENOUGH_FRAMES = 3 * FRAME_RATE_HZ
_SPEECH_FRAMES_A_PROBE = 20 * FRAME_RATE_HZ
_MAX_PROBES = 6
_CLEAR_SHARE = 0.6
_SURE, _RULED_OUT = 0.8, 0.02  # wrong guesses on accents and noise mostly stay under 0.7
_SWITCH_COST = 1.5  # in nats: one clear utterance can switch there and back, a short one cannot
_MIN_CHANCE = 1e-3


class _Speaker(NamedTuple):
    side: Side
    utterances: list[Utterance]


def detect_languages(sides: list[Side], recogniser: Recogniser) -> list[dict[Utterance, str]]:
    """For each side."""

    def detect(probes: list[Window]) -> list[dict[str, float]]:
        return parallel_map(lambda probe: recogniser.detect_language(probe.read()), probes)

    speakers = _speakers(sides)
    probes = [probe for speaker in speakers for probe in _probes(speaker)]
    detected = detect(probes)
    if probes and max(_shares(probes, detected).values()) < _CLEAR_SHARE:
        longer = _whole_windows(sides, seconds_to_frames(recogniser.window_seconds))
        probes, detected = probes + longer, detected + detect(longer)
    spoken = _spoken(probes, detected)
    found: dict[Side, dict[Utterance, str]] = {side: {} for side in sides}
    for side, utterances in speakers:
        path = np.zeros(len(utterances), int)
        if len(spoken) > 1:
            detected = detect([_probe(side, [utterance]) for utterance in utterances])
            chances = np.array([[each[code] for code in spoken] for each in detected]) + _MIN_CHANCE
            weights = np.minimum([u.frame_count / _ENOUGH_FRAMES for u in utterances], 1)
            path = viterbi(-np.log(chances) * weights[:, None], _SWITCH_COST)
        found[side] |= {u: spoken[index] for u, index in zip(utterances, path, strict=True)}
    return list(found.values())


def _speakers(sides: list[Side]) -> list[_Speaker]:
    groups: dict[tuple[Side, str], list[Utterance]] = defaultdict(list)
    for side in sides:
        for utterance in side.utterances:
            groups[side, utterance.speaker].append(utterance)
    return [_Speaker(side, utterances) for (side, _), utterances in groups.items()]


def _probe(side: Side, utterances: list[Utterance]) -> Window:
    return pack(side, utterances, _PROBE_FRAMES)[0]


def _probes(speaker: _Speaker) -> list[Window]:
    """The longest utterance from each part of a speaker's speech, with more if it is short."""
    side, utterances = speaker
    frames_before = np.cumsum([0, *(u.frame_count for u in utterances)])
    count = min(1 + frames_before[-1] // _SPEECH_FRAMES_A_PROBE, _MAX_PROBES)
    parts = frames_before[:-1] * count // frames_before[-1]
    probes = []
    for part in np.unique(parts):
        own = sorted(compress(utterances, parts == part), key=lambda u: -u.frame_count)
        needed = 1 + np.searchsorted(np.cumsum([u.frame_count for u in own]), _ENOUGH_FRAMES)
        probes.append(_probe(side, own[:needed]))
    return probes


def _whole_windows(sides: list[Side], max_frames: int) -> list[Window]:
    """A few from all over the recording. They cost more than probes, and tell more."""
    windows = [w for s in sides if s.utterances for w in pack(s, s.utterances, max_frames)]
    return windows[:: math.ceil(len(windows) / _MAX_PROBES)]


def _shares(probes: list[Window], detected: list[dict[str, float]]) -> dict[str, float]:
    """Each language's share of the probed speech."""
    shares: dict[str, float] = defaultdict(float)
    total = sum(len(probe.frames) for probe in probes)
    for probe, chances in zip(probes, detected, strict=True):
        for code, chance in chances.items():
            shares[code] += chance * len(probe.frames) / total
    return shares


def _spoken(probes: list[Window], detected: list[dict[str, float]]) -> list[str]:
    """The main language, then each that explains a probe which none before it can."""
    shares = _shares(probes, detected)
    long_enough = [
        c for p, c in zip(probes, detected, strict=True) if len(p.frames) >= _ENOUGH_FRAMES
    ]
    spoken: list[str] = []
    for code in sorted(shares, key=lambda code: -shares[code]):
        if not spoken or any(
            chances[code] > _SURE and sum(chances[other] for other in spoken) < _RULED_OUT
            for chances in long_enough
        ):
            spoken.append(code)
    return spoken
