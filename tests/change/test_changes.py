import json

import numpy as np
import pytest
from scipy.stats import multivariate_normal

import diarist
from diarist.analysis.change_score import score_changes
from diarist.change.curve import distance_curve, pick_peaks
from diarist.change.gaussians import DISTANCES, Gaussians, statistics
from tests.support import EXAMPLE, RATE, said_by

RNG = np.random.default_rng(0)
LEFT, RIGHT = RNG.normal(size=(200, 3)) @ RNG.normal(size=(3, 3)), RNG.normal(1, 2, size=(200, 3))


@pytest.mark.parametrize("diagonal", [False, True])
def test_distances_agree_with_likelihoods_from_scipy(diagonal):
    def fit(rows):
        covariance = np.cov(rows.T, bias=True)
        return multivariate_normal(
            rows.mean(axis=0), np.diag(np.diag(covariance)) if diagonal else covariance
        )

    a, b, both = fit(LEFT), fit(RIGHT), np.vstack([LEFT, RIGHT])
    own, crossed = (
        a.logpdf(LEFT).sum() + b.logpdf(RIGHT).sum(),
        b.logpdf(LEFT).sum() + a.logpdf(RIGHT).sum(),
    )
    middle = multivariate_normal(b.mean, (a.cov + b.cov) / 2)
    squared = 2 * (middle.logpdf(b.mean) - middle.logpdf(a.mean))
    glr = own - fit(both).logpdf(both).sum()
    expected = {
        "kl": (a.logpdf(LEFT) - b.logpdf(LEFT)).mean(),
        "kl2": (own - crossed) / 200,
        "xbic": own - crossed,
        "glr": glr,
        "bic": glr - (6 if diagonal else 9) / 2 * np.log(400),
        "mahalanobis": squared,
        "bhattacharyya": squared / 8 + middle.entropy() - (a.entropy() + b.entropy()) / 2,
    }
    pair = [Gaussians.fitted(statistics(rows, diagonal=diagonal)) for rows in (LEFT, RIGHT)]
    assert {name: distance(*pair) for name, distance in DISTANCES.items()} == pytest.approx(
        expected, rel=0.02
    )


@pytest.mark.parametrize("pca", ["none", "separate", "common"])
def test_the_curve_peaks_at_the_change_and_nowhere_else(pca):
    rng = np.random.default_rng(1)
    rows = np.vstack([rng.normal(3, [5, 2, 1], (12_000, 3)), rng.normal(-3, [1, 2, 9], (3000, 3))])
    options = {"step_rows": 10, "window_steps": 30, "pca": pca, "components": 2}
    curve = distance_curve(rows, DISTANCES["kl2"], **options)
    assert pick_peaks(curve, curve.max() / 3, 40) + 30 == pytest.approx(
        [1200], abs=25 if pca == "separate" else 1
    )


def test_peaks_keep_their_distance_and_a_plateau_counts_once():
    assert pick_peaks(np.array([9, 0, 0, 3, 3, 0, 0, 4, 5, 0, 0, 1, 0.0]), 2, 2).tolist() == [3, 8]


def test_each_true_change_is_found_once():
    found = score_changes([1, 5, 9], [0.6, 1.2, 5.6, 9], 0.5)
    assert (found.hits, found.false_alarm_rate, round(found.f1, 1)) == (2, 50, 57.1)


def test_a_change_of_speaker_is_the_strongest(speech, truth):
    john, cori = (said_by(name, speech, truth)[0][:-6400] for name in ("John", "Cori"))
    found = diarist.changes(np.append(john, cori), RATE, window=2, threshold=1)
    assert max(found, key=lambda change: change.strength).time == pytest.approx(
        len(john) / RATE, abs=0.5
    )


@pytest.mark.parametrize("suffix", ["tsv", "csv", "json"])
def test_the_command_plots_and_its_output_can_be_scored(cli, tmp_path, suffix):
    output = tmp_path / f"found.{suffix}"
    assert (
        cli(
            "changes", EXAMPLE, "--preset", "paper", "-o", output, "--plot", tmp_path / "a.svg"
        ).status
        == 0
    )
    scored = cli(
        "score", EXAMPLE.with_suffix(".rttm"), output, "--metric", "changes", "--format", "json"
    )
    assert json.loads(scored.out)["found"] == len(diarist.changes(EXAMPLE, preset="paper")) > 5
    assert "<svg" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(("one", "other"), [("bic", "glr"), ("xbic", "kl2")])
def test_the_distances_that_are_said_to_coincide_do(one, other):
    found = [diarist.changes(EXAMPLE, distance=name, threshold=1) for name in (one, other, "kl")]
    assert found[0] == found[1] != found[2]


def test_components_without_a_pca_are_refused():
    with pytest.raises(diarist.DiaristError, match="pca must be"):
        diarist.changes(EXAMPLE, components=5)
