"""Recordings with several channels: `python -m benchmarks.channels [PART...]`."""

import time
from dataclasses import replace

import numpy as np

import diarist
from benchmarks.suites import (
    DATA,
    corpus,
    diarize_files,
    print_table,
    recordings,
    run_each,
    run_parts,
    score_suite,
)
from diarist.audio import load_recording, read_samples
from diarist.audio.channels import choose_tracks
from diarist.core.units import SAMPLE_RATE_HZ
from training import microphones

SEEDS = range(1000, 1008)  # no setting was chosen on these


def adults():
    material = corpus()
    long = (voice for voice in material.voices if len(voice.samples) > 28 * SAMPLE_RATE_HZ)
    return replace(material, voices=[voice for voice in long if "child" not in voice.language])


def calls():
    def row(suite):
        paths = recordings(suite)
        results = [diarize_files(diarist.Diarizer(channels=m), paths) for m in ("auto", "mix")]
        diarizer = diarist.Diarizer()
        results.append(
            [diarizer(read_samples(path), SAMPLE_RATE_HZ, name=path.stem) for path in paths]
        )
        return [suite, *(score_suite(suite, found).pooled.der for found in results)]

    print_table(["DER", "auto", "mix", "plain mean"], map(row, ("stereo", "real-stereo")))


def faults():
    diarizer = diarist.Diarizer()

    def row(path):
        truth = diarist.load(path.with_suffix(".rttm"))
        cells = [path.name, len(truth.speakers)]
        for found in (diarizer(path, channels=mode) for mode in ("auto", "mix")):
            cells += [len(found.speakers), diarist.score(truth, found, collar=0.25).pooled.der]
        return cells

    paths = (p for p in sorted((DATA / "faults" / "channels").iterdir()) if p.suffix != ".rttm")
    print_table(["", "speakers", "auto: found", "DER", "mix: found", "DER"], map(row, paths))


def layouts():
    diarizer, material = diarist.Diarizer(), adults()

    def row(layout):
        def judge(seed):
            channels, truth = microphones.record(layout, material, seed)
            ways = (channels, "auto"), (channels, "mix"), (channels.mean(axis=0), "auto")
            found = [diarizer(samples, SAMPLE_RATE_HZ, channels=mode) for samples, mode in ways]
            right = len(found[0].speakers) == len(truth.speakers)
            return [*(diarist.score(truth, result).pooled.der for result in found), right]

        *ders, right = np.mean(run_each(diarizer, SEEDS, judge), axis=0).tolist()
        counted = f"{right * len(SEEDS):.0f} of {len(SEEDS)}"
        return [layout.__name__.replace("_", " "), *ders, counted]

    header = ["mean DER", "auto", "mix", "plain mean", "auto: count right"]
    print_table(header, map(row, microphones.LAYOUTS))


def cost():
    material = adults()

    def row(layout):
        channels = np.tile(microphones.record(layout, material, 0)[0], 12)
        recording = load_recording(channels, SAMPLE_RATE_HZ)
        started = time.process_time()
        choose_tracks(recording, "auto")
        seconds = (time.process_time() - started) * 3600 / recording.end
        return [layout.__name__.replace("_", " "), len(channels), seconds]

    chosen = microphones.duplicated, microphones.call, microphones.microphone_each
    print_table(["judging channels", "channels", "CPU seconds an hour"], map(row, chosen))


if __name__ == "__main__":
    run_parts(calls, faults, layouts, cost)
