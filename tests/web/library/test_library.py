"""The library through its routes, starting from the stored sample of version 1."""

import io
import sqlite3
from contextlib import closing, contextmanager

import docx
import numpy as np
import pytest
import soundfile
from fastapi.testclient import TestClient

import diarist
from diarist.audio import read_samples
from diarist.core.errors import ModelUnavailableError
from diarist.web.library import models
from diarist.web.library.app import create_app
from diarist.web.library.exports import export_formats
from diarist.web.library.recordings import Recordings
from tests.page.support import NASTY, SAMPLE, sample_library
from tests.support import RATE, hiss, key_tones, wait_until

ONE = f"/library/recordings/{next((SAMPLE / 'recordings').iterdir()).name}"


@contextmanager
def opened(folder):
    with closing(Recordings(folder)) as recordings:
        app = create_app(recordings, models.Models(recordings.people))
        with TestClient(app, "http://localhost") as client:
            yield client


@pytest.fixture
def folder(tmp_path):
    return sample_library(tmp_path)


@pytest.fixture
def client(folder):
    with opened(folder) as client:
        yield client


def finished(client, path):
    return wait_until(
        lambda: (entry := client.get(path).json())["state"] not in ("waiting", "working") and entry
    )


def add(client, samples, **task):
    soundfile.write(wav := io.BytesIO(), samples, RATE, format="WAV")
    answer = client.post("/library/recordings", params=task, files={"file": ("a.wav", wav)})
    return f"/library/recordings/{answer.json()['id']}"


def state(client, path=ONE):
    return client.get(f"{path}/draft").json()["state"]


def save(client, name, item, revision=None, key="a"):
    revision = revision or client.get(ONE).json()["revision"]
    puts = [{"list": name, "id": item["id"], "after": item}]
    return client.patch(f"{ONE}/draft", json={"id": key, "revision": revision, "puts": puts})


def hits(client, query):
    return client.get("/library/search", params={"q": query}).json()["hits"]


def test_a_library_of_version_1_opens_whole(client):
    [entry] = client.get("/library/recordings").json()
    assert (entry["name"], entry["people"]) == ("Garden committee", ["Linda", "John", "Speaker 3"])
    assert [step["label"] for step in state(client)["steps"]] == ["renaming", "renaming", "typing"]
    assert len(state(client)["turns"]) == 7
    assert "John: Yes, please. Two panes cracked" in client.get(f"{ONE}/export/txt").text
    assert len(read_samples(client.get(f"{ONE}/audio").content)) / RATE == pytest.approx(33.5, 0.01)
    assert client.get("/library/people").json() == [{"name": "Linda", "clips": 1}]
    assert hits(client, "two panes")[0]["speaker"] == "John"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 2", "newer"), ("PRAGMA user_version = 0", "another")],
)
def test_a_database_that_is_not_ours_to_change_is_refused(cli, folder, statement, cause):
    with closing(sqlite3.connect(folder / "library.sqlite")) as connection:
        connection.execute(statement)
    cli("app", "--library", folder, "--no-browser").fails_with("library.sqlite", cause)


def test_a_second_start_opens_the_first(cli, client, folder, monkeypatch):
    (folder / "library.address").write_text("http://127.0.0.1:1")
    monkeypatch.setattr("webbrowser.open", (shown := []).append)
    cli("app", "--library", folder, "--no-browser").fails_with("has this library open")
    assert (cli("app", "--library", folder).status, shown) == (0, ["http://127.0.0.1:1"])


def test_a_stale_save_is_refused_and_a_repeated_one_is_not(client):
    first, revision = state(client)["speakers"][0], client.get(ONE).json()["revision"]
    for name, key, status in ("Ann", "a", 204), ("Ann", "a", 204), ("Bo", "b", 409):
        assert save(client, "speakers", first | {"name": name}, revision, key).status_code == status
    assert client.get(ONE).json()["people"][0] == "Ann"


def test_a_save_that_could_not_be_opened_again_changes_nothing(client):
    before = state(client)
    turn, speaker = before["turns"][0], before["speakers"][0]
    for name, item in [
        ("turns", turn | {"speaker": "nobody"}),
        ("turns", turn | {"end": -1}),
        ("paragraphs", turn),
        ("speakers", speaker | {"name": "John"}),
    ]:
        assert save(client, name, item).status_code == 422
    assert state(client) == before


def test_search_finds_phrases_people_and_names_with_their_times(client):
    paragraph = state(client)["paragraphs"][0]
    for word, text in zip(paragraph["words"], ["Zoë’s", " 你", "好。"], strict=False):  # noqa: RUF001
        word["text"] = text
    save(client, "paragraphs", paragraph)
    for query, index in ("zoe's", 0), ("你好", 1), ("GREENHOUSE ro", None), ("the greenh", 9):
        times = [hit["time"] for hit in hits(client, query)]
        assert times == ([] if index is None else [paragraph["words"][index]["start"]]), query
    assert [hit["text"] and hit["text"][1] for hit in hits(client, "john")] == [None, "John."]
    assert [hit["speaker"] for hit in hits(client, "garden")] == [None]
    for query in "morning", '"', "a OR b*", "NEAR(", " ", "\0", "-":
        assert hits(client, query) == []


@pytest.mark.parametrize("format", export_formats())
def test_every_export_has_the_edits(client, format):
    save(client, "speakers", state(client)["speakers"][0] | {"name": "Zelda"})
    client.patch(ONE, json={"name": f"{NASTY}\r\nX: y"})
    answer = client.get(f"{ONE}/export/{format}")
    text = answer.text
    if format == "docx":
        text = " ".join(p.text for p in docx.Document(io.BytesIO(answer.content)).paragraphs)
    assert "Zelda" in text
    assert ("panes" in text) == (format != "rttm")
    assert "pains" not in text
    assert format not in ("html", "page") or NASTY not in text
    assert not set(answer.headers["content-disposition"]) & set("<>/\r\n")


def test_deleting_leaves_no_audio_and_no_word(client, folder):
    assert b"greenhouse" in (folder / "library.sqlite").read_bytes()
    assert client.delete(ONE).status_code == 204
    assert client.get(f"{ONE}/audio").status_code == 404
    assert not any((folder / "recordings").iterdir())
    stored = (folder / "library.sqlite").read_bytes()
    assert not any(word in stored for word in (b"nhouse", b"omatoes", b"Garden", b"John"))


def test_another_count_keeps_words_and_names_and_can_be_undone(client):
    def words():
        return [
            (w["text"].strip(), w["start"]) for p in state(client)["paragraphs"] for w in p["words"]
        ]

    said = words()
    client.post(f"{ONE}/task", json={"speakers": 4})
    people = finished(client, ONE)["people"]
    assert (len(people), people[:2], words()) == (4, ["Linda", "John"], said)
    assert state(client)["steps"][-1]["label"] == "finding the speakers again"


def test_a_remembered_voice_names_later_recordings_until_it_is_forgotten(client, folder, speech):
    john = {"recording": ONE.split("/")[-1], "speaker": state(client)["speakers"][1]["id"]}
    assert client.post("/library/people", json=john).status_code == 204
    assert finished(client, add(client, speech[: 11 * RATE]))["people"] == ["Linda", "John"]
    for name in "John", "Linda":
        client.delete("/library/people", params={"name": name})
    assert finished(client, add(client, speech[: 11 * RATE]))["people"] == [
        "Speaker 1",
        "Speaker 2",
    ]
    assert not any((folder / "people").iterdir())


def test_what_went_wrong_is_said_plainly(client, folder, speech):
    assert finished(client, add(client, np.zeros(RATE)))["note"] == "no speech was found"
    assert "asked for 20" in finished(client, add(client, speech[: 3 * RATE], speakers=20))["note"]
    key = client.post("/library/recordings", content=b"hello").json()["id"]
    entry = finished(client, f"/library/recordings/{key}")
    assert entry["state"] == "failed"
    assert entry["note"].startswith("not audio")
    refused = client.post("/library/recordings?transcribe=true&language=xx", content=b"")
    assert "unknown language" in refused.json()["detail"]


def test_with_no_speech_model_there_are_turns_and_a_reason(client, speech, monkeypatch):
    def unavailable(_):
        raise ModelUnavailableError("no network")

    monkeypatch.setattr(models, "load_recogniser", unavailable)
    entry = finished(client, path := add(client, speech[: 5 * RATE], transcribe=True))
    assert "no words, because the speech model could not be loaded: no network" in entry["note"]
    assert len(state(client, path)["turns"]) == 1


def test_without_the_extra_the_page_says_why_there_are_no_words(folder, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda _: None)
    with opened(folder) as client:
        assert "installed without its" in client.get("/").text
        assert client.post(f"{ONE}/task", json={"transcribe": True}).status_code == 422


def test_work_can_be_cancelled_and_goes_on_after_a_restart(folder, speech):
    with opened(folder) as client:
        paths = [add(client, speech) for _ in range(2)]
        client.delete(f"{paths[0]}/task")
    with opened(folder) as client:
        assert [finished(client, path)["state"] for path in paths] == ["cancelled", "done"]
        client.put(f"{paths[0]}/task")
        assert len(finished(client, paths[0])["people"]) == 3


def test_no_key_tone_is_played(client, speech):
    tones = [speech[: 4 * RATE], hiss(0.3), key_tones("4111", seconds=0.2), hiss(1)]
    finished(client, path := add(client, np.concatenate(tones)))
    heard = read_samples(client.get(f"{path}/audio").content)
    assert abs(heard[round(4.35 * RATE) :]).max() < 0.02 < abs(heard[: 4 * RATE]).max()


def test_another_site_is_refused(client):
    for headers in (
        {"Origin": "http://localhost:1"},
        {"Host": "elsewhere.example"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "audio"},
    ):
        for method, path in ("GET", f"{ONE}/audio"), ("DELETE", ONE):
            assert client.request(method, path, headers=headers).status_code == 403


def test_the_json_export_opens_as_a_result(client, tmp_path):
    (path := tmp_path / "a.json").write_bytes(client.get(f"{ONE}/export/json").content)
    result = diarist.load(path)
    assert (result.language, result.speakers[1], result.words[0].text) == ("en", "John", "Good")
