"""The command's spelling of the options that Python declares, and those that are its own."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

from cyclopts import Parameter

from diarist.core.declarations import declared, expanded, members

Command = TypeVar("Command", bound=Callable[..., Any])

Audio = Annotated[
    list[str], Parameter(help="Audio or video files, or folders of them; - is standard input.")
]
Overwrite = Annotated[bool, Parameter(help="Replace files that exist.")]
Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler whose workers do the work.")
]
SaveEmbeddings = Annotated[
    bool, Parameter(help="Keep each speaker's embedding in the JSON. It identifies a voice.")
]
Plot = Annotated[Path | None, Parameter(help="Also draw a picture, as FILE.png, .svg or .pdf.")]


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    output: Annotated[str | None, Parameter(alias="-o")] = None
    """A file, whose suffix picks the format, or FOLDER/ for one file a recording."""
    format: str | None = None
    """The format, where no suffix names it."""
    overwrite: Overwrite = False
    scheduler: Scheduler = None


def _as_typed(annotation: Any) -> Any:
    """What Cyclopts should make of the words. Times, paths and methods stay text."""
    kinds = members(annotation)
    for kind in kinds:
        if get_origin(kind) is Collection:
            return list[_as_typed(get_args(kind)[0])]  # type: ignore[misc]
    return str if str in kinds else annotation


def spelt_out(group: str) -> Callable[[Command], Command]:
    """Make a flag of each field of a command's `**options: Unpack[...]`."""

    def decorate(command: Command) -> Command:
        signature, kind = expanded(command)
        parameters = dict(signature.parameters)
        for name, option in declared(kind).items():
            shown = bool(option.default) and not isinstance(option.default, tuple)
            words = option.help + f" The default is {option.default}." * shown
            flag = Parameter(help=words, group=group, show_default=False)
            typed = Annotated[_as_typed(option.type) | None, flag]  # type: ignore[valid-type]
            parameters[name] = parameters[name].replace(annotation=typed, default=None)
        command.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
        command.__annotations__ = {name: p.annotation for name, p in parameters.items()}
        return command

    return decorate
