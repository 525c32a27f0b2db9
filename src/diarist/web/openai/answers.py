"""A transcript in OpenAI's shapes, whole or as events."""

from __future__ import annotations

import math
import re
import zlib
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import count, product
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from starlette.responses import JSONResponse, PlainTextResponse, Response

from diarist.core.words import Segment, join_texts, space_between
from diarist.models.recognition.languages import NAMES
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript
from diarist.web.rendering import words_response

Document = dict[str, Any]

_NAMELESS = re.compile(r"(SPEAKER_\d+)?")
_LEAST_CONFIDENCE = 1e-3  # confidences are rounded, and zero has no logarithm


class Lines:
    """Numbers lines, and gives letters to speakers who have no name or have been `removed`."""

    def __init__(
        self, reserved: Collection[str], removed: Callable[[Diarization], Collection[str]]
    ) -> None:
        self.turns = Diarization([])
        """Set before the first line."""
        self._reserved, self._removed = reserved, removed
        self._letters: dict[str, str] = {}
        self._unused = ("".join(p) for n in count(1) for p in product(ascii_uppercase, repeat=n))
        self._numbers = count()
        self._last_text = ""

    def whole(self, result: Diarization) -> list[Document]:
        self.turns, removed = result, self._removed(result)
        return [self._line(segment, removed) for segment in result.segments]

    def _line(self, segment: Segment, removed: Collection[str]) -> Document:
        return {
            "type": "transcript.text.segment",
            "id": f"seg_{next(self._numbers)}",
            "start": segment.start,
            "end": segment.end,
            "text": segment.text.strip(),
            "speaker": self._label(segment.speaker or "", removed),
        }

    def events(self, segment: Segment, *, diarized: bool) -> list[Document]:
        """The deltas add up to the whole text."""
        before, self._last_text = self._last_text, segment.text.strip()
        text = space_between(before, self._last_text) + self._last_text
        delta = {"type": "transcript.text.delta", "delta": text}
        if not diarized:
            return [delta]
        line = self._line(segment, self._removed(self.turns))
        return [delta | {"segment_id": line["id"]}, line]

    def _label(self, speaker: str, removed: Collection[str]) -> str:
        is_named = speaker in self._reserved or not _NAMELESS.fullmatch(speaker)
        if is_named and speaker not in removed:
            return speaker
        if speaker not in self._letters:
            taken = {*self._reserved, *self.turns.speakers}
            self._letters[speaker] = next(free for free in self._unused if free not in taken)
        return self._letters[speaker]


def done_event(result: Diarization) -> Document:
    return {"type": "transcript.text.done", "text": _text(result)}


def answer(
    result: Diarization, format: str, granularities: Collection[str], lines: Lines
) -> Response:
    if format == "text":
        return PlainTextResponse(f"{_text(result)}\n")
    if format in ("srt", "vtt"):  # a client of OpenAI's would take a label for speech
        return words_response(Transcript(tuple(map(_unlabelled, result.segments))), format)
    document: Document = {"text": _text(result)}
    if format != "json":
        document |= {"task": "transcribe", "duration": result.duration}
    if format == "diarized_json":
        document["segments"] = lines.whole(result)
    if format == "verbose_json":
        document |= _verbose(result, granularities or ["segment"])
    return JSONResponse(document | {"usage": {"type": "duration", "seconds": result.duration}})


def _text(result: Diarization) -> str:
    return join_texts(segment.text.strip() for segment in result.segments)


def _unlabelled(segment: Segment) -> Segment:
    return replace(segment, speaker=None, words=tuple(w.spoken_by(None) for w in segment.words))


def _verbose(result: Diarization, granularities: Collection[str]) -> Document:
    document: Document = {"language": NAMES.get(result.language or "", "unknown").lower()}
    if "segment" in granularities:
        document["segments"] = [_verbose_segment(*item) for item in enumerate(result.segments)]
    if "word" in granularities:
        document["words"] = [
            {"word": word.text.strip(), "start": start, "end": end}
            for segment in result.segments
            for word, (start, end) in zip(segment.words, segment.word_spans(), strict=True)
        ]
    return document


def _verbose_segment(number: int, segment: Segment) -> Document:
    data = segment.text.strip().encode()
    confidences = [word.confidence for word in segment.words if word.confidence is not None]
    logs = [math.log(max(confidence, _LEAST_CONFIDENCE)) for confidence in confidences]
    return {
        "id": number,
        "start": segment.start,
        "end": segment.end,
        "text": segment.text,
        "avg_logprob": round(fmean(logs or [0]), 3),
        "compression_ratio": round(len(data) / len(zlib.compress(data)), 3),
        # Typed clients insist on these. Only speech is heard, and tokens are not kept.
        "no_speech_prob": 0.0,
        "seek": 0,
        "temperature": 0.0,
        "tokens": [],
    }
