"""Transcripts, conversion and splitting: `python -m benchmarks.tools [PART...]`."""

import json
import shutil

import numpy as np

import diarist
from benchmarks.suites import (
    DATA,
    SCRATCH,
    command,
    fastest_command,
    long_recording,
    print_table,
    reference,
    run_parts,
)
from diarist import Diarization, Turn
from diarist.audio import read_samples
from diarist.cluster.matching import best_pairs


def made_up(turns):
    rng = np.random.default_rng(0)
    starts = np.cumsum(rng.uniform(1, 5, turns)).round(3).tolist()
    result = Diarization(
        (Turn(s, round(s + rng.uniform(0.3, 4), 3), f"s{rng.integers(8)}", 0.9) for s in starts),
        name="made",
    )
    for suffix in ("json", "rttm", "TextGrid", "eaf", "csv"):
        result.save(SCRATCH / f"{turns}.{suffix}", overwrite=True)
    return result


def transcript(words, seconds):
    step = seconds / words
    timed_words = [
        {"word": f" word{i}", "start": i * step, "end": (i + 0.8) * step} for i in range(words)
    ]
    groups = (timed_words[first : first + 12] for first in range(0, words, 12))
    segments = [
        {
            "start": g[0]["start"],
            "end": g[-1]["end"],
            "text": "".join(w["word"] for w in g),
            "words": g,
        }
        for g in groups
    ]
    (path := SCRATCH / f"{words}-words.json").write_text(json.dumps({"segments": segments}))
    return path


def text():
    def seconds(*arguments, runs=2):
        return f"{fastest_command(*arguments, runs=runs)[0]:.2f}"

    def out(suffix):
        return SCRATCH / f"out.{suffix}", "--overwrite"

    rows = []
    for turns in (20, 100_000):
        made_up(turns)
        source = SCRATCH / f"{turns}.json"
        rows.append(
            [f"score, {turns:,} turns", seconds("score", source.with_suffix(".rttm"), source)]
        )
        rows.append([f"stats, {turns:,} turns", seconds("stats", source)])
        pairs = [(source, s) for s in ("TextGrid", "eaf")] + [
            (source.with_suffix(f".{s}"), "json") for s in ("rttm", "TextGrid", "eaf", "csv")
        ]
        rows.append(
            [
                f"convert, {turns:,} turns, the slowest of six ways",
                max((seconds("convert", a, *out(b)) for a, b in pairs), key=float),
            ]
        )
    for words in (100_000, 1_000_000):
        path = transcript(words, made_up(words // 10).end)
        rows.append(
            [
                f"attribute, {words:,} words",
                seconds(
                    "attribute", path, SCRATCH / f"{words // 10}.json", "-o", *out("json"), runs=1
                ),
            ]
        )
    print_table(["whole command", "seconds"], rows)


def split():
    def row(seconds, speakers):
        audio, result = long_recording(seconds, speakers), SCRATCH / "split.json"
        command("diarize", audio, "-o", result, "--overwrite")
        taken, peak = command("split", audio, result, "-o", SCRATCH / "voices", "--overwrite")
        shutil.rmtree(SCRATCH / "voices")
        return [seconds, round(seconds / taken), round(peak)]

    print_table(
        ["audio, s", "times real time", "peak MB"],
        (row(*case) for case in [(600, 6), (10_800, 12)]),
    )


def whisper():
    """Needs PyTorch and Transformers. A word's true speaker is whoever talks most during it."""
    from transformers import pipeline

    recogniser, rows = pipeline("automatic-speech-recognition", "openai/whisper-tiny"), []
    for path in (
        DATA / "eval" / "broadcast" / "broadcast1.opus",
        DATA / "eval" / "real-call" / "02e41649e7c441fd.flac",
    ):
        samples, segments = read_samples(path), []
        for first in range(0, len(samples) // 16_000, 25):
            heard = recogniser(
                samples[first * 16_000 :][: 25 * 16_000],
                return_timestamps="word",
                generate_kwargs={"language": "en", "num_beams": 1},
            )
            words = [
                {
                    "word": c["text"],
                    "start": first + c["timestamp"][0],
                    "end": first + (c["timestamp"][1] or 25),
                }
                for c in heard["chunks"]
            ]
            if words:
                segments.append(
                    {
                        "start": words[0]["start"],
                        "end": words[-1]["end"],
                        "text": heard["text"],
                        "words": words,
                    }
                )
        (file := SCRATCH / "whisper.json").write_text(json.dumps({"segments": segments}))
        words, truth = diarist.attribute(file, path).words, reference(path).spans()
        names = sorted({word.speaker for word in words})
        counts = np.zeros((len(names), len(truth)))
        for word in words:
            shared = [
                max(min(b, word.end) - max(a, word.start) for a, b in spans)
                for spans in truth.values()
            ]
            counts[names.index(word.speaker), np.argmax(shared)] += 1
        rows.append([path.stem, len(words), 100 * counts[best_pairs(counts)].sum() / len(words)])
    print_table(["", "words", "given to the right speaker, %"], rows)


if __name__ == "__main__":
    SCRATCH.mkdir(exist_ok=True)
    run_parts(text, split, whisper)
