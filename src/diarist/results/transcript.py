"""Who said what, with the ways to and from files."""

from __future__ import annotations

from pathlib import Path

from diarist.core.timed_text import TimedText
from diarist.formats import transcripts
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike


class Transcript(TimedText):
    """Segments of words, each with its speaker."""

    diarization: Diarization | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.diarization is not None:
            vars(self)["diarization"] = Diarization.of(self.diarization)

    def timeline(self) -> Diarization:
        return Diarization.of(super().timeline())

    def save(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        overwrite: bool = False,
        embeddings: bool = False,
    ) -> None:
        """The suffix picks the format unless `format` does. Only JSON takes `embeddings`."""
        transcripts.save(self, Path(path), format, overwrite=overwrite, embeddings=embeddings)


def load_transcript(path: PathLike, recording: str = "") -> Transcript:
    """`recording` picks one out of a CTM file that holds several."""
    return Transcript(**vars(transcripts.read_file(Path(path), recording)))
