"""Our own JSON, which holds everything in a result; `result.schema.json` describes it."""

from __future__ import annotations

import json
from typing import Any

from diarist.core.errors import FormatError
from diarist.core.records import Event, Turn
from diarist.core.spans import MAX_SECONDS
from diarist.core.timeline import Timeline
from diarist.formats.fields import parse_each

VERSION = 1

_encode = json.JSONEncoder(ensure_ascii=False).encode


def as_document(result: Timeline) -> dict[str, Any]:
    return {
        "format": "diarist",
        "version": VERSION,
        "name": result.name,
        "start": round(result.start, 3),
        "duration": round(result.duration, 3),
        "method": result.method,
        "models": list(result.models),
        "speakers": list(result.speakers),
        "match_scores": result.match_scores,
        "turns": [
            {**span_of(t), "speaker": t.speaker, "confidence": t.confidence, "channel": t.channel}
            for t in result
        ],
        "events": [{**span_of(event), "kind": event.kind} for event in result.events],
    }


def span_of(item: Turn | Event) -> dict[str, float]:
    return {"start": round(item.start, 3), "end": round(item.end, 3)}


def live_records(turns: list[Turn], events: list[Event]) -> list[dict[str, Any]]:
    """What a stream sends. An event has a kind, and no speaker."""
    return [
        *(
            {**span_of(turn), "speaker": turn.speaker, "confidence": turn.confidence}
            for turn in turns
        ),
        *({**span_of(event), "speaker": None, "kind": event.kind} for event in events),
    ]


def dump_document(document: dict[str, Any]) -> str:
    """One line a key, or a record in a list, so that a file is easy to read and to diff."""

    def dump(value: Any) -> str:
        if value and isinstance(value, list) and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(_encode, value)) + "\n  ]"
        return _encode(value)

    return "{\n" + ",\n".join(f"  {_encode(k)}: {dump(v)}" for k, v in document.items()) + "\n}\n"


def write(result: Timeline) -> str:
    return dump_document(as_document(result))


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"line {error.lineno}: not JSON: {error.msg}") from error
    except RecursionError as error:
        raise FormatError("the JSON is nested too deeply") from error


def member(record: Any, key: str, *kinds: type, required: bool = True) -> Any:
    """A record's value, checked; numbers must be finite and no larger than a time can be."""
    if not isinstance(record, dict):
        raise ValueError("expected a JSON object")
    value: Any = record.get(key)
    if value is None and not required:
        return None
    if type(value) not in kinds or (type(value) in (int, float) and not abs(value) <= MAX_SECONDS):
        raise ValueError(
            f'"{key}" is missing' if value is None else f'"{key}" has an unusable value'
        )
    if isinstance(value, str):
        value.encode()  # JSON can spell half a surrogate pair, which no output could hold
    return value


def read_span(record: Any) -> tuple[float, float]:
    return member(record, "start", int, float), member(record, "end", int, float)


def from_document(document: Any, name: str) -> Timeline:
    if not isinstance(document, dict) or "turns" not in document:
        raise FormatError("this JSON holds no turns")
    if (version := member(document, "version", int)) > VERSION:
        raise FormatError(f"format version {version} needs a newer diarist")

    def optional(key: str, *kinds: type) -> Any:
        return member(document, key, *kinds, required=False)

    scores = optional("match_scores", dict) or {}
    return Timeline(
        parse_each(enumerate(member(document, "turns", list), 1), _read_turn, "turn"),
        parse_each(enumerate(optional("events", list) or [], 1), _read_event, "event"),
        name=optional("name", str) or name,
        start=max(0, optional("start", int, float) or 0),
        duration=optional("duration", int, float),
        method=optional("method", str),
        models=map(str, optional("models", list) or []),
        match_scores={speaker: member(scores, speaker, int, float) for speaker in scores},
    )


def _read_turn(record: Any) -> Turn:
    return Turn(
        *read_span(record),
        member(record, "speaker", str),
        member(record, "confidence", int, float, required=False),
        member(record, "channel", int, required=False),
    )


def _read_event(record: Any) -> Event:
    return Event(*read_span(record), member(record, "kind", str))
