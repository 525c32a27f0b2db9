"""The application: its page, and the library's routes behind the service's guard."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse

from diarist.models.recognition.languages import NAMES
from diarist.page.shell import html_page
from diarist.web.browsers import upload_settings, welcome_browsers
from diarist.web.guard import protect
from diarist.web.library.exports import export_formats
from diarist.web.library.models import Models
from diarist.web.library.recordings import ConflictError, MissingError, Recordings
from diarist.web.library.routes import editor_routes, people_routes, recording_routes
from diarist.web.library.worker import Worker

MAX_UPLOAD_MB = 20_000  # the files are the user's own, and an hour of video is several thousand


def create_app(
    recordings: Recordings,
    models: Models,
    *,
    token: str | None = None,
    host_names: Collection[str] = (),
) -> FastAPI:
    worker = Worker(recordings, models)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        worker.start()
        yield
        worker.stop()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    protect(app, token, host_names, MAX_UPLOAD_MB, {MissingError: 404, ConflictError: 409})
    welcome_browsers(app, token)

    for router in (
        recording_routes(recordings, worker),
        editor_routes(recordings),
        people_routes(recordings),
    ):
        app.include_router(router, prefix="/library")

    @app.get("/")
    def page(request: Request) -> HTMLResponse:
        abilities = {"noWords": models.no_words, "languages": NAMES, "formats": export_formats()}
        return HTMLResponse(html_page("app", upload_settings(request, MAX_UPLOAD_MB) | abilities))

    return app
