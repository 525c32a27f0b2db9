"""Time and memory of the default method: `python -m benchmarks.speed [PART...]`."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import diarist
from benchmarks.suites import (
    SCRATCH,
    SHARED,
    SUITES,
    diarize_files,
    fastest_command,
    long_recording,
    print_table,
    recordings,
    run_parts,
    timed,
)
from diarist.audio import load_recording
from diarist.models.graph import Graph
from diarist.models.integer_graph import IntegerGraph
from diarist.models.runtime import Network


def senko():
    """Installs and runs the peer, which takes about seven minutes."""
    paths = recordings(*SUITES)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([SHARED / "peers" / "setup"], check=True, capture_output=True)
        subprocess.run(
            [SHARED / "peers" / "run", "senko", folder, *paths], check=True, capture_output=True
        )
        timing = json.loads(Path(folder, "timing.json").read_text())
        ours = fastest_command(
            "diarize", *paths, "-o", f"{folder}/ours/", "--overwrite", "--threads", 2
        )
    audio, theirs = (
        sum(file[key] for file in timing["files"].values())
        for key in ("audio_seconds", "wall_seconds")
    )
    rows = [("diarist", *ours), ("senko", theirs, timing["peak_rss_mb"])]
    print_table(
        ["", "seconds", "times real time", "times senko", "peak MB"],
        ([n, s, round(audio / s), theirs / s, round(mb)] for n, s, mb in rows),
    )


def lengths():
    def row(seconds, speakers):
        output = SCRATCH / "length.json"
        taken, peak = fastest_command(
            "diarize",
            long_recording(seconds, speakers),
            "-o",
            output,
            "--overwrite",
            runs=5 if seconds < 60 else 1,
        )
        return [
            seconds,
            speakers,
            f"{taken:.2f}",
            round(seconds / taken),
            round(peak),
            len(diarist.load(output).speakers),
        ]

    header = [
        "audio, s",
        "speakers",
        "whole command, s",
        "times real time",
        "peak MB",
        "speakers found",
    ]
    print_table(header, (row(*case) for case in [(30, 2), (3600, 12), (36_000, 50)]))


def floor():
    """The networks' multiply-adds for a second of audio, at this CPU's best measured rates."""
    x = np.random.default_rng(0).random((1, 2000, 1, 512), np.float32)
    weights, floats, integers = x[0, :512, 0], Graph(), IntegerGraph()
    name, tensor = "x", integers.quantise("x", x[:, :9])
    for _ in range(20):
        name, tensor = (
            floats.op("MatMul", name, weights / 256),
            integers.convolve(tensor, weights[..., None, None] / 256),
        )
    rates = []
    for graph, output in [(integers, integers.dequantise(tensor)), (floats, name)]:
        network = Network(graph.serialise("x", list(x.shape), output), "")
        rates.append(20 * x.size * 512 / min(timed(network, x)[0] for _ in range(5)))
    # Millions of multiply-adds, as (integer, float), from the layers' shapes.
    window, campplus, builtin = np.array([(81, 31), (525, 0), (66, 5)]) * 1e6
    paths, diarizer, seen = recordings(*SUITES), diarist.Diarizer(threads=1), [0.0, 0.0]
    segmentation, voice = diarizer.library.segmentation(), diarizer.library.voice().network

    def counting(function, slot, seconds):
        def counted(*arguments):
            seen[slot] += seconds(*arguments)
            return function(*arguments)

        return counted

    segmentation._run = counting(segmentation._run, 0, lambda windows: 10 * len(windows))
    voice._network = counting(voice._network, 1, lambda pieces: pieces[..., 0].size / 100)
    started = time.process_time()
    audio = sum(result.duration for result in diarize_files(diarizer, paths))
    total, decoding = (
        time.process_time() - started,
        sum(timed(load_recording, path)[0] for path in paths),
    )
    work = audio * builtin + seen[0] * window + seen[1] * campplus
    milliseconds = [
        f"{1000 * seconds / audio:.2f}" for seconds in (np.sum(work / rates), decoding, total)
    ]
    header = [
        "int8, G/s",
        "float, G/s",
        "networks' floor, ms a second",
        "decoding",
        "measured in all",
    ]
    print_table(header, [[*(round(rate / 1e9) for rate in rates), *milliseconds]])


if __name__ == "__main__":
    run_parts(senko, lengths, floor)
