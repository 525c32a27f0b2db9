"""Options that several commands take, defined once so that they mean the same in each."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from diarist.core.options import Settings

Audio = Annotated[
    list[str], Parameter(help="Audio or video files, or folders of them; - is standard input.")
]
Threads = Annotated[
    int | None, Parameter(help="The default is every core that the process may use.")
]
Overwrite = Annotated[bool, Parameter(help="Replace files that exist.")]
VoiceModel = Annotated[
    str | None,
    Parameter(
        help="campplus, builtin or FILE.onnx. The default is campplus, or builtin where it"
        " cannot be had."
    ),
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


@Parameter(name="*", group="Diarizing")
@dataclass(frozen=True, kw_only=True)
class Diarizing(Settings):
    method: str = "neural"
    """neural, conversation or hdm."""
    voice_model: VoiceModel = None
    known: Path | None = None
    """A folder of known speakers, who then get their names."""
    threads: Threads = None

    def options(self) -> dict[str, Any]:
        return asdict(self)
