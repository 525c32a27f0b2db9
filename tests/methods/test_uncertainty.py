"""Which stretches the segmentation is spent on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarist.core.units import FRAME_RATE_HZ
from diarist.detect.local_speakers import WINDOW_FRAMES, window_starts
from diarist.methods.neural.uncertainty import uncertain_frames
from diarist.speakers.frames import VoiceFrames
from tests.support import RATE, hiss, said_by
from training.compose import Conversation
from training.corpus import drop_pauses


@given(st.lists(st.integers(1, 900), min_size=1, max_size=12), st.booleans())
def test_windows_cover_what_is_wanted_and_each_is_needed(lengths, first):
    wanted = np.repeat(np.arange(len(lengths)) % 2 == first, lengths)
    starts = window_starts(wanted)
    frames = np.arange(len(wanted))
    inside = (starts[:, None] <= frames) & (frames < starts[:, None] + WINDOW_FRAMES)
    assert inside.any(axis=0)[wanted].all()
    assert (inside & wanted).any(axis=1).all()
    assert (np.diff(starts) > 0).all()
    assert ((starts >= 0) & (starts <= max(0, len(wanted) - WINDOW_FRAMES))).all()
    assert len(starts) <= len(wanted) / (0.88 * WINDOW_FRAMES) + 1


def test_a_brief_uncertainty_is_in_the_middle_of_its_window():
    assert window_starts(abs(np.arange(3000) - 1000) < 20) == [1000 - WINDOW_FRAMES // 2]


def uncertain_in(*parts):
    scene = Conversation(np.concatenate(parts), None).scene()
    return uncertain_frames(scene, VoiceFrames(scene.spectrogram))


@pytest.fixture
def fluent(speech, truth):
    return {
        name: drop_pauses(np.concatenate(said_by(name, speech, truth)), 3)
        for name in ("Linda", "John")
    }


def test_silence_and_one_steady_voice_are_not_uncertain(fluent):
    assert not uncertain_in(hiss(20), fluent["Linda"])[: 19 * FRAME_RATE_HZ].any()
    assert uncertain_in(fluent["Linda"], fluent["Linda"])[FRAME_RATE_HZ:-FRAME_RATE_HZ].mean() < 0.1


def test_noise_as_loud_as_the_speech_is_uncertain(fluent):
    noise = hiss(20) / hiss(20).std() * fluent["Linda"].std()
    assert uncertain_in(noise, fluent["Linda"])[: 19 * FRAME_RATE_HZ].all()


@pytest.mark.parametrize("event", ["change", "pause", "overlap"])
def test_what_happens_in_speech_is_uncertain(fluent, event):
    linda, john = (fluent[name][: 6 * RATE] for name in ("Linda", "John"))
    after = {"change": john, "pause": np.append(hiss(1), linda), "overlap": linda + john}[event]
    assert uncertain_in(linda, after)[6 * FRAME_RATE_HZ : 8 * FRAME_RATE_HZ].mean() > 0.15
