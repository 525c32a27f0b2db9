"""Who spoke when. A method is a short recipe over the shared parts, and has a name here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from diarist.core.errors import OptionError

if TYPE_CHECKING:
    from diarist.core.options import Count
    from diarist.core.units import Floats
    from diarist.detect.scene import Scene
    from diarist.methods.labels import Labels
    from diarist.models.library import Library

    Follow = Callable[[Scene], Labels]


class Method(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def default_speakers(self) -> int | None:
        """The count to assume when none is given, for a method that cannot find it."""

    def models(self, library: Library) -> tuple[str, ...]:
        """Load what the method needs, and name it."""

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels: ...


@runtime_checkable
class Tracker(Protocol):
    """One of the papers' ways to follow known people."""

    @property
    def name(self) -> str: ...

    def describe(self, clip: Scene) -> Floats:
        """Rows of features for one clip of one person."""

    def follow(self, people: Sequence[Floats]) -> Follow:
        """From each person's rows. The labels are indices of people, and the next is `Other`."""


METHODS = {
    "neural": "diarist.methods.neural:Neural",
    "hdm": "diarist.methods.hdm:Hdm",
    "conversation": "diarist.methods.conversation:Conversation",
}
TRACKERS = {
    "neural": METHODS["neural"],
    "gaussian": "diarist.methods.gaussian:Gaussian",
    "gaussian-paper": "diarist.methods.gaussian:Gaussian.paper",
    "fusion": "diarist.methods.fusion:Fusion",
    "gmm-ubm": "diarist.methods.gmm_ubm:GmmUbm",
}


def method_named(name: str, registry: dict[str, str]) -> Any:
    if name.lower() not in registry:
        raise OptionError(f"{name!r} is not a method; choose from {', '.join(registry)}")
    return resolve_name(registry[name.lower()])()
