"""The WebSocket: PCM in, JSON turns out."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse
from starlette.websockets import WebSocket, WebSocketDisconnect

from diarist.api.diarizer import Diarizer
from diarist.api.live import Stream
from diarist.audio.live_sources import Encoding, PcmParser
from diarist.core.errors import DiaristError
from diarist.formats.json_result import live_records
from diarist.web.limits import IDLE_SECONDS, BusyError, Places

_POLICY_VIOLATION = 1008


class _Options(BaseModel, extra="forbid"):
    sample_rate: int = 16_000
    encoding: Encoding = "s16le"
    input_channels: int = 1
    latency: float = 2


async def serve_stream(socket: WebSocket, diarizer: Diarizer, places: Places) -> None:
    """Binary messages are audio. Any text message ends the stream and brings its last turns."""
    try:
        places.check()
        options = _Options.model_validate(dict(socket.query_params))
        parser = PcmParser(options.encoding, options.input_channels)
        stream = Stream(options.sample_rate, latency=options.latency, diarizer=diarizer)
    except (DiaristError, ValidationError) as error:
        status = 429 if isinstance(error, BusyError) else 422
        await socket.send_denial_response(JSONResponse({"detail": str(error)}, status))
        return
    with places.one(), suppress(WebSocketDisconnect):
        await socket.accept()
        try:
            await _relay(socket, parser, stream)
        except TimeoutError:
            await socket.close(_POLICY_VIOLATION, f"idle for {IDLE_SECONDS} s")
        except DiaristError as error:
            await socket.close(_POLICY_VIOLATION, str(error)[:100])


async def _relay(socket: WebSocket, parser: PcmParser, stream: Stream) -> None:
    while (message := await asyncio.wait_for(socket.receive(), IDLE_SECONDS))[
        "type"
    ] == "websocket.receive":
        audio = message.get("bytes")
        turns = await (
            run_in_threadpool(stream.close)
            if audio is None
            else run_in_threadpool(stream.feed, parser.parse(audio))
        )
        for record in live_records(turns, stream.take_events()):
            await asyncio.wait_for(socket.send_json(record), IDLE_SECONDS)
        if audio is None:
            await socket.close()
            return
