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


@pytest.mark.parametrize(("min_frames", "uniform"), [(1, True), (1, False), (7, False), (20, True)])
def test_chunks_give_the_path_of_the_plain_recursion_over_tied_states(min_frames, uniform):
    rng = np.random.default_rng(min_frames)
    distortions = rng.random((900, 3))
    distortions[200:500] *= 0.01  # where nothing is forgotten for many chunks
    transitions = 2 * (1 - np.eye(3)) if uniform else rng.random((3, 3)) * 3 + 2 * (1 - np.eye(3))
    chains = np.full((3, min_frames, 3, min_frames), np.inf)
    chains[:, -1, :, 0] = transitions + np.diag([np.inf] * 3)
    for state in range(3):
        for link in range(min_frames):
            chains[state, link, state, min(link + 1, min_frames - 1)] = transitions[state, state]
    chains = chains.reshape(3 * min_frames, -1)
    emitted = np.repeat(distortions, min_frames, axis=1)
    best = np.where(
        np.arange(3 * min_frames) % min_frames,
        np.inf,
        emitted[0] + np.repeat(transitions.diagonal(), min_frames),
    )
    for row in emitted[1:]:
        best = (best[:, None] + chains).min(axis=0) + row

    path = viterbi(distortions, 2.0 if uniform else transitions, min_frames=min_frames)
    cost = distortions[range(900), path].sum() + transitions[np.r_[path[0], path[:-1]], path].sum()
    assert cost == pytest.approx(best[min_frames - 1 :: min_frames].min())
