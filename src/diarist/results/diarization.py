"""Who spoke when, with the ways in and out: files, pandas and pyannote."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diarist import formats
from diarist.core.errors import FormatError, OptionError
from diarist.core.records import Turn
from diarist.core.timeline import Timeline
from diarist.formats.tier_roles import TierChoice
from diarist.results.drawing import timeline_svg
from diarist.runtime.files import PathLike

if TYPE_CHECKING:
    import pandas
    from pyannote.core import Annotation


class Diarization(Timeline):
    """The frozen result for one recording. It iterates over its turns, in order of time."""

    def save(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        overwrite: bool = False,
        embeddings: bool = False,
    ) -> None:
        """The suffix picks the format unless `format` does. Only JSON takes `embeddings`."""
        formats.save([self], Path(path), format, overwrite=overwrite, embeddings=embeddings)

    def to_pyannote(self) -> Annotation:
        from pyannote.core import Annotation, Segment

        annotation = Annotation(uri=self.name)
        for track, turn in enumerate(self):
            annotation[Segment(turn.start, turn.end), track] = turn.speaker
        return annotation

    @classmethod
    def from_pyannote(cls, annotation: Annotation) -> Diarization:
        tracks: Iterable[Any] = annotation.itertracks(yield_label=True)
        turns = (Turn(span.start, span.end, str(label)) for span, _, label in tracks)
        return cls(turns, name=annotation.uri or "recording")

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        rows = [(t.start, t.end, t.speaker, t.confidence, t.channel) for t in self]
        frame = pandas.DataFrame(rows, columns=["start", "end", "speaker", "confidence", "channel"])
        return frame.astype({"confidence": float, "channel": "Int64"})

    @classmethod
    def from_pandas(cls, frame: pandas.DataFrame, *, name: str = "recording") -> Diarization:
        """Needs the columns `start`, `end` and `speaker`; `confidence` and `channel` may follow."""
        if missing := [
            c for c in ("start", "end", "speaker") if c not in frame or frame[c].hasnans
        ]:
            raise OptionError(f"the frame needs a column {missing[0]!r} with no value missing")
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        turns = (
            Turn(
                float(row["start"]),
                float(row["end"]),
                str(row["speaker"]),
                row.get("confidence"),
                None if row.get("channel") is None else int(row["channel"]),
            )
            for row in rows
        )
        return cls(turns, name=name)

    def _repr_svg_(self) -> str:
        return timeline_svg(self)


def load_all(path: PathLike, tiers: TierChoice | None = None) -> list[Diarization]:
    """Every recording in a file."""
    return [Diarization.of(timeline) for timeline in formats.read_file(Path(path), tiers)]


def load(path: PathLike, *, tiers: str | Collection[str] | None = None) -> Diarization:
    """The one recording in a file of any format; the suffix says which.

    `tiers` names those of a TextGrid or an ELAN file that are speakers.
    """
    with TierChoice(tiers) as choice:
        results = load_all(path, choice)
    if len(results) > 1:
        raise FormatError(f"{path}: holds {len(results)} recordings, where one is needed")
    return results[0]
