"""Give each word of a window its speaker and its place in the recording."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from diarist.cluster.viterbi import viterbi
from diarist.core.units import FRAME_RATE_HZ, Ints, Mask, seconds_to_frames
from diarist.core.words import Word, ends_sentence
from diarist.pipeline.transcribe.windows import Window, unbroken

_CLAUSE_END = re.compile(r"[,;:，、،]\s*$")  # noqa: RUF001
# Costs are in seconds of speech given to somebody who was not speaking.
_CHANGE_COST = 0.8
_AT_SENTENCE_END, _AT_CLAUSE_END = 0.05, 0.25
_DISTANCE_WEIGHT = 0.15
_PAUSE_FRAMES = 8
_NUMBER_PAUSE_FRAMES = 3 * FRAME_RATE_HZ  # people dictate digits in groups


class Placed(NamedTuple):
    """A word with its speaker, between two frames of its side."""

    first: int
    stop: int
    word: Word


def place_words(words: list[Word], window: Window) -> list[Placed]:
    if not words:
        return []
    speakers, active = window.activity()
    spans = np.array([_span(word, len(active)) for word in words])
    placed = []
    for word, (first, stop), index in zip(
        words, spans, _speakers(words, spans, active), strict=True
    ):
        frames, own = window.frames[first:stop], active[first:stop, index]
        frames = frames[own] if own.any() else frames
        is_number = sum(map(str.isdigit, word.text)) > 1
        pieces = unbroken(frames, _NUMBER_PAUSE_FRAMES if is_number else 0)
        frames = max(reversed(pieces), key=len)
        placed.append(Placed(int(frames[0]), int(frames[-1]) + 1, word.spoken_by(speakers[index])))
    return placed


def _span(word: Word, frame_count: int) -> tuple[int, int]:
    """A word's start takes in any pause or unwritten speech before it, so its end is trusted."""
    slowest_seconds = 0.3 + sum(
        0.8 if c.isdigit() else 0.08 * len(c.encode()) for c in word.text.strip()
    )
    end = word.end or 0
    first = min(seconds_to_frames(max(word.start or 0, end - slowest_seconds)), frame_count - 1)
    return first, min(max(seconds_to_frames(end), first + 1), frame_count)


def _speakers(words: list[Word], spans: Ints, active: Mask) -> Ints:
    """Sentence ends and the edges of turns correct each other."""
    others = active.any(axis=1, keepdims=True) & ~active
    misplaced = np.array([others[first:stop].sum(axis=0) for first, stop in spans])
    middles = spans.mean(axis=1, keepdims=True)
    away = np.transpose([abs(np.flatnonzero(own) - middles).min(axis=1) for own in active.T])
    costs = (misplaced + _DISTANCE_WEIGHT * np.minimum(away, FRAME_RATE_HZ)) / FRAME_RATE_HZ
    weights = np.array([1.0, *(_change_weight(word.text) for word in words[:-1])])
    # Across a pause in everybody's speech, a change is as likely as at the end of a sentence.
    pauses = np.cumsum(~active.any(axis=1))[middles[:, 0].astype(int)]
    weights[1:][np.diff(pauses) >= _PAUSE_FRAMES] = _AT_SENTENCE_END
    return viterbi(costs, _CHANGE_COST, switch_weights=weights)


def _change_weight(text: str) -> float:
    if ends_sentence(text):
        return _AT_SENTENCE_END
    return _AT_CLAUSE_END if _CLAUSE_END.search(text) else 1
