"""The JSON of pyannoteAI's service."""

from __future__ import annotations

from typing import Any

from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.formats import json_result
from diarist.formats.fields import parse_each
from diarist.formats.json_fields import dump_document, member, parse_json, read_span, span_of


def write(result: Timeline) -> str:
    parts = {"diarization": result, "exclusiveDiarization": result.exclusive()}
    return dump_document(
        {key: [{"speaker": t.speaker, **span_of(t)} for t in turns] for key, turns in parts.items()}
    )


def read_either(text: str, name: str) -> list[Timeline]:
    """Theirs or ours: the two share a suffix."""
    document = parse_json(text)
    if isinstance(document, dict):
        output = document.get("output", document)  # a finished job wraps its result
        if isinstance(output, dict) and "diarization" in output:
            records = enumerate(member(output, "diarization", list), 1)
            return [Timeline(parse_each(records, _read_turn, "turn"), name=name)]
    return [json_result.from_document(document, name)]


def _read_turn(record: Any) -> Turn:
    return Turn(*read_span(record), member(record, "speaker", str))
