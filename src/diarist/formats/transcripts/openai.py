"""OpenAI's `verbose_json`, whose words stand apart from its segments and have no punctuation."""

from __future__ import annotations

from typing import Any

from diarist.core.words import Segment, into_segments, join_texts
from diarist.formats import json_words
from diarist.formats.fields import parse_each
from diarist.formats.json_fields import member, read_span

_SLACK_SECONDS = 1  # words and segments are timed by different means
_REACH_LETTERS = 80  # how much of the text the list of words may skip


def read_segments(document: dict[str, Any]) -> tuple[Segment, ...]:
    words = parse_each(enumerate(document["words"], 1), _read_word, "word")
    if records := member(document, "segments", list, required=False):
        segments = json_words.read_segments(records)
        if any(record.get("words") for record in records):
            return segments
        shares = zip(records, _share_out(words, segments), strict=True)
        return json_words.read_segments(record | {"words": own} for record, own in shares)
    text = member(document, "text", str, required=False) or join_texts(w["word"] for w in words)
    whole = {"start": 0, "end": max((word["end"] for word in words), default=0), "text": text}
    (own,) = _share_out(words, json_words.read_segments([whole]))
    segments = json_words.read_segments([whole | {"words": own}])
    return into_segments(segments[0].words) if own else segments


def _read_word(record: Any) -> dict[str, Any] | None:
    read_span(record)
    spelling = member(record, "text" if "word" not in record else "word", str).strip()
    return {**record, "word": spelling} if spelling else None


def _share_out(
    words: list[dict[str, Any]], segments: tuple[Segment, ...]
) -> list[list[dict[str, Any]]]:
    """Each word goes to the segment whose text has it next, spelled as it is there."""
    texts = [segment.text for segment in segments]
    shares: list[list[dict[str, Any]]] = [[] for _ in segments]
    index = position = 0
    for word in words:
        while index + 1 < len(segments) and word["start"] > segments[index].end + _SLACK_SECONDS:
            index, position = index + 1, 0
        places = [(index, position)]
        if index + 1 < len(segments) and word["end"] > segments[index + 1].start - _SLACK_SECONDS:
            places.append((index + 1, 0))
        length = len(word["word"])
        for place, first in places:
            ahead = texts[place][first : first + length + _REACH_LETTERS]
            # The Turkish capital I is the one letter whose lower case is longer.
            found = ahead.replace("İ", "i").lower().find(word["word"].replace("İ", "i").lower())
            if found >= 0:
                shares[place].append(word | {"word": ahead[found : found + length]})
                index, position = place, first + found + length
                break
    return shares
