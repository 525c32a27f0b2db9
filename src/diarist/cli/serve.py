"""`diarist serve`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Unpack

from cyclopts import Parameter
from platformdirs import user_state_path

from diarist.api.diarizer import Diarizer
from diarist.cli.console import report
from diarist.cli.options import spelt_out
from diarist.core.errors import require_extra
from diarist.core.options import NamingOptions
from diarist.web.limits import Limits


@spelt_out("Models")
def command(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: Annotated[str | None, Parameter(env_var="DIARIST_TOKEN")] = None,
    allow_host: list[str] | None = None,
    state: Path | None = None,
    model: Annotated[str | None, Parameter(group="Models")] = None,
    device: Annotated[Literal["cpu", "cuda"], Parameter(group="Models")] = "cpu",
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
    model
        What transcribes, as in `diarist transcribe`. Without it nothing is downloaded, and the
        default model is used if it is already on this machine.
    device
        Where that model runs.
    """
    require_extra("fastapi", "serve")
    from diarist.web.app import create_app
    from diarist.web.recognition import Recognition
    from diarist.web.server import Listener

    listener = Listener(host, port, token)
    diarizer = Diarizer(**options)
    diarizer.load()
    recognition = Recognition(model, device, options.get("threads"))
    state = state or user_state_path("diarist", appauthor=False) / f"port-{listener.port}"
    app = create_app(
        diarizer, state, limits, recognition=recognition, token=token, host_names=allow_host or ()
    )
    report(f"serving on {listener.url}")
    listener.serve(app)
