"""Events, channels and the HDM method: `python -m benchmarks.calls [PART...]`."""

import csv
from difflib import SequenceMatcher

import numpy as np

import diarist
from benchmarks.suites import (
    DATA,
    SUITES,
    corpus,
    diarize_files,
    fastest_command,
    print_table,
    recordings,
    reference,
    run_parts,
    scenes,
    score_suite,
    timed,
)
from diarist.core.units import SAMPLE_RATE_HZ
from diarist.detect.scene import _detect_in
from training.compose import as_mask


def keys_of(events):
    return "".join(event.kind[5:] for event in events if event.kind.startswith("dtmf"))


def events():
    found = {path: diarist.events(path, show_keys=True) for path in recordings(*SUITES, "stereo")}
    with (DATA / "dtmf" / "manifest.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    pairs = [
        (row["digits"], keys_of(diarist.events(DATA / "dtmf" / row["file"], show_keys=True)))
        for row in rows
    ]
    pairs += [(keys_of(reference(path).events), keys_of(own)) for path, own in found.items()]
    right = sum(
        block.size for pair in pairs for block in SequenceMatcher(None, *pair).get_matching_blocks()
    )
    pressed, detected = (sum(map(len, side)) for side in zip(*pairs, strict=True))

    def masks(*suites):
        """True music, found music and speech, over all of the suites' recordings."""
        parts = []
        for path in recordings(*suites):
            truth = reference(path)
            music = (
                [(e.start, e.end) for e in own if e.kind == "music"]
                for own in (truth.events, found[path])
            )
            parts.append(
                [
                    as_mask(spans, round(100 * (truth.end + 99)), 100)
                    for spans in (*music, [(t.start, t.end) for t in truth])
                ]
            )
        return np.hstack(parts)

    def f1(true, called, _=None):
        return f"{2 * np.sum(true & called) / (true.sum() + called.sum()):.3f}"

    _, called, speech = masks(*SUITES[3:])
    pieces = corpus().part(held_out=True).music
    covered = sum(
        e.duration
        for piece in pieces
        for e in diarist.events(piece, SAMPLE_RATE_HZ)
        if e.kind == "music"
    )
    print_table(
        ["", ""],
        [
            ["keys right", f"{right} of {pressed}"],
            ["keys found that were not pressed", detected - right],
            *([f"music F1, {suite}", f1(*masks(suite))] for suite in ("call", "broadcast")),
            [
                "real suites' speech lost to music",
                f"{100 * np.sum(called & speech) / speech.sum():.2f}%",
            ],
            [
                "held-out pieces called music",
                f"{100 * covered * SAMPLE_RATE_HZ / sum(map(len, pieces)):.1f}%",
            ],
        ],
    )


def hdm():
    steps = {"basic": 37.33, "+ music": 26.43, "+ zeros": 22.51, "+ DTMF": 22.46}

    def row(index, name):
        diarizer = diarist.Diarizer(method="hdm", remove=("music", "zeros", "dtmf")[:index])
        scores = (
            score_suite(s, diarize_files(diarizer, recordings(s)), collar=0.25)
            for s in ("call", "real-call")
        )
        return [name, f"{steps[name]}", *(report.pooled.der for report in scores)]

    print_table(
        ["removed", "the paper", "call", "real-call"], (row(*step) for step in enumerate(steps))
    )


def speed():
    paths, diarizer = recordings("call", "real-call"), diarist.Diarizer(threads=1)
    audio = sum(result.duration for result in diarize_files(diarizer, paths))
    whole = timed(diarize_files, diarizer, recordings(*SUITES))[0]
    detecting = sum(
        timed(_detect_in, scene.track, scene.spectrogram, block)[0]
        for scene, _ in scenes(*SUITES)
        for block in scene.track.blocks(1500)
    )
    rows = [
        [
            "hdm, whole command, times real time",
            round(audio / fastest_command("diarize", *paths, "--method", "hdm")[0]),
        ],
        ["what events add to the default method", f"{100 * detecting / (whole - detecting):.1f}%"],
    ]
    print_table(["", ""], rows)


if __name__ == "__main__":
    run_parts(events, hdm, speed)
