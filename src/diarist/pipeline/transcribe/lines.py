"""From words to the lines of a transcript, handed on in order of time."""

from __future__ import annotations

import heapq
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from diarist.core.units import Seconds
from diarist.core.words import Segment, Word, ends_sentence

_PAUSE_SECONDS = 1.5
_MIN_LINE_SECONDS = 2  # a shorter sentence shares its line with the next


def to_lines(words: list[Word], language: str) -> list[Segment]:
    """A line is one speaker's, and ends with a sentence or at a long pause."""
    lines: list[Segment] = []
    for word in words:
        assert word.start is not None
        assert word.end is not None
        if lines and _continues(lines[-1], word.speaker, word.start):
            lines[-1] = replace(
                lines[-1], end=max(lines[-1].end, word.end), words=(*lines[-1].words, word)
            )
        else:
            lines.append(Segment(word.start, word.end, (word,), word.speaker, language=language))
    return lines


def _continues(line: Segment, speaker: str | None, start: Seconds) -> bool:
    finished = line.end - line.start > _MIN_LINE_SECONDS and ends_sentence(line.words[-1].text)
    return speaker == line.speaker and start - line.end < _PAUSE_SECONDS and not finished


class InOrder:
    """Takes windows' lines from any thread, and passes on those that nothing can now precede."""

    def __init__(
        self, starts: Sequence[Seconds], on_segment: Callable[[Segment], None] | None
    ) -> None:
        """`starts` has the time at which each window begins, in ascending order."""
        self.lines: list[Segment] = []
        self._unfinished = dict(enumerate(starts))
        self._waiting: list[tuple[Seconds, int, int, Segment]] = []
        self._on_segment = on_segment
        self._lock = threading.Lock()

    def add(self, window: int, lines: list[Segment]) -> None:
        with self._lock:
            del self._unfinished[window]
            for index, line in enumerate(lines):
                heapq.heappush(self._waiting, (line.start, window, index, line))
            settled = next(iter(self._unfinished.values()), math.inf)
            while self._waiting and self._waiting[0][0] < settled:
                self.lines.append(heapq.heappop(self._waiting)[-1])
                if self._on_segment:
                    self._on_segment(self.lines[-1])
