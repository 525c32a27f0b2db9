"""What Prometheus is told."""

from __future__ import annotations

from prometheus_client import CollectorRegistry, Counter
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class CountErrors:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._errors = Counter(
            "diarist_errors", "Requests that failed", ["status"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def counted(message: Message) -> None:
            if message.get("status", 0) >= 400:
                self._errors.labels(message["status"]).inc()
            await send(message)

        await self._app(scope, receive, counted)
