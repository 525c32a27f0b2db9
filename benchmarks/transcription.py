"""Words, time and memory of `transcribe`: `python -m benchmarks.transcription [PART...]`.

`setup` comes first, once. It fetches the models, and installs the peers in their own environments.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import diarist
from benchmarks.suites import (
    DATA,
    SCRATCH,
    SHARED,
    command,
    long_recording,
    print_table,
    recordings,
    run_parts,
    timed,
)
from diarist.analysis.word_errors import WordScore, score_words
from diarist.core.spans import join_spans, subtract, touching
from diarist.models.recognition.sizes import prepare

PEER_PYTHON = SCRATCH / "faster-whisper" / "bin" / "python"
PEER_SCRIPT = Path(__file__).with_name("faster_whisper_peer.py")
SETS = {
    "real-call": recordings("real-call"),
    "the meeting": [DATA / "eval" / "real-meeting" / "ES2002a_120.flac"],
    "real-stereo": recordings("real-stereo"),
}
LENGTHS = [(600, 4), (3 * 3600, 12)]

# One window in twenty is decoded. The others are read as usual, and get an earlier answer.
SAMPLED = """
import copy, itertools, re, sys
from diarist.cli import run
from diarist.models.recognition.whisper import Whisper

real, calls, kept = Whisper.recognise, itertools.count(), []
def recognise(self, samples, *arguments):
    if next(calls) % 20 and kept:
        return [copy.copy(word) for word in kept[-1] if word.end * 16_000 < len(samples)]
    words = real(self, samples, *arguments)
    if len(samples) > 320_000 and words:
        kept[:] = [words]
    return words
detect, probes, latest = Whisper.detect_language, itertools.count(), []
def detect_language(self, samples):
    if next(probes) % 20 == 0 or not latest:
        latest[:] = [detect(self, samples)]
    return dict(latest[0])
Whisper.recognise, Whisper.detect_language = recognise, detect_language
assert run(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def setup():
    subprocess.run([sys.executable, "-m", "venv", PEER_PYTHON.parents[1]], check=True)
    install = [PEER_PYTHON, "-m", "pip", "install", "--quiet", "faster-whisper==1.2.1", "av<19"]
    subprocess.run(install, check=True)
    subprocess.run([SHARED / "peers" / "setup"], check=True)
    for size in "base", "small":
        prepare(size)
    for length in LENGTHS:
        long_recording(*length)


def ours(paths, model):
    """The whole command's seconds, and its results."""
    with tempfile.TemporaryDirectory() as folder:
        options = "--model", model, "--threads", 2, "--format", "json"
        seconds, _ = command("transcribe", *paths, "-o", f"{folder}/", *options)
        return seconds, [diarist.load(Path(folder, f"{path.stem}.json")) for path in paths]


def errors(paths, results):
    truths = (diarist.load(DATA / "words" / f"{path.stem}.stm") for path in paths)
    total = sum(map(score_words, truths, results), WordScore())
    return total.wer, total.cpwer


def senko_seconds(paths):
    """Its own count for each file, which leaves out loading, warming up and decoding."""
    with tempfile.TemporaryDirectory() as folder:
        call = [SHARED / "peers" / "run", "senko", folder, *paths]
        subprocess.run(call, check=True, capture_output=True)
        files = json.loads(Path(folder, "timing.json").read_text())["files"]
    return {name: file["wall_seconds"] for name, file in files.items()}


def recipes():
    """With base. The peers' words get their speakers from our `attribute`."""
    rows, senko = [], senko_seconds(SETS["real-call"] + SETS["the meeting"])
    command("transcribe", SETS["real-call"][0], "--model", "base", "--end", 10)  # fills the caches
    for name in "real-call", "the meeting":
        paths = SETS[name]
        seconds, results = ours(paths, "base")
        rows.append([name, "diarist", *errors(paths, results), seconds, "1.00"])
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            call = [PEER_PYTHON, PEER_SCRIPT, prepare("base"), folder, *paths]
            alone, _ = timed(subprocess.run, call, check=True)
            rows.append([name, "faster-whisper alone", "", "", alone, f"{alone / seconds:.2f}"])
            both = alone + sum(senko[path.stem] for path in paths)
            for peer, times in ("senko", (both, f"{both / seconds:.2f}")), ("pyannote", ("", "")):
                turns = SHARED / "peers" / "rttm" / peer
                results = [
                    diarist.attribute(
                        folder / f"{path.stem}.json", diarist.load(turns / f"{path.stem}.rttm")
                    ).timeline()
                    for path in paths
                ]
                rows.append([name, f"with {peer}'s turns", *errors(paths, results), *times])
    seconds, results = ours(SETS["real-stereo"], "base")
    rows.append(["real-stereo", "diarist", *errors(SETS["real-stereo"], results), seconds, ""])
    print_table(["", "", "WER", "cpWER", "seconds", "times ours"], rows)


def small():
    """The default model."""

    def row(name):
        seconds, results = ours(SETS[name], "small")
        speed = sum(result.duration for result in results) / seconds
        return [name, *errors(SETS[name], results), speed]

    print_table(["", "WER", "cpWER", "times real time"], map(row, ["real-call", "the meeting"]))


def inventions():
    """With base: words whose middle lies on music, keys or zeros, where nobody is talking."""

    def row(suite):
        paths, seconds, words, invented = recordings(suite), 0, 0, 0
        for path, result in zip(paths, ours(paths, "base")[1], strict=True):
            lines = path.with_suffix(".events.tsv").read_text().splitlines()
            fields = (line.split("\t") for line in lines if line[:1].isdigit())
            events = join_spans((float(start), float(end)) for start, end, *_ in fields)
            speech = join_spans((t.start, t.end) for t in diarist.load(path.with_suffix(".rttm")))
            barren = subtract(events, speech)
            middles = [(word.start + word.end) / 2 for word in result.words]
            seconds += sum(end - start for start, end in barren)
            words += len(middles)
            invented += sum(bool(touching(barren, time, time)) for time in middles)
        return [suite, round(seconds), words, invented]

    header = ["", "seconds of music, keys and zeros", "words", "words on those"]
    print_table(header, map(row, ["call", "broadcast"]))


def _long_job(seconds, speakers):
    output = "-o", SCRATCH / "long.json", "--overwrite"
    return ["transcribe", long_recording(seconds, speakers), "--threads", 2, *output]


def memory():
    """With small. About a quarter of an hour on two cores."""
    rows = ((length[0], *map(round, command(*_long_job(*length)))) for length in LENGTHS)
    print_table(["audio, s", "whole command, s", "peak MB"], rows)


def memory_sampled():
    """As `memory` but quicker, with one window in twenty decoded. Linux only."""

    def row(length):
        call = [sys.executable, "-c", SAMPLED, *map(str, _long_job(*length))]
        return [length[0], round(int(subprocess.check_output(call).split()[-1]) * 1024 / 1e6)]

    print_table(["audio, s", "peak MB"], map(row, LENGTHS))


if __name__ == "__main__":
    run_parts(setup, recipes, small, inventions, memory_sampled, memory)
