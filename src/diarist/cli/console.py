"""The standard streams: messages, results and tables."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from diarist.core.errors import OptionError, OutputError
from diarist.runtime.files import check_output, identities, write_bytes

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
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table, cells = Table(box=None, pad_edge=False, show_header=False), [header, *rows]
    columns = [[printable(str(cell)) for cell in column] for column in zip(*cells, strict=True)]
    for index in range(len(columns)):
        table.add_column(justify="left" if index < text_columns else "right", no_wrap=True)
    # A column is one cell of many lines, which Rich lays out several times as fast as many rows.
    table.add_row(*(Text("\n".join(column)) for column in columns))
    lines = Console(width=1 << 20).render_lines(table, pad=False)
    return "".join("".join(part.text for part in line).rstrip() + "\n" for line in lines)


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
