"""A recording has one identity: its path below the folder given."""

import csv

import pytest
import soundfile

import diarist
from diarist import Diarization, Turn
from tests.support import RATE


def save(path, seconds, name=None):
    Diarization([Turn(0, seconds, "Ana")], name=name or path.stem).save(path)


def talk_times(done):
    return {
        row["recording"]: float(row["talk_seconds"])
        for row in csv.DictReader(done.out.splitlines())
    }


def test_one_stem_in_two_folders_stays_two_recordings(cli, tmp_path, speech):
    for day, seconds in (("mon", 4), ("tue", 3)):
        (tmp_path / "in" / day).mkdir(parents=True)
        soundfile.write(tmp_path / "in" / day / "call.wav", speech[: seconds * RATE], RATE)
        save(tmp_path / "truth" / day / "call.rttm", seconds)
    assert cli("diarize", tmp_path / "in", "-o", tmp_path / "out").status == 0
    assert (tmp_path / "out/tue/call.rttm").read_text().split()[1] == "tue/call"
    for folder in ("in", "out"):
        found = talk_times(cli("stats", tmp_path / folder, "--format", "csv"))
        assert found == pytest.approx({"mon/call": 3.5, "tue/call": 2.5}, abs=0.3)
    report = diarist.score(tmp_path / "truth", tmp_path / "out")
    assert {name: found.speech for name, found in report.files.items()} == {
        "mon/call": 4,
        "tue/call": 3,
    }
    assert report.pooled.der < 20


def test_linked_folders_are_followed_once_and_two_suffixes_are_two_recordings(
    cli, tmp_path, speech
):
    for name in ("in/x.wav", "in/x.flac", "elsewhere/y.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(tmp_path / name, speech[:RATE], RATE)
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "in")
    batch = diarist.process(diarist.EventFinder(), tmp_path / "in")
    assert [result.name for result in batch.results] == ["linked/y", "x.flac", "x.wav"]


def test_results_in_mixed_formats_count_once_each(cli, tmp_path):
    for name, seconds in (
        ("a.json", 1),
        ("a.rttm", 1),
        ("b.rttm", 2),
        ("c.TextGrid", 3),
        ("d.tsv", 4),
    ):
        save(tmp_path / name, seconds)
    (tmp_path / "diarist-failures.tsv").write_text("input\tcause\nx.wav\tthe file is empty\n")
    done = cli("stats", tmp_path, "--format", "csv")
    assert (talk_times(done), done.err) == ({"a": 1, "b": 2, "c": 3, "d": 4}, "")


def test_notes_beside_results_are_named_and_a_damaged_result_fails(cli, tmp_path):
    save(tmp_path / "a.json", 1)
    (tmp_path / "README.txt").write_text("Interviews from May")
    done = cli("stats", tmp_path, "--format", "csv")
    assert (done.status, talk_times(done), "README.txt" in done.err) == (0, {"a": 1}, True)
    (tmp_path / "b.json").write_text('{"turns": [')
    done = cli("stats", tmp_path, "--format", "csv")
    assert (done.status, talk_times(done), "b.json" in done.err) == (1, {"a": 1}, True)


def test_two_single_recordings_are_compared_whatever_their_names(tmp_path):
    save(tmp_path / "a.rttm", 10)
    save(tmp_path / "b.rttm", 9)
    assert diarist.score(tmp_path / "a.rttm", tmp_path / "b.rttm").pooled.der == pytest.approx(10)


def test_a_bare_name_pairs_with_a_path_only_if_there_is_one_such(tmp_path):
    truth = [Diarization([Turn(0, 10, "Ana")], name=name) for name in ("one", "two", "mon/three")]
    for name in ("mon/one", "mon/two", "tue/two", "tue/three"):
        save(tmp_path / f"{name}.rttm", 10)
    assert diarist.score(truth, tmp_path).missing == ("two", "mon/three")
