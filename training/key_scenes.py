"""Scenes for `training/keys.py`: keys, or things that resemble them, under all kinds of sound."""

import numpy as np

from diarist.core.arrays import moving_mean
from diarist.core.units import SAMPLE_RATE_HZ, seconds_to_samples
from diarist.detect.key_traces import STEPS_PER_SECOND, tone_spectra
from training import augment, keypad, synthesis
from training.augment import at_level, pick
from training.keypad import log_uniform

SEED = 0
SAMPLES = 6 * SAMPLE_RATE_HZ
STEP_SAMPLES = SAMPLE_RATE_HZ // STEPS_PER_SECOND
STEPS = SAMPLES // STEP_SAMPLES
SCENES_PER_LOT = 100


def at_any_speed(rng, samples):
    """At 0 dB. Other speeds move harmonics and notes onto the keys' frequencies."""
    speed = rng.uniform(0.75, 1.3)
    piece = augment.excerpt(rng, samples, int(SAMPLES * speed) + 2)
    moved = np.interp(np.arange(SAMPLES) * speed, np.arange(len(piece)), piece)
    return at_level(moved.astype(np.float32), 0)


def make_banks(corpus):
    """Sounds that are slow to make, and so are used many times."""
    rng = np.random.default_rng(SEED)
    return {
        "music": 4 * corpus.music + [synthesis.band(rng, SAMPLES) for _ in range(60)],
        "held vowels": [
            synthesis.singing(rng, pick(rng, corpus.voices).samples, SAMPLES) for _ in range(60)
        ],
        "noise": 3 * corpus.noise + [synthesis.ambience(rng, SAMPLES) for _ in range(30)],
        "hiss": [at_level(augment.coloured_noise(rng, 2 * SAMPLES), 0) for _ in range(30)]
        + [rng.standard_normal(20 * SAMPLES, np.float32)] * 15,
    }


def bursts(rng):
    """Gains that open for a few moments, as a noise gate or an echo suppressor does."""
    gains = np.zeros(SAMPLES, np.float32)
    for start in rng.integers(SAMPLES, size=round(log_uniform(rng, 1, 25))):
        part = gains[start:][: seconds_to_samples(log_uniform(rng, 0.002, 0.5))]
        part[:] = augment.fade(len(part), log_uniform(rng, 1, 300)) * rng.lognormal(0, 1)
    return gains


def taps(rng):
    """Typing, knocks and clicks: a few resonances that are struck again and again."""
    times = np.arange(SAMPLE_RATE_HZ // 8) / SAMPLE_RATE_HZ
    track, hz = np.zeros(SAMPLES, np.float32), rng.uniform(150, 2200, (rng.integers(2, 9), 1))
    decay_seconds = log_uniform(rng, 0.001, 0.025)
    for start in rng.integers(SAMPLES - len(times), size=rng.integers(1, 25)):
        rings = np.sin(2 * np.pi * hz * rng.normal(1, 0.04, hz.shape) * times)
        tap = rng.lognormal(0, 0.8, len(hz)) @ rings + rng.normal(0, 0.5, len(times))
        track[start:][: len(times)] += tap * np.exp(-times / decay_seconds) * rng.lognormal(-1, 1)
    return track


def background(rng, corpus, banks):
    """Its main sound is at 0 dB."""
    voice, other = (pick(rng, corpus.voices).samples for _ in range(2))
    main = rng.choice(
        ["talk", "music", "held vowels", "noise", "hiss"], p=[0.65, 0.13, 0.05, 0.05, 0.12]
    )
    mix = np.zeros(SAMPLES, np.float32)
    if main != "hiss":
        mix += at_any_speed(rng, voice if main == "talk" else pick(rng, banks[main]))
    if rng.random() < 0.25:  # a turn ends or begins
        mix[slice(*sorted(rng.integers(SAMPLES, size=2)))] = 0
    for chance, source in [(0.2, other), *((0.1, pick(rng, banks[k])) for k in ("music", "noise"))]:
        if rng.random() < chance:
            mix += at_any_speed(rng, source) * 10 ** (-rng.uniform(0, 25) / 20)
    if rng.random() < 0.15:
        mix = mix * rng.choice([0, 0.03, 1]).astype(np.float32) + taps(rng)
    if rng.random() < 0.06:
        mix += synthesis.signal_tones(rng, SAMPLES) * 10 ** (rng.uniform(-20, 6) / 20)
    if rng.random() < 0.3:
        mix = augment.reverberate(mix, augment.room_response(rng, corpus.rooms))
    if main == "hiss" or rng.random() < 0.9:
        below_db = 0 if main == "hiss" else rng.uniform(8, 60)
        mix += augment.excerpt(rng, pick(rng, banks["hiss"]), SAMPLES) * 10 ** (-below_db / 20)
    if rng.random() < 0.15:
        mix = mix * bursts(rng) + mix * rng.choice([0, 0, 0.003, 0.05]).astype(np.float32)
    return mix


def step_power(samples):
    return np.square(samples).reshape(STEPS, -1).mean(axis=1)


def scene(rng, corpus, banks):
    """Samples, and [step, tone] which tones are pressed, with a ninth for any readable trace."""
    mix, targets = background(rng, corpus, banks), np.zeros((STEPS, 9), bool)
    count = rng.choice([0, 1, 2, 4, 30], p=[0.4, 0.17, 0.05, 0.18, 0.2])
    shortest = 0.04 if rng.random() < 0.15 else None  # the hardest to find
    presses = keypad.dial(rng, rng.integers(SAMPLES // 2), SAMPLES, count, shortest)
    if presses:
        off = rng.choice([0, 0.005, 0.015, 0.025], p=[0.55, 0.15, 0.2, 0.1])
        twist_db = rng.normal(0, rng.choice([1.5, 4, 8], p=[0.5, 0.35, 0.15]))
        keys = keypad.sound(rng, presses, SAMPLES, off=off, twist_db=twist_db)
        if rng.random() < 0.2:
            delay = seconds_to_samples(rng.uniform(0.02, 0.5))
            keys[delay:] += keys[:-delay] * 10 ** (-rng.uniform(6, 40) / 20)
        if (room := rng.random()) < 0.2:
            keys = augment.reverberate(keys, augment.room_response(rng, corpus.rooms))
        elif room < 0.27:
            hall = pick(rng, corpus.rooms)
            hall = hall[abs(hall).argmax() :]
            keys = augment.reverberate(keys, hall / np.linalg.norm(hall))
        levels_db = [(-8, 5), (-18, -5), (-35, -18), (6, 35)]
        keys *= 10 ** (rng.uniform(*levels_db[rng.choice(4, p=[0.5, 0.25, 0.08, 0.17])]) / 20)
        # A tone's band holds a small part of the rest, so it can be read 10 dB below it.
        masking = np.maximum(moving_mean(step_power(mix), 9), 1e-5 * step_power(keys).max())
        targets[:, 8] = step_power(keys) > 0.1 * masking
        for start, stop, row, column in presses:
            steps = slice(round(start / STEP_SAMPLES), round(stop / STEP_SAMPLES) + 1)
            targets[steps, [row, 4 + column, 8]] = True
        mix += keys
    if rng.random() < 0.35:
        mix = augment.microphone(rng, mix, spread_db=5)
    if rng.random() < 0.1:  # a converter's offset
        mix += rng.normal(0, log_uniform(rng, 0.01, 10))
    if rng.random() < 0.25:  # a stretch that begins or ends anywhere, often within a key
        press = pick(rng, presses) if presses else (0, SAMPLES)
        cut, kept_samples = rng.integers(press[0], press[1]), 160
        early = cut < SAMPLES // 2
        cut = min(cut, press[1] - kept_samples) if early else max(cut, press[0] + kept_samples)
        mix[slice(cut) if early else slice(cut, None)] = 0
        step = cut // STEP_SAMPLES
        targets[slice(step) if early else slice(step + 2, None)] = False
    if rng.random() < 0.12:  # so quiet that pauses round to a constant, with stray steps
        step = log_uniform(rng, 0.02, 0.5 if presses else 5)
        mix = np.floor(mix / step + rng.random()) * step
    peak = 10 ** (rng.uniform(-25, 3) / 20)
    return np.clip(mix * (peak / (abs(mix).max() + 1e-9)), -1, 1).astype(np.float32), targets


def make_lot(corpus, banks, index):
    """Features and targets of scenes that go through one codec together, or through none."""
    rng = np.random.default_rng([SEED, 1, index])
    audio, targets = zip(*(scene(rng, corpus, banks) for _ in range(SCENES_PER_LOT)), strict=True)
    if codec := (None, "GSM", None, "mu-law", None, "GSM", None, "Opus")[index % 8]:
        audio = np.split(keypad.through(codec, np.concatenate(audio)), SCENES_PER_LOT)
    features = [tone_spectra(samples, SAMPLE_RATE_HZ)[:STEPS] for samples in audio]
    return np.array(features, np.float16), np.array(targets)
