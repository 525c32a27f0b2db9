"""What the tasks that give a `Diarization` share."""

from __future__ import annotations

from collections.abc import Sequence

from diarist import formats
from diarist.batch.task import Task
from diarist.results.diarization import Diarization


class TurnsTask(Task[Diarization]):
    suffixes = formats.WRITABLE

    def dumps(self, results: Sequence[Diarization], format: str) -> bytes:
        embeddings = self.arguments.get("save_embeddings", False)
        return formats.dumps(results, format, embeddings=embeddings).encode(errors="replace")

    def check_format(self, format: str) -> None:
        if self.arguments.get("save_embeddings"):
            formats.check_holds_embeddings(format)


def parameters_of(method: object) -> str:
    """Text that is the same in every process, which the default `repr` is not."""
    if type(method).__repr__ is object.__repr__:
        return f"{type(method).__qualname__}{getattr(method, '__dict__', '')}"
    return repr(method)
