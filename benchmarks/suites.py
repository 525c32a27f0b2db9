"""What the benchmarks share: the evaluation suites, scoring them, and printing tables."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

import diarist
from diarist.audio import load_recording
from diarist.audio.encode import write_audio
from diarist.core.declarations import with_defaults
from diarist.core.options import Count, RecordingOptions
from diarist.formats.events import load_with_events
from diarist.pipeline.scenes import detect_scenes
from diarist.pipeline.turns import assemble
from diarist.runtime.workers import Workers
from training.compose import compose
from training.corpus import load_corpus

SHARED = Path(os.environ.get("DIARIST_SHARED", Path(__file__).parents[2] / "shared")).resolve()
DATA = SHARED / "data"
SUITES = ("broadcast", "meeting", "call", "real-meeting", "real-call", "real-talk")
_WORKERS = Workers()
os.environ.setdefault("DIARIST_MODELS", str(SHARED / "models"))


def recordings(*suites):
    paths = (path for suite in suites for path in sorted((DATA / "eval" / suite).iterdir()))
    return [path for path in paths if path.suffix in (".opus", ".flac")]


def reference(path):
    """The turns and events of a recording, with keys named."""
    return diarist.Diarization.of(load_with_events(path.with_suffix(".rttm"))[0])


@cache
def corpus():
    return load_corpus(DATA / "train")


def run_each(diarizer, items, task):
    """`task(item)` for every item, on all of the diarizer's threads."""
    return diarizer.workers.map(task, items)


def diarize_files(diarizer, paths):
    return run_each(diarizer, paths, diarizer)


def diarize_composed(diarizer, conversations):
    return run_each(
        diarizer,
        conversations,
        lambda talk: diarizer(talk.samples, 16_000, name=talk.reference.name),
    )


def score_suite(suite, results, **options):
    folder = DATA / "eval" / suite
    names = {path.stem for path in recordings(suite)}
    uem = folder if any(folder.glob("*.uem")) else None
    return diarist.score(folder, [r for r in results if r.name in names], uem=uem, **options)


def print_table(header, rows):
    """Markdown, ready for the docs."""

    def line(cells):
        return (
            "| " + " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells) + " |"
        )

    print(line(header), "|" + "---|" * len(header), sep="\n")
    for row in rows:
        print(line(row), flush=True)
    print()


def scenes(*suites):
    """Each recording's scene with its reference, for trying one method many ways."""
    return [
        (detect_scenes(load_recording(path))[0], reference(path)) for path in recordings(*suites)
    ]


def label(method, scene, count=Count()):
    heard = [(scene, _WORKERS.run(lambda: method(scene, count, None)))]
    return assemble(scene.track.recording, heard, with_defaults(RecordingOptions))[0]


def timed(function, *arguments, **options):
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


def command(*arguments):
    """Run `diarist` to its end: the wall seconds, and the peak memory in megabytes."""
    # Through a small parent, since a child's peak starts at the size of the process that made it.
    measure = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - started,"
        " resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    call = [sys.executable, "-c", measure, sys.executable, "-m", "diarist", *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(call).split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def fastest_command(*arguments, runs=3):
    return min(command(*arguments) for _ in range(runs))


SCRATCH = Path(tempfile.gettempdir(), "diarist-benchmarks")
"""Made-up audio is kept here between runs."""


def long_recording(seconds, speakers):
    """A WAV of training voices in short sittings, each with fresh cuts, noise and levels."""
    path = SCRATCH / f"{seconds}s-{speakers}.wav"
    if path.exists():
        return path
    rng, material = np.random.default_rng(seconds), corpus()
    adults = [
        v for v in material.voices if len(v.samples) > 30 * 16_000 and "child" not in v.language
    ]
    cast = [adults[i] for i in rng.choice(len(adults), speakers, replace=False)]

    def sittings():
        left = seconds * 16_000
        while left:
            present = [cast[i] for i in rng.choice(speakers, min(speakers, 8), replace=False)]
            each = min(40, seconds / len(present))
            talk = compose(
                rng,
                present,
                material,
                name="",
                setting="studio",
                seconds_each=each,
                mean_turn_seconds=5,
            )
            yield talk.samples[:left]
            left -= len(talk.samples[:left])

    write_audio(path, sittings(), 16_000, overwrite=True)
    return path


def run_parts(*parts):
    """All of a benchmark's parts, or those named on the command line."""
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"## {part.__name__}\n", flush=True)
            part()
