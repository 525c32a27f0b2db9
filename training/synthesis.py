"""Made-up music, singing and signal tones, since the real training music is one composer's."""

from functools import partial

import numpy as np

from diarist.core.arrays import moving_mean
from diarist.core.units import SAMPLE_RATE_HZ, seconds_to_samples
from diarist.features.spectrum import power_spectrum, split_frames
from training import augment

SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10], [0, 2, 4, 7, 9], [0, 3, 5, 6, 7, 10])
TABLE_SIZE = 1024


def seconds_axis(length):
    return np.arange(length, dtype=np.float32) / SAMPLE_RATE_HZ


def note_hz(scale, root_hz, degree):
    octave, step = divmod(int(degree), len(scale))
    return root_hz * 2 ** (octave + scale[step] / 12)


def one_period(amplitudes):
    spectrum = np.zeros(TABLE_SIZE // 2 + 1, complex)
    spectrum[1 : len(amplitudes) + 1] = amplitudes * np.exp(1j * np.arange(len(amplitudes)) ** 2)
    return np.fft.irfft(spectrum).astype(np.float32)


def oscillate(period, frequencies_hz):
    place = np.cumsum(frequencies_hz, dtype=np.float64) * (TABLE_SIZE / SAMPLE_RATE_HZ)
    return period[place.astype(int) % TABLE_SIZE]


def instrument(rng):
    """A function from pitch and length to a note: plucked, struck, bowed or blown."""
    harmonics = np.arange(1, 41)
    timbre = harmonics ** -rng.uniform(0.3, 2.2) * rng.lognormal(0, 0.6, len(harmonics))
    attack = np.exp(rng.uniform(np.log(0.003), np.log(0.2)))
    decay = np.exp(rng.uniform(np.log(0.12), np.log(8)))
    vibrato = rng.uniform(0, 0.015) * (rng.random() < 0.45)
    players = rng.choice([1, 1, 3])

    def play(hz, seconds):
        t = seconds_axis(seconds_to_samples(seconds + 0.15))
        period = one_period(timbre * (harmonics * hz < 7600))
        note = sum(
            oscillate(
                period,
                hz
                * rng.normal(1, 0.002)
                * (1 + vibrato * np.sin(rng.uniform(28, 42) * t + player)),
            )
            for player in range(players)
        )
        return (
            note
            * np.minimum(t / attack, 1)
            * np.exp(-t / decay)
            * np.minimum((t[-1] - t) / 0.15, 1)
        )

    return play


def drum(rng):
    t = seconds_axis(SAMPLE_RATE_HZ // 3)
    if rng.random() < 0.35:
        return np.sin(2 * np.pi * rng.uniform(45, 160) * (t - np.exp(-30 * t) / 25)) * np.exp(
            -14 * t
        )
    noise = augment.band_limit(
        rng.standard_normal(len(t), np.float32), rng.uniform(150, 5000), 7600
    )
    return noise * np.exp(-t / rng.uniform(0.012, 0.1))


def lay(track, sound, seconds):
    part = track[seconds_to_samples(seconds) :][: len(sound)]
    part += sound[: len(part)]


def band(rng, length):
    """One to four instruments in one key, with drums half of the time."""
    scale, root_hz, beat = augment.pick(rng, SCALES), 55 * 2 ** rng.random(), rng.uniform(0.3, 0.9)
    seconds, mix = length / SAMPLE_RATE_HZ, np.zeros(length, np.float32)
    for _ in range(rng.integers(1, 5)):
        play, track, time = instrument(rng), np.zeros_like(mix), 0.0
        degree, pace = len(scale) * rng.integers(4), rng.choice([0.25, 0.5, 1, 2])
        chord, hold = augment.pick(rng, [[0], [0], [0, 2, 4], [0, 4]]), rng.uniform(0.6, 2)
        while time < seconds:
            duration = beat * pace * rng.choice([1, 1, 1, 2, 3])
            degree = np.clip(degree + rng.integers(-3, 4), 0, 4 * len(scale))
            for interval in chord:
                note = play(note_hz(scale, root_hz, degree + interval), duration * hold)
                lay(track, note * rng.uniform(0.5, 1), time)
            time += duration
        mix += augment.at_level(track, rng.uniform(-36, -24))
    for _ in range(rng.choice([0, 0, 0, 1, 2, 3])):
        hit, track, pattern = drum(rng), np.zeros_like(mix), rng.random(8) < rng.uniform(0.2, 0.9)
        for step in range(int(2 * seconds / beat)):
            lay(track, hit * pattern[step % 8], step * beat / 2)
        mix += augment.at_level(track, rng.uniform(-40, -26))
    return mix


def singing(rng, speech, length):
    """A real voice's vowels and consonants, slowed down and carried by a melody."""
    window, hop = 512, 128
    scale, root_hz, beat = (
        augment.pick(rng, SCALES),
        110 * 2 ** rng.uniform(0, 1.5),
        rng.uniform(0.2, 0.5),
    )
    degrees = np.cumsum(rng.integers(-2, 3, 200)).clip(-2, 8)
    lengths = (rng.choice([1, 1, 1, 2, 2, 4], 200) * beat * SAMPLE_RATE_HZ).astype(int)
    melody = np.repeat([note_hz(scale, root_hz, degree) for degree in degrees[:80]], lengths[:80])
    pitch = moving_mean(np.resize(melody, length + 2 * window), rng.integers(400, 1800))
    wander = moving_mean(rng.standard_normal(len(pitch)), 2000) * rng.uniform(0, 0.5)
    vibrato = rng.uniform(0, 0.03) * np.sin(rng.uniform(30, 42) * seconds_axis(len(pitch)))
    source = oscillate(one_period(np.ones(int(7600 / pitch.max()))), pitch * (1 + vibrato + wander))
    source = augment.at_level(source, 0) + rng.normal(0, rng.uniform(0.02, 0.2), len(source))

    taper = np.hanning(window).astype(np.float32)
    carrier = np.fft.rfft(split_frames(source, window, hop) * taper)
    slow_hop = round(hop / rng.uniform(1.4, 3.5))
    words = augment.excerpt(rng, speech, window + slow_hop * (len(carrier) - 1))
    power = power_spectrum(split_frames(words, window, slow_hop), taper, window)
    envelope = np.sqrt(np.maximum(moving_mean(power.T, 11).T, 0))
    envelope /= (envelope.sum(axis=1, keepdims=True) + 1e-6) ** 0.5  # singers hold their level
    grains = (np.fft.irfft(carrier * envelope) * taper).reshape(len(carrier), -1, hop)
    sung = sum(np.roll(grains[:, part], part, axis=0) for part in range(window // hop))
    return sung.ravel()[:length].astype(np.float32)


def signal_tones(rng, length):
    """Ringing, busy tones, beeps and key presses: one or two sinusoids switched on and off."""
    t = seconds_axis(length)
    tone = sum(np.sin(2 * np.pi * rng.uniform(330, 1650) * t) for _ in range(rng.integers(1, 3)))
    on_seconds = np.exp(rng.uniform(np.log(0.06), np.log(2)))
    return (tone * (t % (on_seconds * rng.uniform(1.3, 3)) < on_seconds)).astype(np.float32)


def ambience(rng, length):
    """Bands of noise that throb, swell or come and go: insects, machines, traffic, rustling."""
    times, sound = np.arange(length) / SAMPLE_RATE_HZ, np.zeros(length, np.float32)
    for _ in range(rng.integers(1, 4)):
        centre_hz, octaves = np.exp(rng.uniform(np.log([80, 0.03]), np.log([7000, 2])))
        knots_hz = centre_hz * 2 ** (octaves * np.array([-1, 0, 1]))
        gain_at_hz = partial(np.interp, xp=knots_hz, fp=[0.003, 1, 0.003])
        noise = augment.filtered(rng.standard_normal(length, np.float32), gain_at_hz)
        steps = np.arange(0, times[-1] + 1, np.exp(rng.uniform(np.log(0.03), np.log(1.5))))
        levels = np.arange(len(steps)) % rng.integers(2, 6) == 0
        levels = levels * rng.uniform(0, 3) + rng.normal(0, rng.uniform(0.1, 1), len(steps))
        sound += augment.at_level(noise * np.exp(np.interp(times, steps, levels)), rng.normal(0, 4))
    return sound
