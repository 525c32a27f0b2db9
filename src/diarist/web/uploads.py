"""Receive a recording, as the whole body or as a form's `file`, into a folder of ours."""

from __future__ import annotations

import os
import shutil
from pathlib import Path, PureWindowsPath

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from diarist.runtime.files import MEDIA_SUFFIXES

_BINARY = {"type": "string", "format": "binary"}
BODY_SCHEMA = {
    "requestBody": {
        "required": True,
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {
                "schema": {"type": "object", "required": ["file"], "properties": {"file": _BINARY}}
            },
        },
    }
}


async def receive(request: Request, place: Path) -> tuple[Path, str]:
    """The stored file, and the stem of the client's name for it, which is never used as a path."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        with (place / "upload").open("wb") as stored:
            async for chunk in request.stream():
                stored.write(chunk)
        return place / "upload", ""
    async with request.form(max_files=1, max_fields=8) as form:
        if set(form) != {"file"} or not isinstance(sent := form["file"], UploadFile):
            raise HTTPException(
                422, 'the form must have one part, "file"; options go in the query string'
            )
        stem, suffix = os.path.splitext(PureWindowsPath(sent.filename or "").name)
        path = place / f"upload{suffix.lower() if suffix.lower() in MEDIA_SUFFIXES else ''}"
        with path.open("wb") as stored:
            await run_in_threadpool(shutil.copyfileobj, sent.file, stored)
    return path, stem[:200]
