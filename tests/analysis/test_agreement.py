import csv
import json

import numpy as np
import pympi
import pytest
from hypothesis import given
from pyannote.core import Segment, Timeline
from pyannote.metrics.errors.identification import IdentificationErrorAnalysis
from sklearn.metrics import cohen_kappa_score

import diarist
from diarist import Diarization, Turn
from tests.support import results, spans

MINE = Diarization([Turn(0, 4, "Ana"), Turn(4, 9, "Ben"), Turn(10, 12, "Ana")], name="talk")
YOURS = Diarization([Turn(0, 5, "=A"), Turn(5, 9, "B"), Turn(10.1, 13, "=A")], name="talk")


def each_millisecond(result, end):
    """A number for each set of people who talk."""
    labels = np.zeros(round(end * 1000), int)
    for turn in result:
        labels[round(turn.start * 1000) : round(turn.end * 1000)] |= 1 << "ABC".index(turn.speaker)
    return labels


@given(results(min_turns=2), results(min_turns=1))
@pytest.mark.filterwarnings("ignore:A single label", "ignore:invalid value")
def test_kappa_is_scikit_learns(first, second):
    labels = [each_millisecond(side, max(first.end, second.end)) for side in (first, second)]
    expected = 1 if np.array_equal(*labels) else cohen_kappa_score(*labels)
    found = diarist.score(first, second, by_name=True).pooled
    assert found.kappa == pytest.approx(expected, abs=1e-6)


@given(results(min_turns=1), results())
def test_disagreements_are_pyannotes_errors(first, second):
    pair = (side.bridge(0).to_pyannote() for side in (first, second))
    errors = IdentificationErrorAnalysis().difference(*pair, uem=Timeline([Segment(0, 99)]))
    wrong = [s for s, _, label in errors.itertracks(yield_label=True) if label[0] != "correct"]
    found = diarist.disagreements(first, second, by_name=True)["talk"].disagreements
    ours = Timeline([Segment(d.start, d.end) for d in found])
    expected = Timeline(wrong).support()
    assert ours.support().duration() == pytest.approx(expected.duration())
    assert ours.crop(expected).duration() == pytest.approx(expected.duration())


def test_labels_are_paired_unless_they_are_compared_by_name():
    renamed = MINE.rename({"Ana": "Ben", "Ben": "Ana"})
    assert diarist.score(MINE, renamed).pooled.kappa == 1
    assert diarist.score(MINE, renamed, by_name=True).pooled.kappa < 0
    assert diarist.disagreements(MINE, YOURS)["talk"].disagreements == [
        (4, 5, "confusion", ("Ben",), ("=A",)),
        (10, 10.1, "missed", ("Ana",), ()),
        (12, 13, "false alarm", (), ("=A",)),
    ]
    forgiven = diarist.disagreements(MINE, YOURS, collar=0.25)["talk"].disagreements
    assert [found[:2] for found in forgiven] == [(4.25, 5), (12.25, 13)]


@pytest.fixture
def sides(tmp_path):
    for side, result in (("mine", MINE), ("yours", YOURS)):
        for name in ("a", "b"):
            result.save(tmp_path / side / f"{name}.TextGrid")
    return tmp_path / "mine", tmp_path / "yours"


def test_scores_as_csv(cli, tmp_path, sides):
    assert cli("score", *sides, "-o", tmp_path / "s.csv") == (0, "", "")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    expected = json.loads(cli("score", *sides, "--format", ".json").out)
    assert [row["recording"] for row in rows] == ["a", "b", "pooled"]
    assert [float(rows[2][key]) for key in ("der", "kappa")] == [expected["der"], expected["kappa"]]
    cli("score", *sides, "-o", tmp_path / "s.csv").fails_with("--overwrite")


def test_disagreements_as_a_table_and_as_tiers(cli, tmp_path, sides):
    table = cli("score", *sides, "--disagreements", "--format", "csv").out
    assert "a,confusion,Ben,'=A,4.000,5.000,1.000" in table
    cli("score", *sides, "--disagreements", "-o", tmp_path / "d.eaf").fails_with("2 recordings")
    cli(
        "score", *sides, "--disagreements", "-o", sides[0], "--format", "TextGrid", "--overwrite"
    ).fails_with("is an input")
    assert (
        cli("score", *sides, "--disagreements", "-o", f"{tmp_path}/d/", "--format", "eaf").status
        == 0
    )
    tier = pympi.Eaf(str(tmp_path / "d/b.eaf")).get_annotation_data_for_tier(
        "disagreements [notes]"
    )
    assert tier[:2] == [(4000, 5000, "Ben / =A"), (10_000, 10_100, "Ana / nobody")]
    assert spans(diarist.load(tmp_path / "d/b.eaf")) == spans(MINE)
