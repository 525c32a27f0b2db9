"""One-to-one pairing with the greatest total gain."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from diarist.core.units import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def best_pairs(gains: Floats | csr_array) -> tuple[Ints, Ints]:
    """Rows and their columns. Only positive gains make pairs."""
    from scipy.sparse import csgraph, csr_array, eye_array, hstack  # slow to import

    matrix = csr_array(gains, dtype=float).maximum(0)
    matrix.eliminate_zeros()
    if not matrix.nnz:
        return np.zeros(0, int), np.zeros(0, int)
    # The solver must place every row, so each gets a spare column that gains nothing.
    matrix.data += 1
    padded = hstack([matrix, eye_array(matrix.shape[0])], format="csr")
    rows, columns = csgraph.min_weight_full_bipartite_matching(padded, maximize=True)
    real = columns < matrix.shape[1]
    return rows[real], columns[real]
