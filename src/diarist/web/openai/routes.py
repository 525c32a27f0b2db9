"""`POST /v1/audio/transcriptions` and `GET /v1/models`."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import ValidationError

from diarist.core.errors import DiaristError, OptionError
from diarist.core.words import Segment
from diarist.results.diarization import Diarization
from diarist.web.errors import Refusal, documented, refusal_for
from diarist.web.intake import Intake
from diarist.web.openai.answers import Document, Lines, answer, done_event
from diarist.web.openai.parameters import Parameters, check_model
from diarist.web.options import upload_schema
from diarist.web.rendering import ANY_FORMAT
from diarist.web.threads import in_thread
from diarist.web.work import Order

_ANSWERS = {**ANY_FORMAT[200]["content"], "text/event-stream": {}}


def openai_routes(intake: Intake) -> APIRouter:
    router, recognition = APIRouter(prefix="/v1"), intake.engine.recognition
    started = int(time.time())

    def described(name: str) -> Document:
        return {"id": name, "object": "model", "created": started, "owned_by": "diarist"}

    @router.get("/models")
    async def models() -> Document:
        """The served model and OpenAI's name for it, or none."""
        try:
            names = [recognition.name(), "whisper-1"]
        except OptionError:
            names = []
        return {"object": "list", "data": list(map(described, names))}

    @router.get("/models/{name}", responses=documented(404, 422))
    async def model(name: str) -> Document:
        check_model(name, recognition.name())
        return described(name)

    @router.post(
        "/audio/transcriptions",
        response_class=Response,
        responses={200: {"content": _ANSWERS}, **documented(400, 404, 413, 429, 507)},
        openapi_extra=upload_schema(Parameters, form_only=True),
    )
    async def transcriptions(request: Request) -> Response:
        """As OpenAI's, with the options of `/v1/diarize` besides."""
        try:
            return await _transcribe(request, intake)
        except (DiaristError, Refusal, ValidationError) as error:
            if (refusal := refusal_for(error)).status_code == 422:
                refusal.status_code = 400  # which is what these clients catch
            return refusal.response()

    return router


async def _transcribe(request: Request, intake: Intake) -> Response:
    engine = intake.engine
    served = engine.recognition.name()
    intake.working.check()
    async with intake.received(request, Parameters) as (upload, asked):
        check_model(asked.model, served)
        asked.check()

        def prepare() -> Order:
            options = asked.speech_options(engine.recognition.recogniser())
            engine.check_speech(options)
            name = upload.stem or "upload"
            return Order(upload.path, name, options, transcribe=True, clips=asked.clips())

        order = await in_thread(prepare)

        # Asked as late as can be, since somebody may be removed while the work goes on.
        lines = Lines(
            order.clips, removed=lambda turns: () if order.clips else engine.removed(turns)
        )
        if asked.stream:
            diarized = asked.response_format == "diarized_json"
            return await _stream(request, intake, order, lines, diarized=diarized)
        whole = partial(
            answer,
            format=asked.response_format,
            granularities=asked.timestamp_granularities,
            lines=lines,
        )
        return await intake.start(request, order, whole)


async def _stream(
    request: Request, intake: Intake, order: Order, lines: Lines, *, diarized: bool
) -> Response:
    """Answers once the turns are known, so that bad audio still gets its status."""
    batches: asyncio.Queue[list[Document] | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def on_turns(turns: Diarization) -> None:
        lines.turns = turns
        loop.call_soon_threadsafe(lambda: batches.put_nowait([]))

    def on_segment(segment: Segment) -> None:
        loop.call_soon_threadsafe(batches.put_nowait, lines.events(segment, diarized=diarized))

    def on_end(work: asyncio.Future[Document]) -> None:
        if not work.cancelled():
            error = work.exception()
            batches.put_nowait(
                [refusal_for(error).problem().model_dump() if error else work.result()]
            )
        batches.put_nowait(None)

    async def events() -> AsyncIterator[str]:
        while (batch := await batches.get()) is not None:
            yield "".join(f"data: {json.dumps(event)}\n\n" for event in batch)

    work = intake.start(
        request, replace(order, on_turns=on_turns, on_segment=on_segment), done_event
    )
    work.add_done_callback(on_end)
    if await batches.get() != []:
        await work  # which has failed
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}  # or nginx holds lines back
    return StreamingResponse(events(), headers=headers, media_type="text/event-stream")
