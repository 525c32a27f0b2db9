"""The routes."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Collection
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager
from pathlib import Path
from string import Template
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response, WebSocket
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from diarist.api.diarizer import Diarizer
from diarist.core.version import __version__
from diarist.page import asset
from diarist.web import uploads
from diarist.web.guard import protect
from diarist.web.jobs import Jobs, Status
from diarist.web.limits import Limits, Places
from diarist.web.live import serve_stream
from diarist.web.metrics import CountErrors
from diarist.web.work import FormatName, JobOptions, RequestOptions, Work, rendered

_MAX_UPLOADS = 64
_ANY_FORMAT: dict[str, Any] = {
    kind: {} for kind in ("application/json", "text/plain", "text/csv", "application/xml")
}
_REFUSALS = {
    400: "Malformed",
    413: "Too large or too long",
    422: "Bad options or audio",
    429: "Busy",
}
_NO_RESULT = {404: "No such job", 409: "The job has no such result"}


def _documented(descriptions: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"description": text} for status, text in descriptions.items()}


def create_app(
    diarizer: Diarizer,
    state: Path,
    limits: Limits = Limits(),
    *,
    token: str | None = None,
    host_names: Collection[str] = (),
    routers: Collection[APIRouter] = (),
) -> FastAPI:
    jobs = Jobs(state, diarizer, limits)
    receiving, working = Places(_MAX_UPLOADS, "uploads"), Places(limits.max_requests, "requests")
    streams = Places(limits.max_streams, "streams")

    registry = CollectorRegistry()
    audio = Counter(
        "diarist_audio_seconds", "Audio diarized while a client waited", registry=registry
    )
    waits = Histogram("diarist_request_seconds", "How long that took", registry=registry)
    Gauge("diarist_requests", "Requests in work", registry=registry).set_function(
        lambda: working.taken
    )
    Gauge("diarist_streams", "Open streams", registry=registry).set_function(lambda: streams.taken)
    Gauge("diarist_jobs", "Unfinished jobs", registry=registry).set_function(
        lambda: jobs.unfinished
    )

    async def expire() -> None:
        while True:
            await run_in_threadpool(jobs.delete_expired)
            await asyncio.sleep(min(60, limits.keep_hours * 900))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        jobs.resume()
        expiry = asyncio.create_task(expire())
        yield
        expiry.cancel()
        jobs.stop()

    # The usual documentation pages would load their scripts from other sites.
    app = FastAPI(
        title="diarist", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.add_middleware(CountErrors, registry)
    protect(app, token, host_names, limits.max_upload_mb)
    for router in routers:
        app.include_router(router)

    @asynccontextmanager
    async def received(
        request: Request, options: RequestOptions | JobOptions
    ) -> AsyncIterator[Path]:
        """The upload is deleted afterwards, unless it has become a job."""
        options.settings()  # contradictory options are refused before the upload
        place = jobs.new_place()
        try:
            with receiving.one():
                upload, stem = await uploads.receive(request, place)
            options.name = options.name or stem
            yield upload
        finally:
            if not (place / "job.json").exists():
                shutil.rmtree(place, ignore_errors=True)

    @app.post(
        "/v1/diarize",
        response_class=Response,
        responses={200: {"content": _ANY_FORMAT}, **_documented(_REFUSALS)},
        openapi_extra=uploads.BODY_SCHEMA,
    )
    async def diarize(request: Request, options: Annotated[RequestOptions, Query()]) -> Response:
        """Upload a recording and wait for its result."""
        working.check()
        async with received(request, options) as upload:
            with working.one():
                started, work = time.monotonic(), Work(diarizer, options, limits.max_hours)
                gone = asyncio.ensure_future(
                    request.receive()
                )  # all that can still come is a disconnect
                gone.add_done_callback(lambda _: work.job.cancel())
                try:
                    result, _ = await run_in_threadpool(work.run, upload)
                except CancelledError:
                    raise ClientDisconnect from None
                finally:
                    gone.cancel()
        audio.inc(result.duration)
        waits.observe(time.monotonic() - started)
        text, media_type = rendered(result, options.format)
        return Response(text, media_type=media_type)

    @app.post(
        "/v1/jobs",
        status_code=202,
        responses=_documented(_REFUSALS),
        openapi_extra=uploads.BODY_SCHEMA,
    )
    async def start_job(request: Request, options: Annotated[JobOptions, Query()]) -> Status:
        """Upload a recording, and come back for its result."""
        jobs.check_room()
        async with received(request, options) as upload:
            return await run_in_threadpool(jobs.accept, upload, options)

    @app.get("/v1/jobs/{job_id}", responses=_documented({404: _NO_RESULT[404]}))
    def job_status(job_id: str) -> Status:
        if not (status := jobs.status(job_id)):
            raise HTTPException(404, "there is no such job; it may have expired")
        return status

    @app.delete("/v1/jobs/{job_id}", status_code=204, responses=_documented({404: _NO_RESULT[404]}))
    def delete_job(job_id: str) -> None:
        """Cancel a job, and delete all that it has stored."""
        jobs.delete(job_status(job_id).id)

    def finished(job_id: str) -> str:
        if (status := job_status(job_id)).state != "done":
            raise HTTPException(409, status.error or f"the job is {status.state}")
        return status.id

    @app.get(
        "/v1/jobs/{job_id}/result",
        response_class=Response,
        responses={200: {"content": _ANY_FORMAT}, **_documented(_NO_RESULT)},
    )
    def job_result(job_id: str, format: FormatName = "json") -> Response:
        text, media_type = rendered(jobs.result(finished(job_id)), format)
        return Response(text, media_type=media_type)

    @app.get(
        "/v1/jobs/{job_id}/review", response_class=HTMLResponse, responses=_documented(_NO_RESULT)
    )
    def job_review(job_id: str) -> Response:
        """The review page of a job that was started with `review=true`."""
        if not (page := jobs.page(finished(job_id))).exists():
            raise HTTPException(409, "the job was not started with review=true")
        return FileResponse(page)

    @app.websocket("/v1/live")
    async def live(socket: WebSocket) -> None:
        await serve_stream(socket, diarizer, streams)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    @app.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> bytes:
        return generate_latest(registry)

    @app.get("/", include_in_schema=False)
    def front_page() -> HTMLResponse:
        page = Template(Path(__file__).with_name("front.html").read_text(encoding="utf-8"))
        text = page.safe_substitute(style=asset("style.css"), token_state="" if token else "hidden")
        return HTMLResponse(text, headers={"X-Frame-Options": "DENY"})

    return app
