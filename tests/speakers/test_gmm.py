import numpy as np
from scipy.stats import multivariate_normal

from diarist.speakers.gmm import grow_mixtures
from diarist.speakers.som import SelfOrganisingMap

RNG = np.random.default_rng(0)
ROWS = np.vstack([RNG.normal([-4, 0], 1, (3000, 2)), RNG.normal([4, 2], 0.5, (1000, 2))])


def test_em_finds_the_mixture_and_its_likelihood_agrees_with_scipy():
    (mixture,) = grow_mixtures(ROWS, 2, passes=25)
    order = mixture.means[:, 0].argsort()
    np.testing.assert_allclose(mixture.means[order], [[-4, 0], [4, 2]], atol=0.06)
    np.testing.assert_allclose(mixture.weights[order], [0.75, 0.25], atol=0.01)
    density = sum(
        w * multivariate_normal(m, v).pdf(ROWS)
        for w, m, v in zip(*vars(mixture).values(), strict=True)
    )
    np.testing.assert_allclose(mixture.log_likelihoods(ROWS), np.log(density), atol=1e-3)


def test_adaptation_moves_only_the_means_that_saw_speech():
    (mixture,) = grow_mixtures(ROWS, 2, passes=25)
    adapted = mixture.adapted(mixture.statistics(np.tile([5.0, 2], (16, 1))))
    np.testing.assert_allclose(np.sort(adapted.means[:, 0]), [-4, 4.5], atol=0.06)


def test_a_map_fits_its_own_rows_and_keeps_neighbours_alike():
    voice = SelfOrganisingMap(ROWS[:3000])
    assert voice.distortions(ROWS[:3000]).mean() < 0.2 < 20 < voice.distortions(ROWS[3000:]).mean()
    assert np.linalg.norm(np.diff(voice.codes.reshape(6, 10, 2), axis=1), axis=2).max() < 1.2
