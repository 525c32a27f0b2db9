"""The JSON of Whisper and its relatives. What is written has WhisperX's shape."""

from __future__ import annotations

from typing import Any

from diarist.core.errors import FormatError
from diarist.core.timed_text import TimedText
from diarist.formats import json_result, json_words
from diarist.formats.json_fields import dump_document, member, parse_json
from diarist.formats.transcripts import openai, whisper_cpp


def read(text: str, recording: str) -> TimedText:
    return from_document(parse_json(text))


def from_document(document: Any) -> TimedText:
    if isinstance(document, list):  # faster-whisper's segments, saved as they come
        document = {"segments": document}
    if isinstance(document, dict) and document.get("format") == "diarist":
        if "segments" not in document:
            raise FormatError("this result holds no words, so it is not a transcript")
        result = json_result.from_document(document, "recording")
        ours = {*json_result.turns_document(result), "embeddings", "segments"}
        return TimedText(
            result.segments, result.name, _other_fields(document, ours), result.language, result
        )
    if not isinstance(document, dict) or not (
        document.keys() & {"segments", "transcription"} or document.get("words")
    ):
        raise FormatError('this JSON has no "segments" or "words", so it is not a transcript')
    key, language = "segments", json_words.label(document, "language")
    if "transcription" in document and key not in document:
        key, language = "transcription", language or whisper_cpp.language(document)
        segments = json_words.read_segments(
            whisper_cpp.segment_records(member(document, key, list))
        )
    elif isinstance(document.get("words"), list) and document["words"]:
        segments = openai.read_segments(document)
    else:
        segments = json_words.read_segments(member(document, key, list))
    return TimedText(segments, fields=_other_fields(document, {key}), language=language)


def _other_fields(document: dict[str, Any], read: set[str]) -> dict[str, Any]:
    return {k: v for k, v in document.items() if k not in {*read, "language", "word_segments"}}


def write(transcript: TimedText, *, embeddings: bool = False) -> str:
    result = transcript.diarization
    document = {} if result is None else json_result.turns_document(result)
    document |= json_words.as_document(transcript, transcript.language)
    document |= {key: value for key, value in transcript.fields.items() if key not in document}
    if embeddings:
        document |= json_result.embeddings_document(transcript.timeline())
    return dump_document(json_words.with_word_list(document))
