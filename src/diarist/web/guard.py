"""Who may call: the token, and the Host and Origin checks that keep other web pages out."""

from __future__ import annotations

import asyncio
import hmac
import ipaddress
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diarist.web.errors import Refusal, answer_errors
from diarist.web.limits import IDLE_SECONDS

_PUBLIC_PATHS = ("/", "/health")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def protect(
    app: FastAPI,
    token: str | None,
    host_names: Collection[str],
    max_upload_mb: float,
    statuses: Mapping[type[Exception], int] = {},
) -> None:
    """Put the guard before an application, and give all its errors the one shape."""
    app.add_middleware(Guard, token, host_names, int(max_upload_mb * 1e6))
    answer_errors(app, statuses)


class Guard:
    def __init__(
        self, app: ASGIApp, token: str | None, host_names: Collection[str], max_bytes: int
    ) -> None:
        self._app, self._token, self._max_bytes = app, token, max_bytes
        self._host_names = {name.lower() for name in host_names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and (
            refusal := self._refusal(scope["path"], Headers(scope=scope))
        ):
            await refusal.response()(scope, receive, send)
        else:
            await self._app(
                scope, self._metered(receive) if scope["type"] == "http" else receive, send
            )

    def _refusal(self, path: str, headers: Headers) -> Refusal | None:
        authority = headers.get("host", "").lower()
        try:
            host, origin = (
                urlsplit(f"//{authority}").hostname or "",
                urlsplit(headers.get("origin", "")),
            )
        except ValueError:
            return Refusal(400, "the Host or Origin header is malformed")
        # A page elsewhere can point its own name at this machine, but it cannot own an address.
        if not (is_loopback(host) or host in self._host_names or (self._token and _address(host))):
            return Refusal(403, "this Host is not served; start the service with --allow-host")
        if "origin" in headers and origin.netloc.lower() != authority:
            return Refusal(403, "pages from another origin may not use this service")
        if self._token and path not in _PUBLIC_PATHS:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                given.encode("latin-1"), self._token.encode()
            ):
                return Refusal(401, "send the token as Authorization: Bearer TOKEN")
        length = headers.get("content-length", "")
        return self._too_large() if length.isdecimal() and int(length) > self._max_bytes else None

    def _too_large(self) -> Refusal:
        return Refusal(413, f"the upload is larger than the limit of {self._max_bytes / 1e6:g} MB")

    def _metered(self, receive: Receive) -> Receive:
        received, finished = 0, False

        async def metered() -> Message:
            nonlocal received, finished
            try:
                async with asyncio.timeout(None if finished else IDLE_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise Refusal(408, f"nothing arrived for {IDLE_SECONDS} s") from None
            received, finished = (
                received + len(message.get("body", b"")),
                not message.get("more_body"),
            )
            if received > self._max_bytes:
                raise self._too_large()
            return message

        return metered
