"""The standard streams: messages, results and tables."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from diarist.core.errors import OptionError, OutputError
from diarist.runtime.files import check_output, identities, write_bytes

if TYPE_CHECKING:
    from rich.console import Console

_ZIP = b"PK\x03\x04"  # how Word and Excel files begin
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def report(message: str) -> None:
    with suppress(OSError):  # the terminal has hung up, or the log's disk is full
        print(f"diarist: {printable(message)}", file=sys.stderr, flush=True)


def emit(text: str | bytes) -> None:
    """Standard output is UTF-8 whatever the locale, as a file would be."""
    if sys.stdout.isatty():
        if isinstance(text, bytes) and text.startswith(_ZIP):
            raise OptionError("this format cannot be shown on a terminal; write it to a file")
        text = text if isinstance(text, str) else text.decode(errors="replace")
        text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
    try:
        sys.stdout.buffer.write(text.encode(errors="replace") if isinstance(text, str) else text)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would try again
        raise OutputError(f"standard output: cannot write: {error.strerror}") from error


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> str:
    """Aligned columns: text to the left, then numbers to the right."""
    from rich.cells import cell_len
    from rich.table import Table
    from rich.text import Text

    table, cells = Table(box=None, pad_edge=False, show_header=False), [header, *rows]
    columns = [[printable(str(cell)) for cell in column] for column in zip(*cells, strict=True)]
    for index, column in enumerate(columns):
        justify: Literal["left", "right"] = "left" if index < text_columns else "right"
        table.add_column(justify=justify, no_wrap=True, width=max(map(cell_len, column)))
    # A column is one cell of many lines, which Rich lays out several times as fast as many rows.
    table.add_row(*(Text("\n".join(column)) for column in columns))
    text = "".join(part.text for part in _endless_console().render(table))
    return "".join(f"{line.rstrip()}\n" for line in text.split("\n")[:-1])


@cache
def _endless_console() -> Console:
    from rich.console import Console

    return Console(width=1 << 20, height=1)


def emit_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    emit(format_table(header, rows, text_columns))


def write_out(
    text: str | bytes, path: Path | None, inputs: Iterable[object], *, overwrite: bool
) -> None:
    """To a file that is not one of the inputs, or else to standard output."""
    if path is None or str(path) == "-":
        emit(text)
    else:
        check_output(path, overwrite=overwrite, inputs=identities(inputs))
        data = text.encode(errors="backslashreplace") if isinstance(text, str) else text
        write_bytes(path, data, overwrite=overwrite)
