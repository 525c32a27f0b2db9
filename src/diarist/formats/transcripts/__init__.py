"""Files of words: what recognisers write, and what people read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from diarist.core.errors import FormatError
from diarist.core.timed_text import TimedText
from diarist.formats import check_holds_embeddings, choose_format
from diarist.formats.fields import naming
from diarist.formats.transcripts import listings, prose, subtitles, whisper
from diarist.runtime.files import read_text, write_bytes

_READERS: dict[str, Callable[[str, str], TimedText]] = {
    ".json": whisper.read,
    ".srt": subtitles.read_srt,
    ".vtt": subtitles.read_vtt,
    ".tsv": listings.read_table,
    ".csv": listings.read_table,
    ".ctm": listings.read_ctm,
}
WRITERS: dict[str, Callable[[TimedText], str]] = {
    "txt": prose.write_text,
    "md": prose.write_markdown,
    "json": whisper.write,
    "srt": subtitles.write_srt,
    "vtt": subtitles.write_vtt,
}
SUFFIXES = {name: f".{name}" for name in WRITERS}


def read_file(path: Path, recording: str = "") -> TimedText:
    """`recording` picks one out of a CTM file that holds several."""
    if (read := _READERS.get(path.suffix.lower())) is None:
        raise FormatError(f"{path}: not a transcript; those end in {', '.join(_READERS)}")
    text = read_text(path)
    with naming(path):
        found = read(text, recording)
    return replace(found, name=path.name)


def output_format(path: Path | None, requested: str | None) -> str:
    return choose_format(path, requested, SUFFIXES)


def dumps(transcript: TimedText, name: str, *, embeddings: bool = False) -> bytes:
    if embeddings:
        check_holds_embeddings(name)
    text = whisper.write(transcript, embeddings=True) if embeddings else WRITERS[name](transcript)
    return text.encode(errors="backslashreplace")


def save(
    transcript: TimedText,
    path: Path,
    format: str | None,
    *,
    overwrite: bool,
    embeddings: bool = False,
) -> None:
    data = dumps(transcript, output_format(path, format), embeddings=embeddings)
    write_bytes(path, data, overwrite=overwrite)
