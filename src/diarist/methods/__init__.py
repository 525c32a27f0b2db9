"""Who spoke when. A method is a short recipe over the shared parts, and has a name here."""

from __future__ import annotations

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

from diarist.errors import OptionError

if TYPE_CHECKING:
    from diarist.detect.scene import Scene
    from diarist.methods.labels import Labels
    from diarist.models.library import Library
    from diarist.settings import Count


class Method(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def default_speakers(self) -> int | None:
        """The count to assume when none is given, for a method that cannot find it."""

    def models(self, library: Library) -> tuple[str, ...]:
        """Load what the method needs, and name it."""

    def __call__(self, scene: Scene, count: Count, library: Library) -> Labels: ...


METHODS = {
    "neural": "diarist.methods.neural:Neural",
    "hdm": "diarist.methods.hdm:Hdm",
}


def method_named(name: str, registry: dict[str, str] = METHODS) -> Method:
    if name.lower() not in registry:
        raise OptionError(f"{name!r} is not a method; choose from {', '.join(registry)}")
    make: Callable[[], Method] = resolve_name(registry[name.lower()])
    return make()
