"""Have one window recognised, and mend what the recogniser invented or passed over."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from diarist.core.arrays import runs
from diarist.core.units import FRAME_RATE_HZ
from diarist.core.words import Word, ends_sentence
from diarist.models.recognition import Recogniser
from diarist.pipeline.transcribe.loops import has_repeats, without_loops
from diarist.pipeline.transcribe.windows import Window
from diarist.pipeline.transcribe.words import Placed, place_words
from diarist.runtime.workers import advance

_MIN_SPLIT_FRAMES = 10 * FRAME_RATE_HZ
_MIN_GAP_FRAMES = 75  # a shorter gap within a turn is nearly always an "um"
_MIN_ANSWER_FRAMES = 10
_WORD_TAIL_FRAMES = 4
_NUMBER_TAIL_FRAMES = 40  # "$89" ends before its "dollars" does
_MIN_CONFIDENCE = 0.5  # of what only a retry finds, which is often no speech
_MAX_RETRIES = 3


@dataclass(frozen=True)
class Decoder:
    recogniser: Recogniser
    language: str
    vocabulary: str

    def words(self, window: Window) -> list[Word]:
        """With their speakers, and times in the file."""
        placed = self._recognise(window)
        for _ in range(_MAX_RETRIES):
            missed = _passed_over(window, placed)
            sentences = _sentences(self._recognise(missed)) if missed else []
            if not (found := [each for s in sentences if _is_confident(s) for each in s]):
                break
            placed = sorted(placed + found, key=lambda each: each.first)
        time = window.side.track.recording.time
        return [
            replace(word, start=time(first / FRAME_RATE_HZ), end=time(stop / FRAME_RATE_HZ))
            for first, stop, word in placed
        ]

    def _recognise(self, window: Window) -> list[Placed]:
        """A loop or a blank seldom comes back in a shorter window; a real repetition does."""
        advance()
        words = self.recogniser.recognise(window.read(), self.language, self.vocabulary)
        if len(window.frames) > _MIN_SPLIT_FRAMES and (not words or has_repeats(words)):
            halves = window.split(len(window.frames) * 2 // 3)
            return [each for half in halves for each in self._recognise(half)]
        return place_words(without_loops(words), window)


def _passed_over(window: Window, placed: list[Placed]) -> Window | None:
    """The speech that got no words: long stretches, and whole turns however short."""
    free = np.ones(len(window.frames), bool)
    for first, stop, word in placed:
        tail = _NUMBER_TAIL_FRAMES if any(map(str.isdigit, word.text)) else _WORD_TAIL_FRAMES
        free &= (window.frames < first) | (window.frames >= stop + tail)
    active = window.activity()[1]
    speech = active.any(axis=1) & (window.side.speech_logits[window.frames] > 0)
    turns = np.concatenate([runs(own) for own in active.T])
    again = np.zeros_like(free)
    for first, stop in runs(free):
        holds_turn = np.any((turns[:, 0] >= first) & (turns[:, 1] <= stop))
        needed = _MIN_ANSWER_FRAMES if holds_turn else _MIN_GAP_FRAMES
        again[first:stop] = speech[first:stop].sum() >= needed
    return window.part(again) if again.any() and placed else None


def _sentences(placed: list[Placed]) -> list[list[Placed]]:
    stops = [i for i, each in enumerate(placed, 1) if ends_sentence(each.word.text)]
    return [placed[a:b] for a, b in pairwise([0, *stops, len(placed)]) if b > a]


def _is_confident(sentence: list[Placed]) -> bool:
    """By the geometric mean, since an invented phrase is doubtful only at its first word."""
    chance = math.prod(word.confidence or 0 for _, _, word in sentence)
    return bool(chance >= _MIN_CONFIDENCE ** len(sentence))
