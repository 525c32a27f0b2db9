import json
import shutil

import numpy as np
import pytest
import soundfile

import diarist
from diarist import Diarization, Turn
from diarist.methods import TRACKERS
from diarist.models.hub import cache_folder
from diarist.pipeline import naming
from diarist.speakers.known import KnownFolder
from tests.support import EXAMPLE, RATE, hiss, key_tones, said_by


@pytest.mark.parametrize("voice_model", [None, "builtin"])
def test_the_known_get_names_and_the_rest_numbers(people, voice_model):
    found = diarist.diarize(EXAMPLE, known=people, voice_model=voice_model)
    assert found.speakers == ("Linda", "John", "SPEAKER_00")
    assert min(found.match_scores.values()) > 0.7


def test_two_speakers_never_share_a_name(people):
    assert len(diarist.diarize(EXAMPLE, known=people, speakers=5).speakers) == 5


def test_any_method_can_name(people):
    assert "John" in diarist.diarize(EXAMPLE, known=people, method="hdm", speakers=3).speakers


@pytest.mark.parametrize("method", TRACKERS)
def test_tracking_gives_a_known_name_or_other(cli, people, tmp_path, speech, truth, method):
    said = {name: np.concatenate(said_by(name, speech, truth) * 2) for name in ("John", "Linda")}
    soundfile.write(tmp_path / "talk.wav", np.concatenate(list(said.values())), RATE)
    change, end = np.cumsum([len(samples) / RATE for samples in said.values()]).tolist()
    Diarization([Turn(0, change, "John"), Turn(change, end, "Linda")], name="talk").save(
        tmp_path / "talk.rttm"
    )
    cli(
        "track",
        tmp_path / "talk.wav",
        "--known",
        people,
        "--method",
        method,
        "-o",
        tmp_path / "out.json",
    )
    assert set(diarist.load(tmp_path / "out.json").speakers) <= {"Linda", "John", "Other"}
    options = ["--metric", "identification", "--known", people, "--format", "json"]
    scored = cli("score", tmp_path / "talk.rttm", tmp_path / "out.json", *options)
    assert json.loads(scored.out)["identification_error"] < 20


def test_a_stranger_is_other(people):
    assert diarist.track(EXAMPLE, known=people).speakers == ("Linda", "John", "Other")


def test_identification_error_on_the_tracking_papers_kind_of_example():
    truth = Diarization(
        [Turn(0, 10, "Ana Lu"), Turn(10, 15, "stranger"), Turn(20, 25, "Ben")], duration=25
    )
    guess = Diarization([Turn(0, 12, "Ana_Lu"), Turn(12, 18, "Other"), Turn(20, 25, "Ana_Lu")])
    assert diarist.score_identification(
        truth, guess, ["Ana Lu", "Ben"]
    ).pooled.error == pytest.approx(28)
    assert diarist.score(truth, truth.rename({"Ben": "Cy"}), by_name=True).pooled.der == 25


def test_enrolling_a_stretch_or_a_speaker_from_a_result(cli, tmp_path, result):
    result.save(tmp_path / "talk.json")
    folder = tmp_path / "new"
    assert cli("enroll", folder, "Ana Lu", EXAMPLE, "--start", 19, "--end", 24.4).status == 0
    assert (
        cli(
            "enroll",
            folder,
            "Cy",
            EXAMPLE,
            "--result",
            tmp_path / "talk.json",
            "--speaker",
            "SPEAKER_02",
        ).status
        == 0
    )
    assert diarist.diarize(EXAMPLE, known=folder).speakers == ("Ana Lu", "SPEAKER_00", "Cy")
    listed = diarist.known_speakers(folder)
    assert [(p.name, p.clips, p.speech_seconds) for p in listed] == [
        ("Ana Lu", 1, pytest.approx(5, abs=0.7)),
        ("Cy", 1, pytest.approx(8.3, abs=1)),
    ]


def test_enrolment_refuses_what_is_not_one_voice_and_says_when_it_is_known(cli, people, tmp_path):
    soundfile.write(tmp_path / "room.wav", hiss(5), RATE)
    assert "no speech" in cli("enroll", people, "Dee", tmp_path / "room.wav").err
    assert "3 people" in cli("enroll", people, "Dee", EXAMPLE).err
    assert not (people / "Dee").exists()
    assert "already enrolled as Linda" in cli("enroll", people, "Dee", EXAMPLE, "--start", 29).err


def test_key_tones_are_not_stored(tmp_path, speech, truth):
    samples = np.concatenate([said_by("John", speech, truth)[0], key_tones("1234")])
    stored = diarist.enroll(tmp_path, "John", samples, RATE)
    assert "dtmf" not in [event.kind for event in diarist.events(stored)]


@pytest.mark.parametrize(
    "name", ["../up", "/tmp/x", "a\\b", ".", "", "other", "SPEAKER_01", "nul", "a\nb"]
)
def test_a_name_is_never_a_path_or_reserved(cli, people, name):
    cli("enroll", people, name, EXAMPLE).fails_with()
    cli("known", people, "--rename", "John", name).fails_with()
    cli("known", people, "--remove", name, "--yes").fails_with()
    assert list(KnownFolder(people).clips()) == ["John", "Linda"]


def test_renaming_and_removing(cli, people, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: False)
    cli("known", people, "--rename", "John", "linda").fails_with("already")
    cli("known", people, "--remove", "Linda").fails_with("--yes")
    assert (
        cli("known", people, "--rename", "john", "Jo").status
        == cli("known", people, "--remove", "Linda", "--yes").status
        == 0
    )
    assert [path.name for path in people.iterdir()] == ["Jo.WAV"]
    assert cli("known", people).out.splitlines()[1].startswith("Jo ")


def test_the_cache_follows_content_is_private_and_forgets(people, tmp_path, monkeypatch):
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path / "cache"))
    described, describe = [], naming.describe_clip
    monkeypatch.setattr(
        naming, "describe_clip", lambda clip, voice: described.append(1) or describe(clip, voice)
    )
    before = sorted(people.rglob("*"))

    def names():
        return list(diarist.Diarizer(method="hdm", voice_model="builtin", known=people).people.rows)

    def cached_clips():
        return sum(len(np.load(path)["digests"]) for path in cache_folder().glob("known/*/*.npz"))

    assert (names(), names(), len(described), cached_clips()) == (
        ["John", "Linda"],
        ["John", "Linda"],
        3,
        3,
    )
    assert sorted(people.rglob("*")) == before
    assert (cache_folder() / "known").stat().st_mode & 0o077 == 0
    shutil.move(people / "Linda", people / "Lin")
    (people / "John.WAV").unlink()
    assert (names(), len(described), cached_clips()) == (["Lin"], 3, 2)
    diarist.remove_speaker(people, "Lin")
    assert cached_clips() == 0


def test_linking_gives_one_person_one_label(cli, tmp_path, speech):
    soundfile.write(tmp_path / "a.wav", speech[: round(10.8 * RATE)], RATE)
    soundfile.write(tmp_path / "b.wav", speech[round(24.4 * RATE) :], RATE)
    assert cli("link", tmp_path / "a.wav", tmp_path / "b.wav", "-o", tmp_path / "out").status == 0
    found = [diarist.load(tmp_path / "out" / f"{name}.rttm").speakers for name in "ab"]
    assert found == [("SPEAKER_00", "SPEAKER_01"), ("SPEAKER_02", "SPEAKER_00")]
    assert [one.speakers for one in diarist.link([tmp_path / "a.wav", tmp_path / "b.wav"])] == found
