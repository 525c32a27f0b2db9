"""The standard streams: messages, results and tables."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from diarist.core.errors import OutputError
from diarist.runtime.files import check_output, identities, write_bytes

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def report(message: str) -> None:
    print(f"diarist: {printable(message)}", file=sys.stderr, flush=True)


def emit(text: str) -> None:
    """Standard output is UTF-8 whatever the locale, as a file would be."""
    if sys.stdout.isatty():
        text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
    try:
        sys.stdout.buffer.write(text.encode(errors="replace"))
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
    cells = [[printable(str(cell)) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in cells
    )
    return "".join(f"{line.rstrip()}\n" for line in lines)


def emit_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    emit(format_table(header, rows, text_columns))


def write_out(text: str, path: Path | None, inputs: Iterable[Path], *, overwrite: bool) -> None:
    """To a file that is not one of the inputs, or else to standard output."""
    if path is None or str(path) == "-":
        emit(text)
    else:
        check_output(path, overwrite=overwrite, inputs=identities(inputs))
        write_bytes(path, text.encode(errors="backslashreplace"), overwrite=overwrite)
