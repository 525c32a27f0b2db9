import numpy as np
import pytest
import soundfile

import diarist
from diarist import Diarization, Turn
from tests.support import EXAMPLE, hiss, key_tones, sine

RATE = 44_100
TALK = Diarization(
    [Turn(0.5, 2, "../Ana"), Turn(1.5, 3, "ben"), Turn(3, 4.5, "Ben"), Turn(5, 6, "../Ana")]
)


@pytest.fixture
def source(tmp_path):
    samples = np.concatenate(
        [
            sine(130, 3.5, RATE, 0.5),
            hiss(0.2, rate=RATE),
            key_tones("42", rate=RATE),
            hiss(0.2, rate=RATE),
            sine(130, 2, RATE, 0.5),
        ]
    )
    soundfile.write(tmp_path / "talk.flac", samples, RATE)
    return tmp_path / "talk.flac"


@pytest.mark.parametrize(
    ("mode", "skip_overlap", "seconds"),
    [("joined", False, 2.5), ("joined", True, 2), ("in-place", False, 6.18)],
)
def test_each_speaker_gets_a_file_without_clicks(source, tmp_path, mode, skip_overlap, seconds):
    paths = diarist.split(source, tmp_path / "out", TALK, mode=mode, skip_overlap=skip_overlap)
    assert [path.name for path in paths] == ["_Ana.wav", "ben.wav", "Ben_2.wav"]
    samples, rate = soundfile.read(paths[0])
    assert (rate, len(samples) / rate) == (RATE, pytest.approx(seconds, abs=1e-3))
    assert abs(np.diff(samples, prepend=0, append=0)).max() < 0.012  # the sine's own slope is 0.009
    if mode == "in-place":
        np.testing.assert_allclose(
            samples[RATE : RATE + 999], soundfile.read(source)[0][RATE : RATE + 999], atol=1e-4
        )
        assert not samples[2 * RATE : 5 * RATE].any()


def test_key_tones_are_found_afresh_and_silenced(source, tmp_path):
    assert [event.kind for event in diarist.events(source)].count("dtmf") == 2
    bens = diarist.split(source, tmp_path / "out", TALK, mode="in-place")[2]
    assert not soundfile.read(bens)[0][round(3.7 * RATE) : round(3.92 * RATE)].any()


def test_a_clip_a_turn_with_a_manifest(cli, tmp_path, result):
    assert cli("split", EXAMPLE, "-o", tmp_path, "--mode", "turns", "--format", "flac").status == 0
    assert (
        len(diarist.load(tmp_path / "manifest.csv"))
        == len(list(tmp_path.glob("*/*.flac")))
        == len(result)
    )
    cli(
        "split", EXAMPLE, EXAMPLE.with_suffix(".rttm"), "-o", tmp_path, "--mode", "turns"
    ).fails_with(tmp_path, "--overwrite")


def test_a_result_for_longer_audio_is_refused(cli, source, tmp_path):
    cli("split", source, EXAMPLE.with_suffix(".rttm"), "-o", tmp_path / "out").fails_with(
        "ends at 6 s"
    )
