"""Each speaker's voice as a unit vector, held so that a result can be read without NumPy."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping

from diarist.core.errors import OptionError
from diarist.core.units import Floats


class Embeddings(Mapping[str, Floats]):
    def __init__(self, vectors: Mapping[str, Iterable[float]], speakers: Iterable[str]) -> None:
        """Only the vectors of `speakers` are kept."""
        given = vectors.as_lists() if isinstance(vectors, Embeddings) else vectors
        self._vectors = {name: _unit(given[name], name) for name in speakers if name in given}
        if len({len(vector) for vector in self._vectors.values()}) > 1:
            raise OptionError("the speakers' embeddings differ in length")

    def __getitem__(self, speaker: str) -> Floats:
        import numpy as np

        return np.array(self._vectors[speaker], np.float32)

    def __iter__(self) -> Iterator[str]:
        return iter(self._vectors)

    def __len__(self) -> int:
        return len(self._vectors)

    def __repr__(self) -> str:
        return f"<Embeddings of {list(self)}>"

    def as_lists(self) -> dict[str, list[float]]:
        return {name: list(vector) for name, vector in self._vectors.items()}

    def rename(self, names: Mapping[str, str], weights: Mapping[str, float]) -> Embeddings:
        """Speakers who get one name get the weighted mean of their vectors."""
        sums: dict[str, list[float]] = {}
        for speaker, vector in self._vectors.items():
            total = sums.setdefault(names.get(speaker, speaker), [0.0] * len(vector))
            for index, value in enumerate(vector):
                total[index] += (weights[speaker] or 1e-6) * value
        return Embeddings(sums, sums)


def _unit(vector: Iterable[float], speaker: str) -> list[float]:
    values = [float(value) for value in vector]
    if not math.isfinite(length := math.hypot(*values)):
        raise OptionError(f"the embedding of {speaker!r} is not finite")
    # What is of unit length to the precision of a file stays as it is, so that saving is stable.
    return values if not length or abs(length - 1) < 1e-6 else [value / length for value in values]
