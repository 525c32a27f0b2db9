"""What the JSON formats share: a layout that is easy to diff, and checked values."""

from __future__ import annotations

import json
from typing import Any

from diarist.core.errors import FormatError
from diarist.core.records import Event, Note, Turn
from diarist.core.spans import MAX_SECONDS

_encode = json.JSONEncoder(ensure_ascii=False).encode


def span_of(item: Turn | Event | Note) -> dict[str, float]:
    return {"start": round(item.start, 3), "end": round(item.end, 3)}


def dump_document(document: dict[str, Any]) -> str:
    """One line a key, or a record in a list, so that a file is easy to read and to diff."""

    def dump(value: Any) -> str:
        if value and isinstance(value, list) and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(_encode, value)) + "\n  ]"
        return _encode(value)

    return "{\n" + ",\n".join(f"  {_encode(k)}: {dump(v)}" for k, v in document.items()) + "\n}\n"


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
