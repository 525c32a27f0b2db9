"""Who spoke when, on a plain CPU.

Names are imported on first use, so that `import diarist` loads no library and no model.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diarist.api.diarizer import Diarizer as Diarizer
    from diarist.api.diarizer import diarize as diarize
    from diarist.api.diarizer import events as events
    from diarist.api.scoring import score as score
    from diarist.errors import DiaristError as DiaristError
    from diarist.formats import load as load
    from diarist.timeline import Diarization as Diarization
    from diarist.timeline import Event as Event
    from diarist.timeline import Turn as Turn

__version__ = "0.1.0"

_EXPORTS = {
    "api.diarizer": ("Diarizer", "diarize", "events"),
    "api.scoring": ("score",),
    "errors": ("DiaristError",),
    "formats": ("load",),
    "timeline": ("Diarization", "Event", "Turn"),
}
__all__ = sorted(name for names in _EXPORTS.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"diarist.{module}"), name)
    raise AttributeError(f"module 'diarist' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
