"""The state folder: what is ours in it, older jobs, and a full disk."""

import json
import resource
import time

import httpx
import numpy as np
import pytest
import soundfile

from diarist import formats
from diarist.core.errors import DiaristError
from diarist.web.jobs.store import Record, Store
from tests.support import EXAMPLE, RATE, service
from tests.web.clients import finished, problem

AUDIO = EXAMPLE.read_bytes()


def old_job(state, job, status, files, **changes):
    """As the first release wrote it."""
    options = {
        "name": "conversation",
        "speakers": None,
        "min_speakers": None,
        "max_speakers": None,
        "exclusive": False,
        "min_pause": 0.6,
        "min_turn": 0.1,
        "start": 0.0,
        "end": None,
        "channels": "auto",
        "show_keys": False,
        "review": "review.html" in files,
    }
    record = {"id": job, "state": status, "progress": 0.0, "error": None, "options": options}
    record |= {"upload": "upload.opus", "attempts": 1, "changed_at": time.time(), **changes}
    (place := state / f"job-{job}").mkdir()
    for name, content in {**files, "job.json": json.dumps(record).encode()}.items():
        (place / name).write_bytes(content)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_old_jobs_are_taken_over_and_nothing_of_the_users_is_touched(tmp_path, result):
    done, running, expired, crashing, foreign, leftover = (digit * 32 for digit in "abcdef")
    text = formats.dumps([result], "json")
    old_job(tmp_path, foreign, "done", {"result.json": b"theirs"}, id="another")
    for name in ("job-interviews/upload.wav", f"job-{'1' * 32}/upload.wav", "jobs.sqlite3"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"theirs")
    theirs = files_in(tmp_path) | {tmp_path / f"job-{done}" / "notes.txt": b"theirs"}
    made = {"result.json": text.encode(), "review.html": b"<p>page"}
    old_job(tmp_path, done, "done", {**made, "notes.txt": b"theirs"})
    old_job(tmp_path, running, "running", {"upload.opus": AUDIO})
    old_job(tmp_path, expired, "done", made, changed_at=1.0)
    old_job(tmp_path, crashing, "running", {"upload.opus": AUDIO}, attempts=3)
    (ours := tmp_path / "diarist-jobs").joinpath(leftover).mkdir(parents=True)
    (ours / "jobs.sqlite3").touch()
    (ours / leftover / "upload").write_bytes(AUDIO)
    with service(tmp_path) as (_, address), httpx.Client(base_url=address) as client:
        assert "stopped each time" in finished(client, crashing)["error"]
        for job in done, running:
            assert finished(client, job)["state"] == "done"
            assert client.get(f"/v1/jobs/{job}/result").json() == json.loads(text)
        assert client.get(f"/v1/jobs/{done}/review").text == "<p>page"
        for job in done, running, crashing:
            assert client.delete(f"/v1/jobs/{job}").status_code == 204
        assert client.get(f"/v1/jobs/{expired}").status_code == 404
    assert sorted(path.name for path in ours.iterdir()) == ["jobs.sqlite3", "lock"]
    left = files_in(tmp_path)
    left.pop(tmp_path / "lock", None)
    assert {path: data for path, data in left.items() if ours not in path.parents} == theirs


def test_a_folder_that_is_in_use_or_not_ours_is_refused(tmp_path):
    (tmp_path / "a" / "diarist-jobs" / ("0" * 32)).mkdir(parents=True)
    with pytest.raises(DiaristError, match="not made by diarist"):
        Store(tmp_path / "a")
    first = Store(tmp_path / "b")
    with pytest.raises(DiaristError, match="another service"):
        Store(tmp_path / "b")
    assert first.records() == []


def test_changes_that_the_database_refuses_hold_and_are_saved_later(tmp_path):
    store, kept, deleted = Store(tmp_path), *(Record(n, "queued", "{}", "upload", 0) for n in "ab")
    store.add(kept)
    store.add(deleted)
    store._database.execute("PRAGMA query_only = ON")
    store.update(kept := kept._replace(state="done"))
    store.delete(deleted.id)
    assert (store.records(), store.get(deleted.id)) == ([kept], None)
    store._database.execute("PRAGMA query_only = OFF")
    store.save()
    assert store._database.execute("SELECT id, state FROM jobs").fetchall() == [("a", "done")]


def test_a_full_disk_is_a_507_at_every_step_and_the_service_recovers(tmp_path, speech):
    soundfile.write(silence := tmp_path / "silence.flac", np.zeros(420 * RATE, np.int16), RATE)
    soundfile.write(brief := tmp_path / "brief.ogg", speech[: 2 * RATE], RATE)
    with (
        service(state := tmp_path / "state") as (process, address),
        httpx.Client(base_url=address, timeout=90) as client,
    ):

        def leave_room(size):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        for room, path, body in [
            (1000, "/v1/diarize", {"content": AUDIO}),  # the upload
            (1000, "/v1/diarize", {"files": {"file": AUDIO}}),  # its copy out of the form
            (1000, "/v1/jobs", {"files": {"file": bytes(3 << 20)}}),  # the form's own spool
            (1 << 20, "/v1/diarize", {"content": silence.read_bytes()}),  # the decoded audio
            (1000, "/v1/jobs", {"content": b"x"}),  # the database
        ]:
            leave_room(room)
            response = client.post(path, **body)
            assert (response.status_code, "disk is full" in problem(response.content)) == (
                507,
                True,
            )
        leave_room(40_000)  # for all but the page
        job = client.post("/v1/jobs?review=true", content=brief.read_bytes()).json()["id"]
        assert "disk is full" in finished(client, job)["error"]
        assert {path.name for path in files_in(state)} == {"jobs.sqlite3", "lock"}
        leave_room(resource.RLIM_INFINITY)
        job = client.post("/v1/jobs?review=true", content=brief.read_bytes()).json()["id"]
        assert finished(client, job)["state"] == "done"
        process.kill()
        assert process.stderr.read() == b""
