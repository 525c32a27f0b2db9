"""`diarist models`"""

from __future__ import annotations

from contextlib import suppress
from typing import Literal

from diarist.cli.console import emit_table, report
from diarist.core.errors import ModelError
from diarist.models import hub


def command(action: Literal["list", "download", "verify"] = "list", /) -> int:
    """List, download and verify the pinned models.

    The folder that DIARIST_MODELS names is looked in first. Example: `diarist models download`

    Parameters
    ----------
    action
        `download` fetches what is missing or damaged. `verify` fails unless every model works.
    """
    rows, failures = [], 0
    for pin in hub.PINS:
        try:
            if action == "download":
                _download(pin)
            model = hub.find(pin)
            if action == "verify":
                _verify(pin, model)
        except ModelError as error:
            report(str(error))
            failures += 1
            model = None
        if model is None:
            rows.append(
                [
                    pin.name,
                    pin.licence,
                    "not usable" if pin.cached_path.exists() or pin.user_path() else "missing",
                    pin.url,
                ]
            )
        else:
            state = "matches its pin" if model.sha256 == pin.sha256 else "yours, trusted"
            rows.append([pin.name, pin.licence, state, str(model.path)])
    rows.append(["builtin", "CC-BY-SA-4.0", "in the package", str(hub.WEIGHTS)])
    emit_table(["model", "licence", "state", "where"], rows, text_columns=4)
    return int(failures > 0)


def _download(pin: hub.Pin) -> None:
    with suppress(ModelError):
        if hub.find(pin):
            return
    hub.download(pin)


def _verify(pin: hub.Pin, model: hub.ModelFile | None) -> None:
    from diarist.models.runtime import Network

    if model is None:
        raise ModelError(f"{pin.name} is not on this machine; run `diarist models download`")
    Network(model.content, str(model.path))
