"""The route that answers while its client waits."""

from fastapi import APIRouter, Request, Response

from diarist.web.errors import documented
from diarist.web.intake import Intake
from diarist.web.options import RequestOptions, upload_schema
from diarist.web.rendering import ANY_FORMAT, turns_response
from diarist.web.work import Order


def diarize_routes(intake: Intake) -> APIRouter:
    router = APIRouter()

    @router.post(
        "/v1/diarize",
        response_class=Response,
        responses=ANY_FORMAT | documented(400, 413, 422, 429, 507),
        openapi_extra=upload_schema(RequestOptions),
    )
    async def diarize(request: Request) -> Response:
        """Upload a recording and wait for its result."""
        intake.working.check()
        async with intake.received(request, RequestOptions) as (upload, options):
            order = Order(upload.path, options.name or upload.stem or "upload", options.settings())
            return await intake.start(
                request, order, lambda result: turns_response(result, options.format)
            )

    return router
