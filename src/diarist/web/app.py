"""The service: its parts, its routers, and the few routes about itself."""

from collections.abc import Collection
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, PlainTextResponse

from diarist.api.diarizer import Diarizer
from diarist.core.version import __version__
from diarist.page.shell import html_page
from diarist.web.browsers import upload_settings, welcome_browsers
from diarist.web.diarize import diarize_routes
from diarist.web.guard import protect
from diarist.web.intake import Intake
from diarist.web.jobs.migration import take_over_old_jobs
from diarist.web.jobs.queue import Jobs
from diarist.web.jobs.routes import job_routes
from diarist.web.jobs.store import Store
from diarist.web.limits import Limits, Places
from diarist.web.live import live_routes
from diarist.web.metrics import Metrics
from diarist.web.openai.routes import openai_routes
from diarist.web.recognition import Recognition
from diarist.web.work import Engine


def create_app(
    diarizer: Diarizer,
    state: Path,
    limits: Limits = Limits(),
    *,
    recognition: Recognition | None = None,
    token: str | None = None,
    host_names: Collection[str] = (),
) -> FastAPI:
    store = Store(state)
    take_over_old_jobs(state, store)
    store.delete_leftovers()
    engine = Engine(diarizer, recognition or Recognition(), limits.max_hours * 3600)
    jobs, streams, metrics = (
        Jobs(store, engine, limits),
        Places(limits.max_streams, "streams"),
        Metrics(),
    )
    intake = Intake(engine, store, limits, metrics)
    metrics.watch("diarist_requests", "Requests in work", lambda: intake.working.taken)
    metrics.watch("diarist_streams", "Open streams", lambda: streams.taken)
    metrics.watch("diarist_jobs", "Unfinished jobs", lambda: jobs.unfinished)

    # The usual documentation pages would load their scripts from other sites.
    app = FastAPI(title="diarist", version=__version__, docs_url=None, redoc_url=None)
    protect(app, token, host_names, limits.max_upload_mb)
    app.add_middleware(metrics.counting_errors)
    welcome_browsers(app, token)
    for router in (
        diarize_routes(intake),
        job_routes(jobs, intake, limits),
        live_routes(diarizer, streams),
        openai_routes(intake),
    ):
        app.include_router(router)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    @app.get("/metrics", response_class=PlainTextResponse)
    async def prometheus_metrics() -> bytes:
        return metrics.text()

    @app.get("/", include_in_schema=False)
    def front_page(request: Request) -> HTMLResponse:
        settings = upload_settings(request, limits.max_upload_mb)
        return HTMLResponse(html_page("front", settings | {"keepHours": limits.keep_hours}))

    return app
