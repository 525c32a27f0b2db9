"""Who spoke when, on a plain CPU.

Names are imported on first use, so that `import diarist` loads no library and no model.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from diarist.core.version import __version__ as __version__

if TYPE_CHECKING:
    from diarist.analysis.stats import stats as stats
    from diarist.api.changes import changes as changes
    from diarist.api.diarizer import Diarizer as Diarizer
    from diarist.api.diarizer import diarize as diarize
    from diarist.api.enrolment import enroll as enroll
    from diarist.api.enrolment import known_speakers as known_speakers
    from diarist.api.enrolment import remove_speaker as remove_speaker
    from diarist.api.enrolment import rename_speaker as rename_speaker
    from diarist.api.listening import events as events
    from diarist.api.live import Stream as Stream
    from diarist.api.review import review as review
    from diarist.api.scoring import score as score
    from diarist.api.scoring import score_changes as score_changes
    from diarist.api.scoring import score_identification as score_identification
    from diarist.api.splitting import split as split
    from diarist.api.tracking import link as link
    from diarist.api.tracking import track as track
    from diarist.api.words import attribute as attribute
    from diarist.core.errors import DiaristError as DiaristError
    from diarist.core.records import Change as Change
    from diarist.core.records import Event as Event
    from diarist.core.records import Turn as Turn
    from diarist.results.diarization import Diarization as Diarization
    from diarist.results.diarization import load as load


_EXPORTS = {
    "analysis.stats": ("stats",),
    "api.changes": ("changes",),
    "api.diarizer": ("Diarizer", "diarize"),
    "api.enrolment": ("enroll", "known_speakers", "remove_speaker", "rename_speaker"),
    "api.listening": ("events",),
    "api.live": ("Stream",),
    "api.review": ("review",),
    "api.scoring": ("score", "score_changes", "score_identification"),
    "api.splitting": ("split",),
    "api.tracking": ("link", "track"),
    "api.words": ("attribute",),
    "core.errors": ("DiaristError",),
    "results.diarization": ("Diarization", "load"),
    "core.records": ("Change", "Event", "Turn"),
}
__all__ = sorted(name for names in _EXPORTS.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"diarist.{module}"), name)
    raise AttributeError(f"module 'diarist' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
