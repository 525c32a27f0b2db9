"""What the benchmarks share: the evaluation suites, scoring them, and printing tables."""

import os
from functools import cache
from pathlib import Path

import numpy as np

import diarist
from diarist.errors import DiaristError
from diarist.scheduling import run_all
from diarist.timeline import Event
from training.corpus import load_corpus

SHARED = Path(os.environ.get("DIARIST_SHARED", Path(__file__).parents[2] / "shared")).resolve()
DATA = SHARED / "data"
SUITES = ("broadcast", "meeting", "call", "real-meeting", "real-call", "real-talk")
os.environ.setdefault("DIARIST_MODELS", str(SHARED / "models"))


def recordings(*suites):
    paths = (path for suite in suites for path in sorted((DATA / "eval" / suite).iterdir()))
    return [path for path in paths if path.suffix in (".opus", ".flac")]


def reference(path):
    """The turns and events of a recording, with keys named."""
    listing = path.with_suffix(".events.tsv")
    rows = (line.split() for line in listing.read_text().splitlines()) if listing.exists() else ()
    events = [Event(float(start), float(end), kind) for start, end, kind in rows]
    return diarist.load(path.with_suffix(".rttm")).replace(events=events)


@cache
def corpus():
    return load_corpus(DATA / "train")


def run_each(diarizer, items, task):
    """`task(item, job)` for every item, on all of the diarizer's threads."""
    results = [result for _, result in run_all(items, task, diarizer.workers)]
    if errors := [result for result in results if isinstance(result, DiaristError)]:
        raise errors[0]
    return results


def diarize_files(diarizer, paths):
    return run_each(diarizer, paths, diarizer.run)


def diarize_composed(diarizer, conversations):
    def task(talk, job):
        return diarizer.run(talk.samples, job, 16_000).replace(name=talk.reference.name)

    return run_each(diarizer, conversations, task)


def score_suite(suite, results, **options):
    folder = DATA / "eval" / suite
    names = {path.stem for path in recordings(suite)}
    uem = folder if any(folder.glob("*.uem")) else None
    return diarist.score(folder, [r for r in results if r.name in names], uem=uem, **options)


def as_mask(spans, seconds, rate_hz=100):
    mask = np.zeros(round(seconds * rate_hz), bool)
    for start, end in spans:
        mask[round(start * rate_hz) : round(end * rate_hz)] = True
    return mask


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
