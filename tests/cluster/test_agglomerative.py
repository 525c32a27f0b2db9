import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from diarist.arrays import unit
from diarist.cluster.agglomerative import average_linkage
from diarist.methods.grouping import Embedded
from diarist.settings import Count
from diarist.voices.pieces import Piece


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.mark.parametrize("seed", range(4))
def test_average_linkage_agrees_with_scipy(seed):
    vectors = unit(np.random.default_rng(seed).normal(size=(150, 5)))
    assert same_partition(
        average_linkage(vectors, 0.5),
        fcluster(linkage(vectors, "average", "cosine"), 0.5, "distance"),
    )


def test_fifty_speakers_over_four_hours_do_not_collapse():
    rng = np.random.default_rng(0)
    speakers = rng.integers(50, size=1500).repeat(6)
    embeddings = unit(
        rng.normal(size=(50, 192))[speakers] + 0.85 * rng.normal(size=(len(speakers), 192))
    )
    pieces = [
        Piece(np.arange(75) + 80 * i, vector[:168], vector[None, :168], 1)
        for i, vector in enumerate(embeddings)
    ]
    embedded = Embedded(pieces, embeddings)
    assert same_partition(embedded.speakers(embedded.first_groups(), None, Count()), speakers)
