"""Every failure as a status and one line, in one shape."""

from __future__ import annotations

import errno
import logging
import sqlite3
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from diarist.core.errors import AudioError, DiaristError, OptionError, TooLongError
from diarist.web.limits import BusyError

logger = logging.getLogger(__name__)

_STATUS_OF: dict[type[Exception], int] = {
    BusyError: 429,
    TooLongError: 413,
    AudioError: 422,
    OptionError: 422,
    DiaristError: 500,
}
_MEANINGS = {
    400: "Malformed",
    404: "There is no such thing",
    409: "The job has no such result",
    413: "Too large or too long",
    422: "Bad options or audio",
    429: "Busy",
    507: "The disk is full",
}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "2"},
}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite calls it an error in writing when the cause is a quota or a limit on size.
_NO_ROOM_IN_SQLITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)


class Cause(BaseModel):
    message: str
    type: str
    param: str | None = None
    code: str | None = None


class Problem(BaseModel):
    """`detail` is the cause in one line. `error` says the same in the shape of OpenAI's API."""

    detail: str
    error: Cause


class Refusal(HTTPException):
    def __init__(
        self, status: int, detail: str, param: str | None = None, code: str | None = None
    ) -> None:
        super().__init__(status, detail, _HEADERS.get(status))
        self.param, self.code = param, code

    def problem(self) -> Problem:
        usual = "server_error" if self.status_code >= 500 else "invalid_request_error"
        kind = _TYPES.get(self.status_code, usual)
        line = self.detail.encode(errors="replace").decode()
        return Problem(
            detail=line, error=Cause(message=line, type=kind, param=self.param, code=self.code)
        )

    def response(self) -> JSONResponse:
        return JSONResponse(self.problem().model_dump(), self.status_code, self.headers)


def refusal_for(error: BaseException, statuses: Mapping[type[Exception], int] = {}) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        refusal = Refusal(error.status_code, error.detail)
        refusal.headers = error.headers or refusal.headers
        return refusal
    if isinstance(error, RequestValidationError | ValidationError):
        return _invalid(error.errors()[0])
    if isinstance(error, ClientDisconnect):
        return Refusal(400, "the client has gone")
    if _is_full_disk(error):
        return Refusal(507, "the service's disk is full; try again when it has room")
    for kind, status in (*statuses.items(), *_STATUS_OF.items()):
        if isinstance(error, kind):
            return Refusal(status, str(error))
    logger.error("internal error: %r", error)
    return Refusal(500, "an internal error")


def _is_full_disk(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in _NO_ROOM
        or getattr(error, "sqlite_errorcode", None) in _NO_ROOM_IN_SQLITE
        or _is_full_disk(error.__cause__)
    )


def _invalid(fault: Mapping[str, Any]) -> Refusal:
    places = (part for part in fault["loc"] if part not in ("query", "body", "path"))
    name = str(next(places, "the request"))
    if fault["type"] == "extra_forbidden":
        return Refusal(422, f"{name!r:.60} is not an option here", name)
    return Refusal(422, f"{name}: {fault['msg'].removeprefix('Value error, ')}", name)


def answer_errors(app: FastAPI, statuses: Mapping[type[Exception], int] = {}) -> None:
    """`statuses` is for an application's own kinds of `DiaristError`."""

    async def answer(_: HTTPConnection, error: Exception) -> JSONResponse:
        return refusal_for(error, statuses).response()

    async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
        raise Refusal(404, "there is no such address; /openapi.json lists them")

    app.router.default = not_found  # the usual one tells a WebSocket nothing
    # What only `Exception` catches is a fault of ours, and so is logged with its traceback.
    expected = (HTTPException, RequestValidationError, ValidationError, ClientDisconnect)
    for kind in (*expected, DiaristError, OSError, sqlite3.Error, Exception):
        app.add_exception_handler(kind, answer)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI description."""
    return {status: {"description": _MEANINGS[status], "model": Problem} for status in statuses}
