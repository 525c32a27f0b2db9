"""Our own JSON, which holds everything in a result; `result.schema.json` describes it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from diarist.core.errors import FormatError, OptionError
from diarist.core.records import Event, Note, Turn
from diarist.core.timeline import Timeline
from diarist.formats import json_words
from diarist.formats.fields import parse_each
from diarist.formats.json_fields import dump_document, member, read_span, span_of

VERSION = 1
"""Readers ignore keys that they do not know, so a new key needs no new version."""


def as_document(result: Timeline) -> dict[str, Any]:
    """With `segments` and `language` only where the result holds words."""
    words = json_words.as_document(result.segments, result.language) if result.segments else {}
    return turns_document(result) | words


def turns_document(result: Timeline) -> dict[str, Any]:
    notes = [{**span_of(note), "tier": note.tier, "text": note.text} for note in result.notes]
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
        **({"tier_notes": notes} if notes else {}),
    }


def live_records(turns: list[Turn], events: list[Event]) -> list[dict[str, Any]]:
    """What a stream sends. An event has a kind, and no speaker."""
    return [
        *(
            {**span_of(turn), "speaker": turn.speaker, "confidence": turn.confidence}
            for turn in turns
        ),
        *({**span_of(event), "speaker": None, "kind": event.kind} for event in events),
    ]


def embeddings_document(result: Timeline) -> dict[str, Any]:
    if result.turns and not result.embeddings:
        raise OptionError(f"{result.name} holds no embeddings to save")
    vectors = result.embeddings.as_lists().items()
    return {"embeddings": {name: [round(value, 8) for value in vector] for name, vector in vectors}}


def write(result: Timeline, *, embeddings: bool = False) -> str:
    document = json_words.with_word_list(as_document(result))
    return dump_document(document | (embeddings_document(result) if embeddings else {}))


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
        segments=json_words.read_segments(optional("segments", list) or []),
        language=optional("language", str),
        embeddings=_read_embeddings(optional("embeddings", dict) or {}),
        notes=parse_each(enumerate(optional("tier_notes", list) or [], 1), _read_note, "note"),
    )


def _read_embeddings(vectors: Mapping[str, Any]) -> dict[str, list[float]]:
    return {
        speaker: [member({speaker: v}, speaker, int, float) for v in member(vectors, speaker, list)]
        for speaker in vectors
    }


def _read_turn(record: Any) -> Turn:
    return Turn(
        *read_span(record),
        member(record, "speaker", str),
        member(record, "confidence", int, float, required=False),
        member(record, "channel", int, required=False),
    )


def _read_note(record: Any) -> Note:
    return Note(*read_span(record), member(record, "tier", str), member(record, "text", str))


def _read_event(record: Any) -> Event:
    return Event(*read_span(record), member(record, "kind", str))
