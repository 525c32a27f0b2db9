from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import fftconvolve, resample_poly

from benchmarks.key_readers import multimon, told_decoder
from diarist.audio import load_recording, read_samples
from diarist.detect.tones import find_keys
from diarist.pipeline import redact
from diarist.pipeline.redact import key_spans, redacted
from diarist.runtime.workers import Workers
from tests.support import DATA, EXAMPLE, RATE, hiss, key_tones, needs, needs_shared, sine
from training.keypad import CODECS, through

KEYS = "123A456B789C*0#D"


@pytest.fixture(scope="module")
def talk():
    return read_samples(EXAMPLE)


def after(samples, rate=RATE, spans=()):
    recording = redacted(load_recording(samples, rate, keep_rate=True), spans)
    return recording.read(0, recording.sample_count).squeeze()


def laid(sound, at_seconds, seconds, rate=RATE):
    track, first = np.zeros(round(seconds * rate)), round(at_seconds * rate)
    track[first : first + len(sound)] = sound
    return track


def count_read(samples, keys, first_seconds, every=0.4, seconds=0.1):
    starts = [round((first_seconds + every * i) * RATE) for i in range(len(keys))]
    read = [told_decoder(samples, start, start + round(seconds * RATE)) for start in starts]
    return sum(KEYS[4 * row + column] == key for (row, column), key in zip(read, keys, strict=True))


@needs("ffmpeg")
@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("under", ["speech", "noise"])
def test_a_told_decoder_is_left_to_guess(talk, codec, under):
    keys = "".join(np.random.default_rng(len(codec)).permutation(list(KEYS)))
    background = talk[5 * RATE : 17 * RATE] if under == "speech" else hiss(12)
    tones = laid(key_tones(keys, 0.1, 0.3), 2, 12)
    mix = through(codec, (tones + 0.15 * background / background.std()) / 4)  # at 0 dB
    assert count_read(mix, keys, 2) >= 14
    assert count_read(after(mix), keys, 2) == 1  # each key comes once, so any fixed guess gets one
    assert not after(mix)[2 * RATE : round(8.1 * RATE)].any()


@needs("multimon-ng")
def test_multimon_reads_nothing():
    mix = laid(key_tones(KEYS, 0.1, 0.3), 1, 9) + hiss(9, 0.01)
    assert (multimon(mix), multimon(after(mix))) == (KEYS, "")


@pytest.mark.parametrize("seed", range(40))
def test_a_lone_key_goes_whatever_its_length_tuning_level_and_rate(seed):
    rng = np.random.default_rng(seed)
    rate = int(rng.choice([4000, 8000, 11_025, 16_000, 44_101, 96_000]))
    seconds, start = rng.choice([0.04, 0.07, 0.5, 6]), rng.uniform(0, 2)
    tone = key_tones(
        KEYS[seed % 16], seconds, 0, rate, rng.uniform(-0.025, 0.025), rng.uniform(-10, 10)
    )
    mix = laid(tone, start, 9, rate) + hiss(9, rng.choice([0, 1e-4, 0.03]), seed, rate)
    out = after(mix * 10 ** rng.uniform(-5, 0.5), rate)
    assert len(out) == len(mix)
    assert not out[round(start * rate) :][: len(tone)].any()


def test_what_is_left_does_not_depend_on_the_key():
    outputs = [after(laid(key_tones(3 * key), 1.23, 4) + hiss(4)).tobytes() for key in KEYS]
    assert len(set(outputs)) == 1


@pytest.mark.parametrize(("delay", "level_db"), [(0.1, -25), (0.25, -35), (0.5, -35)])
def test_an_echo_goes_with_its_keys_or_without_them(talk, delay, level_db):
    tones = key_tones(KEYS, 0.1, 0.3)
    near = laid(tones, 1, 10) + hiss(10, 3e-4)
    far = laid(tones, 1 + delay, 10) * 10 ** (level_db / 20) + hiss(10, 3e-4, seed=1)
    assert count_read(far, KEYS, 1 + delay) == 16
    echo = slice(round((1 + delay) * RATE), round((7.1 + delay) * RATE))
    assert not after(np.stack([near, far + talk[: len(far)]]))[:, echo].any()
    assert not after(far)[echo].any()


@pytest.mark.parametrize("decay_seconds", [0.4, 1, 2.5])
def test_a_rooms_tail_goes_until_it_is_lost_in_the_noise(decay_seconds):
    response = hiss(3, 1) * 1e-3 ** (np.arange(3 * RATE) / RATE / decay_seconds)
    read = 0
    for seed, key in enumerate(KEYS):
        wet = fftconvolve(key_tones(key, 0.15), response / np.linalg.norm(response))
        out = after(laid(wet, 1, 5) + hiss(5, 1e-3, seed))
        read += count_read(out, key, 1.1 + np.argmax(out[round(1.1 * RATE) :] != 0) / RATE)
    assert read <= 3


@pytest.mark.parametrize("kept_seconds", [0.02, 0.03, 0.06])
def test_a_key_that_the_stretch_cuts_through_goes(kept_seconds):
    for key in KEYS:
        mix = laid(key_tones(key, kept_seconds, 0), 0, 2) + hiss(2)
        assert not after(mix)[: RATE // 10].any()
        assert not after(mix[::-1])[-RATE // 10 :].any()


def test_speech_and_other_tones_are_untouched(talk):
    ringing, dial_tone = sine(440, 1) + sine(480, 1), sine(350, 1) + sine(440, 1)
    tones = [np.append(tone, hiss(1)) for tone in (ringing, dial_tone, sine(1000, 0.4))]
    samples = resample_poly(np.concatenate([talk, *tones]), 3, 1).astype(np.float32)
    assert np.array_equal(after(samples, 48_000), samples)


def test_blocks_and_threads_change_nothing(talk, monkeypatch):
    recording = load_recording(talk[: 20 * RATE] + laid(key_tones(KEYS), 5.5, 20), RATE)
    whole = redact._logits(recording)
    monkeypatch.setattr(redact, "_BLOCK_SECONDS", 3)
    np.testing.assert_allclose(Workers(2).run(lambda: redact._logits(recording)), whole, atol=0.02)


def test_spans_are_file_times_and_any_part_reads_alike():
    source = replace(load_recording(np.full((2, 3 * RATE), -0.5), RATE), start=10)
    view = redacted(source, [(11, 11.5), (0, 10.25), (12.9, 99), (12, 12)])
    out = view.read(0, view.sample_count)
    silent = np.r_[:4000, 16_000:24_000, 46_400:48_000]
    assert np.array_equal(np.flatnonzero(out[1] == 0), silent)
    assert not np.signbit(out[:, silent]).any()
    assert abs(np.diff(out)).max() < 0.005
    assert (out[:, 4160:15_840] == -0.5).all()
    parts = [view.read(first, first + 100) for first in range(0, 3 * RATE, 100)]
    assert np.array_equal(np.hstack(parts), out)
    assert (source.read(0, 3 * RATE) == -0.5).all()


@pytest.mark.parametrize("length", [0, 1, 50, 3 * RATE])
def test_silence_of_any_length_stays(length):
    recording = load_recording(np.zeros(length), RATE)
    assert (key_spans(recording), redacted(recording).sample_count) == ([], length)


@needs_shared
@pytest.mark.parametrize("name", ["echo", "under-speech", "in-noise"])
def test_the_keys_that_once_leaked(name):
    recording = redacted(load_recording(DATA / "faults" / "keys" / f"keys-{name}.flac"))
    assert not recording.read(8 * RATE, round(12.75 * RATE)).any()


@needs_shared
def test_every_key_that_is_listed_is_removed():
    for path in (DATA / "dtmf").glob("t*"):
        samples = read_samples(path)
        keys, out = find_keys(samples), after(samples)
        assert keys
        assert not any(out[key.start : key.stop].any() for key in keys)
