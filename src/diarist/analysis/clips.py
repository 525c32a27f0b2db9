"""Choose the stretches of a recording that are fit for a dataset: one voice, cut at pauses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from diarist.audio import Recording
from diarist.core.arrays import moving_mean, runs
from diarist.core.spans import MAX_SECONDS, Span, join_spans, subtract, touching
from diarist.core.timeline import Timeline
from diarist.core.units import Floats, Seconds
from diarist.core.words import Segment

MARGIN_SECONDS = 0.25  # the usual allowance for a misplaced boundary, as in NIST's collar
_FRAME_RATE_HZ = 100
_PAUSE_FRAMES = 15  # longer than the closure of a stop
_REACH_SECONDS = 1.5  # about a phrase
_CLEAR_PAUSE_DB = 3  # the first pause this near to the quietest is as good, and wastes less
_INSIDE_TEXT_DB = 12  # cutting through text would leave it wrong, so a shallower pause is better
_LEVEL_CONTEXT_SECONDS = 4  # holds both vowels and pauses
_ABOVE_FLOOR_DB = 10  # a noise floor wavers by less
_WEAK_SOUND_DB = 20  # whatever is this near to the vowels is speech, however noisy the floor
_LONG_SILENCE_SECONDS = 0.4  # longer than most pauses within a sentence
_SOFT_EDGE_SECONDS = 0.04  # for a sound's onset and decay, and the cut's fade


@dataclass(frozen=True)
class ClipRules:
    min_seconds: Seconds = 0
    max_seconds: Seconds = MAX_SECONDS
    min_confidence: float = 0


class Pauses:
    """Finds where one speaker can be cut."""

    def __init__(
        self, recording: Recording, channels: Sequence[int], segments: Sequence[Segment]
    ) -> None:
        """`segments` are that speaker's words, if there are any."""
        self._recording, self._channels = recording, channels
        texts: list[Span] = []  # what has one time: a word, or else a whole subtitle
        for segment in segments:
            timed = any(word.start is not None for word in segment.words)
            texts += segment.word_spans() if timed else [(segment.start, segment.end)]
        self._texts = join_spans((a + 0.02, b - 0.02) for a, b in texts if b - a > 0.04)
        self._word_middles = np.sort([sum(span) / 2 for s in segments for span in s.word_spans()])

    def _levels_db(self, start: Seconds, end: Seconds, width_frames: int) -> tuple[Floats, Floats]:
        """Times from `start` to `end`, and the level around each."""
        recording, count = self._recording, int((end - start) * _FRAME_RATE_HZ) + 1
        times = start + np.arange(-width_frames, count + width_frames + 1) / _FRAME_RATE_HZ
        edges = np.rint((times - recording.start) * recording.rate_hz).astype(int)
        power = sum(
            np.square(recording.channels[channel].read(edges[0], edges[-1]))
            for channel in self._channels
        )
        frames = moving_mean(np.add.reduceat(power, edges[:-1] - edges[0]), width_frames)
        inner = slice(width_frames, width_frames + count)
        return times[inner], 10 * np.log10(np.maximum(frames[inner], 1e-10))

    def nearest(self, wanted: Seconds, limit: Seconds) -> Seconds:
        """Of the deepest pauses between two times, the one nearest to the first."""
        start, end = sorted((wanted, limit))
        times, levels = self._levels_db(start, end, _PAUSE_FRAMES)
        for low, high in touching(self._texts, start, end):
            levels[(times > low) & (times < high)] += _INSIDE_TEXT_DB
        if limit < wanted:
            times, levels = times[::-1], levels[::-1]
        first = int(np.argmax(levels <= levels.min() + _CLEAR_PAUSE_DB))
        return round(float(times[first + levels[first : first + _PAUSE_FRAMES].argmin()]), 3)

    def sounding(self, start: Seconds, end: Seconds) -> list[Span]:
        """What is left without the silence at either end and long ones within. No word is lost."""
        count = max(1, round((end - start) / _LEVEL_CONTEXT_SECONDS))
        sounds: list[Span] = []
        for low, high in pairwise(np.linspace(start, end, count + 1)):
            times, levels = self._levels_db(low, high, 3)
            floor_db, peak_db = np.percentile(levels, [5, 95])
            loud = runs(levels >= min(floor_db + _ABOVE_FLOOR_DB, peak_db - _WEAK_SOUND_DB))
            sounds += zip(times[loud[:, 0]].tolist(), times[loud[:, 1] - 1].tolist(), strict=True)
        middles = self._word_middles[slice(*np.searchsorted(self._word_middles, (start, end)))]
        sounds += ((middle, middle) for middle in middles.tolist())
        return [
            (
                max(start, round(a - _SOFT_EDGE_SECONDS, 3)),
                min(end, round(b + _SOFT_EDGE_SECONDS, 3)),
            )
            for a, b in join_spans(sounds, gap=_LONG_SILENCE_SECONDS)
        ]

    def phrases(self, start: Seconds, end: Seconds, min_seconds: Seconds) -> list[Span]:
        """As `sounding`, but a silence stays if it is inside a text or would leave a scrap."""
        kept: list[Span] = []
        for low, high in self.sounding(start, end):
            if kept and (
                min(high - low, kept[-1][1] - kept[-1][0]) < min_seconds
                or any(a < kept[-1][1] and low < b for a, b in touching(self._texts, low, high))
            ):
                low = kept.pop()[0]
            kept.append((low, high))
        return kept


def clean_clips(
    result: Timeline, speaker: str, rules: ClipRules, pauses: Pauses, unwanted: Sequence[Span] = ()
) -> Iterator[Span]:
    """A speaker's sure turns, clear of other people, music, key tones and what is `unwanted`."""
    own = [turn for turn in result if turn.speaker == speaker]
    sure = (t for t in own if t.confidence is None or t.confidence >= rules.min_confidence)
    others = [(t.start, t.end) for t in result if t.speaker != speaker]
    others += ((e.start, e.end) for e in result.events if e.kind != "zeros")
    avoided = join_spans(
        [*unwanted, *((a - MARGIN_SECONDS, b + MARGIN_SECONDS) for a, b in others)]
    )
    for whole in join_spans((turn.start, turn.end) for turn in sure):
        for start, end in subtract([whole], avoided):
            reach = min(_REACH_SECONDS, (end - start) / 3)
            if start > whole[0]:  # or it would begin in the middle of a word
                start = pauses.nearest(start, start + reach)
            if end < whole[1]:
                end = pauses.nearest(end, end - reach)
            for phrase in pauses.phrases(start, end, rules.min_seconds) if end > start else ():
                for part in pairwise([phrase[0], *_cuts(*phrase, rules, pauses), phrase[1]]):
                    sounds = pauses.sounding(*part)
                    if sounds[-1][1] - sounds[0][0] >= max(rules.min_seconds, 0.01) - 1e-9:
                        yield sounds[0][0], sounds[-1][1]


def _cuts(start: Seconds, end: Seconds, rules: ClipRules, pauses: Pauses) -> Iterator[Seconds]:
    shortest = max(rules.min_seconds, rules.max_seconds / 4)
    while end - start > rules.max_seconds + 1e-9:
        latest = start + rules.max_seconds
        if end - shortest >= start + shortest:  # leave enough for another clip
            latest = min(latest, end - shortest)
        start = pauses.nearest(latest, start + shortest)
        yield start
