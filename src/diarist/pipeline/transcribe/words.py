"""Give each word of a window its speaker and its place in the recording."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from diarist.cluster.viterbi import viterbi
from diarist.core.units import FRAME_RATE_HZ
from diarist.core.words import Word
from diarist.pipeline.transcribe.windows import Window

SENTENCE_END = re.compile(r"[.!?…。！？؟।።][\"'”’»)\]」』]*\s*$")  # noqa: RUF001
_CHANGE_COST = 0.3
_AT_SENTENCE_END = 0.1


def place_words(words: list[Word], window: Window) -> list[Word]:
    """From times in the window to times in the file."""
    if not words:
        return []
    speakers = sorted({utterance.speaker for utterance in window.utterances})
    talking = np.zeros((len(window.frames), len(speakers)), bool)
    for utterance in window.utterances:
        talking[window.place(utterance), speakers.index(utterance.speaker)] = True
    spans = np.rint(np.array([(w.start, w.end) for w in words]) * FRAME_RATE_HZ).astype(int)
    spans[:, 0] = spans[:, 0].clip(0, len(talking) - 1)
    spans[:, 1] = spans[:, 1].clip(spans[:, 0] + 1, len(talking))
    others = talking.any(axis=1, keepdims=True) & ~talking
    costs = np.array([others[first:stop].sum(axis=0) for first, stop in spans]) / FRAME_RATE_HZ
    for index in range(len(speakers)):
        own = np.flatnonzero(talking[:, index])
        away = abs(own[None] - spans.mean(axis=1)[:, None]).min(axis=1) / FRAME_RATE_HZ
        costs[:, index] += 0.15 * np.minimum(away, 1)
    ends = [bool(SENTENCE_END.search(word.text)) for word in words]
    path = viterbi(
        costs, _CHANGE_COST, switch_weights=np.where(np.roll(ends, 1), _AT_SENTENCE_END, 1)
    )
    time, placed = window.side.track.recording.time, []
    for word, (first, stop), index in zip(words, spans, path, strict=True):
        frames, own = window.frames[first:stop], talking[first:stop, index]
        frames = frames[own] if own.any() else frames
        frames = max(np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)[::-1], key=len)
        start, end = (time(int(frame) / FRAME_RATE_HZ) for frame in (frames[0], frames[-1] + 1))
        placed.append(replace(word, start=start, end=end, speaker=speakers[index]))
    return placed
