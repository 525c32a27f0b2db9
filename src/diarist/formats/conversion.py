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
from diarist.formats.transcripts import listings


@dataclass(frozen=True)
class Target:
    format: str
    of_words: bool
    """Whether `format` is a transcript's. Both kinds have a csv."""

    @property
    def suffix(self) -> str:
        return (transcripts.SUFFIXES if self.of_words else formats.WRITABLE)[self.format]

    def dumps(self, results: Sequence[Timeline]) -> bytes:
        if not self.of_words:
            return formats.dumps(results, self.format).encode(errors="backslashreplace")
        texts = [TimedText.of(result) for result in results]
        if self.format == "csv":
            return listings.write_csv(texts).encode(errors="backslashreplace")
        if len(texts) != 1 and self.format != "stm":
            raise OptionError(
                f"one {self.format} file cannot hold {len(texts)} recordings; write to a FOLDER/"
            )
        return b"".join(transcripts.dumps(text, self.format) for text in texts)


def read_file(path: Path) -> list[Timeline]:
    """The results in a file of turns, or the one that a transcript's words and labels make."""
    if not transcripts.is_transcript(path):
        return formats.read_file(path)
    try:
        return formats.read_file(path)
    except FormatError as as_turns:
        try:
            return [transcripts.read_file(path).timeline()]
        except FormatError:
            if formats.format_of(path):
                raise as_turns from None
            raise


def choose_target(
    source: Path, results: Sequence[Timeline], path: Path | None, requested: str | None
) -> Target:
    """Given words, .txt and .csv are transcripts, unless the source is an STM or a table."""
    has_words = any(result.segments for result in results)
    has_turns = any(result.turns for result in results)
    words_first = has_words and not (
        has_turns and formats.format_of(source) in ("stm", "csv", "tsv")
    )
    suffixes = formats.WRITABLE | transcripts.SUFFIXES
    if words_first:  # of two formats with one suffix, the first is taken
        suffixes["audacity"] = suffixes.pop("audacity")
    name = formats.choose_format(path, requested, suffixes)
    if name not in formats.WRITABLE and has_turns and not has_words:
        raise FormatError(f"{source}: holds no words, which a {name} file needs")
    target = Target(name, name not in formats.WRITABLE or (name == "csv" and words_first))
    if has_words and not has_turns and not target.of_words and name not in transcripts.SUFFIXES:
        raise FormatError(f"{source}: names no speakers, which a {name} file needs")
    return target
