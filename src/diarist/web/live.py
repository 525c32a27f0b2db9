"""The WebSocket: PCM in, JSON turns out."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import partial

from fastapi import APIRouter
from starlette.websockets import WebSocket, WebSocketDisconnect

from diarist.api.diarizer import Diarizer
from diarist.api.live import LiveOptions, Stream
from diarist.audio.live_sources import Encoding, PcmParser
from diarist.core.declarations import declared, picked
from diarist.core.errors import DiaristError
from diarist.core.options import NamingOptions
from diarist.core.units import SAMPLE_RATE_HZ
from diarist.formats.json_result import live_records
from diarist.web.errors import refusal_for
from diarist.web.limits import IDLE_SECONDS, Places
from diarist.web.options import fields_of
from diarist.web.threads import in_thread

_POLICY_VIOLATION = 1008
_MAX_REASON_BYTES = 123  # all that a closing frame holds


class _Options(fields_of(LiveOptions, without=declared(NamingOptions))):  # type: ignore[misc]
    sample_rate: int = SAMPLE_RATE_HZ
    encoding: Encoding = "s16le"
    input_channels: int = 1


def live_routes(diarizer: Diarizer, places: Places) -> APIRouter:
    router = APIRouter()

    @router.websocket("/v1/live")
    async def live(socket: WebSocket) -> None:
        """Binary messages are audio. Any text message ends the stream and brings its last turns."""
        with places.one(), suppress(WebSocketDisconnect):
            given = _Options.parse(socket.query_params.multi_items())
            parser = PcmParser(given.encoding, given.input_channels)
            options = picked(LiveOptions, given.model_dump())
            stream = await in_thread(
                partial(Stream, given.sample_rate, diarizer=diarizer, **options)
            )
            await socket.accept()
            try:
                await _relay(socket, parser, stream)
            except TimeoutError:
                await socket.close(_POLICY_VIOLATION, f"idle for {IDLE_SECONDS} s")
            except DiaristError as error:
                reason = refusal_for(error).problem().detail.encode()[:_MAX_REASON_BYTES]
                await socket.close(_POLICY_VIOLATION, reason.decode(errors="ignore"))

    return router


async def _relay(socket: WebSocket, parser: PcmParser, stream: Stream) -> None:
    while True:
        message = await asyncio.wait_for(socket.receive(), IDLE_SECONDS)
        if message["type"] != "websocket.receive":
            return
        audio = message.get("bytes")
        turns = await (
            in_thread(stream.close)
            if audio is None
            else in_thread(stream.feed, parser.parse(audio))
        )
        for record in live_records(turns, stream.take_events()):
            await asyncio.wait_for(socket.send_json(record), IDLE_SECONDS)
        if audio is None:
            await socket.close()
            return
