"""What a browser needs beyond the API: signing in once, and pages in place of errors.

A link or an audio element cannot carry a token, so a cookie stands for it. The guard still makes
every decision: this only turns a good cookie into the header that the guard reads.
"""

from __future__ import annotations

import hmac
import json
from urllib.parse import unquote_to_bytes

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diarist.page.shell import html_page
from diarist.runtime.files import MEDIA_SUFFIXES
from diarist.web.errors import Refusal

_SIGNED_IN_SECONDS = 30 * 24 * 3600
_HEADERS = {
    "Cache-Control": "no-store",  # what is deleted here must not live on in a browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _cookie(token: str) -> tuple[str, str]:
    """Its name and value. Cookies ignore ports, so each token has a name of its own."""
    digest = hmac.new(token.encode(), b"diarist browser", "sha256").hexdigest()
    return f"diarist-{digest[:8]}", digest[8:]


class _Browsers:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        # Not "navigate": a browser sends that only over TLS and to loopback.
        is_visit = request.method == "GET" and request.headers.get("accept", "").startswith(
            "text/html,application/xhtml+xml"
        )
        # Another site's audio or image element sends no Origin, which the guard goes by.
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and not (
            is_visit and request.headers.get("sec-fetch-dest") == "document"
        ):
            refusal = Refusal(403, "pages from another origin may not use this service")
            return await refusal.response()(scope, receive, send)
        scope["signed_in"] = self._admit(request)
        status, body = 0, bytearray()

        async def relay(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            if is_visit and status >= 400:
                body.extend(message.get("body", b""))
            else:
                await send(message)

        await self._app(scope, receive, relay)
        if is_visit and status >= 400:
            await _refusal_page(scope["path"], status, bytes(body))(scope, receive, send)
        return None

    def _admit(self, request: Request) -> bool:
        """Give the guard the token that the browser has shown. True if it is signed in."""
        if not self._token:
            return True
        name, value = _cookie(self._token)
        signed_in = hmac.compare_digest(request.cookies.get(name, "").encode(), value.encode())
        # What is typed comes percent-encoded: browsers differ on how to send other than ASCII.
        typed = unquote_to_bytes(request.headers.get("diarist-token", ""))
        shown = typed or (self._token.encode() if signed_in else b"")
        if shown and "authorization" not in request.headers:
            header = (b"authorization", b"Bearer " + shown)
            request.scope["headers"] = [*request.scope["headers"], header]
        return signed_in


def _refusal_page(path: str, status: int, body: bytes) -> Response:
    try:
        detail = str(json.loads(body)["detail"])
    except (ValueError, LookupError):
        detail = f"the service answered with error {status}"
    root = "../" * (path.count("/") - 1) or "./"  # relative, so that it holds behind a proxy
    page = html_page("front", {"status": status, "detail": detail, "root": root})
    return HTMLResponse(page, status, _HEADERS)


def welcome_browsers(app: FastAPI, token: str | None) -> None:
    """Call it after adding the guard, so that this lies outside it."""
    app.add_middleware(_Browsers, token)

    @app.post("/session", include_in_schema=False)
    def sign_in(request: Request) -> Response:
        """Only a request with the token gets this far."""
        response = Response(status_code=204)
        if token:
            response.set_cookie(
                *_cookie(token),
                max_age=_SIGNED_IN_SECONDS,
                path=None,  # the folder that the service has behind a proxy
                secure=request.headers.get("origin", "").startswith("https:"),
                httponly=True,
                samesite="lax",
            )
        return response


def upload_settings(request: Request, max_upload_mb: float) -> dict[str, object]:
    """What every page that takes files is told."""
    return {
        "signedIn": request.scope["signed_in"],
        "suffixes": sorted(MEDIA_SUFFIXES),
        "maxBytes": max_upload_mb * 1e6,
    }
