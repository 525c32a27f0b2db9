"""Who spoke when, on a plain CPU.

Names are imported on first use, so that `import diarist` loads no library and no model.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from diarist.core.version import __version__ as __version__

if TYPE_CHECKING:
    from diarist.analysis.report import Report as Report
    from diarist.api.changes import ChangeFinder as ChangeFinder
    from diarist.api.changes import changes as changes
    from diarist.api.converting import convert as convert
    from diarist.api.diarizer import Diarizer as Diarizer
    from diarist.api.diarizer import diarize as diarize
    from diarist.api.embedding import embed as embed
    from diarist.api.enrolment import enroll as enroll
    from diarist.api.enrolment import enroll_all as enroll_all
    from diarist.api.enrolment import known_speakers as known_speakers
    from diarist.api.enrolment import remove_speaker as remove_speaker
    from diarist.api.enrolment import rename_speaker as rename_speaker
    from diarist.api.events import EventFinder as EventFinder
    from diarist.api.events import events as events
    from diarist.api.linking import Linker as Linker
    from diarist.api.linking import link as link
    from diarist.api.live import Stream as Stream
    from diarist.api.redaction import Redactor as Redactor
    from diarist.api.redaction import redact as redact
    from diarist.api.renaming import rename as rename
    from diarist.api.report import report as report
    from diarist.api.review import review as review
    from diarist.api.scoring import disagreements as disagreements
    from diarist.api.scoring import score as score
    from diarist.api.scoring import score_changes as score_changes
    from diarist.api.scoring import score_identification as score_identification
    from diarist.api.scoring import score_words as score_words
    from diarist.api.splitting import split as split
    from diarist.api.stats import collect as collect
    from diarist.api.stats import stats as stats
    from diarist.api.tracking import Tracker as Tracker
    from diarist.api.tracking import track as track
    from diarist.api.transcriber import Transcriber as Transcriber
    from diarist.api.transcriber import transcribe as transcribe
    from diarist.api.words import attribute as attribute
    from diarist.batch.engine import Batch as Batch
    from diarist.batch.engine import process as process
    from diarist.core.errors import DiaristError as DiaristError
    from diarist.core.records import Change as Change
    from diarist.core.records import Event as Event
    from diarist.core.records import Note as Note
    from diarist.core.records import Turn as Turn
    from diarist.core.words import Segment as Segment
    from diarist.core.words import Word as Word
    from diarist.results.diarization import Diarization as Diarization
    from diarist.results.diarization import load as load
    from diarist.results.transcript import Transcript as Transcript

_EXPORTS = {
    "analysis.report": ("Report",),
    "api.changes": ("ChangeFinder", "changes"),
    "api.converting": ("convert",),
    "api.diarizer": ("Diarizer", "diarize"),
    "api.embedding": ("embed",),
    "api.enrolment": ("enroll", "enroll_all", "known_speakers", "remove_speaker", "rename_speaker"),
    "api.events": ("EventFinder", "events"),
    "api.linking": ("Linker", "link"),
    "api.live": ("Stream",),
    "api.redaction": ("Redactor", "redact"),
    "api.renaming": ("rename",),
    "api.report": ("report",),
    "api.review": ("review",),
    "api.scoring": (
        "disagreements",
        "score",
        "score_changes",
        "score_identification",
        "score_words",
    ),
    "api.splitting": ("split",),
    "api.stats": ("collect", "stats"),
    "api.tracking": ("Tracker", "track"),
    "api.transcriber": ("Transcriber", "transcribe"),
    "api.words": ("attribute",),
    "batch.engine": ("Batch", "process"),
    "core.errors": ("DiaristError",),
    "core.records": ("Change", "Event", "Note", "Turn"),
    "core.words": ("Segment", "Word"),
    "results.diarization": ("Diarization", "load"),
    "results.transcript": ("Transcript",),
}
__all__ = sorted(name for names in _EXPORTS.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"diarist.{module}"), name)
    raise AttributeError(f"module 'diarist' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
