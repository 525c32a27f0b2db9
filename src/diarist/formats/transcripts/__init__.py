"""Files of words: what recognisers write, and what people read."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from diarist.core.errors import FormatError
from diarist.core.words import TimedText
from diarist.formats import choose_format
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


def read_file(path: Path, recording: str = "") -> TimedText:
    """`recording` picks one out of a CTM file that holds several."""
    if (read := _READERS.get(path.suffix.lower())) is None:
        raise FormatError(f"{path}: not a transcript; those end in {', '.join(_READERS)}")
    text = read_text(path)
    with naming(path):
        found = read(text, recording)
    return TimedText(found.segments, path.name, found.fields)


def output_format(path: Path | None, requested: str | None) -> str:
    return choose_format(path, requested, {name: f".{name}" for name in WRITERS})


def save(transcript: TimedText, path: Path, format: str | None, *, overwrite: bool) -> None:
    text = WRITERS[output_format(path, format)](transcript)
    write_bytes(path, text.encode(errors="backslashreplace"), overwrite=overwrite)
