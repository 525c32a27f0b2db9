"""Idle connections, and more work than the framework has threads."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest
from websockets.sync.client import connect

from tests.support import free_port, running, wait_until

CROWD = 45
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
# The service with little patience, and with work that lasts until the file `go` is there.
SERVICE = """
import os, time
from diarist.web import limits
limits.IDLE_SECONDS = 1
from diarist.api.live import Stream
from diarist.cli import main
from diarist.results.diarization import Diarization
from diarist.web import live, work
live.IDLE_SECONDS = 60

def held(result):
    def wait(*_):
        while not os.path.exists("go"):
            time.sleep(0.2)
        return result
    return wait

work.Engine.run, Stream.close = held((Diarization([]), None)), held([])
main()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("connections")


@pytest.fixture(scope="module")
def port(folder):
    options = ["--port", port := free_port(), "--state", folder / "state"]
    options += ["--max-requests", CROWD, "--max-streams", CROWD]
    command = [sys.executable, "-c", SERVICE, "serve", *options]
    with running(command, stderr=subprocess.PIPE, cwd=folder) as process:
        assert any(b"serving on" in line for line in process.stderr)
        yield port


@pytest.mark.parametrize(
    ("opening", "dribble"),
    [
        (b"", b""),
        (HEALTH[:-2] + b"X: ", b"x"),
        (HEALTH, b""),
        (HEALTH + HEALTH[:-2] + b"X: ", b"x"),
        (b"POST /v1/diarize HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n", b""),
        (b"POST /none HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\n", b"x"),
    ],
    ids=["silent", "slow head", "idle after", "slow second head", "no body", "refused body"],
)
def test_a_connection_that_makes_no_request_is_dropped(port, opening, dribble):
    def dropped():
        try:
            connection.sendall(dribble)
            with suppress(TimeoutError):
                return connection.recv(9999) == b""
        except ConnectionError:
            return True
        return False

    with socket.create_connection(("127.0.0.1", port), timeout=0.2) as connection:
        connection.sendall(opening)
        wait_until(dropped, 25)


def test_the_limits_hold_above_forty_and_the_service_still_answers(port, folder):
    address = f"http://127.0.0.1:{port}"
    with ThreadPoolExecutor(CROWD) as pool, ExitStack() as stack:
        client = stack.enter_context(httpx.Client(base_url=address, timeout=60))
        stack.callback((folder / "go").touch)
        job = client.post("/v1/jobs", content=b"x").json()["id"]
        for _ in range(CROWD):
            stack.enter_context(live := connect(f"ws{address[4:]}/v1/live")).send("end")
        answers = [pool.submit(client.post, "/v1/diarize", content=b"x") for _ in range(CROWD)]
        wait_until(lambda: f"diarist_requests {CROWD}" in client.get("/metrics").text)
        time.sleep(1.5)  # those who wait for an answer are not idle
        assert client.post("/v1/diarize", content=b"x").status_code == 429
        assert client.get("/health").status_code == 200
        assert client.get(f"/v1/jobs/{job}").json()["state"] == "running"
        assert client.get(f"/v1/jobs/{job}/result").status_code == 409
        (folder / "go").touch()
        assert {answer.result().status_code for answer in answers} == {200}
        assert list(live) == []
