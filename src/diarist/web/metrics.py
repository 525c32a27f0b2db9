"""What Prometheus is told."""

from __future__ import annotations

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diarist.core.units import Seconds


class Metrics:
    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        self._errors = Counter("diarist_errors", "Requests that failed", ["status"], registry=own)
        self._audio = Counter(
            "diarist_audio_seconds", "Audio diarized while a client waited", registry=own
        )
        self._waits = Histogram("diarist_request_seconds", "How long that took", registry=own)

    def watch(self, name: str, meaning: str, value: Callable[[], float]) -> None:
        Gauge(name, meaning, registry=self._registry).set_function(value)

    def answered(self, audio: Seconds, wait: Seconds) -> None:
        self._audio.inc(audio)
        self._waits.observe(wait)

    def counting_errors(self, app: ASGIApp) -> ASGIApp:
        """A middleware."""

        async def call(scope: Scope, receive: Receive, send: Send) -> None:
            async def counted(message: Message) -> None:
                if message.get("status", 0) >= 400:
                    self._errors.labels(message["status"]).inc()
                await send(message)

            await app(scope, receive, counted)

        return call

    def text(self) -> bytes:
        return generate_latest(self._registry)
