"""The JSON of Whisper and its relatives. What is written has WhisperX's shape."""

from __future__ import annotations

from typing import Any

from diarist.core.errors import FormatError
from diarist.core.spans import check_span
from diarist.core.words import Segment, TimedText, Word, space_between, split_words
from diarist.formats.fields import parse_each
from diarist.formats.json_result import dump_document, member, parse_json, read_span


def read(text: str, recording: str) -> TimedText:
    document = parse_json(text)
    if isinstance(document, list):  # faster-whisper's segments, saved as they come
        document = {"segments": document}
    if not isinstance(document, dict) or not document.keys() & {"segments", "transcription"}:
        raise FormatError('this JSON has no "segments", so it is not a transcript')
    key = "segments" if "segments" in document else "transcription"
    records = member(document, key, list)
    if key == "transcription":
        records = parse_each(enumerate(records, 1), _from_whisper_cpp, "segment")
    segments = parse_each(enumerate(records, 1), _read_segment, "segment")
    return TimedText(tuple(segments), fields={k: v for k, v in document.items() if k != key})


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


def _read_segment(record: Any) -> Segment:
    start, end = read_span(record)
    start = max(0, start)
    check_span(start, max(start, end))
    text = member(record, "text", str)
    timed = member(record, "words", list, required=False)
    words = _locate_words(text, timed) if timed else split_words(text)
    return Segment(start, max(start, end), words, fields=record)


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
            member(record, "start", int, float, required=False),
            member(record, "end", int, float, required=False),
            fields=record,
        )
        for piece, record in zip(pieces, records, strict=True)
    )


def _word_record(word: Word) -> dict[str, Any]:
    record = {"word": word.text.strip(), **(word.fields or {})}
    if word.start is not None and word.end is not None:
        record["start"], record["end"] = word.start, word.end
    if "probability" in record:
        record.setdefault("score", record["probability"])
    record["speaker"] = word.speaker
    return record


def write(transcript: TimedText) -> str:
    segments = [
        {
            **segment.fields,
            "start": segment.start,
            "end": segment.end,
            "text": segment.text,
            "speaker": segment.speaker,
            "words": [_word_record(word) for word in segment.words],
        }
        for segment in transcript
    ]
    document = {"segments": segments, "language": None, **transcript.fields}
    if "word_segments" in document:
        document["word_segments"] = [word for segment in segments for word in segment["words"]]
    return dump_document(document)
