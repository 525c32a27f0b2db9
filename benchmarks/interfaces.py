"""Every feature that takes audio, through Python, the command and HTTP. Needs FFmpeg.

`python -m benchmarks.interfaces [ten_seconds] [ten_minutes] [transcribing] [ten_hours]`
"""

import shutil
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import cycle, product
from pathlib import Path

import httpx

import diarist
from benchmarks.suites import command, long_recording, print_table, run_parts, timed
from benchmarks.tools import transcript
from tests.support import ffmpeg, service, wait_until

_PICTURE = ["-f", "lavfi", "-i", "testsrc=s=320x180:r=10", "-shortest", "-preset", "ultrafast"]
KINDS = {"wav": [], "mp3": ["-ar", 44_100], "mp4": [*_PICTURE, "-ar", 48_000, "-ac", 2]}
INTERFACES = ("Python", "command", "HTTP")


def encoded(seconds, speakers, kind):
    wav = long_recording(seconds, speakers)
    if not (path := wav.with_suffix(f".{kind}")).exists():
        ffmpeg("-i", wav, *KINDS[kind], path)
    return path


def upload(client, route, audio):
    with audio.open("rb") as body:
        return client.post(route, content=body).raise_for_status()


def review_job(client, audio):
    job = "/v1/jobs/" + upload(client, "/v1/jobs?review=true", audio).json()["id"]
    wait_until(lambda: client.get(job).json()["state"] not in ("queued", "running"), seconds=900)
    client.get(f"{job}/review").raise_for_status()
    client.delete(job)


def features(audio, words, people, out, client):
    """For each feature, a Python call, the command's arguments, and any HTTP call."""
    page, text = out / "page.html", out / "words.md"
    return {
        "diarize": (
            lambda: diarist.diarize(audio),
            [audio],
            lambda: upload(client, "/v1/diarize", audio),
        ),
        "review": (
            lambda: diarist.review(audio, page),
            [audio, "-o", page],
            lambda: review_job(client, audio),
        ),
        "attribute": (
            lambda: diarist.attribute(words, audio).save(text),
            [words, audio, "-o", text],
        ),
        "stats": (lambda: diarist.stats(diarist.diarize(audio)), [audio]),
        "split": (lambda: diarist.split(audio, out), [audio, "-o", out]),
        "redact": (lambda: diarist.redact(audio, out / "a.wav"), [audio, "-o", out / "a.wav"]),
        "track": (lambda: diarist.track(audio, known=people), [audio, "--known", people]),
        "link": (lambda: diarist.link([audio]), [audio, "-o", f"{out}/"]),
        "enroll": (
            lambda: diarist.enroll(out, "Ana", audio, start=7, end=10),
            [out, "Ana", audio, "--start", 7, "--end", 10],
        ),
        "events": (lambda: diarist.events(audio), [audio]),
        "changes": (lambda: diarist.changes(audio), [audio]),
    }


@contextmanager
def stopwatch(seconds, speakers):
    """The features, and a function that times one: None where an interface lacks it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        service(Path(folder, "state")) as (_, address),
        httpx.Client(base_url=address, timeout=900) as client,
    ):
        people, out, short = Path(folder, "people"), Path(folder, "out"), long_recording(30, 2)
        found = diarist.diarize(short)
        diarist.enroll(people, "Ana", short, result=found, speaker=found.speakers[0])
        upload(client, "/v1/diarize", short)
        on = partial(
            features, words=transcript(3 * seconds, seconds), people=people, out=out, client=client
        )

        def measure(feature, kind, interface):
            shutil.rmtree(out, ignore_errors=True)
            python, arguments, *http = on(encoded(seconds, speakers, kind))[feature]
            if interface == "command":
                return command(feature, *arguments)[0]
            calls = [python] if interface == "Python" else http
            return timed(calls[0])[0] if calls else None

        yield list(on(short)), measure


def whole_table(seconds, speakers, runs):
    """Seconds as WAV / MP3 / video."""
    with stopwatch(seconds, speakers) as (names, measure):

        def cell(feature, interface):
            times = [[measure(feature, kind, interface) for _ in range(runs)] for kind in KINDS]
            return " / ".join(f"{min(t):.2f}" for t in times) if times[0][0] else ""

        rows = ([name, *(cell(name, interface) for interface in INTERFACES)] for name in names)
        print_table([f"{seconds} s", *INTERFACES], rows)


def ten_seconds():
    whole_table(10, 2, runs=2)


def ten_minutes():
    whole_table(600, 6, runs=1)


def transcribing():
    """With base, on WAV. The service is asked through OpenAI's endpoint."""

    def row(seconds, speakers):
        audio = long_recording(seconds, speakers)
        files = {"file": audio.read_bytes()}
        asked = partial(httpx.post, files=files, data={"model": "whisper-1"}, timeout=900)
        times = (
            timed(diarist.transcribe, audio, model="base")[0],
            command("transcribe", audio, "--model", "base")[0],
            timed(lambda: asked(f"{address}/v1/audio/transcriptions").raise_for_status())[0],
        )
        return [seconds, *times]

    with tempfile.TemporaryDirectory() as state, service(state, "--model", "base") as (_, address):
        print_table(["audio, s", *INTERFACES], (row(*case) for case in [(10, 2), (600, 6)]))


def ten_hours():
    """Each feature once, and `diarize` thrice, turning through the files and interfaces."""
    with stopwatch(36_000, 50) as (names, measure):
        ways = cycle(product(INTERFACES[:2], KINDS))
        cases = [("diarize", *way) for way in zip(INTERFACES, KINDS, strict=True)]
        cases += [(name, *next(ways)) for name in names[1:]]
        rows = ([name, way, kind, measure(name, kind, way)] for name, way, kind in cases)
        print_table(["10 h", "through", "file", "seconds"], rows)


if __name__ == "__main__":
    run_parts(ten_seconds, ten_minutes, transcribing, ten_hours)
