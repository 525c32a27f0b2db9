"""What redaction leaves, and what it costs: `python -m benchmarks.redaction [PART...]`.

Needs the `ffmpeg` and `multimon-ng` commands.
"""

from typing import NamedTuple

import numpy as np

from benchmarks.key_readers import multimon, told_decoder
from benchmarks.suites import SUITES, corpus, print_table, recordings, reference, run_parts, timed
from diarist.audio import load_recording
from diarist.core.spans import join_spans, subtract
from diarist.core.units import SAMPLE_RATE_HZ, seconds_to_samples
from diarist.pipeline.redact import key_spans, redacted
from training import augment, keypad

SCENE_SAMPLES = 14 * SAMPLE_RATE_HZ
SCENES = 40


class Condition(NamedTuple):
    under: str = "speech"
    level_db: float = 0
    """The keys' power against the background's."""
    count: int = 6
    seconds: float | None = None
    """Of every press; otherwise 40 ms to 3 s."""
    off: float = 0
    twist_db: float = 0
    after: str | None = None
    """What is read instead of the press: an "echo" on the other channel, or a "room"'s tail."""


CONDITIONS = {
    "speech, 0 dB": Condition(),
    "speech, -10 dB": Condition(level_db=-10),
    "noise, 0 dB": Condition("noise"),
    "noise, -10 dB": Condition("noise", -10),
    "music, 0 dB": Condition("music"),
    "speech, 0 dB, lone keys": Condition(count=1),
    "speech, 0 dB, 40 ms": Condition(seconds=0.04),
    "speech, 0 dB, lone keys of 40 ms": Condition(count=1, seconds=0.04),
    "speech, 0 dB, 1.5% off, 6 dB twist": Condition(off=0.015, twist_db=6),
    "echo at -35 dB": Condition("quiet", 60, after="echo"),
    "a room's tail": Condition("quiet", 50, after="room"),
    "an echo alone, 25 dB below speech": Condition(level_db=-25),
}


def scene(rng, material, condition, key=None):
    """Samples as [channel, sample], and the presses at the times when they are to be read."""
    sources = {"speech": [voice.samples for voice in material.voices], "music": material.music}
    if condition.under in sources:
        mix = augment.excerpt(rng, augment.pick(rng, sources[condition.under]), SCENE_SAMPLES)
    else:
        mix = rng.standard_normal(SCENE_SAMPLES, np.float32)
    first = rng.integers(2 * SAMPLE_RATE_HZ, 3 * SAMPLE_RATE_HZ)
    last = SCENE_SAMPLES - 3 * SAMPLE_RATE_HZ
    presses = keypad.dial(rng, first, last, condition.count, condition.seconds)
    presses = [keypad.Press(*press[:2], *(key or press[2:])) for press in presses]
    twist_db = condition.twist_db * rng.choice([-1, 1])
    keys = keypad.sound(rng, presses, SCENE_SAMPLES, off=condition.off, twist_db=twist_db)
    keys *= 10 ** (-26 / 20)
    mix = augment.at_level(mix, -26 - condition.level_db)
    channels = [mix + keys]
    if condition.after == "echo":
        delay = seconds_to_samples(rng.uniform(0.1, 0.5))
        channels.append(mix[::-1] + np.roll(keys, delay) * 10 ** (-35 / 20))
        presses = [p._replace(start=p.start + delay, stop=p.stop + delay) for p in presses]
    elif condition.after == "room":
        hall = augment.pick(rng, material.rooms)
        hall = hall[abs(hall).argmax() :]
        channels = [mix + augment.reverberate(keys, hall / np.linalg.norm(hall))]
        presses = [presses[-1]._replace(start=presses[-1].stop, stop=SCENE_SAMPLES)]
    return np.array(channels, np.float32) / max(1, abs(mix).max() * 1.2), presses


def coded_scenes(condition, codec):
    rng, material = np.random.default_rng(1), corpus().part(held_out=True)
    count = SCENES * (3 if condition.count == 1 or condition.after == "room" else 1)
    audio, presses = zip(*(scene(rng, material, condition) for _ in range(count)), strict=True)
    coded = [keypad.through(codec, channel) for channel in np.hstack(audio)]
    return zip(np.split(np.array(coded), count, axis=1), presses, strict=True)


def after_redaction(channels):
    recording = redacted(load_recording(channels, SAMPLE_RATE_HZ))
    return recording.read(0, recording.sample_count)


def read_right(samples, press):
    """With no stated end, the first fifth of a second that is not silent is read."""
    start, stop, *key = press
    if stop == SCENE_SAMPLES:
        start += int(np.argmax(samples[start:] != 0))
        stop = min(start + SAMPLE_RATE_HZ // 5, stop)
    return told_decoder(samples, start, stop) == tuple(key)


def leaks():
    """Keys read right in %, before and after. Chance is 6.25."""

    def row(name, condition):
        cells, heard = [], np.zeros(2, int)
        for codec in keypad.CODECS:
            right = []
            for channels, presses in coded_scenes(condition, codec):
                pair = channels[-1], after_redaction(channels)[-1]
                right += [[read_right(samples, press) for samples in pair] for press in presses]
                if codec == "mu-law":
                    pressed = slice(presses[0].start, presses[-1].stop)
                    heard += [len(multimon(samples[pressed])) for samples in pair]
            cells.append("{:.0f} → {:.1f}".format(*100 * np.mean(right, axis=0)))
        return [name, len(right), *cells, "{} → {}".format(*heard)]

    header = ["keys under", "presses", *keypad.CODECS, "`multimon-ng`, keys printed"]
    print_table(header, (row(*item) for item in CONDITIONS.items()))


def extent():
    """One scene with each of the 16 keys in turn. Whoever knew all but the key, and saw only where
    the silence lies, could be right once for each different silence."""
    material = corpus().part(held_out=True)

    def silence(condition, seed, key):
        channels, _ = scene(np.random.default_rng(seed), material, condition, key)
        return tuple(key_spans(load_recording(channels, SAMPLE_RATE_HZ)))

    def row(under, level_db):
        condition, keys = Condition(under, level_db, count=1), list(np.ndindex(4, 4))
        kinds = [len({silence(condition, seed, key) for key in keys}) for seed in range(SCENES)]
        return [f"{under}, {level_db} dB", 100 * np.mean(kinds) / 16]

    cases = ("quiet", 40), ("noise", 0), ("speech", 0)
    print_table(["a lone key under", "read at most, %"], (row(*case) for case in cases))


def seconds_of(spans):
    return sum(end - start for start, end in spans)


def speech():
    """Speech that is silenced or faded, and the reference's keys that are wholly gone."""

    def row(suite):
        talk = lost = pressed = gone = 0
        for path in recordings(suite):
            truth, found = reference(path), key_spans(load_recording(path, keep_rate=True))
            turns = join_spans((turn.start, turn.end) for turn in truth)
            touched = join_spans((start - 0.01, end + 0.01) for start, end in found)
            talk += seconds_of(turns)
            lost += seconds_of(turns) - seconds_of(subtract(turns, touched))
            keys = [(e.start, e.end) for e in truth.events if e.kind.startswith("dtmf")]
            pressed += len(keys)
            gone += sum(not subtract([key], found) for key in keys)
        return [suite, round(talk), f"{100 * lost / talk:.2f}", f"{gone} of {pressed}"]

    suites = *SUITES, "real-stereo", "stereo"
    print_table(["suite", "speech, s", "touched, %", "keys gone"], map(row, suites))


def speed():
    """Finding the keys on one thread, without decoding."""

    def row(suite):
        loaded = [load_recording(path, keep_rate=True) for path in recordings(suite)]
        taken = min(sum(timed(key_spans, r)[0] for r in loaded) for _ in range(3))
        return [suite, round(sum(r.end for r in loaded) / taken)]

    print_table(["suite", "times real time"], map(row, ("real-call", "real-stereo", "meeting")))


if __name__ == "__main__":
    run_parts(leaks, extent, speech, speed)
