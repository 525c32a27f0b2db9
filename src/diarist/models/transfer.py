"""One anonymous HTTP download: resumed if it breaks, given up if it stalls."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from diarist.runtime.workers import advance

STALL_SECONDS = 30.0
_HEADWAY_BYTES = 1 << 16
"""Less than this in `STALL_SECONDS` is a stall: the smallest model would take nearly an hour."""


class TransferError(Exception):
    """Its message is the cause, in a few words."""


def transfer(url: str, partial: Path, *, label: str, max_bytes: int) -> None:
    """Complete the file `partial`, which may hold the beginning already."""
    columns = (f"downloading {label}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    on_terminal = bool(sys.stderr and sys.stderr.isatty())
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not on_terminal,
    ) as bar:
        task = bar.add_task(label, total=None)

        def show(done: int, total: int | None) -> None:
            bar.update(task, completed=done, total=total)

        while True:
            before = _size(partial)
            try:
                with _client() as client:
                    return _append(client, url, partial, max_bytes, show)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                stalled = isinstance(error, httpx.TimeoutException)
                if stalled or _size(partial) < before + _HEADWAY_BYTES:
                    raise TransferError(_cause(error)) from error


def _client() -> httpx.Client:
    headers = {"User-Agent": "diarist", "Accept-Encoding": "identity"}
    try:
        return httpx.Client(headers=headers, timeout=STALL_SECONDS, follow_redirects=True)
    except (ImportError, OSError, ValueError) as error:
        raise TransferError(f"the proxy or certificate settings cannot be used: {error}") from error


def _append(
    client: httpx.Client,
    url: str,
    partial: Path,
    max_bytes: int,
    show: Callable[[int, int | None], None],
) -> None:
    held = _size(partial)
    with client.stream("GET", url, headers={"Range": f"bytes={held}-"} if held else {}) as reply:
        if held and reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is left to fetch; the hash will tell
        reply.raise_for_status()
        if reply.headers.get("Content-Type", "").startswith("text/html"):
            raise TransferError(f"{reply.url.host} sent a web page, as a network's sign-in does")
        with partial.open(
            "ab" if reply.status_code == HTTPStatus.PARTIAL_CONTENT else "wb"
        ) as file:
            length = reply.headers.get("Content-Length")
            total = file.tell() + int(length) if length else None
            mark_bytes, mark_time = file.tell(), time.monotonic()
            for block in reply.iter_bytes():
                file.write(block)
                show(file.tell(), total)
                advance()
                if file.tell() > max_bytes:
                    return  # not the pinned file, as the hash will tell
                if file.tell() >= mark_bytes + _HEADWAY_BYTES:
                    mark_bytes, mark_time = file.tell(), time.monotonic()
                elif time.monotonic() > mark_time + STALL_SECONDS:
                    raise httpx.ReadTimeout("too slow", request=reply.request)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _cause(error: httpx.HTTPError | httpx.InvalidURL) -> str:
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
        return f"HF_ENDPOINT is not a web address: {error}"
    host = error.request.url.host
    match error:
        case httpx.HTTPStatusError(response=reply):
            return f"{host} answered HTTP {reply.status_code} {reply.reason_phrase}".strip()
        case httpx.ProxyError():
            return f"the proxy refused: {error}"
        case httpx.ConnectError() if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return f"the certificate of {host} is not trusted; SSL_CERT_FILE names those that are"
        case httpx.ConnectError() | httpx.ConnectTimeout():
            return f"no connection to {host}: {error}"
        case httpx.TimeoutException():
            return f"{host} stalled for {STALL_SECONDS:g} s"
        case _:
            return f"the transfer from {host} broke off: {error}"
