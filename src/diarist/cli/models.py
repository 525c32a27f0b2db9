"""`diarist models`"""

from __future__ import annotations

from contextlib import suppress
from typing import Literal

from diarist.cli.console import emit_table, report
from diarist.core.errors import ModelError, OptionError
from diarist.models import hub

_DEFAULT = hub.PINS
_PINS = _DEFAULT


def command(action: Literal["list", "download", "verify"] = "list", /, *names: str) -> int:
    """List, download and verify the pinned models.

    The folder that DIARIST_MODELS names is looked in first. Example: `diarist models download`

    Parameters
    ----------
    action
        `download` fetches what is missing or damaged. `verify` fails unless the models work.
    names
        The models to act on. Without any: those for diarizing, and any other that is here.
    """
    known = dict.fromkeys(pin.name for pin in _PINS)
    if unknown := [name for name in names if name not in known]:
        raise OptionError(f"{unknown[0]}: no such model; there are {', '.join(known)}")
    rows, failures = [], 0
    for name in names or known:
        pins = [pin for pin in _PINS if pin.name == name]
        present = any(pin.cached_path.exists() or pin.user_path() for pin in pins)
        wanted = bool(names) or pins[0] in _DEFAULT or pins[0].cached_path.exists()
        for pin in pins:
            try:
                state, where = _act(action if wanted or pin.user_path() else "list", pin)
            except ModelError as error:
                report(str(error))
                failures += 1
                state, where = "not usable" if present else "missing", pin.url
            rows.append([name, pin.licence, state, where, str(pin.megabytes)])
    if not names:
        rows.append(["builtin", "CC-BY-SA-4.0", "in the package", str(hub.WEIGHTS), ""])
    emit_table(["model", "licence", "state", "where", "MB"], rows, text_columns=4)
    return int(failures > 0)


def _act(action: str, pin: hub.Pin) -> tuple[str, str]:
    """The file's state afterwards, and where it is or can be had."""
    if action == "download" and not pin.user_path():
        with suppress(ModelError):
            if model := hub.find(pin):
                return "matches its pin", str(model.path)
        return "matches its pin", str(hub.download(pin).path)
    model = hub.find(pin)
    if action == "verify":
        _verify(pin, model)
    if model is None:
        return "missing", pin.url
    return "matches its pin" if model.sha256 == pin.sha256 else "yours, trusted", str(model.path)


def _verify(pin: hub.Pin, model: hub.ModelFile | None) -> None:
    from diarist.models.runtime import Network

    if model is None:
        raise ModelError(
            f"{pin.name} is not on this machine; run `diarist models download {pin.name}`"
        )
    if model.path.suffix == ".onnx":
        Network(model.content, str(model.path))
