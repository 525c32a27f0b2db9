import json
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given
from pyannote.core import Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate

import diarist
from diarist import Diarization, Turn, formats
from diarist.api.results import gather
from tests.support import DATA, SHARED, needs, needs_shared, results


def md_eval(folder, references, hypotheses, uem, collar, skip_overlap):
    formats.save(references, folder / "ref.rttm", None, overwrite=True)
    formats.save(hypotheses, folder / "hyp.rttm", None, overwrite=True)
    lines = (f"{name} 1 {a} {b}\n" for name, spans in uem.items() for a, b in spans)
    (folder / "all.uem").write_text("".join(lines))
    command = f"sctk md-eval -r ref.rttm -s hyp.rttm -u all.uem -c {collar}" + " -1" * skip_overlap
    printed = subprocess.run(
        command.split(), cwd=folder, capture_output=True, text=True, check=True
    )
    return float(re.search(r"DIARIZATION ERROR = ([\d.]+)", printed.stdout)[1])


def generated(rng, name):
    turns = []
    for speaker in range(rng.integers(1, 6)):
        edges = np.sort(rng.choice(90_000, 2 * rng.integers(1, 9), replace=False)) / 1000
        turns += [Turn(a, b, f"s{speaker}") for a, b in edges.reshape(-1, 2).tolist()]
    return Diarization(turns, name=name)


def agree_with_md_eval(folder, references, hypotheses, uem, collar, skip_overlap):
    ours = diarist.score(references, hypotheses, uem=uem, collar=collar, skip_overlap=skip_overlap)
    theirs = md_eval(folder, references, hypotheses, uem, collar, skip_overlap)
    assert ours.pooled.der == pytest.approx(theirs, abs=0.02)


@needs("sctk")
@pytest.mark.parametrize("skip_overlap", [False, True])
@pytest.mark.parametrize("collar", [0, 0.25, 1])
def test_generated_cases_agree_with_md_eval(tmp_path, collar, skip_overlap):
    rng = np.random.default_rng(5)
    references, hypotheses = ([generated(rng, f"f{i}") for i in range(25)] for _ in range(2))
    uem = {result.name: [(2, 40.5), (47, 88)] for result in references}
    agree_with_md_eval(tmp_path, references, hypotheses[1:], uem, collar, skip_overlap)


@needs_shared
@needs("sctk")
@pytest.mark.parametrize(("peer", "collar"), [("senko", 0), ("pyannote", 0.25)])
def test_the_peers_results_agree_with_md_eval(tmp_path, peer, collar):
    hypotheses = gather(SHARED / "peers" / "rttm" / peer)
    references = [r for r in gather(DATA / "eval").values() if r.name in hypotheses]
    uem = {name: [(0, 2000)] for name in hypotheses}
    agree_with_md_eval(tmp_path, references, list(hypotheses.values()), uem, collar, False)


@given(results(min_turns=1), results(names=("w", "x", "y", "z")))
def test_der_agrees_with_pyannote_metrics(reference, hypothesis):
    pair = [result.bridge(0).to_pyannote() for result in (reference, hypothesis)]
    expected = DiarizationErrorRate()(*pair, uem=Timeline([Segment(0, 100)]))
    assert diarist.score(reference, hypothesis).pooled.der == pytest.approx(
        100 * expected, abs=1e-4
    )


@pytest.mark.parametrize("seed", range(8))
def test_jer_agrees_with_pyannote_metrics(seed):
    rng = np.random.default_rng(seed)
    pair = generated(rng, "a"), generated(rng, "a")
    expected = JaccardErrorRate()(*(r.to_pyannote() for r in pair), uem=Timeline([Segment(0, 100)]))
    assert diarist.score(*pair).pooled.jer == pytest.approx(100 * expected, abs=1e-4)


def test_the_command_pairs_by_file_id_and_names_what_is_missing(cli, tmp_path):
    one, two = (
        Diarization([Turn(0, 6, "A")], name="one"),
        Diarization([Turn(0, 4, "A")], name="two"),
    )
    formats.save([one, two], tmp_path / "ref.rttm", None, overwrite=False)
    one.replace(turns=[Turn(0, 7, "x")]).save(tmp_path / "hyp" / "any name.rttm")
    done = cli("score", tmp_path / "ref.rttm", tmp_path / "hyp", "--format", "json")
    report = json.loads(done.out)
    assert (report["der"], report["missed_seconds"], report["false_alarm_seconds"]) == (50, 4, 1)
    assert report["missing"] == ["two"]
    assert "two" in done.err
    assert "50.00" in cli("score", tmp_path / "ref.rttm", tmp_path / "hyp").out.splitlines()[-1]


def test_bad_input_to_the_command_gets_one_line(cli, tmp_path):
    path = tmp_path / "ref.rttm"
    path.write_text(
        "SPEAKER a 1 0 1 <NA> <NA> A <NA> <NA>\nSPEAKER a 1 x 1 <NA> <NA> A <NA> <NA>\n"
    )
    cli("score", path, path).fails_with("ref.rttm", "line 2")
    cli("score", tmp_path / "absent", path).fails_with("absent")
