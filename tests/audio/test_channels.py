import numpy as np
import pytest
import soundfile

import diarist
from diarist import Diarization, Turn
from diarist.audio import load_recording
from diarist.audio.channels import choose_tracks
from diarist.audio.coherence import coherence
from tests.support import DATA, RATE, der, ffmpeg, hiss, needs, needs_shared, said_by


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


def late(samples, seconds):
    return np.pad(samples, (round(seconds * RATE), 0))[: len(samples)]


def tracks_of(channels, mode):
    return choose_tracks(load_recording(np.array(channels), RATE), mode)


@pytest.mark.parametrize("delay_frames", [-25, 0, 7, 25])
def test_a_faint_copy_is_found_at_its_lag_and_a_stranger_is_not(speech, delay_frames):
    ours, stranger = speech[: 20 * RATE], speech[-20 * RATE :]
    copy = -0.05 * np.roll(ours, delay_frames * 320) + hiss(20)
    first, second, third = load_recording(np.stack([ours, copy, stranger]), RATE).channels
    found = coherence(first, second, 1000)
    assert found.shared.mean() > 0.85
    assert set(found.lag_frames[found.shared]) == {delay_frames}
    assert coherence(first, third, 1000).shared.mean() < 0.1


def wired(seed, tracks, truth):
    """Linda and John on two channels, or both on each, and when their turns then are."""
    rng, people = np.random.default_rng(seed), tracks[:2, : 24 * RATE]
    delay = rng.choice([0, rng.uniform(0, 0.5)])
    turns = [turn for turn in truth.crop(0, 23) if turn.speaker != "C"]
    if one_signal := seed % 3 == 0:
        left = right = people.sum(axis=0)
    else:
        bleed = rng.choice([0, 1, 1], 2) * 10 ** (rng.uniform(-40, -10, 2) / 20)
        left, right = people + bleed[:, None] * [late(p, rng.uniform(0, 0.5)) for p in people[::-1]]
    flips_at = rng.choice([0, rng.integers(len(right)), len(right)])
    right = late(right, delay) * np.where(np.arange(len(right)) < flips_at, 1, -1)
    noise = [hiss(24, people.std() * 10 ** (-rng.uniform(12, 50) / 20), seed + i) for i in (0, 1)]
    channels = (np.stack([left, right]) + noise) * 10 ** (rng.uniform(-30, 0, (2, 1)) / 20)
    shifts = {"A": 0, "B": 0 if one_signal else delay}
    moved = (Turn(t.start + shifts[t.speaker], t.end + shifts[t.speaker], t.speaker) for t in turns)
    return rng.permutation(channels), Diarization(moved)


def talking(result):
    times = np.arange(0, 23, 0.02)
    return np.any([times < 0, *((t.start <= times) & (times < t.end) for t in result)], axis=0)


@pytest.mark.parametrize("seed", range(12))
def test_no_speech_is_lost_and_a_plain_mix_is_no_better(diarizer, microphones, seed):
    channels, truth = wired(seed, *microphones)
    found = diarizer(channels, RATE).crop(0, 23)
    for channel in channels:
        shown = talking(diarizer(channel, RATE)) & talking(truth)
        assert np.sum(shown & ~talking(found)) <= 0.03 * talking(truth).sum()
    mixed = diarizer(channels.mean(axis=0), RATE).crop(0, 23)
    assert der(truth, found, collar=0.25) <= der(truth, mixed, collar=0.25) + 2
    assert len(found.speakers) == 2


@pytest.fixture(scope="module")
def monologues(speech, truth):
    """Two people who each talk for 12 s with hardly a pause."""
    said = (said_by(name, speech, truth) for name in ("Linda", "John"))
    return np.stack([np.resize(np.concatenate([t[:-6400] for t in s]), 12 * RATE) for s in said])


@pytest.mark.parametrize("method", ["neural", "hdm"])
def test_two_who_talk_at_the_same_times_stay_two(monologues, method):
    found = diarist.diarize(monologues, RATE, method=method)
    for channel in (1, 2):
        assert sum(t.end - t.start for t in found if t.channel == channel) > 10
    assert all(len({t.channel for t in turns}) == 1 for turns in found.by_speaker().values())


def test_people_who_swap_channels_are_not_doubled(diarizer, microphones):
    tracks, truth = microphones
    sides = with_bleed(np.stack([tracks[0], tracks[1] + tracks[2]]), 0, 0)
    swap = round(sorted(turn.start for turn in truth)[4] * RATE)
    found = diarizer(np.hstack([sides[:, :swap], sides[::-1, swap:]]), RATE)
    assert len(found.speakers) == 3
    assert der(truth, found) < 6


@pytest.mark.parametrize("own_tracks", [2, 3])
def test_a_mix_beside_its_own_tracks_adds_nobody(diarizer, microphones, own_tracks):
    tracks, truth = microphones
    found = diarizer(np.vstack([tracks.sum(axis=0), tracks[:own_tracks]]), RATE)
    assert len(found.speakers) == 3
    assert der(truth, found) < 6


def test_a_conversation_beside_a_noise_is_diarized_as_if_alone(diarizer, speech, result):
    gusts = hiss(len(speech) / RATE, 0.05) * (1.1 + np.sin(np.arange(len(speech)) / RATE))
    assert list(diarizer(np.stack([gusts, speech]), RATE)) == list(result)


def test_a_mix_holds_every_side_at_full_strength(monologues):
    """One side is 30 dB down and on a balanced pair, and the other has noise."""
    linda, john = monologues / monologues.std(axis=1, keepdims=True) / 20
    (mix,) = tracks_of([linda + hiss(12, 0.01), john / 30, -john / 30], "mix")
    shares = np.linalg.lstsq(np.stack([linda, john], axis=1), mix.read(0, 12 * RATE))[0]
    assert 0.4 < abs(shares[0] / shares[1]) < 2.5


def test_a_mix_keeps_a_talker_who_is_inverted_between_two_sides(microphones):
    linda, john, cori = microphones[0]
    (mix,) = tracks_of([linda + cori, john - cori], "mix")
    samples = mix.read(0, len(cori))
    assert samples[cori != 0].std() > 0.7 * cori[cori != 0].std()
    np.testing.assert_allclose(mix.read(400_123, 400_999), samples[400_123:400_999], atol=1e-6)


def test_the_clean_copy_is_heard_at_the_time_of_the_first(speech):
    (track,) = tracks_of([speech + hiss(len(speech) / RATE, 0.03), late(speech, 0.4)], "auto")
    np.testing.assert_allclose(track.read(0, 9 * RATE), speech[: 9 * RATE], atol=1e-6)


@pytest.mark.parametrize("mode", ["auto", "mix", "split"])
@pytest.mark.parametrize("samples", [3, 400, 20_000])
@pytest.mark.parametrize("level", [0, 0.1])
@pytest.mark.filterwarnings("error")
def test_short_or_silent_channels_give_a_track(mode, samples, level):
    channels = np.random.default_rng(0).normal(0, level, (2, samples)) * np.linspace(0, 1, samples)
    assert all(np.isfinite(track.read(0, samples)).all() for track in tracks_of(channels, mode))


@needs_shared
@pytest.mark.parametrize(
    "path",
    [path for path in sorted(DATA.glob("faults/channels/*")) if path.suffix != ".rttm"],
    ids=lambda path: path.stem,
)
def test_files_that_once_lost_a_speaker(diarizer, path):
    truth = diarist.load(path.with_suffix(".rttm"))
    found = diarizer(path, channels="mix" if path.stem == "noisy-side" else "auto")
    assert len(found.speakers) == len(truth.speakers)
    assert der(truth, found, collar=0.25) < 10
