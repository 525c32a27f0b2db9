"""Start a job, follow it, fetch what it made, and delete it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import FileResponse

from diarist import formats
from diarist.core.declarations import refuse
from diarist.core.options import LanguageOptions
from diarist.formats import transcripts
from diarist.results.diarization import Diarization, load
from diarist.results.transcript import Transcript
from diarist.web.errors import Refusal, documented
from diarist.web.intake import Intake
from diarist.web.jobs.queue import Jobs, Status
from diarist.web.jobs.store import PAGE, RESULT
from diarist.web.limits import Limits
from diarist.web.options import AnyFormat, JobOptions, upload_schema
from diarist.web.rendering import ANY_FORMAT, turns_response, words_response
from diarist.web.threads import in_thread

_NO_SUCH_JOB = "there is no such job; it may have expired"


def job_routes(jobs: Jobs, intake: Intake, limits: Limits) -> APIRouter:
    engine = intake.engine

    async def expire() -> None:
        while True:
            await in_thread(jobs.delete_expired)
            await asyncio.sleep(min(60, limits.keep_hours * 900))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        jobs.resume()
        expiry = asyncio.create_task(expire())
        yield
        expiry.cancel()
        jobs.stop()

    router = APIRouter(prefix="/v1/jobs", lifespan=lifespan)

    @router.post(
        "",
        status_code=202,
        responses=documented(400, 413, 422, 429, 507),
        openapi_extra=upload_schema(JobOptions),
    )
    async def start_job(request: Request) -> Status:
        """Upload a recording, and come back for its result."""
        jobs.check_room()
        async with intake.received(request, JobOptions) as (upload, options):
            options.name = options.name or upload.stem
            if options.transcribe:
                await in_thread(engine.check_speech, options.settings())
            else:
                refuse(LanguageOptions, options.settings(), "without transcribe=true")
            return await in_thread(jobs.accept, upload.path, options)

    @router.get("/{job_id}", responses=documented(404, 422))
    async def job_status(job_id: str) -> Status:
        if not (status := await in_thread(jobs.status, job_id)):
            raise Refusal(404, _NO_SUCH_JOB)
        return status

    @router.delete("/{job_id}", status_code=204, responses=documented(404, 422))
    async def delete_job(job_id: str) -> None:
        """Cancel a job, and delete all that it has stored."""
        await in_thread(jobs.delete, (await job_status(job_id)).id)

    def finished(job_id: str) -> tuple[JobOptions, Diarization]:
        if not (record := jobs.store.get(job_id)):
            raise Refusal(404, _NO_SUCH_JOB)
        if record.state != "done":
            raise Refusal(409, record.error or f"the job is {record.state}")
        if not (path := jobs.store.place(record.id) / RESULT).exists():  # it is being deleted
            raise Refusal(404, _NO_SUCH_JOB)
        return JobOptions.model_validate_json(record.options), load(path)

    @router.get(
        "/{job_id}/result",
        response_class=Response,
        responses=ANY_FORMAT | documented(404, 409, 422),
    )
    def job_result(job_id: str, format: AnyFormat = "json") -> Response:
        options, result = finished(job_id)
        result = engine.without_removed(result)
        if options.transcribe and format in transcripts.SUFFIXES:
            return words_response(Transcript.of(result), format)
        if format not in formats.WRITABLE:
            raise Refusal(409, f"{format} needs words, from a job started with transcribe=true")
        return turns_response(result, format)

    @router.get(
        "/{job_id}/review",
        response_class=Response,
        responses={200: {"content": {"text/html": {}}}, **documented(404, 409, 422)},
    )
    def job_review(job_id: str) -> Response:
        """The review page of a job that was started with `review=true`."""
        options, result = finished(job_id)
        if not options.review:
            raise Refusal(409, "the job was not started with review=true")
        if engine.removed(result):
            raise Refusal(409, "the page names somebody who is no longer known; start a new job")
        return FileResponse(jobs.store.place(job_id) / PAGE)

    return router
