"""NIST's Rich Transcription Time Marked format, and the UEM files that go with it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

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
_FRACTION = re.compile(r"0?[.,]\d+|1[.,]0*|\d(?:[.,]\d+)?[eE]-\d+")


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


class _Row(NamedTuple):
    recording: str
    start: float
    end: float
    words: list[str]
    """The name, and any numbers after it."""
    unused: int
    """How many <NA> follow those."""


def read(text: str, name: str) -> list[Timeline]:
    rows = parse_each(data_lines(text), _read_line)
    # In "ana 1 <NA>" the 1 is a confidence, unless the file shows that it belongs to the name.
    # It does so by having "ana 2", or by leaving out the tenth field.
    numbered = {"speaker", "spk"} | {
        " ".join(row.words[:-1]).casefold()
        for row in rows
        if row.words[-1].isdecimal() and row.words[-1] not in ("0", "1")
    }
    shapes = {row.unused for row in rows if len(row.words) == 1}
    after_name = 1 if shapes == {1} else 2

    def turn(row: _Row) -> Turn:
        words, confidence, room = row.words, None, after_name - row.unused
        while (
            len(words) > 1
            and (  # the look-ahead time may follow the confidence
                _FRACTION.fullmatch(words[-1])
                or (
                    room > 0
                    and words[-1] in ("0", "1")
                    and " ".join(words[:-1]).casefold() not in numbered
                )
            )
        ):
            confidence, room = float(words.pop().replace(",", ".")), room - 1
        return Turn(row.start, row.end, " ".join(words), confidence)

    return by_recording(((row.recording, turn(row)) for row in rows), name)


def name_index(fields: Sequence[str]) -> int:
    """A file id with spaces in it pushes the first <NA> along."""
    if fields and fields[0].upper() != "SPEAKER":
        return 7
    unused = next((i for i in range(5, len(fields) - 2) if fields[i] in _NOT_GIVEN), None)
    return unused + 2 if unused and fields[unused + 1] in _NOT_GIVEN else 7


def _read_line(line: str) -> _Row | None:
    fields = line.split()
    if fields[0].upper() in _OTHER_TYPES:
        return None
    if fields[0].upper() != "SPEAKER" or len(fields) < 8:
        raise ValueError("expected SPEAKER, file, channel, start, duration, <NA>, <NA> and a name")
    unused = name_index(fields) - 2
    start, duration = parse_time(fields[unused - 2]), parse_time(fields[unused - 1])
    name, *rest = fields[unused + 2 :]
    words = [name, *takewhile(lambda word: word not in _NOT_GIVEN, rest)]
    check_span(start, end := round(start + duration, 9))
    return _Row(
        " ".join(fields[1 : unused - 3]),
        start,
        end,
        words,
        sum(field in _NOT_GIVEN for field in rest),
    )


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
