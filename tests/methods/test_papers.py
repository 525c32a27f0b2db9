"""What the papers' methods find, and what every method owes its callers."""

import pickle
import subprocess
import sys
from dataclasses import fields, replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

import diarist
from diarist import Diarization, Turn
from diarist.audio import read_samples
from diarist.core.options import Count
from diarist.detect.overlap import belief_overlap
from diarist.methods import METHODS, TRACKERS, method_named
from diarist.methods.conversation import Conversation
from diarist.methods.gaussian import Gaussian
from diarist.models.library import Library
from diarist.runtime import workers
from tests.support import DATA, RATE, der, hiss, needs_shared, said_by
from training import compose

EVERY_METHOD = METHODS | TRACKERS


def scene_of(samples):
    return compose.Conversation(samples, None).scene()


@pytest.fixture(scope="module")
def voices(speech, truth):
    return {name: np.concatenate(said_by(name, speech, truth)) for name in truth.speakers}


def in_turn(voices, *names):
    """The samples, and who speaks when."""
    edges = np.cumsum([0] + [len(voices[name]) / RATE for name in names]).tolist()
    turns = (Turn(*span, name) for span, name in zip(pairwise(edges), names, strict=True))
    return np.concatenate([voices[name] for name in names]), Diarization(turns)


@pytest.mark.parametrize("method", TRACKERS)
def test_a_tracker_names_each_person_and_no_stranger(people, voices, method):
    samples, truth = in_turn(voices, "John", "Cori", "Linda")
    found = diarist.track(samples, RATE, known=people, method=method)
    assert found.method == method
    for turn in truth:
        if (method, turn.speaker) != ("gaussian-paper", "Cori"):  # it takes her for Linda
            seconds = found.crop(turn.start, turn.end).talk_time()
            assert seconds[turn.speaker.replace("Cori", "Other")] > 0.65 * turn.duration


def test_the_thesis_keeps_only_speech_with_a_high_centroid(speech, truth):
    found = diarist.diarize(speech, RATE, method=Conversation.thesis())
    assert found.method == "conversation-thesis"
    score = diarist.score(truth, found).pooled
    assert score.false_alarm < 0.3
    assert 0.55 < score.missed / score.speech < 0.8

    power = (
        abs(np.fft.rfft(speech[: len(speech) // 320 * 320].reshape(-1, 320) * np.hanning(320))) ** 2
    )
    centroids_hz = power @ np.fft.rfftfreq(320, 1 / RATE) / power.sum(axis=1)
    kept, spoken = (compose.speaker_activity(r, len(power)).any(axis=1) for r in (found, truth))
    assert centroids_hz[kept].mean() > 1.5 * centroids_hz[spoken & ~kept].mean()


@pytest.mark.parametrize(("band_hz", "expected"), [((2900, 3300), [500]), ((200, 900), [])])
def test_the_thesis_finds_changes_in_its_own_band_only(band_hz, expected):
    colour = sosfilt(butter(6, band_hz, "band", fs=RATE, output="sos"), hiss(10, 0.1, seed=1))
    scene = scene_of(hiss(10, 0.01) + colour * (np.arange(10 * RATE) >= 5 * RATE))
    rows = Conversation.thesis().changes(scene, np.ones(2 * scene.frame_count, bool))
    assert rows.tolist() == pytest.approx(expected, abs=20)


def test_the_conversation_method_parts_two_voices_and_labels_both_in_an_overlap(voices):
    samples, truth = in_turn(voices, "John", "Linda", "John", "Linda")
    method = Conversation(
        overlap=lambda scene, speech: speech & (np.arange(len(speech)) // 50 == 3)
    )
    found = diarist.diarize(samples, RATE, method=method, speakers=2)
    assert der(truth, found) < 10
    assert found.overlaps() == [pytest.approx((3, 4), abs=0.1)]


@needs_shared
def test_the_belief_network_finds_overlap_and_little_else():
    path = DATA / "eval" / "meeting" / "meeting0.opus"
    scene = scene_of(read_samples(path))
    truth = diarist.load(path.with_suffix(".rttm"))
    counts = compose.speaker_activity(truth, scene.frame_count).sum(axis=1)
    assert Conversation.thesis().overlap is belief_overlap
    found = belief_overlap(scene, counts > 0)
    assert found[counts > 1].mean() > 0.3
    assert found[counts == 1].mean() < 0.04
    assert not found[counts == 0].any()


def test_a_method_is_the_same_in_another_process():
    methods = [method_named(name, EVERY_METHOD) for name in EVERY_METHOD] + [Conversation.thesis()]
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(methods))
    assert printed.decode().strip() == repr(methods)
    assert "0x" not in repr(methods)
    assert len({method.name for method in methods}) == len(methods)


@pytest.mark.parametrize("name", EVERY_METHOD)
def test_a_methods_repr_covers_its_parameters(name):
    method = method_named(name, EVERY_METHOD)
    assert all(f"{field.name}=" in repr(method) for field in fields(method))


def test_a_changed_method_is_not_taken_for_another():
    assert replace(Gaussian.paper(), margin=0).name == "gaussian"
    one, other = (Conversation(speech=lambda scene: scene.usable) for _ in range(2))
    assert repr(one) != repr(other)


@pytest.mark.parametrize("name", EVERY_METHOD)
def test_progress_moves_in_small_steps(name, speech, monkeypatch):
    method, scene = method_named(name, EVERY_METHOD), scene_of(np.tile(speech, 3))
    follow = name not in METHODS and method.follow([method.describe(scene)])
    job, seen = workers.Job(workers.Workers(1)), [0]
    advance = workers._Stage.advance
    monkeypatch.setattr(
        workers._Stage, "advance", lambda *step: (advance(*step), seen.append(job.fraction))
    )
    job.start(lambda: follow(scene) if follow else method(scene, Count(), Library())).result()
    steps = np.diff(np.unique(seen))
    assert max(seen) > 0.75
    assert len(steps) >= 4
    assert steps.max() < 0.3
