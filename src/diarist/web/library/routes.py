"""The library's routes. They serve the application's own page, and may change with it."""

import os
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, BackgroundTasks, Body, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import StringConstraints
from starlette.concurrency import run_in_threadpool

from diarist.api.enrolment import enroll
from diarist.core.errors import KnownSpeakerError, OptionError
from diarist.page.review import describe_recording, turn_taking
from diarist.page.shell import as_json
from diarist.web import uploads
from diarist.web.library.drafts import Drafts, Save
from diarist.web.library.exports import export
from diarist.web.library.recordings import AUDIO, PEAKS, MissingError, Recordings
from diarist.web.library.search import drop_deleted_words, search
from diarist.web.library.worker import Task, Worker

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_ONE = "/recordings/{key}"


def _json(text: str) -> Response:
    """FastAPI's own encoding is too slow for thousands of rows."""
    return Response(text, media_type="application/json")


def _make_durable(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def recording_routes(recordings: Recordings, worker: Worker) -> APIRouter:
    router = APIRouter()

    def entries(key: str | None = None) -> list[dict[str, Any]]:
        run = worker.run
        return [
            entry | {"stage": run.stage, "progress": run.progress}
            if run and entry["id"] == run.recording_id and entry["state"] == "working"
            else entry | {"stage": None, "progress": None}
            for entry in recordings.entries(key)
        ]

    @router.get("/recordings")
    def list_recordings() -> Response:
        return _json(as_json(entries()))

    @router.post("/recordings", status_code=201)
    async def add(request: Request, task: Annotated[Task, Query()]) -> dict[str, str]:
        worker.check(task)
        if not task.diarize:
            raise OptionError("a new recording must be diarized")
        with recordings.adding() as key:
            upload, stem = await uploads.receive(request, recordings.place(key))
            await run_in_threadpool(_make_durable, upload)
            recordings.update(key, name=stem.strip() or "Recording", upload=upload.name)
            worker.add(key, task)
        return {"id": key}

    @router.get(_ONE)
    def show(key: str) -> dict[str, Any]:
        return entries(key)[0]

    @router.patch(_ONE, status_code=204)
    def rename(key: str, name: Annotated[Name, Body(embed=True)]) -> None:
        recordings.update(recordings.row(key)["id"], name=" ".join(name.split()))

    @router.delete(_ONE, status_code=204)
    def delete(key: str, afterwards: BackgroundTasks) -> None:
        worker.cancel(key)
        recordings.delete(key)
        afterwards.add_task(drop_deleted_words, recordings.database)

    @router.delete(_ONE + "/note", status_code=204)
    def dismiss_note(key: str) -> None:
        recordings.update(recordings.row(key)["id"], note=None)

    @router.post(_ONE + "/task", status_code=204)
    def start_task(key: str, task: Task) -> None:
        worker.check(task)
        worker.again(key, task)

    @router.put(_ONE + "/task", status_code=204)
    def retry_task(key: str) -> None:
        worker.again(key)

    @router.delete(_ONE + "/task", status_code=204)
    def cancel_task(key: str) -> None:
        worker.cancel(key)

    @router.get("/search")
    def find(q: Annotated[str, Query(max_length=200)]) -> Response:
        hits, more = search(recordings.database, q)
        return _json(as_json({"hits": hits, "more": more}))

    return router


def editor_routes(recordings: Recordings) -> APIRouter:
    router, drafts = APIRouter(prefix=_ONE), Drafts(recordings)

    def stored(key: str, name: str, media_type: str) -> Response:
        """Only what was made for playback is ever sent; the original still has its key tones."""
        drafts.frame(key)
        if not (path := recordings.place(key) / name).is_file():
            raise MissingError("this recording's audio is missing from the library's folder")
        return FileResponse(path, media_type=media_type)

    @router.get("/draft")
    def load(key: str) -> Response:
        with recordings.database.transaction():
            about = as_json(describe_recording(drafts.frame(key)))
            revision, state = recordings.row(key)["revision"], drafts.as_json(key)
        return _json(f'{{"recording":{about},"revision":{revision},"state":{state}}}')

    @router.patch("/draft", status_code=204)
    def save(key: str, edits: Save) -> None:
        drafts.save(key, edits)

    @router.get("/audio")
    def audio(key: str) -> Response:
        return stored(key, AUDIO, "audio/webm")

    @router.get("/peaks")
    def peaks(key: str) -> Response:
        return stored(key, PEAKS, "application/octet-stream")

    @router.get("/turn-taking")
    def figures(key: str) -> Response:
        return _json(as_json(turn_taking(*drafts.result(key))))

    @router.get("/export/{format}")
    def download(key: str, format: str) -> Response:
        content, name = export(recordings, key, format)
        headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}
        return Response(content, media_type="application/octet-stream", headers=headers)

    return router


def people_routes(recordings: Recordings) -> APIRouter:
    router, people = APIRouter(prefix="/people"), recordings.people

    @router.get("")
    def list_people() -> list[dict[str, Any]]:
        found = people.clips() if people.path.exists() else {}
        return [{"name": name, "clips": len(clips)} for name, clips in found.items()]

    @router.post("", status_code=204)
    def remember(recording: Annotated[str, Body()], speaker: Annotated[str, Body()]) -> None:
        result, draft = Drafts(recordings).result(recording)
        name = next((other.name for other in draft.speakers if other.id == speaker), None)
        if name is None or name not in result.speakers:
            raise OptionError("there is no speech of theirs to learn the voice from")
        original = recordings.original(recording)
        try:
            enroll(people.path, name, original, result=result, speaker=name)
        except KnownSpeakerError as error:
            raise OptionError(str(error).replace(str(original), f"{name}'s speech")) from None

    @router.delete("", status_code=204)
    def forget(name: str) -> None:
        if not people.find(name):
            raise MissingError(f"nobody called {name} is remembered")
        people.remove(name)

    return router
