"""Files of turns: one module a format, and one registry that every command goes through."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from diarist.core.errors import FormatError, OptionError
from diarist.core.timeline import Timeline
from diarist.formats import audacity, elan, json_result, pyannote_json, rttm, stm, table, textgrid
from diarist.formats.fields import naming, read_text_or
from diarist.formats.tier_roles import TierChoice
from diarist.runtime.files import read_text, write_bytes


@dataclass(frozen=True)
class Format:
    suffix: str
    read: Callable[[str, str], list[Timeline]]
    """From the text, and the name to use where the text holds none."""
    write: Callable[[Timeline], str] | None = None
    write_many: Callable[[Sequence[Timeline]], str] | None = None
    """For the formats that can hold several recordings."""
    decode: Callable[[bytes], str | None] = lambda _: None
    """For the formats that need not be Unicode."""


FORMATS = {
    "rttm": Format(".rttm", rttm.read, write_many=rttm.write),
    "json": Format(".json", pyannote_json.read_either, json_result.write),
    "csv": Format(".csv", table.read, write_many=table.write_csv),
    "tsv": Format(".tsv", table.read, write_many=table.write_tsv),
    "textgrid": Format(".TextGrid", textgrid.read, textgrid.write, decode=textgrid.decode),
    "elan": Format(".eaf", elan.read, elan.write),
    "audacity": Format(".txt", audacity.read, audacity.write),
    "pyannote": Format(".json", pyannote_json.read_either, pyannote_json.write),
    "stm": Format(".stm", stm.read),
}
WRITABLE = {name: f.suffix for name, f in FORMATS.items() if f.write or f.write_many}


def format_of(path: Path) -> str | None:
    suffix = path.suffix.lower()
    return next((name for name, f in FORMATS.items() if f.suffix.lower() == suffix), None)


def has_tiers(path: Path) -> bool:
    return format_of(path) in ("textgrid", "elan")


def choose_format(path: Path | None, requested: str | None, suffixes: dict[str, str]) -> str:
    """The format asked for by name or suffix, or else the one the path names, or the first."""
    fitting = [
        name
        for name, suffix in suffixes.items()
        if not path or suffix.lower() == path.suffix.lower()
    ]
    choices = ", ".join(suffixes)
    if requested is None:
        if not fitting:
            raise OptionError(
                f"{path}: the suffix names no format; give --format as one of {choices}"
            )
        return fitting[0]
    word = requested.lower().removeprefix(".")
    named = (name for name, suffix in suffixes.items() if suffix.lower() == f".{word}")
    if (name := word if word in suffixes else next(named, None)) is None:
        raise OptionError(f"{requested!r} is not a format; choose from {choices}")
    if path and fitting and name not in fitting and path.suffix != ".txt":
        raise OptionError(
            f"{path}: the suffix says {fitting[0]}, but the format asked for is {requested}"
        )
    return name


def output_format(path: Path | None, requested: str | None) -> str:
    return choose_format(path, requested, WRITABLE)


def read_file(path: Path, tiers: TierChoice | None = None) -> list[Timeline]:
    """Every recording in a file."""
    name = format_of(path)
    if name is None:
        if not path.exists():
            read_text(path)  # which says why
        suffixes = ", ".join(dict.fromkeys(format.suffix for format in FORMATS.values()))
        raise FormatError(f"{path}: not a file of turns; those end in {suffixes}")
    text = read_text_or(path, FORMATS[name].decode)
    with naming(path):
        if name == "elan":
            return elan.read(text, path.stem, tiers, path.parent)
        if name == "textgrid":
            return textgrid.read(text, path.stem, tiers)
        return FORMATS[name].read(text, path.stem)


def check_holds_embeddings(name: str) -> None:
    if name != "json":
        raise OptionError(f"embeddings can be saved only as json, not as {name}")


def dumps(
    results: Sequence[Timeline], name: str, *, embeddings: bool = False, folder: Path | None = None
) -> str:
    """`folder` is where the file will lie, if that is known."""
    if embeddings:
        check_holds_embeddings(name)
    format = FORMATS[name]
    if format.write_many:
        return format.write_many(results)
    if len(results) != 1 or not format.write:
        raise OptionError(
            f"one {name} file cannot hold {len(results)} recordings; write to a FOLDER/"
        )
    if name == "elan":
        return elan.write(results[0], folder)
    return (
        json_result.write(results[0], embeddings=True) if embeddings else format.write(results[0])
    )


def save(
    results: Sequence[Timeline],
    path: Path,
    name: str | None,
    *,
    overwrite: bool,
    embeddings: bool = False,
) -> None:
    text = dumps(results, output_format(path, name), embeddings=embeddings, folder=path.parent)
    write_bytes(path, text.encode(errors="backslashreplace"), overwrite=overwrite)
