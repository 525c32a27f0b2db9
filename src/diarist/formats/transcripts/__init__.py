"""Files of words: what recognisers write, and what people read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from diarist import formats
from diarist.core.errors import FormatError
from diarist.core.timed_text import TimedText
from diarist.formats import elan, stm, textgrid
from diarist.formats.fields import naming, read_text_or
from diarist.formats.tier_roles import TierChoice
from diarist.formats.transcripts import (
    listings,
    prose,
    subtitles,
    whisper,
    whisper_cpp,
    word_document,
)
from diarist.runtime.files import read_text, write_bytes

_READERS: dict[str, Callable[[str, str], TimedText]] = {
    ".json": whisper.read,
    ".srt": subtitles.read_srt,
    ".vtt": subtitles.read_vtt,
    ".tsv": listings.read_table,
    ".csv": listings.read_table,
    ".ctm": listings.read_ctm,
}
_RESULTS_WITH_WORDS = (".stm", ".textgrid", ".eaf")
_TEXT_WRITERS: dict[str, Callable[[TimedText], str]] = {
    "txt": prose.write_text,
    "md": prose.write_markdown,
    "html": prose.write_html,
    "json": whisper.write,
    "srt": subtitles.write_srt,
    "vtt": subtitles.write_vtt,
    "csv": lambda transcript: listings.write_csv([transcript]),
    "stm": lambda transcript: stm.write(transcript.timeline()),
    "textgrid": lambda transcript: textgrid.write(transcript.timeline()),
    "elan": lambda transcript: elan.write(transcript.timeline()),
}
SUFFIXES = {name: formats.WRITABLE.get(name, f".{name}") for name in (*_TEXT_WRITERS, "docx")}


def is_transcript(path: Path) -> bool:
    """By its suffix alone."""
    return path.suffix.lower() in (*_READERS, *_RESULTS_WITH_WORDS)


def read_file(path: Path, recording: str = "", tiers: TierChoice | None = None) -> TimedText:
    """`recording` picks one out of a file that holds several."""
    if not is_transcript(path):
        suffixes = ", ".join((*_READERS, *_RESULTS_WITH_WORDS))
        raise FormatError(f"{path}: not a transcript; those end in {suffixes}")
    if (suffix := path.suffix.lower()) in _RESULTS_WITH_WORDS:
        results = [(result.name, result) for result in formats.read_file(path, tiers)]
        with naming(path):
            found = TimedText.of(listings.of_recording(results, recording)[0])
            if found.timeline().turns and not found.segments:
                raise FormatError("it holds turns but no words, so it is not a transcript")
    else:
        text = read_text_or(path, whisper_cpp.decode) if suffix == ".json" else read_text(path)
        with naming(path):
            found = _READERS[suffix](text, recording)
    return replace(found, name=path.name)


def output_format(path: Path | None, requested: str | None) -> str:
    name = formats.choose_format(path, requested, SUFFIXES)
    if name == "docx":  # said now, rather than after an hour of transcribing
        word_document.check_available()
    return name


def dumps(transcript: TimedText, name: str, *, embeddings: bool = False) -> bytes:
    if embeddings:
        formats.check_holds_embeddings(name)
    if name == "docx":
        return word_document.write(transcript)
    text = (
        whisper.write(transcript, embeddings=True)
        if embeddings
        else _TEXT_WRITERS[name](transcript)
    )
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
