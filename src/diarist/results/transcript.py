"""Who said what, with the ways to and from files."""

from __future__ import annotations

from pathlib import Path

from diarist.core.words import TimedText
from diarist.formats import transcripts
from diarist.runtime.files import PathLike


class Transcript(TimedText):
    """Segments of words, each with its speaker."""

    def save(self, path: PathLike, format: str | None = None, *, overwrite: bool = False) -> None:
        """The suffix picks the format unless `format` does."""
        transcripts.save(self, Path(path), format, overwrite=overwrite)


def load_transcript(path: PathLike, recording: str = "") -> Transcript:
    """`recording` picks one out of a CTM file that holds several."""
    return Transcript(**vars(transcripts.read_file(Path(path), recording)))
