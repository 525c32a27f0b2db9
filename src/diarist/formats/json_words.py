"""Segments of words in JSON, in WhisperX's shape, which our result shares with transcripts."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, cast

from diarist.core.spans import MAX_SECONDS, check_span
from diarist.core.words import Segment, Word, space_between, split_words
from diarist.formats.fields import parse_each
from diarist.formats.json_fields import member, read_span


def as_document(segments: Iterable[Segment], language: str | None) -> dict[str, Any]:
    return {"segments": [_segment_record(segment) for segment in segments], "language": language}


def with_word_list(document: dict[str, Any]) -> dict[str, Any]:
    """WhisperX lists every word a second time."""
    if "segments" not in document:
        return document
    return document | {"word_segments": [w for s in document["segments"] for w in s["words"]]}


def _segment_record(segment: Segment) -> dict[str, Any]:
    record = {**segment.fields, "start": segment.start, "end": segment.end, "text": segment.text}
    _set_known(record, speaker=segment.speaker, language=segment.language)
    return record | {"words": [_word_record(word) for word in segment.words]}


def _word_record(word: Word) -> dict[str, Any]:
    record = {"word": "", **(word.fields or {})}
    if str(record["word"]).strip() != word.text.strip():
        record["word"] = word.text.strip()
    _set_known(record, start=word.start, end=word.end, score=word.confidence, speaker=word.speaker)
    return record


def _set_known(record: dict[str, Any], **values: Any) -> None:
    """WhisperX leaves out what it does not know, and its readers expect no null."""
    for key, value in values.items():
        if value is not None:
            record[key] = value


def read_segments(records: Iterable[Any]) -> tuple[Segment, ...]:
    return tuple(parse_each(enumerate(records, 1), _read_segment, "segment"))


def label(record: dict[str, Any], key: str) -> str | None:
    """A speaker or a language. Some services number their speakers."""
    value = record.get(key)
    if type(value) is int:
        return str(value)
    return member(record, key, str) if isinstance(value, str) and value.strip() else None


def _time(record: dict[str, Any], key: str) -> float | None:
    """WhisperX gives NaN to a word that it could not align."""
    if type(value := record.get(key)) is float and not abs(value) > MAX_SECONDS:
        return None if math.isnan(value) else value
    return cast(float | None, member(record, key, int, float, required=False))


def _confidence(record: dict[str, Any]) -> float | None:
    value: float | None = record.get("score", record.get("probability"))
    return value if isinstance(value, int | float) and 0 <= value <= 1 else None


def _read_segment(record: Any) -> Segment:
    start, end = read_span(record)
    start = max(0, start)
    check_span(start, max(start, end))
    text = member(record, "text", str)
    timed = member(record, "words", list, required=False)
    words = _locate_words(text, timed) if timed else split_words(text)
    speaker = label(record, "speaker")
    if speaker:
        words = tuple(word if word.speaker else word.spoken_by(speaker) for word in words)
    return Segment(start, max(start, end), words, speaker, record, label(record, "language"))


def _locate_words(text: str, records: list[Any]) -> tuple[Word, ...]:
    """Give each word its own stretch of the segment's text, or failing that its own spelling."""
    spellings = [
        member(r, "text" if isinstance(r, dict) and "word" not in r else "word", str)
        for r in records
    ]
    pieces: list[str] = []
    position = 0
    for spelling in map(str.strip, spellings):
        if (found := text.find(spelling, position)) < 0:
            break
        # Punctuation that the word list leaves out stays with the word before it.
        gap = text[position:found]
        kept = len(gap.split(" ")[0]) if pieces else 0
        pieces[-1:] = [piece + gap[:kept] for piece in pieces[-1:]]
        pieces.append(gap[kept:] + spelling)
        position = found + len(spelling)
    if len(pieces) < len(records):  # the text was corrected by hand, or the list respelled
        plain = [word.text for word in split_words(text)]
        if len(plain) != len(records) and plain:
            return split_words(text)
        pieces = plain or [
            space_between(a, b) + b for a, b in zip(["", *spellings], spellings, strict=False)
        ]
    else:
        pieces[-1] += text[position:].rstrip()
    return tuple(
        Word(
            piece,
            _time(record, "start"),
            _time(record, "end"),
            label(record, "speaker"),
            record,
            confidence=_confidence(record),
        )
        for piece, record in zip(pieces, records, strict=True)
    )
