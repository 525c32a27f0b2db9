"""Live audio, the service and archives: `python -m benchmarks.serving [PART...]`."""

import resource
import shutil
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from multiprocessing import get_context

import httpx
import numpy as np
from websockets.sync.client import connect

import diarist
from benchmarks.suites import (
    DATA,
    SCRATCH,
    SUITES,
    command,
    long_recording,
    print_table,
    recordings,
    run_parts,
    timed,
)
from diarist import formats
from diarist.audio import load_recording, read_samples
from diarist.audio.encode import write_audio
from tests.support import service

CURVE_SECONDS = 60


@cache
def one_thread_diarizer():
    return diarist.Diarizer(threads=1)


def streamed(path, latency, seconds):
    """A latency of None is the offline method on the same stretch."""
    samples = read_samples(path)[: seconds * 16_000]
    if latency is None:
        return one_thread_diarizer()(samples, 16_000).replace(name=path.stem)
    stream = diarist.Stream(latency=latency, diarizer=one_thread_diarizer())
    return stream.joined(list(stream.run(np.array_split(samples, len(samples) // 16_000)))).replace(
        name=path.stem
    )


def live_table(latencies, seconds):
    paths = recordings(*SUITES)
    uem = {path.stem: [(0, seconds)] for path in paths}
    for path in (DATA / "eval").glob("*/*.uem"):
        uem |= {
            n: [(a, min(b, seconds)) for a, b in s if a < seconds]
            for n, s in formats.rttm.read_uem(path.read_text()).items()
        }

    def row(latency):
        results = dict(
            zip(
                paths,
                pool.map(streamed, paths, [latency] * len(paths), [seconds] * len(paths)),
                strict=True,
            )
        )
        reports = (
            diarist.score(DATA / "eval" / s, [results[p] for p in recordings(s)], uem=uem)
            for s in SUITES
        )
        ders = [report.pooled.der for report in reports]
        return [f"{latency} s" if latency else "offline", *ders, np.mean(ders)]

    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        print_table(["latency", *SUITES, "mean"], map(row, latencies))


def live():
    live_table([2, None], 9999)


def curve():
    """On the start of each recording alone, which is also where live diarization is hardest."""
    live_table([0.5, 1, 2, 5, 10, None], CURVE_SECONDS)


def endurance():
    """Ten hours through one stream at 10 s latency."""
    recording, stream = (
        load_recording(long_recording(36_000, 50)),
        diarist.Stream(latency=10, threads=1),
    )

    def hour(index):
        firsts = range(index * 3600 * 16_000, (index + 1) * 3600 * 16_000, 16_000)
        seconds = sum(
            timed(stream.feed, recording.read(first, first + 16_000)[0])[0] for first in firsts
        )
        return 1000 * seconds / 3600, round(
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 977
        )

    times, peaks = zip(*map(hour, range(10)), strict=True)
    print_table(
        ["hour", *map(str, range(1, 11))], [["ms a second of audio", *times], ["peak MB", *peaks]]
    )


def load():
    audio = long_recording(30, 2).read_bytes()
    pcm = (
        (read_samples(long_recording(600, 6))[: 120 * 16_000] * 32767)
        .astype("<i2")
        .reshape(120, -1)
    )
    expected = formats.dumps(
        [diarist.diarize(long_recording(30, 2)).replace(name="upload")], "json"
    )
    with (
        tempfile.TemporaryDirectory() as state,
        service(state) as (_, address),
        ThreadPoolExecutor(20) as pool,
        httpx.Client(timeout=600) as client,
    ):

        def upload(_):
            answer = client.post(f"{address}/v1/diarize", content=audio)
            return "right" if answer.text == expected else answer.status_code

        def stream(_):
            with connect(f"ws{address[4:]}/v1/live", max_queue=None, ping_interval=None) as socket:
                for second in pcm:
                    socket.send(second.tobytes())
                socket.send("end")
                return len(list(socket))

        answers = Counter(pool.map(upload, range(200)))
        seconds, _ = timed(lambda: list(pool.map(stream, range(20))))
    rows = [
        ["200 uploads from 20 clients", dict(answers)],
        ["20 streams at once, each times real time", len(pcm) / seconds],
    ]
    print_table(["", ""], rows)


def archive():
    """The same audio as 2,000 calls of 30 s, and as hour-long files."""
    hour, root = long_recording(3600, 12), SCRATCH / "archive"
    shutil.rmtree(root, ignore_errors=True)
    for index, samples in enumerate(read_samples(hour).reshape(120, -1)):
        write_audio(root / "parts" / f"{index}.wav", [samples], 16_000, overwrite=True)

    def row(name, count, seconds, source):
        (root / name).mkdir()
        for index in range(count):
            (root / name / f"{index}.wav").symlink_to(source(index))
        taken, peak = command("diarize", root / name, "-o", root / f"{name}-results")
        resuming, _ = command("diarize", root / name, "-o", root / f"{name}-results")
        return [f"{count} of {seconds} s", round(count * seconds / taken), round(peak), resuming]

    rows = [
        ("calls", 2000, 30, lambda index: root / "parts" / f"{index % 120}.wav"),
        ("hours", 4, 3600, lambda _: hour),
    ]
    print_table(
        ["files", "times real time", "peak MB", "a rerun, s"], (row(*case) for case in rows)
    )


if __name__ == "__main__":
    run_parts(live, curve, endurance, load, archive)
