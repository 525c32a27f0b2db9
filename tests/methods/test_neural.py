"""The default method, and the faults reported against other diarizers."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import resample_poly

import diarist
from tests.support import (
    DATA,
    EXAMPLE,
    RATE,
    der,
    ffmpeg,
    hiss,
    key_tones,
    needs,
    needs_shared,
    said_by,
    sine,
    spans,
)
from training import augment, synthesis


def test_the_example_is_found_with_its_overlap(result, truth):
    assert result.speakers == ("SPEAKER_00", "SPEAKER_01", "SPEAKER_02")
    assert der(truth, result) < 6
    assert any(start < 15.5 < end for start, end in result.overlaps())
    assert all(0 <= turn.confidence <= 1 for turn in result)


def test_the_default_method_does_not_wait_for_scipy_to_load():
    code = f"import diarist, sys; diarist.diarize({str(EXAMPLE)!r}); print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_builtin_voice_model_finds_the_same_people(truth):
    found = diarist.diarize(EXAMPLE, voice_model="builtin")
    assert found.models == ("segmentation-3.0", "builtin")
    assert der(truth, found) < 6


@pytest.mark.parametrize("seconds", [0.5, 5])
def test_a_short_recording_at_22_khz(diarizer, speech, seconds):
    found = diarizer(resample_poly(speech[9600:], 441, 320)[: round(seconds * 22_050)], 22_050)
    assert len(found) >= 1
    assert found.turns[-1].end <= seconds


@pytest.mark.parametrize("method", ["neural", "hdm", "conversation"])
def test_silence_music_and_nothing_have_no_speakers(method):
    diarizer = diarist.Diarizer(method=method)
    music = 2 * synthesis.band(np.random.default_rng(3), 15 * RATE)
    for samples in (np.zeros(0), np.zeros(3), np.zeros(12 * RATE), hiss(12), music):
        assert diarizer(samples, RATE).turns == ()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: (resample_poly(x, 1, 2), 8000),
        lambda x: (np.clip(10 * x, -1, 1), RATE),
        lambda x: (1e-4 * x, RATE),
        lambda x: (32768 * x + 900, RATE),
        lambda x: (np.where(abs(np.arange(len(x)) - 4.5 * RATE) < 0.15 * RATE, 0, x), RATE),
    ],
    ids=["8 kHz", "clipped", "very quiet", "unscaled", "zeros"],
)
def test_poor_recordings_give_a_normal_result(diarizer, speech, truth, spoil):
    assert der(truth, diarizer(*spoil(speech))) < 9


@needs("ffmpeg")
@pytest.mark.parametrize("suffix", [".mp3", ".m4a"])
def test_encoder_delay_does_not_move_the_turns(diarizer, result, tmp_path, suffix):
    ffmpeg("-i", EXAMPLE, "-ar", 44_100, path := tmp_path / f"talk{suffix}")
    assert der(result, diarizer(path)) < 1.5


def test_one_person_over_light_music_is_one_speaker(diarizer, speech, truth):
    talk = np.concatenate(said_by("Linda", speech, truth) * 3)
    music = augment.at_level(synthesis.band(np.random.default_rng(1), len(talk)), -42)
    found = diarizer(talk + music, RATE)
    assert list(found.talk_time().values()) == [pytest.approx(len(talk) / RATE, rel=0.12)]


@needs_shared  # for CAM++: the built-in voice model does split such a talker
@pytest.mark.parametrize("name", ["Linda", "John", "Cori"])
def test_a_talker_who_moves_from_the_microphone_is_one_speaker(diarizer, speech, truth, name):
    near = np.concatenate(said_by(name, speech, truth))
    far = 0.3 * augment.reverberate(near, augment.room_response(np.random.default_rng(0), []))
    assert len(diarizer(np.append(near, far + hiss(len(far) / RATE)), RATE).speakers) == 1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"speakers": 1}, 1),
        ({"speakers": 2}, 2),
        ({"speakers": 6}, 6),
        ({"min_speakers": 4}, 4),
        ({"max_speakers": 2}, 2),
    ],
)
def test_count_hints_are_obeyed(diarizer, speech, options, expected):
    assert len(diarizer(speech, RATE, **options).speakers) == expected


def test_a_hint_that_is_right_changes_nothing(diarizer, result):
    assert diarizer(EXAMPLE, speakers=3) == result


def test_too_many_speakers_demanded_is_said(diarizer, speech, caplog):
    assert len(diarizer(speech[: 3 * RATE], RATE, speakers=9).speakers) < 9
    assert "asked for 9 speakers" in caplog.text


def test_exclusive_bridging_and_a_stretch(diarizer, speech, truth):
    assert all(a.end <= b.start for a, b in pairwise(diarizer(speech, RATE, exclusive=True)))
    assert min(turn.duration for turn in diarizer(speech, RATE, min_turn=4.5)) >= 4.5
    talk = np.concatenate([np.append(turn, hiss(1)) for turn in said_by("Linda", speech, truth)])
    assert [len(diarizer(talk, RATE, min_pause=pause)) for pause in (0.8, 3)] == [3, 1]
    part = diarizer(speech, RATE, start=19, end=29)
    assert (part.start, part.duration) == (19, 10)
    assert der(truth.crop(19, 29), part) < 6


def test_any_thread_count_and_concurrent_calls_give_one_result(diarizer, speech):
    long = np.concatenate([speech * gain for gain in np.linspace(0.5, 1, 7)])
    expected = diarist.diarize(long, RATE, threads=1)
    assert len(expected.speakers) == 3
    assert diarist.diarize(long, RATE, threads=5) == expected
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: diarizer(long, RATE), range(3))) == {expected}


@pytest.mark.parametrize("method", ["neural", "hdm", "conversation"])
def test_tones_music_and_dead_air_are_never_a_speaker(speech, method):
    ringing = np.tile(np.append(sine(440, 2) + sine(480, 2), hiss(1)), 2)
    music = 1.5 * synthesis.band(np.random.default_rng(3), 8 * RATE)
    middle = np.concatenate(
        [ringing, key_tones("4111"), sine(1000, 0.4), np.zeros(2 * RATE), music]
    )
    found = diarist.diarize(
        np.concatenate([speech[: 10 * RATE], middle, speech[19 * RATE :]]), RATE, method=method
    )
    assert spans(found.crop(10.3, 9.6 + len(middle) / RATE)) == []
    assert [event.kind for event in found.events] == [*["dtmf"] * 4, "zeros", "music"]


@needs_shared
@pytest.mark.parametrize(
    ("pattern", "method", "limit"),
    [
        ("meeting/meeting0.opus", "neural", 11),
        ("real-call/*.flac", "neural", 12),
        ("call/call5.flac", "hdm", 25),
        ("broadcast/*.opus", "conversation", 25),  # one file alone swings with its count
    ],
)
def test_evaluation_recordings_stay_accurate(pattern, method, limit):
    paths, diarizer = sorted((DATA / "eval").glob(pattern)), diarist.Diarizer(method=method)
    truths = [diarist.load(path.with_suffix(".rttm")) for path in paths]
    assert 0 < der(truths, [diarizer(path) for path in paths]) < limit
