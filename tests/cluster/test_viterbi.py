from itertools import groupby, pairwise, product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from diarist.cluster.matching import best_pairs
from diarist.cluster.viterbi import viterbi


@pytest.mark.parametrize("min_frames", [1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_the_path_is_the_cheapest_of_all(seed, min_frames):
    rng = np.random.default_rng(seed)
    distortions, weights = rng.random((8, 3)) * 3, rng.random(8)
    transitions = rng.random((3, 3)) * (1 - np.eye(3))

    def cost(path):
        changes = sum(transitions[a, b] * weights[t] for t, (a, b) in enumerate(pairwise(path), 1))
        return distortions[range(8), path].sum() + changes

    allowed = (
        path
        for path in product(range(3), repeat=8)
        if min(len(list(stay)) for _, stay in groupby(path)) >= min_frames
    )
    found = viterbi(distortions, transitions, switch_weights=weights, min_frames=min_frames)
    assert tuple(found) == min(allowed, key=cost)


def test_a_long_noisy_sequence_is_recovered():
    states = np.repeat([0, 2, 1, 0], 20_000)
    distortions = np.random.default_rng(0).normal(0, 1, (len(states), 3)) - np.eye(3)[states]
    assert np.mean(viterbi(distortions, 20.0) == states) > 0.999


@pytest.mark.parametrize("shape", [(3, 7), (7, 3), (5, 5)])
def test_pairs_agree_with_the_hungarian_method(shape):
    gains = np.random.default_rng(1).normal(0.3, 1, shape).clip(0)
    best = gains[linear_sum_assignment(gains, maximize=True)].sum()
    assert gains[best_pairs(gains)].sum() == pytest.approx(best)
