"""Transcripts with a row for each segment (CSV, Whisper's TSV) or each word (NIST's CTM)."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from diarist.core.errors import FormatError
from diarist.core.spans import check_span
from diarist.core.timed_text import TimedText
from diarist.core.times import parse_milliseconds, parse_time
from diarist.core.words import Segment, Word, into_segments, space_between, split_words, spoken
from diarist.formats.fields import data_lines, parse_each
from diarist.formats.rttm import as_field
from diarist.formats.table import Table, as_typed, write_rows

Item = TypeVar("Item")

_SURELY_SECONDS = re.compile(r":|(?:[.,](?:[1-9]|\d[1-9]|[1-9]0)|[eE](?:-\d+|\+?0+))\s*$")


def of_recording(rows: Sequence[tuple[str, Item]], recording: str) -> list[Item]:
    """Everything, unless the file holds several recordings."""
    ids = {name: as_field(name) for name in {name for name, _ in rows}}
    if len(ids) > 1 and as_field(recording) not in ids.values():
        raise FormatError(f"it holds {len(ids)} recordings, and none is called {recording!r}")
    wanted = as_field(recording)
    return [item for name, item in rows if len(ids) == 1 or ids[name] == wanted]


def write_csv(transcripts: Iterable[TimedText]) -> str:
    rows = (
        (name, f"{s.start:.3f}", f"{s.end:.3f}", s.speaker, s.text.strip())
        for name, transcript in ((t.recording, t) for t in transcripts)
        for s in spoken(transcript)
    )
    return write_rows([("recording", "start", "end", "speaker", "text"), *rows])


def read_table(text: str, recording: str) -> TimedText:
    # Whisper quotes nothing, so in its own files a quotation mark is part of the text.
    verbatim = text.lstrip().lower().startswith("start\tend\ttext") and '\t"""' not in text
    table = Table(text, "text", csv.QUOTE_NONE if verbatim else csv.QUOTE_MINIMAL)
    rows = list(table)
    with suppress(KeyError, ValueError):
        # Whisper counts milliseconds and does not say so; no segment lasts a hundred seconds.
        times = [(row["start"], row["end"]) for _, row in rows]
        if not any(_SURELY_SECONDS.search(time[-40:]) for span in times for time in span) and (
            max(parse_milliseconds(end) - parse_milliseconds(start) for start, end in times) >= 0.1
        ):
            table.in_milliseconds |= {"start", "end"}

    def read_row(row: dict[str, str]) -> tuple[str, Segment]:
        start, end = table.span(row)
        check_span(start, end)
        speaker = as_typed(row.get("speaker", "")) or None
        words = split_words(row["text"] if verbatim else as_typed(row["text"]), speaker)
        return as_typed(row.get("recording", "")), Segment(start, end, words, speaker)

    return TimedText(tuple(of_recording(parse_each(rows, read_row), recording)))


class _Token(NamedTuple):
    channel: str
    start: float
    end: float
    spelling: str
    score: float | None


def _first_alternatives(text: str) -> Iterator[tuple[int, list[str]]]:
    """The rows, without what follows an <ALT> in an <ALT_BEGIN> ... <ALT_END> block."""
    depth, skipped_from, opened = 0, 0, 0
    for number, line in data_lines(text):
        fields = line.split()
        mark = fields[4].upper() if len(fields) > 4 else ""
        if mark == "<ALT_BEGIN>":
            depth, opened = depth + 1, number
        elif mark in ("<ALT>", "<ALT_END>") and not depth:
            raise FormatError(f"line {number}: {mark} has no <ALT_BEGIN> before it")
        elif mark == "<ALT>":
            skipped_from = skipped_from or depth
        elif mark == "<ALT_END>":
            skipped_from, depth = skipped_from * (skipped_from < depth), depth - 1
        elif not skipped_from and not (depth and mark == "@"):  # which stands for no word
            yield number, fields
    if depth:
        raise FormatError(f"line {opened}: <ALT_BEGIN> has no <ALT_END> after it")


def _read_ctm_row(fields: list[str]) -> tuple[str, _Token]:
    if len(fields) < 5:
        raise ValueError("expected file, channel, start, duration and a word")
    start = parse_time(fields[2])
    check_span(start, end := round(start + parse_time(fields[3]), 6))
    scored = len(fields) > 5 and re.fullmatch(r"-?\d+([.,]\d+)?", fields[5][:20])
    score = float(scored[0].replace(",", ".")) if scored else None
    return fields[0], _Token(fields[1], start, end, fields[4], score)


def read_ctm(text: str, recording: str) -> TimedText:
    """Where there are several channels, each stands for a speaker."""
    tokens = of_recording(parse_each(_first_alternatives(text), _read_ctm_row), recording)
    tokens.sort(key=lambda token: token.start)
    several = len({token.channel for token in tokens}) > 1
    words, before = [], ""
    for channel, start, end, spelling, score in tokens:
        words.append(
            Word(
                space_between(before, spelling) + spelling,
                start,
                end,
                channel if several else None,
                None if score is None else {"score": score},
                confidence=score if score is not None and 0 <= score <= 1 else None,
            )
        )
        before = spelling
    return TimedText(into_segments(words))
