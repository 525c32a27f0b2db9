"""Start a server: the socket, and Uvicorn's settings."""

from __future__ import annotations

import asyncio
import os
import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from diarist.core.errors import DiaristError, OptionError
from diarist.web.guard import is_loopback
from diarist.web.limits import IDLE_SECONDS

_MAX_MESSAGE_BYTES = 1 << 20


class Listener:
    """Listens from the start, so `url` can be opened at once. Clients wait until `serve`."""

    def __init__(self, host: str, port: int, token: str | None) -> None:
        if not (token or is_loopback(host)):
            raise OptionError(f"listening on {host} needs a token; set DIARIST_TOKEN")
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            number = getattr(error, "errno", None) or 0  # negative for a name that is not found
            cause = os.strerror(number) if number > 0 else error
            raise DiaristError(f"cannot listen on {host}, port {port}: {cause}") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    def serve(self, app: ASGIApp) -> None:
        """Until the process is interrupted."""
        config = uvicorn.Config(
            app,
            http=_Connection,
            log_level="warning",
            access_log=False,  # so no job's id or recording's name is written anywhere
            ws_max_size=_MAX_MESSAGE_BYTES,
            ws_ping_interval=None,  # a pong would wait behind audio sent faster than real time
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([self._socket])


class _Connection(H11Protocol):
    """Closes unless a request's whole head arrives in time.

    Uvicorn's own timer starts only after a response, and any one byte stops it for good.
    """

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request()

    def on_response_complete(self) -> None:
        self._expect_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def _expect_request(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(IDLE_SECONDS, self._close_if_waiting)

    def _close_if_waiting(self) -> None:
        is_websocket = self.transport.get_protocol() is not self
        if not is_websocket and (not self.cycle or self.cycle.response_complete):
            self.transport.close()
