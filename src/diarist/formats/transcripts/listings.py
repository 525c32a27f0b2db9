"""Transcripts with a row for each segment (Whisper's TSV) or each word (NIST's CTM)."""

from __future__ import annotations

import csv
import re
from contextlib import suppress

from diarist.core.errors import FormatError
from diarist.core.spans import check_span
from diarist.core.timed_text import TimedText
from diarist.core.times import parse_milliseconds, parse_time
from diarist.core.words import Segment, Word, space_between, split_words
from diarist.formats.fields import data_lines, parse_each
from diarist.formats.rttm import as_field
from diarist.formats.table import Table

_PAUSE_SECONDS = 0.7
_MAX_SEGMENT_WORDS = 16


def read_table(text: str, recording: str) -> TimedText:
    # Whisper quotes nothing, so in its own files a quotation mark is part of the text.
    verbatim = text.lstrip().lower().startswith("start\tend\ttext") and '\t"""' not in text
    table = Table(text, "text", csv.QUOTE_NONE if verbatim else csv.QUOTE_MINIMAL)
    rows = list(table)
    with suppress(KeyError, ValueError):
        # Whisper counts milliseconds and does not say so; no segment lasts a hundred seconds.
        lengths = [
            parse_milliseconds(row["end"]) - parse_milliseconds(row["start"]) for _, row in rows
        ]
        if max(lengths) >= 0.1:
            table.in_milliseconds |= {"start", "end"}

    def read_row(row: dict[str, str]) -> Segment:
        start, end = table.span(row)
        check_span(start, end)
        return Segment(start, end, split_words(row["text"]))

    return TimedText(tuple(parse_each(rows, read_row)))


def _read_ctm_line(line: str) -> tuple[str, float, float, str, dict[str, float]]:
    fields = line.split()
    if len(fields) < 5:
        raise ValueError("expected file, channel, start, duration and a word")
    start, duration = parse_time(fields[2]), parse_time(fields[3])
    scored = len(fields) > 5 and re.fullmatch(r"-?\d+([.,]\d+)?", fields[5][:20])
    extra = {"score": float(scored[0].replace(",", "."))} if scored else {}
    return fields[0], start, round(start + duration, 6), fields[4], extra


def read_ctm(text: str, recording: str) -> TimedText:
    rows = parse_each(data_lines(text), _read_ctm_line)
    if len(names := {row[0] for row in rows}) > 1:
        if as_field(recording) not in names:
            raise FormatError(f"it holds {len(names)} recordings, and none is called {recording!r}")
        rows = [row for row in rows if row[0] == as_field(recording)]
    segments: list[Segment] = []
    for _, start, end, spelling, extra in rows:
        last = segments[-1] if segments else None
        if (
            last
            and last.start <= start < last.end + _PAUSE_SECONDS
            and len(last.words) < _MAX_SEGMENT_WORDS
        ):
            word = Word(
                space_between(last.words[-1].text, spelling) + spelling,
                start,
                end,
                fields=extra,
                confidence=extra.get("score"),
            )
            segments[-1] = Segment(last.start, max(end, last.end), (*last.words, word))
        else:
            segments.append(
                Segment(
                    start,
                    end,
                    (Word(spelling, start, end, fields=extra, confidence=extra.get("score")),),
                )
            )
    return TimedText(tuple(segments))
