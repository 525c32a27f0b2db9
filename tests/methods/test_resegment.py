import numpy as np
import pytest

from diarist.methods.first_pass import FirstPass
from diarist.methods.labels import NOBODY
from diarist.methods.resegment import choose_speakers
from diarist.models.builtin import activity_logits

CLUES = 20
SILENCE, ALONE, OVERLAP = np.eye(3)


def chosen(chances, talkers, main=0):
    candidates = np.array([4, 7, 9][: len(chances)])
    first = FirstPass(candidates, np.array([main]), None, None)
    return choose_speakers(np.array([chances]), np.array([talkers]), first).speakers[:, 0].tolist()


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


@pytest.mark.parametrize(("frames", "speakers"), [(1, 1), (2, 2), (75, 3), (300, 12)])
def test_the_order_of_the_speakers_does_not_matter_to_the_network(frames, speakers):
    rng = np.random.default_rng(frames)
    clues, order = rng.normal(size=(frames, speakers, CLUES)), rng.permutation(speakers)
    logits = activity_logits(clues)
    assert logits.shape == (frames, speakers)
    np.testing.assert_allclose(activity_logits(clues[:, order]), logits[:, order], atol=1e-3)
