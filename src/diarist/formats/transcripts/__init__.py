"""Files of words: what recognisers write, and what people read."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from diarist.errors import FormatError
from diarist.files import PathLike, read_text, write_bytes
from diarist.formats import choose_format
from diarist.formats.fields import naming
from diarist.formats.transcripts import listings, prose, subtitles, whisper
from diarist.transcript import Transcript

_READERS: dict[str, Callable[[str, str], Transcript]] = {
    ".json": whisper.read,
    ".srt": subtitles.read_srt,
    ".vtt": subtitles.read_vtt,
    ".tsv": listings.read_table,
    ".csv": listings.read_table,
    ".ctm": listings.read_ctm,
}
WRITERS: dict[str, Callable[[Transcript], str]] = {
    "txt": prose.write_text,
    "md": prose.write_markdown,
    "json": whisper.write,
    "srt": subtitles.write_srt,
    "vtt": subtitles.write_vtt,
}


def load_transcript(path: PathLike, recording: str = "") -> Transcript:
    """`recording` picks one out of a CTM file that holds several."""
    path = Path(path)
    if (read := _READERS.get(path.suffix.lower())) is None:
        raise FormatError(f"{path}: not a transcript; those end in {', '.join(_READERS)}")
    text = read_text(path)
    with naming(path):
        found = read(text, recording)
    return Transcript(found.segments, path.name, found.fields)


def output_format(path: Path | None, requested: str | None) -> str:
    return choose_format(path, requested, {name: f".{name}" for name in WRITERS})


def save(transcript: Transcript, path: Path, format: str | None, *, overwrite: bool) -> None:
    text = WRITERS[output_format(path, format)](transcript)
    write_bytes(path, text.encode(errors="backslashreplace"), overwrite=overwrite)
