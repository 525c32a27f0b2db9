"""`diarist serve`"""

from __future__ import annotations

import os
import socket
from pathlib import Path
from typing import Annotated, Unpack

from cyclopts import Parameter
from platformdirs import user_state_path

from diarist.api.diarizer import Diarizer
from diarist.cli.console import report
from diarist.cli.options import spelt_out
from diarist.core.errors import DiaristError, OptionError, require_extra
from diarist.core.options import NamingOptions
from diarist.web.limits import Limits

_MAX_MESSAGE_BYTES = 1 << 20


@spelt_out("Models")
def command(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: Annotated[str | None, Parameter(env_var="DIARIST_TOKEN")] = None,
    allow_host: list[str] | None = None,
    state: Path | None = None,
    limits: Annotated[Limits, Parameter(name="*", group="Limits")] = Limits(),
    **options: Unpack[NamingOptions],
) -> None:
    """Run the HTTP service.

    Example: `diarist serve --port 8000`

    Parameters
    ----------
    host
        The address to listen on. Any but a loopback one needs a token.
    port
        0 picks a free one.
    token
        What clients must send as "Authorization: Bearer TOKEN".
    allow_host
        A name by which clients reach the service; repeat it for several.
    state
        The folder for uploads, jobs and results.
    """
    require_extra("fastapi", "serve")
    import uvicorn

    from diarist.web.app import create_app
    from diarist.web.guard import is_loopback

    if not (token or is_loopback(host)):
        raise OptionError(f"listening on {host} needs a token; set DIARIST_TOKEN")
    diarizer = Diarizer(**options)
    diarizer.load()
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise DiaristError(f"cannot listen on {host}, port {port}: {cause}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    state = state or user_state_path("diarist", appauthor=False) / f"port-{port}"
    app = create_app(diarizer, state, limits, token=token, host_names=allow_host or ())
    report(f"serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    # Without the access log, no job's id or recording's name is written anywhere.
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        ws_max_size=_MAX_MESSAGE_BYTES,
        ws_ping_interval=None,  # a pong would wait behind audio sent faster than real time
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])
