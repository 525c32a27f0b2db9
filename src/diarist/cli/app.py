"""`diarist app`"""

from __future__ import annotations

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from platformdirs import user_data_path

from diarist.cli.console import report
from diarist.core.errors import require_extra
from diarist.runtime.files import write_bytes


def command(
    *,
    library: Path | None = None,
    no_browser: bool = False,
    port: int = 8642,
    model: str | None = None,
    token: Annotated[str | None, Parameter(env_var="DIARIST_TOKEN")] = None,
    allow_host: list[str] | None = None,
) -> None:
    """Open your library of recordings in the browser, to transcribe, correct and export them.

    Example: `diarist app --library interviews`

    Parameters
    ----------
    library
        The folder that holds it all. By default, one among your own application data.
    no_browser
        Only print the address.
    port
        0 picks a free one.
    model
        The size of Whisper: tiny, base, small (the default) or large-v3-turbo; or a CTranslate2
        Whisper folder.
    token
        A password that browsers must give once.
    allow_host
        A name by which a proxy offers the application; repeat it for several.
    """
    require_extra("fastapi", "serve")
    from diarist.web.library.app import create_app
    from diarist.web.library.models import Models
    from diarist.web.library.recordings import InUseError, Recordings
    from diarist.web.server import Listener

    folder = library or user_data_path("diarist", appauthor=False) / "library"
    note = folder / "library.address"
    try:
        recordings = Recordings(folder)
    except InUseError:
        if no_browser or not note.exists():
            raise
        report(f"this library is already open at {note.read_text()}")
        webbrowser.open(note.read_text())
        return
    app = create_app(
        recordings, Models(recordings.people, model), token=token, host_names=allow_host or ()
    )
    listener = Listener("127.0.0.1", port, token)
    write_bytes(note, listener.url.encode(), overwrite=True)
    report(f"serving on {listener.url} from {folder}; keep this running, and stop it with Ctrl-C")
    if not no_browser:  # on a thread, since some browsers return only when they are closed
        threading.Thread(target=webbrowser.open, args=[listener.url], daemon=True).start()
    listener.serve(app)
