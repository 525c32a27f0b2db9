"""What `diarist score --disagreements` writes: a table, or tiers to settle them in."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from diarist import formats
from diarist.api.converting import Converter
from diarist.api.scoring import Comparison
from diarist.cli.console import emit, format_table, write_out
from diarist.core.errors import OptionError
from diarist.core.records import Note
from diarist.core.timeline import Timeline
from diarist.formats.table import write_rows
from diarist.runtime.files import check_output, identities, names_folder, write_bytes

_TIERS = {"textgrid": ".TextGrid", "elan": ".eaf"}
_SUFFIXES = {"table": ".txt", "json": ".json", "csv": ".csv", "tsv": ".tsv"} | _TIERS
_HEADER = ("recording", "kind", "reference", "hypothesis", "start", "end", "seconds")


def _names(labels: Sequence[str]) -> str:
    return " + ".join(labels)


def _as_tiers(name: str, compared: Comparison) -> Timeline:
    """The reference, which can then be corrected, above the hypothesis and the differences."""
    reference, hypothesis, found = compared
    theirs = (Note(t.start, t.end, f"hypothesis: {t.speaker}", t.speaker) for t in hypothesis)
    differences = (
        Note(
            d.start,
            d.end,
            "disagreements",
            f"{_names(d.reference) or 'nobody'} / {_names(d.hypothesis) or 'nobody'}",
        )
        for d in found
    )
    return reference.replace(
        name=name,
        notes=(*reference.notes, *theirs, *differences),
        duration=max(reference.end, hypothesis.end) - reference.start,
        media=reference.media or hypothesis.media,
    )


def _as_table(compared: Mapping[str, Comparison], format: str) -> str:
    found = [(name, d) for name, own in compared.items() for d in own.disagreements]
    if format == "json":
        records = [{"recording": name, **d._asdict()} for name, d in found]
        return json.dumps(records, indent=2, ensure_ascii=False) + "\n"
    rows = [
        (
            *(name, d.kind, _names(d.reference), _names(d.hypothesis)),
            *(f"{seconds:.3f}" for seconds in (d.start, d.end, d.end - d.start)),
        )
        for name, d in found
    ]
    if format == "table":
        return format_table(_HEADER, rows, text_columns=4)
    return write_rows([_HEADER, *rows], "," if format == "csv" else "\t")


def write_disagreements(
    compared: Mapping[str, Comparison],
    place: str | None,
    format: str | None,
    read: Sequence[Path],
    *,
    overwrite: bool,
) -> None:
    path = Path(place) if place else None
    folder = path if place and names_folder(place) else None
    name = formats.choose_format(None if folder else path, format, _SUFFIXES)
    if name not in _TIERS:
        if folder:
            raise OptionError(f"{folder}: a folder takes --format TextGrid or eaf; name a file")
        write_out(_as_table(compared, name), path, read, overwrite=overwrite)
        return
    results, converter = [_as_tiers(*item) for item in compared.items()], Converter(name, None)
    if folder:
        files = dict(converter.into(read[0], results, folder, None))
    elif path:
        files = {path: converter.as_one(read[0], results, path)}
    else:
        emit(converter.as_one(read[0], results, None))
        return
    inputs = identities(read)
    for output in files:
        check_output(output, overwrite=overwrite, inputs=inputs)
    for output, content in files.items():
        write_bytes(output, content, overwrite=overwrite)
