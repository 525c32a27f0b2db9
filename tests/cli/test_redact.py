"""The command around the removal of keys, which is tested with the pipeline."""

import numpy as np
import pytest
import soundfile

import diarist
from tests.support import EXAMPLE, RATE, hiss, key_tones


def test_the_rate_channels_length_and_other_samples_stay(cli, tmp_path):
    left = np.concatenate([hiss(3, rate=8000), key_tones("1984", rate=8000), hiss(6, rate=8000)])
    soundfile.write(
        tmp_path / "in.wav", np.stack([left, hiss(len(left) / 8000, seed=1, rate=8000)], 1), 8000
    )
    done = cli("redact", tmp_path / "in.wav", "-o", tmp_path / "out.flac", "--span", "0:08-8.5")
    (before, _), (after, rate) = (
        soundfile.read(tmp_path / name) for name in ("in.wav", "out.flac")
    )
    assert (done.status, rate, after.shape) == (0, 8000, before.shape)
    assert not after[24_000:28_000].any()
    assert not after[64_000:68_000].any()
    assert np.array_equal(after[:4000], before[:4000])
    assert np.array_equal(after[70_000:], before[70_000:])


@pytest.mark.parametrize("by", ["result", "known"])
def test_a_speaker_is_silenced_and_the_others_are_not(tmp_path, people, speech, truth, by):
    options = {"result": EXAMPLE.with_suffix(".rttm")} if by == "result" else {"known": people}
    diarist.redact(speech, tmp_path / "out.wav", sample_rate=RATE, speaker="john", **options)
    after, _ = soundfile.read(tmp_path / "out.wav")

    def left_of(name):
        parts = [slice(round(a * RATE), round(b * RATE)) for a, b in truth.spans()[name]]
        return sum(np.square(after[p]).sum() for p in parts) / sum(
            np.square(speech[p]).sum() for p in parts
        )

    assert left_of("John") < 1e-4
    assert left_of("Linda") > 0.8


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--span 9-3", "a span is"),
        ("--span 5:00-6:00", "ends at"),
        (f"--speaker Jon --result {EXAMPLE.with_suffix('.rttm')}", "John"),
        ("--speakers 2", "without a speaker"),
        ("--format flac", "suffix"),
    ],
)
def test_what_would_silence_nothing_is_refused(cli, tmp_path, options, cause):
    cli("redact", EXAMPLE, "-o", tmp_path / "out.wav", *options.split()).fails_with(cause)
    assert list(tmp_path.iterdir()) == []
