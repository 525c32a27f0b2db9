"""The JSON of Whisper and its relatives. What is written has WhisperX's shape."""

from __future__ import annotations

from typing import Any

from diarist.core.errors import FormatError
from diarist.core.timed_text import TimedText
from diarist.core.words import space_between
from diarist.formats import json_result, json_words
from diarist.formats.fields import parse_each
from diarist.formats.json_fields import dump_document, member, parse_json


def read(text: str, recording: str) -> TimedText:
    return from_document(parse_json(text))


def from_document(document: Any) -> TimedText:
    if isinstance(document, list):  # faster-whisper's segments, saved as they come
        document = {"segments": document}
    if not isinstance(document, dict) or not document.keys() & {"segments", "transcription"}:
        raise FormatError('this JSON has no "segments", so it is not a transcript')
    if document.get("format") == "diarist":
        result = json_result.from_document(document, "recording")
        ours = {*json_result.turns_document(result), "embeddings", "segments"}
        return TimedText(
            result.segments, result.name, _other_fields(document, ours), result.language, result
        )
    key = "segments" if "segments" in document else "transcription"
    records = member(document, key, list)
    if key == "transcription":
        records = parse_each(enumerate(records, 1), _from_whisper_cpp, "segment")
    return TimedText(
        json_words.read_segments(records),
        fields=_other_fields(document, {key}),
        language=json_words.label(document, "language"),
    )


def _other_fields(document: dict[str, Any], read: set[str]) -> dict[str, Any]:
    return {k: v for k, v in document.items() if k not in {*read, "language", "word_segments"}}


def _from_whisper_cpp(record: Any) -> dict[str, Any]:
    def times(item: Any) -> dict[str, float]:
        offsets = member(item, "offsets", dict)
        if not all(
            type(offsets.get(key)) in (int, float) and abs(offsets[key]) < 1e10
            for key in ("from", "to")
        ):
            raise ValueError('"offsets" has an unusable value')
        return {"start": offsets["from"] / 1000, "end": offsets["to"] / 1000}

    words: list[dict[str, Any]] = []
    for token in member(record, "tokens", list, required=False) or []:
        piece = member(token, "text", str)
        if piece.startswith("[_") or "offsets" not in token:
            continue
        if words and not (piece[:1].isspace() or space_between(words[-1]["word"], piece) == ""):
            words[-1].update(word=words[-1]["word"] + piece, end=times(token)["end"])
        else:
            words.append({"word": piece, **times(token)})
    # A token can hold half a character, and then only the segment's text is right.
    whole = "".join(word["word"] for word in words).strip() == member(record, "text", str).strip()
    return {**record, **times(record), "words": words if whole else []}


def write(transcript: TimedText, *, embeddings: bool = False) -> str:
    result = transcript.diarization
    document = {} if result is None else json_result.turns_document(result)
    document |= json_words.as_document(transcript, transcript.language)
    document |= {key: value for key, value in transcript.fields.items() if key not in document}
    if embeddings:
        document |= json_result.embeddings_document(transcript.timeline())
    return dump_document(json_words.with_word_list(document))
