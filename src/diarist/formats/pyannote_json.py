"""The JSON of pyannoteAI's service."""

from __future__ import annotations

from typing import Any

from diarist.core.records import Turn
from diarist.core.timed_text import TimedText
from diarist.core.timeline import Timeline
from diarist.formats import json_result, json_words
from diarist.formats.fields import parse_each
from diarist.formats.json_fields import dump_document, member, parse_json, read_span, span_of


def write(result: Timeline) -> str:
    parts = {"diarization": result, "exclusiveDiarization": result.exclusive()}
    return dump_document(
        {key: [{"speaker": t.speaker, **span_of(t)} for t in turns] for key, turns in parts.items()}
    )


def read_either(text: str, name: str) -> list[Timeline]:
    """Theirs, ours, or a transcript that has speakers: they share a suffix."""
    document = parse_json(text)
    if isinstance(document, dict) and "turns" not in document:
        output = document.get("output", document)  # a finished job wraps its result
        if isinstance(output, dict) and output.keys() & {"diarization", "identification"}:
            return [_read_output(output, name)]
        segments = json_words.read_segments(
            member(document, "segments", list, required=False) or []
        )
        words = TimedText(segments, language=json_words.label(document, "language")).timeline()
        if words.turns:
            return [words.replace(name=name)]
    return [json_result.from_document(document, name)]


def _read_output(output: dict[str, Any], name: str) -> Timeline:
    """Identification repeats the turns, with a person's name wherever a voiceprint matched."""
    key = "identification" if output.get("identification") else "diarization"
    records = enumerate(member(output, key, list, required=key in output) or [], 1)
    return Timeline(parse_each(records, _read_turn, "turn"), name=name)


def _read_turn(record: Any) -> Turn:
    span = read_span(record)
    given = (json_words.label(record, key) for key in ("speaker", "match", "diarizationSpeaker"))
    speaker, match, unnamed = given
    if speaker in (None, unnamed):
        speaker = match or unnamed
    return Turn(*span, speaker or member(record, "speaker", str))
