import json
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import diarist
from diarist import formats
from diarist.core.declarations import declared
from diarist.core.options import RecordingOptions
from diarist.formats.json_result import live_records
from tests.support import EXAMPLE, RATE, service, wait_until
from tests.web.clients import finished, problem

AUDIO = EXAMPLE.read_bytes()
LIMITS = [
    "--max-upload-mb",
    "30",
    "--max-hours",
    "0.2",
    "--max-requests",
    "3",
    "--max-streams",
    "1",
    "--max-jobs",
    "2",
]


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("state")


@pytest.fixture(scope="module")
def client(state):
    with (
        service(state, *LIMITS) as (_, address),
        httpx.Client(base_url=address, timeout=90) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def long_audio(tmp_path_factory, speech):
    soundfile.write(path := tmp_path_factory.mktemp("long") / "long.wav", np.tile(speech, 18), RATE)
    return path


@pytest.mark.parametrize("format", formats.WRITABLE)
def test_an_upload_gets_the_python_result_in_any_format(client, result, format):
    response = client.post(
        "/v1/diarize", params={"format": format}, files={"file": ("../../conversation.opus", AUDIO)}
    )
    assert response.text == formats.dumps([result.replace(media=None)], format)


def test_no_result_shows_a_path_of_the_service(client, state):
    response = client.post("/v1/diarize?format=elan&end=3", content=AUDIO)
    assert (response.status_code, str(state) in response.text) == (200, False)


def test_options_come_in_the_query_or_the_form_with_times_in_any_spelling(client, diarizer):
    options = {"start": "0:00:02", "end": "0:12", "max_speakers": 2, "remove": ["music", "dtmf"]}
    expected = formats.dumps([diarizer(EXAMPLE, name="a", **options)], "rttm")
    options["format"] = "rttm"
    for where in ({"params": options}, {"data": {**options, "speakers": ""}}):
        assert (
            client.post("/v1/diarize", files={"file": ("a.opus", AUDIO)}, **where).text == expected
        )
    described = client.get("/openapi.json").json()["paths"]["/v1/diarize"]["post"]["parameters"]
    assert {p["name"] for p in described} == {*declared(RecordingOptions), "name", "format"}


def test_every_error_has_one_shape(client):
    def upload(path="/v1/diarize", **where):
        return client.post(path, files={"file": ("a.opus", AUDIO)}, **where)

    for response, status, cause in [
        (upload(data={"speakers": "0"}), 422, "speakers"),
        (upload(data={"speaker": "2"}), 422, "'speaker' is not an option"),
        (upload(data={"start": "soon"}), 422, "start: 'soon' is not a time"),
        (upload(data={"end": "3"}, params={"end": "4"}), 422, "twice"),
        (upload("/v1/jobs", data={"language": "en"}), 422, "without transcribe=true"),
        (upload(headers={"Origin": "null"}), 403, "origin"),
        (client.post("/v1/diarize", files={"audio": AUDIO}), 422, '"file"'),
        (client.post("/v1/diarize", headers={"Content-Type": "multipart/form-data"}), 400, "bound"),
        (client.get("/v1/jobs/x/result?format=mp3"), 422, "format"),
        (client.get("/v1/jobs/x"), 404, "no such job"),
        (client.get("/v2"), 404, "no such address"),
        (client.get("/v1/diarize"), 405, "Not Allowed"),
    ]:
        assert (response.status_code, cause in problem(response.content)) == (status, True)
    for path, status, cause in [
        ("v1/live?latency=99", 422, "latency"),
        ("v1/live?known=/", 422, "not an option"),
        ("v2", 404, "no such address"),
    ]:
        with pytest.raises(InvalidStatus, match=str(status)) as refusal:
            connect(f"ws://127.0.0.1:{client.base_url.port}/{path}")
        assert cause in problem(refusal.value.response.body)


def test_a_removed_person_is_never_named_again(tmp_path, people):
    with (
        service(tmp_path / "state", "--known", people) as (_, address),
        httpx.Client(base_url=address, timeout=90) as client,
    ):
        job = client.post("/v1/jobs?review=true", content=AUDIO).json()["id"]
        finished(client, job)
        assert "Linda" in client.get(f"/v1/jobs/{job}/result").text
        assert "Linda" in client.get(f"/v1/jobs/{job}/review").text
        shutil.rmtree(people / "Linda")
        for answer in (
            client.get(f"/v1/jobs/{job}/result"),
            client.post("/v1/diarize", content=AUDIO),
        ):
            assert ("Linda" in answer.text, "John" in answer.text) == (False, True)
            assert len(answer.json()["speakers"]) == 3
        assert client.get(f"/v1/jobs/{job}/review").status_code == 409


def test_bad_uploads_get_a_4xx_with_the_cause_and_are_deleted(client, state, tmp_path):
    soundfile.write(tmp_path / "long.flac", np.zeros(800 * RATE, np.int16), RATE)
    before = set(state.rglob("*"))
    for body, options, status, cause in [
        (b"minutes" * 99, {}, 422, "not audio"),
        (str(EXAMPLE).encode(), {}, 422, "not audio"),
        (AUDIO[:9999], {}, 422, "truncated"),
        (AUDIO, {"speakers": 2, "min_speakers": 3}, 422, "contradict"),
        (AUDIO, {"known": "/"}, 422, "known"),
        ((tmp_path / "long.flac").read_bytes(), {}, 413, "longer"),
        (iter([bytes(10**6)] * 31), {}, 413, "larger"),
    ]:
        response = client.post("/v1/diarize", content=body, params=options)
        assert (response.status_code, cause in response.text, str(state) in response.text) == (
            status,
            True,
            False,
        )
    assert set(state.rglob("*")) == before


def test_a_stalled_client_holds_up_nobody_and_a_stated_size_is_refused_at_once(client):
    def start(length):
        connection = socket.create_connection((client.base_url.host, client.base_url.port))
        connection.sendall(
            b"POST /v1/diarize HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length
        )
        return connection

    stalled = [start(1000) for _ in range(5)]
    assert client.post("/v1/diarize", content=AUDIO).status_code == 200
    with start(10**9) as huge:
        assert b" 413 " in huge.recv(99)
    for connection in stalled:
        connection.close()


def test_a_crowd_is_answered_correctly_or_refused(client, result):
    with ThreadPoolExecutor(10) as pool:
        answers = list(
            pool.map(
                lambda _: client.post("/v1/diarize?name=conversation", content=AUDIO), range(30)
            )
        )
    assert {answer.status_code for answer in answers} == {200, 429}
    assert {answer.text for answer in answers if answer.is_success} == {
        formats.dumps([result], "json")
    }
    assert 'diarist_errors_total{status="429"}' in client.get("/metrics").text


def test_jobs_have_progress_a_queue_limit_and_cancel(client, state, long_audio):
    first, second = (
        client.post("/v1/jobs", content=long_audio.read_bytes()).json()["id"] for _ in range(2)
    )
    assert client.post("/v1/jobs", content=AUDIO).status_code == 429
    assert client.get(f"/v1/jobs/{first}/result").status_code == 409
    assert client.delete(f"/v1/jobs/{second}").status_code == 204
    assert client.get(f"/v1/jobs/{second}").status_code == 404
    seen = []
    while (status := client.get(f"/v1/jobs/{first}").json())["state"] in ("queued", "running"):
        seen.append(status["progress"])
        time.sleep(0.02)
    assert seen == sorted(seen)
    assert 0.5 < seen[-1] < status["progress"] == 1
    assert finished(client, first)["state"] == "done"
    assert len(client.get(f"/v1/jobs/{first}/result").json()["speakers"]) == 3
    assert not list(state.rglob("upload*"))
    assert (
        "not audio"
        in finished(client, client.post("/v1/jobs", content=b"x" * 99).json()["id"])["error"]
    )


def test_a_job_survives_a_kill_and_then_expires(tmp_path, long_audio, diarizer):
    with service(tmp_path) as (_, address):
        job = httpx.post(f"{address}/v1/jobs?name=long", content=long_audio.read_bytes()).json()[
            "id"
        ]
    with (
        service(tmp_path, "--keep-hours", 0.001) as (_, address),
        httpx.Client(base_url=address) as client,
    ):
        assert finished(client, job)["state"] == "done"
        assert client.get(f"/v1/jobs/{job}/result?format=rttm").text == formats.dumps(
            [diarizer(long_audio)], "rttm"
        )
        wait_until(lambda: client.get(f"/v1/jobs/{job}").status_code == 404)
        assert not list(tmp_path.rglob(job))
        assert job.encode() not in next(tmp_path.rglob("*.sqlite3")).read_bytes()


def test_other_pages_are_kept_out(client):
    assert (
        client.get("/health", headers={"Origin": str(client.base_url).rstrip("/")}).status_code
        == 200
    )
    for headers in (
        {"Host": "rebound.example"},
        {"Origin": "https://page.example"},
        {"Origin": "null"},
    ):
        assert client.post("/v1/diarize", content=AUDIO, headers=headers).status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{client.base_url.port}/v1/live", origin="https://page.example")


def test_another_address_needs_a_token_and_a_token_is_checked(cli, tmp_path):
    cli("serve", "--host", "0.0.0.0").fails_with("token")
    with service(tmp_path, "--token", "sesame") as (_, address):
        statuses = [
            httpx.get(f"{address}/metrics", headers={"Authorization": f"Bearer {t}"}).status_code
            for t in ("x", "sesame")
        ]
    assert statuses == [401, 200]


def test_the_websocket_gives_what_a_stream_gives(client, speech, diarizer):
    samples = (speech[: 12 * RATE] * 32767).astype("<i2")
    address = f"ws://127.0.0.1:{client.base_url.port}/v1/live?latency=3"
    with connect(address) as live:
        with pytest.raises(InvalidStatus, match="429"):
            connect(address)
        for first in range(0, samples.nbytes, 9999):
            live.send(samples.tobytes()[first : first + 9999])
        live.send("end")
        received = [json.loads(message) for message in live]
    assert received == live_records(
        list(diarist.Stream(latency=3, diarizer=diarizer).run([samples])), []
    )


def test_the_service_keeps_to_its_openapi_description(client, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,"
    checks += "response_schema_conformance"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{client.base_url}/openapi.json",
    ]
    command += [
        "--checks",
        checks,
        "--max-examples",
        "12",
        "--seed",
        "1",
        "--phases",
        "coverage,fuzzing",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
