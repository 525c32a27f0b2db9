"""From any file of turns or words to any other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from diarist import formats
from diarist.core.errors import FormatError, OptionError
from diarist.core.timed_text import TimedText
from diarist.core.timeline import Timeline
from diarist.formats import transcripts
from diarist.formats.fields import read_text_or
from diarist.formats.json_fields import dump_document, parse_json
from diarist.formats.tier_roles import TierChoice
from diarist.formats.transcripts import listings, whisper_cpp

# Their content is written afresh, or identifies a voice and is saved only on request.
_READ_KEYS = {"segments", "word_segments", "transcription", "embeddings", "speaker_embeddings"}
_READ_KEYS |= {"diarization", "exclusiveDiarization", "identification", "output"}


@dataclass(frozen=True)
class Target:
    format: str
    of_words: bool
    """Whether `format` is a transcript's. Both kinds have a csv."""

    @property
    def suffix(self) -> str:
        return (transcripts.SUFFIXES if self.of_words else formats.WRITABLE)[self.format]

    def dumps(self, results: Sequence[Timeline], folder: Path | None = None) -> bytes:
        """`folder` is where the file will lie."""
        if not self.of_words:
            text = formats.dumps(results, self.format, folder=folder)
            return text.encode(errors="backslashreplace")
        texts = [TimedText.of(result) for result in results]
        if self.format == "csv":
            return listings.write_csv(texts).encode(errors="backslashreplace")
        if len(texts) != 1 and self.format != "stm":
            raise OptionError(
                f"one {self.format} file cannot hold {len(texts)} recordings; write to a FOLDER/"
            )
        return b"".join(transcripts.dumps(text, self.format) for text in texts)


def read_file(path: Path, tiers: TierChoice | None = None) -> list[Timeline]:
    """The results in a file of turns, or the one that a transcript's words and labels make."""
    if formats.has_tiers(path) or not transcripts.is_transcript(path):
        return formats.read_file(path, tiers)
    try:
        return formats.read_file(path)
    except FormatError as as_turns:
        try:
            return [transcripts.read_file(path).timeline()]
        except FormatError:
            if formats.format_of(path):
                raise as_turns from None
            raise


def with_other_fields(content: bytes, source: Path) -> bytes:
    """Our JSON, and the top-level fields of the JSON it was made from that we do not know."""
    ours = parse_json(content.decode())
    theirs = parse_json(read_text_or(source, whisper_cpp.decode))
    keys = [k for k in theirs if k not in {*ours, *_READ_KEYS}] if isinstance(theirs, dict) else []
    if not keys:
        return content
    return dump_document(ours | {k: theirs[k] for k in keys}).encode(errors="backslashreplace")


def choose_target(
    source: Path, results: Sequence[Timeline], path: Path | None, requested: str | None
) -> Target:
    """Given words, .txt and .csv are transcripts if the source is JSON or has only words."""
    has_words = any(result.segments for result in results)
    has_turns = any(result.turns for result in results)
    words_first = has_words and not (
        has_turns and formats.format_of(source) in ("stm", "csv", "tsv", "textgrid", "elan")
    )
    suffixes = formats.WRITABLE | transcripts.SUFFIXES
    if words_first:  # of two formats with one suffix, the first is taken
        suffixes["audacity"] = suffixes.pop("audacity")
    name = formats.choose_format(path, requested, suffixes)
    if name == "txt" and not has_words:  # the suffix, which is Audacity's too
        name = "audacity"
    if name not in formats.WRITABLE and has_turns and not has_words:
        raise FormatError(f"{source}: holds no words, which a {name} file needs")
    target = Target(name, name not in formats.WRITABLE or (name == "csv" and words_first))
    if has_words and not has_turns and not target.of_words and name not in transcripts.SUFFIXES:
        raise FormatError(f"{source}: names no speakers, which a {name} file needs")
    return target
