import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import soundfile

import diarist
from diarist.batch import stores
from diarist.batch.ledger import FAILURES
from tests.support import COMMAND, RATE, free_port, listening, running, wait_until

PROGRAMS = Path(sys.executable).parent


@pytest.fixture(scope="module")
def archive(tmp_path_factory, speech):
    folder = tmp_path_factory.mktemp("calls")
    for index in range(24):
        (folder / f"day {index % 3}").mkdir(exist_ok=True)
        soundfile.write(
            folder / f"day {index % 3}" / f"{index // 3}.flac",
            speech[index * 9000 :][: 6 * RATE],
            RATE,
        )
    (folder / "notes.txt").write_text("not audio")
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".diarist" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def undisturbed(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    subprocess.run([*COMMAND, "diarize", archive, "-o", folder], check=True)
    return contents(folder)


def test_the_tree_is_mirrored(undisturbed):
    assert undisturbed.keys() == {
        f"day {day}/{index}.rttm" for day in range(3) for index in range(8)
    }


def test_a_rerun_skips_what_is_done_and_records_what_fails(cli, tmp_path, speech):
    source, out = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    soundfile.write(source / "a.wav", speech, RATE)
    (source / "b.wav").write_bytes(b"")
    assert cli("diarize", source, "-o", out).status == 1
    assert f"{source / 'b.wav'}\tthe file is empty" in (out / FAILURES).read_text()

    (out / "a.rttm").write_text("corrected by hand")
    soundfile.write(source / "b.wav", speech, RATE)
    assert cli("diarize", source, "-o", out).status == 0
    assert ((out / "a.rttm").read_text(), (out / FAILURES).exists()) == ("corrected by hand", False)

    assert "--overwrite" in cli("diarize", source, "-o", out, "--speakers", 1).err
    for options, speakers in [(["--speakers", 1], 1), ([], 3)]:
        assert cli("diarize", source, "-o", out, "--overwrite", *options).status == 0
        assert len(diarist.load(out / "a.rttm").speakers) == speakers


def test_a_batch_killed_at_random_moments_resumes(archive, undisturbed, tmp_path):
    command, moments = [*COMMAND, "diarize", archive, "-o", tmp_path], random.Random(0)
    for done in (1, 7, 13):
        with running(command):
            wait_until(lambda done=done: len(list(tmp_path.glob("*/*.rttm"))) >= done)
            time.sleep(moments.random() / 10)
    subprocess.run(command, check=True)
    assert contents(tmp_path) == undisturbed


def test_dask_with_a_worker_killed(archive, undisturbed, tmp_path):
    port, dask = free_port(), PROGRAMS / "dask"
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    worker = [dask, "worker", f"127.0.0.1:{port}", "--nthreads", 1, "--no-nanny", *local]
    with (
        running([dask, "scheduler", "--port", port, *local]),
        running(worker) as doomed,
        running(worker),
        running(
            [*COMMAND, "diarize", archive, "-o", tmp_path, "--scheduler", f"127.0.0.1:{port}"]
        ) as batch,
    ):
        wait_until(lambda: len(list(tmp_path.glob("*/*.rttm"))) >= 5)
        os.kill(doomed.pid, signal.SIGKILL)
        assert batch.wait(120) == 0
    assert contents(tmp_path) == undisturbed


def test_s3_in_and_out(archive, undisturbed, cli, monkeypatch):
    import s3fs

    port = free_port()
    for name, value in {
        "ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "ACCESS_KEY_ID": "a",
        "SECRET_ACCESS_KEY": "b",
        "EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    with running(
        [PROGRAMS / "moto_server", "-H", "127.0.0.1", "-p", port], stderr=subprocess.DEVNULL
    ):
        wait_until(lambda: listening(port))
        store = s3fs.S3FileSystem(use_listings_cache=False)
        store.mkdir("calls")
        for name in ("day 0/0.flac", "day 1/0.flac"):
            store.put_file(archive / name, f"calls/in/{name}")
        for marker in ("in/", "in/day 0/", "in/empty/", "out/"):  # as the AWS console makes folders
            store.call_s3("put_object", Bucket="calls", Key=marker)
        assert cli("diarize", "s3://calls/in", "-o", "s3://calls/out/").status == 0
        assert store.cat("calls/out/day 1/0.rttm") == undisturbed["day 1/0.rttm"]
        store.pipe("calls/out/day 1/0.rttm", b"corrected")
        assert cli("diarize", "s3://calls/in", "-o", "s3://calls/out/").status == 0
        assert store.cat("calls/out/day 1/0.rttm") == b"corrected"
        monkeypatch.setattr(stores, "_STALE_SECONDS", 2.5)
        with stores.store_at("s3://calls/out").held():
            cli("diarize", "s3://calls/in", "-o", "s3://calls/out/").fails_with("another run")
        assert cli("events", "s3://calls/in/day 0/0.flac").status == 0
        cli("events", "s3://calls/in/gone.wav").fails_with("s3://calls/in/gone.wav", "not found")
