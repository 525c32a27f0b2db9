"""`diarist models`"""

from __future__ import annotations

import shutil
from contextlib import suppress
from typing import Literal

from diarist.cli.console import emit_table, report
from diarist.core.errors import ModelError, OptionError, require_extra
from diarist.models import hub, specs
from diarist.models.recognition import sizes

Action = Literal["list", "download", "verify"]


def command(action: Action = "list", /, *names: str) -> int:
    """List, download and verify the pinned models.

    The folder that DIARIST_MODELS names is looked in first.

    Example: `diarist models download`, or `diarist models download whisper-small`

    Parameters
    ----------
    action
        `download` fetches what is missing or damaged. `verify` fails unless the models work.
    names
        The models to act on. Without any: those for diarizing, and any Whisper that is here.
    """
    sources = [specs.SEGMENTATION_3.source, *(s.source for s in specs.EMBEDDING_MODELS.values())]
    whispers = {pins[0].name: size for size, pins in sizes.SIZES.items()}
    known = {pin.name: pin for pin in sources if pin}
    known |= {name: sizes.SIZES[size][0] for name, size in whispers.items()}
    if unknown := [name for name in names if name.lower() not in known]:
        raise OptionError(f"{unknown[0]}: no such model; there are {', '.join(known)}")
    rows, failures = [], 0
    for pin in (known[name.lower()] for name in names or known):
        try:
            if size := whispers.get(pin.name):
                wanted = names or sizes.converted_path(size).is_dir()
                state, where = _whisper(action if wanted else "list", size)
            else:
                state, where = _network(action, pin)
        except ModelError as error:
            report(str(error))
            failures += 1
            here = sizes.converted_path(size) if size else pin.cached_path
            state, where = "not usable" if here.exists() or pin.user_path() else "missing", pin.url
        rows.append([pin.name, pin.licence, f"{pin.megabytes} MB", state, where])
    if not names:
        rows.append(["builtin", "CC-BY-SA-4.0", "", "in the package", str(hub.WEIGHTS)])
    emit_table(["model", "licence", "download", "state", "where"], rows, text_columns=5)
    return int(failures > 0)


def _network(action: Action, pin: hub.Pin) -> tuple[str, str]:
    """The model's state afterwards, and where it is or can be had."""
    from diarist.models.runtime import Network

    if action == "download" and not pin.user_path():
        with suppress(ModelError):
            if model := hub.find(pin):
                return "matches its pin", str(model.path)
        hub.download(pin)
    if (model := hub.find(pin)) is None:
        return _missing(action, pin)
    if action == "verify":
        Network(model.content, str(model.path))
    return "matches its pin" if model.sha256 == pin.sha256 else "yours, trusted", str(model.path)


def _whisper(action: Action, size: str) -> tuple[str, str]:
    folder, pin = sizes.converted_path(size), sizes.SIZES[size][0]
    ours = folder.parent == pin.cached_path.parent and folder.name != pin.name
    if action == "download":
        if ours and folder.is_dir():
            try:
                _load_whisper(size)
            except ModelError:
                shutil.rmtree(folder, ignore_errors=True)
        sizes.prepare(size)
    if not folder.is_dir():
        if own := pin.user_path():
            return "yours, converted at first use", str(own.parent)
        return _missing(action, pin)
    if action == "verify":
        _load_whisper(size)
    return "converted" if ours else "yours, trusted", str(folder)


def _load_whisper(size: str) -> None:
    require_extra("ctranslate2", "transcribe")
    from diarist.models.recognition.whisper import Whisper

    Whisper(sizes.converted_path(size), size, identity="", gpu=None, threads=1)


def _missing(action: Action, pin: hub.Pin) -> tuple[str, str]:
    if action == "verify":
        raise ModelError(
            f"{pin.name} is not on this machine; run `diarist models download {pin.name}`"
        )
    return "missing", pin.url
