"""Splitting into a dataset, and splitting twice into one folder."""

import csv
import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile

import diarist
from diarist import Diarization, Event, Segment, Turn, Word
from diarist.api.series import Series
from diarist.core.errors import DiaristError
from tests.support import EXAMPLE, RATE, hiss, key_tones, said_by, sine
from training import augment, synthesis

TALK = Diarization([Turn(0, 2, "Ana"), Turn(2, 4, "Ben"), Turn(4, 6, "Ana")], name="talk")


def rows(folder):
    with (folder / "manifest.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def times(folder):
    return [(float(row["start"]), float(row["end"])) for row in rows(folder)]


def files(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("[!.]*") if p.is_file())


def phrases(*seconds, pause=0.2):
    """Sounds of these lengths, each followed by a pause."""
    samples = np.concatenate([part for s in seconds for part in (sine(150, s), hiss(pause, 0))])
    return samples + hiss(len(samples) / RATE)


def split(samples, folder, result, **options):
    return diarist.split(samples, folder, result, sample_rate=RATE, mode="turns", **options)


@pytest.mark.parametrize("seed", range(4))
def test_long_turns_are_cut_at_pauses_and_nothing_is_lost(tmp_path, seed):
    lengths = np.random.default_rng(seed).uniform(1, 2.5, 12).round(2)
    ends = np.cumsum(lengths + 0.2) - 0.2
    whole = Diarization([Turn(0, ends[-1], "Ana")])
    split(phrases(*lengths), tmp_path, whole, min_seconds=1, max_seconds=6)
    found = np.array(times(tmp_path))
    assert all(1 <= end - start <= 6 for start, end in found)
    assert all(((ends <= end + 1e-6) & (end < ends + 0.2)).any() for end in found[:, 1])
    for start, end in zip(ends - lengths, ends, strict=True):
        assert ((found[:, 0] <= start + 1e-6) & (found[:, 1] >= end - 1e-6)).any()


def test_clips_keep_clear_of_others_and_of_doubt(tmp_path):
    turns = [Turn(0, 10.8, "Ana", 0.99), Turn(5, 5.4, "Ben", 0.99), Turn(11, 15, "Ben", 0.5)]
    result = Diarization(turns, [Event(10.2, 10.3, "dtmf")])
    split(phrases(*[2] * 7), tmp_path, result, min_confidence=0.9)
    assert times(tmp_path) == [pytest.approx(s, abs=0.1) for s in [(0, 4.2), (6.6, 8.6)]]
    with pytest.raises(DiaristError, match="no confidence"):
        split(phrases(6), tmp_path / "other", TALK, min_confidence=0.9)


def test_silence_is_trimmed_and_a_long_one_ends_a_clip(tmp_path):
    split(phrases(2, 2, pause=1), tmp_path, Diarization([Turn(0, 6, "Ana")]), min_seconds=1)
    assert times(tmp_path) == [pytest.approx(s, abs=0.07) for s in [(0, 2), (3, 5)]]


def test_speech_over_music_is_left_out(tmp_path, speech, truth):
    voice = augment.at_level(np.concatenate(said_by("Linda", speech, truth)), -26)[: 10 * RATE]
    music = augment.at_level(synthesis.band(np.random.default_rng(77), len(voice)), -38)
    result = Diarization([Turn(0, 10, "Linda"), Turn(13, 23, "Linda")])
    split(np.concatenate([voice + music, hiss(3), voice]), tmp_path, result, skip_music=True)
    assert min(times(tmp_path))[0] >= 13
    assert sum(end - start for start, end in times(tmp_path)) > 7


def test_the_listings_describe_the_audio(cli, tmp_path):
    samples = np.concatenate([sine(300, 4.5, 44_100), key_tones("5", 0.2, 1.3, 44_100)])
    soundfile.write(tmp_path / "talk.wav", np.column_stack([samples, -samples]), 44_100)
    words = [Word(f" w{i}", i, i + 1, name) for i, name in enumerate(["Ana"] * 2 + ["Ben"] * 2)]
    segments = [Segment(0, 2, tuple(words[:2]), "Ana"), Segment(2, 4, tuple(words[2:]), "Ben")]
    TALK.replace(segments=segments, language="en").save(tmp_path / "talk.json")
    out = tmp_path / "out"
    options = ["--mode", "turns", "--sample-rate", 8000, "--speaker", "ana", "--mono"]
    arguments = ["split", tmp_path / "talk.wav", tmp_path / "talk.json", "-o", out, *options]
    assert cli(*arguments, "--format", ".FLAC").status == 0
    assert list(rows(out)[0])[:4] == ["clip", "start", "end", "speaker"]
    assert [(row["speaker"], row["text"]) for row in rows(out)] == [("Ana", "w0 w1"), ("Ana", "")]
    hub, recordings, supervisions = (
        list(map(json.loads, (out / f"{name}.jsonl").read_text().splitlines()))
        for name in ("metadata", "recordings", "supervisions")
    )
    assert [row["file_name"] for row in hub] == ["Ana/00001.flac", "Ana/00002.flac"]
    for recording, supervision in zip(recordings, supervisions, strict=True):
        audio, rate = soundfile.read(recording["sources"][0]["source"])
        assert (rate, audio.shape) == (recording["sampling_rate"], (recording["num_samples"],))
        assert (rate, supervision["duration"], supervision["speaker"]) == (8000, 2, "Ana")
        assert audio[200:1000].std() == pytest.approx(0.14, abs=0.01)
    assert abs(audio[4000:5600]).max() < 1e-3  # the key


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--max-seconds", 5], "turns"),
        (["--mode", "turns", "--min-seconds", 5, "--max-seconds", 4], "max_seconds"),
        (["--min-confidence", 90], "0 to 1"),
        (["--sample-rate", 16], "hertz"),
        (["--speaker", "Lynda"], "Linda"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(cli, tmp_path, options, cause):
    out = tmp_path / "out"
    cli("split", EXAMPLE, EXAMPLE.with_suffix(".rttm"), "-o", out, *options).fails_with(cause)
    assert not out.exists()


@pytest.mark.parametrize("given", [False, True])
def test_a_person_has_one_label_across_a_folder(cli, tmp_path, speech, truth, given):
    linda, john = (np.concatenate(said_by(name, speech, truth)) for name in ("Linda", "John"))
    shows, half = tmp_path / "shows", 4 * RATE
    episodes = {"1": [linda[:half], john[:half]], "2/1": [john[-half:], linda[-half:]]}
    for name, (first, second) in episodes.items():
        (path := shows / f"{name}.wav").parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.concatenate([first, hiss(1), second]), RATE)
        turns = [Turn(0, 4, "SPEAKER_00"), Turn(5, 9, "SPEAKER_01")]
        Diarization(turns, name="1").save(tmp_path / "turns" / f"{name}.json")
    (shows / "bad.wav").write_text("no")
    out = shows / "clips"
    arguments = ["split", shows, *[tmp_path / "turns"] * given, "-o", out, "--mode", "turns"]
    cli(*arguments, "--min-seconds", 1).fails_with("bad.wav")
    assert "bad.wav" in (out / "diarist-failures.tsv").read_text()
    assert {(row["recording"], float(row["start"]) < 4, row["speaker"]) for row in rows(out)} == {
        ("1", True, "SPEAKER_00"),
        ("1", False, "SPEAKER_01"),
        ("2/1", True, "SPEAKER_01"),
        ("2/1", False, "SPEAKER_00"),
    }
    (shows / "bad.wav").unlink()
    assert cli(*arguments, "--speaker", "SPEAKER_01", "--overwrite").status == 0
    assert {name.rpartition("/")[0] for name in files(out)} == {
        "",
        "1/SPEAKER_01",
        "2/1/SPEAKER_01",
    }
    assert [path.name for path in out.glob("*diarist*")] == [".diarist-files.jsonl"]


def test_a_folder_that_was_stopped_is_not_diarized_again(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / "shows").mkdir(exist_ok=True)
        soundfile.write(tmp_path / f"shows/{name}.wav", phrases(6), RATE)
        TALK.replace(name=name).save(tmp_path / f"turns/{name}.rttm")
    arguments = tmp_path / "shows", tmp_path / "out", tmp_path / "turns"
    with pytest.raises(DiaristError, match="it has Ana, Ben"):
        diarist.split(*arguments, speaker="Anna")
    travelled = pickle.loads(pickle.dumps(Series(result=arguments[2])))  # as it does to Dask
    assert travelled.work(tmp_path / "shows/a.wav", "a").result.speakers == ("Ana", "Ben")
    monkeypatch.setattr(Series, "work", None)
    diarist.split(*arguments, speaker="Ana")
    assert files(tmp_path / "out") == ["a/Ana.wav", "b/Ana.wav"]
    monkeypatch.undo()
    with pytest.raises(DiaristError, match="none of its recordings"):
        diarist.split(*arguments, min_confidence=0.5, overwrite=True)
    assert files(tmp_path / "out") == ["a/Ana.wav", "b/Ana.wav"]


@pytest.fixture
def again(tmp_path):
    """Splits a second time, and another way, into a folder of clips."""
    split(phrases(6), tmp_path, TALK)

    def call(source=None, **options):
        source, rate = (phrases(6), RATE) if source is None else (source, None)
        turns = Diarization([Turn(0, 1, "Cy")])
        return diarist.split(source, tmp_path, turns, sample_rate=rate, **options)

    return call


def test_a_second_split_deletes_the_first_and_nothing_else(tmp_path, again):
    for name in ("README.md", "Ana/mine.wav"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(DiaristError, match="--overwrite"):
        again()
    again(overwrite=True)
    assert files(tmp_path) == ["Ana/mine.wav", "Cy.wav", "README.md"]
    assert not (tmp_path / "Ben").exists()


@pytest.mark.parametrize("name", ["manifest.csv", "Ben/00001.wav", "SPEAKER_03.wav"])
def test_an_edited_or_unlisted_file_stops_it_before_anything_is_touched(tmp_path, again, name):
    with (tmp_path / name).open("ab") as file:
        file.write(b"edited")
    before = files(tmp_path)
    with pytest.raises(DiaristError, match=f"{name}: would be left"):
        again(overwrite=True)
    assert files(tmp_path) == before


def test_the_source_in_the_folder_is_never_deleted(tmp_path, again):
    with pytest.raises(DiaristError, match=r"00001\.wav: would be left"):
        again(tmp_path / "Ben/00001.wav", overwrite=True)
    shutil.copy(tmp_path / "Ben/00001.wav", tmp_path / "Cy.wav")
    with pytest.raises(DiaristError, match="is an input"):
        again(tmp_path / "Cy.wav", overwrite=True)
    again(shutil.move(tmp_path / "Cy.wav", tmp_path / "talk.wav"), overwrite=True)
    assert files(tmp_path) == ["Cy.wav", "talk.wav"]


@pytest.mark.parametrize("name", ["fsync", "replace"])
def test_a_killed_split_is_cleared_away(tmp_path, again, name):
    """It dies with its second file half written, or just after that has got its name."""
    script = f"""
import itertools, os, diarist
real, calls = os.{name}, itertools.count(1)
def dying(*arguments):
    real(*arguments)
    if next(calls) == 2:
        os._exit(9)
os.{name} = dying
diarist.split({str(EXAMPLE)!r}, {str(tmp_path)!r}, {str(EXAMPLE.with_suffix(".rttm"))!r},
              overwrite=True)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert "manifest.csv" not in files(tmp_path)
    again(overwrite=True)
    assert sorted(os.listdir(tmp_path)) == [".diarist-files.jsonl", "Cy.wav"]
