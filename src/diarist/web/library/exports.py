"""A recording as a file to take away."""

from __future__ import annotations

from importlib.util import find_spec

from diarist import formats
from diarist.core.errors import OptionError
from diarist.formats import transcripts
from diarist.page.review import review_page
from diarist.page.sound import Sound
from diarist.results.transcript import Transcript
from diarist.web.library.drafts import Drafts
from diarist.web.library.recordings import AUDIO, PEAKS, Recordings


def export_formats() -> list[str]:
    names = [*transcripts.SUFFIXES, "rttm", "page"]
    return [name for name in names if name != "docx" or find_spec("docx")]


def export(recordings: Recordings, recording_id: str, format: str) -> tuple[bytes, str]:
    """The file's content and its name."""
    result, draft = Drafts(recordings).result(recording_id)
    if format not in export_formats():
        raise OptionError(f"{format!r} is not a format; choose from {', '.join(export_formats())}")
    if format == "page":
        sound = Sound(*((recordings.place(recording_id) / n).read_bytes() for n in (AUDIO, PEAKS)))
        return review_page(result, draft, sound), f"{result.name} (editor).html"
    if format in formats.WRITABLE and (format in ("json", "rttm") or not result.segments):
        return formats.dumps([result], format).encode(), result.name + formats.WRITABLE[format]
    content = transcripts.dumps(Transcript.of(result), format)
    return content, result.name + transcripts.SUFFIXES[format]
