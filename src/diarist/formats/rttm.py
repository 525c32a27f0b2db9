"""NIST's Rich Transcription Time Marked format, and the UEM files that go with it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile

from diarist.core.records import Turn
from diarist.core.spans import Span, check_span
from diarist.core.timeline import Timeline
from diarist.core.times import parse_time
from diarist.formats.fields import by_recording, data_lines, distinct, parse_each

_OTHER_TYPES = {
    *("SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH", "FILLER"),
    *("EDIT", "IP", "SU", "CB", "A/P", "SPKR-INFO"),
}
_NOT_GIVEN = {"<NA>", "<na>", "NA"}
# A bare integer is more likely the end of a name such as "Speaker 1" than a confidence.
_CONFIDENCE = re.compile(r"0?[.,]\d+|1[.,]0+")


def as_field(text: str) -> str:
    """Text with nothing in it that another tool would take for a separator or a comment."""
    field = re.sub(r"[\s;]+", "_", unicodedata.normalize("NFC", text).strip()) or "_"
    return f"_{field}" if field in _NOT_GIVEN else field


def write(results: Sequence[Timeline]) -> str:
    lines = []
    ids = distinct((result.name for result in results), as_field)
    for result in results:
        names = distinct(result.speakers, as_field)
        for turn in result:
            start = round(turn.start, 3)
            times = f"{start:.3f} {round(turn.end, 3) - start:.3f}"
            lines.append(
                f"SPEAKER {ids[result.name]} 1 {times} <NA> <NA> {names[turn.speaker]} <NA> <NA>\n"
            )
    return "".join(lines)


def read(text: str, name: str) -> list[Timeline]:
    return by_recording(parse_each(data_lines(text), _read_line), name)


def _read_line(line: str) -> tuple[str, Turn] | None:
    fields = line.split()
    if fields[0].upper() in _OTHER_TYPES:
        return None
    if fields[0].upper() != "SPEAKER" or len(fields) < 8:
        raise ValueError("expected SPEAKER, file, channel, start, duration, <NA>, <NA> and a name")
    # A file id with spaces in it pushes the first <NA> along.
    unused = next((i for i in range(5, len(fields) - 2) if fields[i] in _NOT_GIVEN), 5)
    unused = unused if fields[unused + 1] in _NOT_GIVEN else 5
    start, duration = parse_time(fields[unused - 2]), parse_time(fields[unused - 1])
    name, *rest = fields[unused + 2 :]
    words = [name, *takewhile(lambda word: word not in _NOT_GIVEN, rest)]
    confidence = None
    while len(words) > 1 and _CONFIDENCE.fullmatch(words[-1]):  # or the look-ahead time after it
        confidence = parse_time(words.pop())
    turn = Turn(start, round(start + duration, 9), " ".join(words), confidence)
    return " ".join(fields[1 : unused - 3]), turn


def read_uem(text: str) -> dict[str, list[Span]]:
    """The stretches to score in each recording."""

    def read_line(line: str) -> tuple[str, Span]:
        fields = line.split()
        if len(fields) < 4:
            raise ValueError("expected file, channel, start and end")
        span = parse_time(fields[-2]), parse_time(fields[-1])
        check_span(*span)
        return as_field(" ".join(fields[:-3])), span

    spans: dict[str, list[Span]] = {}
    for name, span in parse_each(data_lines(text), read_line):
        spans.setdefault(name, []).append(span)
    return spans
