"""Roles, holds, spoken numbers and the report's speed: `python -m benchmarks.reports [PART...]`.

`numbers` needs espeak-ng and the `training` extra. $DIARIST_WHISPER is its model (default: base).
"""

import csv
import os
import subprocess
import tempfile
import wave
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

import diarist
from benchmarks.suites import (
    DATA,
    diarize_files,
    fastest_command,
    print_table,
    recordings,
    reference,
    run_parts,
)
from diarist import Diarization, Event, Segment, Turn, Word
from diarist.analysis.report.roles import AGENT, CUSTOMER, channel_roles, find_roles
from diarist.analysis.report.voices import VOICE_MODELS
from diarist.audio import read_samples
from diarist.core.spans import subtract
from diarist.pipeline.numbers import number_spans
from examples.make_conversation import VOICES, load_voice
from training import augment
from training.compose import compose
from training.corpus import Voice

RATE = 16_000
cached_voice = cache(load_voice)


def shared_seconds(ours, theirs):
    return sum(b - a for a, b in ours) - sum(b - a for a, b in subtract(ours, theirs))


def verdicts(results, truths, by_channel=None):
    """Calls in which every role given is right, one is wrong, or none is given."""
    counts = Counter()
    for result, truth, roles in zip(
        results, truths, find_roles(results, by_channel or {}), strict=True
    ):
        true, found = truth.spans(), result.spans()
        right = [
            max(true, key=lambda name: shared_seconds(found[speaker], true[name])).startswith(AGENT)
            == (role == AGENT)
            for speaker, role in roles.of.items()
        ]
        both = set(roles.of.values()) == {AGENT, CUSTOMER}
        counts["wrong" if not all(right) else "right" if both else "empty"] += 1
    return [counts[verdict] for verdict in ("right", "wrong", "empty")]


def with_other_agents_known(paths):
    """Each call, with the agents of the other calls enrolled from their stereo recordings."""
    with tempfile.TemporaryDirectory() as scratch:
        for path, stereo in zip(paths, recordings("real-stereo"), strict=True):
            with suppress(diarist.DiaristError):  # a clip may be refused as two people's
                diarist.enroll(scratch, path.stem, stereo, result=reference(stereo), speaker=AGENT)
        diarizer = diarist.Diarizer(known=scratch)
        for path in paths:
            (own := Path(scratch, path.stem)).mkdir(exist_ok=True)
            own.rename(hidden := Path(scratch, ".out"))
            yield diarizer(path)
            hidden.rename(own) if any(hidden.iterdir()) else hidden.rmdir()


def composed_week(calls=36, agents=4, seed=0):
    """Of training voices. Six customers call twice and two thrice, and either party may begin."""
    rng = np.random.default_rng(seed)
    with (DATA / "train" / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    adults = [r for r in rows if r["language"] in ("en", "en-L2") and float(r["seconds"]) > 40]
    cast = [
        read_samples(DATA / "train" / adults[index]["file"])
        for index in rng.choice(len(adults), calls, replace=False)
    ]
    customers = [*cast[agents:][:8], *cast[agents:][:2], *cast[agents:]][:calls]
    for index, customer in enumerate(customers):
        parties = [(AGENT, cast[rng.integers(agents)]), (CUSTOMER, customer)]
        voices = [Voice(role, "", "", np.roll(v, rng.integers(len(v)))) for role, v in parties]
        yield compose(rng, voices, None, name=f"{index}", setting="telephone", seconds_each=12)


def roles():
    diarizer, mono, stereo = diarist.Diarizer(), recordings("real-call"), recordings("real-stereo")
    truths, sides = list(map(reference, mono)), channel_roles([AGENT, CUSTOMER])
    week = list(composed_week())
    rows = [
        ["real-stereo", "channel names", *verdicts(diarize_files(diarizer, stereo), truths, sides)],
        ["real-call", "recurring voices", *verdicts(diarize_files(diarizer, mono), truths)],
        ["real-call", "known speakers", *verdicts(list(with_other_agents_known(mono)), truths)],
    ]
    for model in VOICE_MODELS:
        own = diarist.Diarizer(voice_model=model)
        results = [own(talk.samples, RATE) for talk in week]
        found = verdicts(results, [talk.reference for talk in week])
        rows.append(["composed week", f"recurring voices, {model}", *found])
    print_table(["calls", "roles from", "right", "wrong", "empty"], rows)


def holds():
    def row(suite):
        paths = recordings(suite)
        found = diarist.report(diarize_files(diarist.Diarizer(), paths)).total
        music = [e for path in paths for e in reference(path).events if e.kind == "music"]
        true_seconds = float(sum(event.duration for event in music))
        return [suite, len(music), found["holds"], true_seconds, found["hold_seconds"]]

    suites = ("call", "stereo", "real-call", "real-stereo")
    print_table(["suite", "holds", "found", "their seconds", "found"], map(row, suites))


DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
REQUESTS = [
    ("Could you read me the long number on the card?", "Sure, the number is", (4, 4, 4, 4)),
    ("And the security code on the back, please?", "That would be", (3,)),
    ("Which account are you calling about today?", "", (3, 3, 2)),
]


def espeak_voices(rng):
    """Robotic, and hard to recognise over a telephone."""
    accents = ("en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp")

    def voice(name, speed):
        return lambda text, path: subprocess.run(
            ["espeak-ng", "-v", name, "-s", str(speed), "-w", path, text], check=True
        )

    return [
        voice(f"{rng.choice(accents)}+{kind}{rng.integers(1, 5)}", rng.integers(130, 175))
        for kind in rng.permutation(["m", "f"])
    ]


def piper_voices(rng):
    def voice(name):
        def write(text, path):
            with wave.open(str(path), "wb") as file:
                cached_voice(VOICES[name]).synthesize_wav(text, file)

        return write

    return list(map(voice, rng.permutation(["Linda", "John"])))


def say(text, voice):
    with tempfile.TemporaryDirectory() as scratch:
        voice(text, path := Path(scratch, "said.wav"))
        samples = read_samples(path)
    loud = np.flatnonzero(abs(samples) > 0.02 * abs(samples).max())
    return augment.at_level(samples[loud[0] : loud[-1]], -24)


def spelt(rng, digits):
    """With "oh" and "double", as people say them."""
    words = ["oh" if digit == 0 and rng.random() < 0.5 else DIGITS[digit] for digit in digits]
    for index in range(len(digits) - 1):
        if digits[index] == digits[index + 1] and "double" not in words and rng.random() < 0.7:
            words[index] = "double"
    return " ".join(words)


def call_with_numbers(rng, voices):
    """Telephone samples, the span of each group of digits, and the spans of other speech."""
    agent, customer = voices(rng)
    parts, groups, other = [], [], []

    def add(text, who, spans, pause):
        parts.extend([np.zeros(int(pause * RATE), np.float32), say(text, who)])
        end = sum(map(len, parts)) / RATE
        spans.append((end - len(parts[-1]) / RATE, end))

    for question, lead_in, sizes in REQUESTS:
        add(question, agent, other, 0.7)
        if lead_in:
            add(lead_in, customer, other, 0.6)
        for index, size in enumerate(sizes):
            if index and rng.random() < 0.4:
                add(rng.choice(["mhm", "okay", "yes"]), agent, [], 0.3)
            add(spelt(rng, rng.integers(10, size=size)), customer, groups, rng.uniform(0.2, 1.5))
    add("Thank you, that has gone through. Is there anything else?", agent, other, 0.7)
    samples = np.concatenate([*parts, np.zeros(RATE // 2, np.float32)])
    samples += augment.at_level(augment.coloured_noise(rng, len(samples)), -rng.uniform(44, 60))
    return augment.telephone(rng, samples), groups, other


def numbers(calls=10):
    transcriber = diarist.Transcriber(
        model=os.environ.get("DIARIST_WHISPER", "base"), language="en"
    )

    def row(name, voices):
        rng = np.random.default_rng(0)
        made = (call_with_numbers(rng, voices) for _ in range(calls))
        return [name, *recall((transcriber(samples, RATE), *spans) for samples, *spans in made)]

    print_table(
        ["voices", "groups wholly silenced", "digits' time silenced", "other speech silenced"],
        [row("Piper", piper_voices), row("espeak-ng", espeak_voices)],
    )


def recall(calls):
    whole, said, gone = [], np.zeros(2), np.zeros(2)
    for transcript, *kinds in calls:
        silenced = number_spans(transcript)
        whole += (not subtract([group], silenced) for group in kinds[0])
        said += [shared_seconds(spans, spans) for spans in kinds]
        gone += [shared_seconds(spans, silenced) for spans in kinds]
    return [f"{sum(whole)} of {len(whole)}", *(f"{share:.1%}" for share in gone / said)]


def made_up_call(rng, index):
    """About five minutes and 70 turns, with a hold in every third."""
    turns, events, now = [], [], 0.0
    for number in range(rng.integers(40, 100)):
        if number == 20 and index % 3 == 0:
            events.append(Event(now + 1, now := now + 3 + rng.exponential(40), "music"))
        start = max(0, now + rng.normal(0.5, 0.5))
        now = start + 0.6 + rng.exponential(3)
        turns.append(Turn(start, now, (AGENT, CUSTOMER)[number % 2], 0.9, 1 + number % 2))
    return Diarization(turns, events, name=f"{index:05d}", method="neural")


def with_words(result):
    """Two and a half words a second."""

    def said(turn):
        edges = np.arange(turn.start, turn.end, 0.4).round(3).tolist()
        words = (Word(" word", t, t + 0.25, turn.speaker, confidence=0.9) for t in edges)
        return Segment(turn.start, turn.end, tuple(words), turn.speaker)

    return result.replace(segments=map(said, result))


def saved_week(folder, calls, words):
    rng, lines = np.random.default_rng(0), ["file,agent,team"]
    for index in range(calls):
        result = made_up_call(rng, index)
        result = with_words(result) if words else result
        result.save(folder / "results" / f"{result.name}.json")
        lines.append(f"{result.name}.wav,Agent {index % 20},Team {index % 4}")
    (folder / "calls.csv").write_text("\n".join(lines))


def speed():
    def row(calls, words):
        with tempfile.TemporaryDirectory() as scratch:
            saved_week(folder := Path(scratch), calls, words)
            arguments = (folder / "results", "--metadata", folder / "calls.csv", "--by", "team")
            runs = [
                fastest_command("report", *arguments, "-o", folder / name, "--overwrite", runs=1)
                for name in ("week.xlsx", "week.html")
            ]
        return [f"{calls:,}" + ", with words" * words, runs[0][0], runs[1][0], round(runs[0][1])]

    print_table(
        ["saved results", "xlsx, s", "HTML, s", "peak MB"],
        map(row, (2_000, 20_000, 2_000), (False, False, True)),
    )


if __name__ == "__main__":
    run_parts(roles, holds, numbers, speed)
