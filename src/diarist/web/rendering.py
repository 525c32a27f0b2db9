"""A result as a response, in any format of the registries."""

from __future__ import annotations

from typing import Any

from starlette.responses import Response

from diarist import formats
from diarist.formats import transcripts
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript

_PLAIN = "text/plain"
_MEDIA_TYPES = {
    ".json": "application/json",
    ".csv": "text/csv",
    ".eaf": "application/xml",
    ".html": "text/html",
    ".vtt": "text/vtt",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
ANY_FORMAT: dict[int | str, dict[str, Any]] = {
    200: {"content": {kind: {} for kind in (_PLAIN, *_MEDIA_TYPES.values())}}
}
"""For the OpenAPI description."""


def turns_response(result: Diarization, format: str) -> Response:
    data = formats.dumps([result], format).encode(errors="backslashreplace")
    return Response(data, media_type=_MEDIA_TYPES.get(formats.WRITABLE[format], _PLAIN))


def words_response(transcript: Transcript, format: str) -> Response:
    data = transcripts.dumps(transcript, format)
    return Response(data, media_type=_MEDIA_TYPES.get(transcripts.SUFFIXES[format], _PLAIN))
