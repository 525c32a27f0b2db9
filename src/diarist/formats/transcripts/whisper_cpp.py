"""whisper.cpp's JSON: tokens that are bytes rather than words, timed in milliseconds."""

from __future__ import annotations

import codecs
from itertools import pairwise
from typing import Any

from diarist.core.words import space_between
from diarist.formats import json_words
from diarist.formats.fields import parse_each
from diarist.formats.json_fields import member

_Record = dict[str, Any]
_SLACK_SECONDS = 0.3  # tokens and segments agree this well when they share a clock


def decode(data: bytes) -> str | None:
    """A token can hold part of a character, which leaves the file invalid as UTF-8."""
    return data.decode(errors="surrogateescape") if b'"transcription"' in data else None


def language(document: _Record) -> str | None:
    result = document.get("result")
    return json_words.label(result, "language") if isinstance(result, dict) else None


def segment_records(records: list[Any]) -> list[_Record]:
    """In Whisper's shape."""
    texts, tokens = (codecs.getincrementaldecoder("utf-8")("ignore") for _ in range(2))

    def convert(record: Any) -> _Record:
        segment: _Record = _mended(record, texts) | _times(record)
        if listed := member(record, "tokens", list, required=False):
            segment["tokens"] = [_mended(token, tokens) for token in listed]
        return segment | {"words": _words(segment.get("tokens") or []), "_lag": _lag(segment)}

    segments = parse_each(enumerate(records, 1), convert, "segment")
    if max([segment.pop("_lag") for segment in segments], default=0) > _SLACK_SECONDS:
        for segment in segments:
            _restore_silences(segment)
    return segments


def _mended(record: Any, decoder: codecs.IncrementalDecoder) -> _Record:
    """A character goes to the record that holds its last byte."""
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise ValueError('"text" is missing')
    return record | {"text": decoder.decode(record["text"].encode(errors="surrogateescape"))}


def _times(item: _Record) -> dict[str, float]:
    offsets = member(item, "offsets", dict)
    times = [offsets.get(key) for key in ("from", "to")]
    if not all(type(time) in (int, float) and abs(time) < 1e10 for time in times):
        raise ValueError('"offsets" has an unusable value')
    return {"start": times[0] / 1000, "end": times[1] / 1000}


def _is_special(token: _Record) -> bool:
    return bool(token["text"].startswith(("[_", "<|")))


def _words(tokens: list[_Record]) -> list[_Record]:
    groups: list[list[_Record]] = []
    for token in tokens:
        text = token["text"].replace("\ufffd", "")  # half a character, in a file saved again
        if _is_special(token) or not text:
            continue
        if not groups or (
            (any(map(str.isalnum, text)) or text[0].isspace())
            and not space_between(groups[-1][-1]["text"], text)
        ):
            groups.append([])
        groups[-1].append(token | {"text": text})
    words = []
    for group in groups:
        word: _Record = {"word": "".join(token["text"] for token in group)}
        if times := [_times(token) for token in group if "offsets" in token]:
            word |= {"start": times[0]["start"], "end": times[-1]["end"]}
        if chances := [token["p"] for token in group if type(token.get("p")) is float]:
            word["probability"] = round(sum(chances) / len(chances), 6)
        words.append(word)
    return [word for word in words if word["word"].strip()]


def _lag(segment: _Record) -> float:
    """With `--vad` the segments keep the recording's time, but the tokens skip its silences."""
    tokens = [token for token in segment.get("tokens") or [] if "offsets" in token]
    said = [token for token in tokens if not _is_special(token)]
    if not said:
        return 0
    lag: float = segment["start"] - _times(said[0])["start"]
    if _is_special(tokens[-1]) and (end := _times(tokens[-1])["end"]) >= _times(said[-1])["end"]:
        lag = max(lag, segment["end"] - end)  # the closing timestamp is the segment's end
    return lag


def _restore_silences(segment: _Record) -> None:
    if not (words := [word for word in segment["words"] if "start" in word]):
        return
    before, after = segment["start"] - words[0]["start"], segment["end"] - words[-1]["end"]
    if abs(after - before) <= _SLACK_SECONDS:
        for word in words:
            for key in ("start", "end"):
                word[key] = round(min(word[key] + before, segment["end"]), 3)
        return
    # Silence was cut somewhere inside, and only the turns can say where.
    edges = [*(word.pop("start") for word in words), words[-1]["end"]]
    for word, (start, end) in zip(words, pairwise(edges), strict=True):
        del word["end"]
        word["duration"] = round(max(0.0, end - start), 3)
