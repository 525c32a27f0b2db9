"""How far two labellings of a recording agree, and where they do not."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from diarist.analysis.score import Alignment
from diarist.core.units import Seconds


class Disagreement(NamedTuple):
    """A stretch in which two labellings differ, with each one's own labels."""

    start: Seconds
    end: Seconds
    kind: str
    """`missed`, `false alarm` or `confusion`, as seen from the reference."""
    reference: tuple[str, ...]
    hypothesis: tuple[str, ...]


def _talking(
    activity: csr_array, names: Sequence[str], pieces: np.ndarray
) -> list[tuple[str, ...]]:
    by_piece = activity.tocsc()
    rows, bounds = by_piece.indices.tolist(), by_piece.indptr.tolist()
    return [tuple(names[row] for row in rows[bounds[p] : bounds[p + 1]]) for p in pieces.tolist()]


def find_disagreements(aligned: Alignment) -> list[Disagreement]:
    """In order of time. Whatever is not scored is left out."""
    first, second = aligned.categories()
    pieces = np.flatnonzero((first != second) & (aligned.scored > 0))
    edges = aligned.pieces.edges.round(6).tolist()
    said = _talking(aligned.said, aligned.reference_names, pieces)
    heard = _talking(aligned.heard, aligned.hypothesis_names, pieces)
    found: list[Disagreement] = []
    for piece, *labels in zip(pieces.tolist(), said, heard, strict=True):
        start, end = edges[piece : piece + 2]
        if found and found[-1].end == start and list(found[-1][3:]) == labels:
            found[-1] = found[-1]._replace(end=end)
        elif end > start:
            excess = len(labels[1]) - len(labels[0])
            kind = "missed" if excess < 0 else "false alarm" if excess else "confusion"
            found.append(Disagreement(start, end, kind, *labels))
    return found
