import numpy as np
import pytest

from diarist.detect.vad import VoiceActivity
from diarist.methods.labels import NOBODY
from diarist.methods.neural.first_pass import FirstPass
from diarist.methods.neural.resegmentation import choose_speakers
from diarist.models.builtin import activity_logits

CLUES = 20
SILENCE, ALONE, OVERLAP = np.eye(3)


def choose(chances, talkers, main=0):
    """[layer, frame], from a row of chances and of talkers for each frame."""
    chances, talkers = np.array(chances), np.array(talkers)
    first = FirstPass(np.array([4, 7, 9])[: chances.shape[1]], np.array([main]), None, None)
    talk = VoiceActivity(None, None, talkers, None, np.ones(len(talkers), bool))
    return choose_speakers(chances, talk, first).speakers


def chosen(chances, talkers, main=0):
    return choose([chances], [talkers], main)[:, 0].tolist()


@pytest.mark.parametrize(
    ("chances", "talkers", "expected"),
    [
        ([0.1, 0.0, 0.1], SILENCE, [NOBODY, NOBODY]),
        ([0.1, 0.9, 0.0], ALONE, [7, NOBODY]),
        ([0.3, 0.3, 0.35], ALONE, [9, NOBODY]),
        ([0.1, 0.7, 0.9], OVERLAP, [9, 7]),
        ([0.9], OVERLAP, [4, NOBODY]),
    ],
)
def test_up_to_two_speakers_are_chosen(chances, talkers, expected):
    assert chosen(chances, talkers) == expected


def test_whoever_has_the_floor_stays_the_main_speaker():
    assert chosen([0.1, 0.7, 0.9], OVERLAP, main=1) == [7, 9]


def test_faint_speech_counts_only_where_it_joins_clear_speech():
    chances = np.array([0.5, 0.5, 0.1, 0.5, 0.9, 0.5])
    talkers = np.column_stack([1 - chances, chances, 0 * chances])
    assert choose(chances[:, None], talkers)[0].tolist() == [NOBODY] * 3 + [4] * 3


@pytest.mark.parametrize(("overlaps", "expected"), [(0, NOBODY), (30, 7)])
def test_faint_overlap_counts_only_in_lively_talk(overlaps, expected):
    second = np.array([0.38] + [1] * overlaps + [0] * (100 - overlaps))
    chances = np.column_stack([np.ones_like(second), second])
    assert choose(chances, np.column_stack([0 * second, 1 - second, second]))[1, 0] == expected


@pytest.mark.parametrize(("frames", "speakers"), [(1, 1), (2, 2), (75, 3), (300, 12)])
def test_the_order_of_the_speakers_does_not_matter_to_the_network(frames, speakers):
    rng = np.random.default_rng(frames)
    clues, order = rng.normal(size=(frames, speakers, CLUES)), rng.permutation(speakers)
    logits = activity_logits(clues)
    assert logits.shape == (frames, speakers)
    np.testing.assert_allclose(activity_logits(clues[:, order]), logits[:, order], atol=1e-3)
