import numpy as np
import pytest
import soundfile

import diarist
from diarist import Diarization, Turn
from tests.support import RATE, der, ffmpeg, hiss, needs, said_by


@pytest.fixture(scope="module")
def microphones(speech, truth):
    """One track a person, with overlap, and the turns."""
    tracks, turns, time = np.zeros((3, 36 * RATE)), [], 0.3
    said = [said_by(name, speech, truth) for name in ("Linda", "John", "Cori")]
    for who, overlap in [(0, 0), (1, 0), (0, 1.5), (1, 0), (2, 0), (0, 0), (2, 0)]:
        turn, start = said[who].pop(0), time - overlap
        tracks[who, round(start * RATE) :][: len(turn)] = turn
        time = start + len(turn) / RATE
        turns.append(Turn(start, time - 0.4, "ABC"[who]))
    return tracks, Diarization(turns)


def with_bleed(tracks, gain, delay):
    leaked = np.roll(tracks.sum(axis=0) - tracks, delay, axis=1)
    return tracks + gain * leaked + [hiss(36, 3e-4, seed) for seed in range(len(tracks))]


@pytest.fixture(scope="module")
def call(microphones):
    """The caller on the left; on the right an agent, then a second one. Each side has echo."""
    tracks, _ = microphones
    return with_bleed(np.stack([tracks[0], tracks[1] + tracks[2]]), 0.1, 2400)


def test_a_call_is_diarized_by_side_with_overlap_and_a_transfer(diarizer, call, microphones):
    found = diarizer(call, RATE)
    assert der(microphones[1], found) < 6
    assert [{t.channel for t in turns} for turns in found.by_speaker().values()] == [{1}, {2}, {2}]
    assert sum(end - start for start, end in found.overlaps()) > 0.8


@pytest.mark.parametrize("speakers", [1, 2, 4])
def test_a_count_holds_across_the_sides(diarizer, call, speakers):
    assert len(diarizer(call, RATE, speakers=speakers).speakers) == speakers


def test_mix_and_other_methods(diarizer, call):
    assert {turn.channel for turn in diarizer(call, RATE, channels="mix")} == {None}
    assert {turn.channel for turn in diarist.diarize(call, RATE, method="hdm")} == {1, 2}


@pytest.mark.parametrize("right", [1, -1, 0, 0.6], ids=["twice", "opposed", "dead", "panned"])
def test_ordinary_stereo_is_one_signal(diarizer, speech, result, right):
    found = diarizer(np.stack([speech, right * speech + hiss(len(speech) / RATE, 1e-4)]), RATE)
    assert {turn.channel for turn in found} == {None}
    assert der(result, found) < 1.5


def test_one_room_heard_by_a_stereo_pair_is_one_signal(diarizer, microphones):
    tracks, truth = microphones
    found = diarizer(np.array([[1, 0.6, 0.8], [0.6, 1, 0.8]]) @ tracks + hiss(36, 3e-4), RATE)
    assert {turn.channel for turn in found} == {None}
    assert len(found.speakers) == len(truth.speakers)


def test_somebody_between_two_microphones_is_one_person(diarizer, microphones):
    tracks, truth = microphones
    found = diarizer(
        np.array([[1, 0.1, 0.6], [0.1, 1, 0.6]]) @ tracks + hiss(36, 3e-4), RATE, channels="split"
    )
    assert der(truth, found) < 10


@needs("ffmpeg")
@pytest.mark.parametrize("bleed", [0.05, 0.25])
def test_one_microphone_a_person_as_separate_streams(diarizer, microphones, tmp_path, bleed):
    tracks, truth = microphones
    for index, track in enumerate(with_bleed(tracks, bleed, 80) * [[1], [0.3], [1.5]]):
        soundfile.write(tmp_path / f"{index}.wav", track, RATE)
    ffmpeg(
        *[
            "-i",
            "0.wav",
            "-i",
            "1.wav",
            "-i",
            "2.wav",
            "-map",
            "0",
            "-map",
            "1",
            "-map",
            "2",
            "-c",
            "flac",
            "all.mka",
        ],
        cwd=tmp_path,
    )
    found = diarizer(tmp_path / "all.mka")
    assert der(truth, found) < 8
    assert [turns[0].channel for turns in found.by_speaker().values()] == [1, 2, 3]
