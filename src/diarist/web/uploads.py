"""Receive a recording, as the whole body or as a form's `file`, into a folder of ours."""

from __future__ import annotations

import os
import shutil
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from starlette.datastructures import UploadFile
from starlette.requests import Request

from diarist.runtime.files import MEDIA_SUFFIXES
from diarist.web.errors import Refusal
from diarist.web.threads import in_thread

_MAX_FIELDS = 100
_MAX_FIELD_BYTES = 4 << 20  # ten seconds of studio WAV as a data URL


class Upload(NamedTuple):
    path: Path
    stem: str
    """Of the client's name for the file, which is never used as a path."""
    fields: list[tuple[str, str]]


async def receive(request: Request, place: Path) -> tuple[Path, str]:
    """The stored file and its stem, for a route whose form has no other fields."""
    upload = await receive_with_fields(request, place)
    if upload.fields:
        raise Refusal(422, 'the form must have one part, "file"; options go in the query string')
    return upload.path, upload.stem


async def receive_with_fields(request: Request, place: Path) -> Upload:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        with (place / "upload").open("wb") as stored:
            async for chunk in request.stream():
                stored.write(chunk)
        return Upload(place / "upload", "", [])
    async with request.form(
        max_files=1, max_fields=_MAX_FIELDS, max_part_size=_MAX_FIELD_BYTES
    ) as form:
        fields = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
        if not isinstance(sent := form.get("file"), UploadFile):
            raise Refusal(422, 'the form must have the audio as a file called "file"', "file")
        stem, suffix = os.path.splitext(PureWindowsPath(sent.filename or "").name)
        path = place / f"upload{suffix.lower() if suffix.lower() in MEDIA_SUFFIXES else ''}"
        with path.open("wb") as stored:
            await in_thread(shutil.copyfileobj, sent.file, stored)
    return Upload(path, stem[:200], fields)
