"""Dask on loopback, with the scheduler and workers lost or badly installed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

import diarist
from diarist import DiaristError
from diarist.batch import cluster
from tests.support import RATE, free_port, running, wait_until

DASK = Path(sys.executable).parent / "dask"
LOCAL = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture(scope="module")
def without_diarist(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("bare") / "diarist").mkdir()
    (folder / "__init__.py").write_text("raise ModuleNotFoundError(\"No module named 'diarist'\")")
    return os.environ | {"PYTHONPATH": str(folder.parent)}


@pytest.fixture
def scheduler(without_diarist):
    port = free_port()
    command = [DASK, "scheduler", "--port", port, *LOCAL]
    with running(command, env=without_diarist, stderr=subprocess.DEVNULL) as process:
        yield process, f"127.0.0.1:{port}"


def worker(address, **options):
    command = [DASK, "worker", address, "--nthreads", 1, "--no-nanny", *LOCAL]
    return running(command, stderr=subprocess.DEVNULL, **options)


@pytest.fixture
def calls(tmp_path, speech):
    (folder := tmp_path / "calls").mkdir()
    for index in range(8):
        soundfile.write(folder / f"{index}.wav", speech[: 4 * RATE], RATE)
    return folder


def test_workers_do_every_task_and_forget_a_removed_person(scheduler, calls, people, tmp_path):
    from distributed import Client

    _, address = scheduler
    clip = calls / "0.wav"
    with worker(address):
        for task in (diarist.Diarizer(known=people), diarist.ChangeFinder(), diarist.Linker()):
            here, there = (diarist.process(task, clip, scheduler=s) for s in (None, address))
            assert task.dumps(there.results, "json") == task.dumps(here.results, "json")
        diarist.redact(clip, tmp_path / "safe.wav", scheduler=address)
        assert (soundfile.read(tmp_path / "safe.wav")[0] == soundfile.read(clip)[0]).all()

        for expected in ("Linda", "SPEAKER_00"):
            batch = diarist.process(diarist.Diarizer(known=people), clip, scheduler=address)
            assert batch.results[0].speakers == (expected,)
            if expected == "Linda":
                diarist.remove_speaker(people, "Linda")
        with Client(address, set_as_default=False) as client:
            wait_until(lambda: not any(client.has_what().values()))


def test_a_worker_without_diarist_gets_one_line(cli, scheduler, calls, without_diarist):
    with worker(scheduler[1], env=without_diarist):
        cli("events", calls, "--scheduler", scheduler[1]).fails_with("lacks a package", "diarist")


@pytest.mark.parametrize(
    ("lost", "cause"), [("scheduler", "no longer answers"), ("worker", "no worker")]
)
def test_the_client_does_not_wait_for_ever(scheduler, calls, monkeypatch, lost, cause):
    process, address = scheduler
    with worker(address) as only_worker:

        def lose(_):
            monkeypatch.setattr(cluster, "ANSWER_SECONDS", 2)
            monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 2)
            (process if lost == "scheduler" else only_worker).kill()

        with pytest.raises(DiaristError, match=cause):
            diarist.process(diarist.EventFinder(), calls, scheduler=address, on_result=lose)
