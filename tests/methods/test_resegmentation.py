import numpy as np
import pytest

from diarist.detect.vad import VoiceActivity
from diarist.methods.labels import NOBODY
from diarist.methods.neural.first_pass import FirstPass
from diarist.methods.neural.resegmentation import choose_speakers
from diarist.models.builtin import activity_logits

FEATURES = 20
SILENCE, ALONE, OVERLAP = np.eye(3)


def choose(probabilities, counts, main=0):
    """[layer, frame], from a row of probabilities and of counts for each frame."""
    probabilities, counts = np.array(probabilities), np.array(counts)
    first = FirstPass(np.array([4, 7, 9])[: probabilities.shape[1]], np.array([main]), None, None)
    vad = VoiceActivity(None, None, counts, None, np.ones(len(counts), bool))
    return choose_speakers(probabilities, vad, first).speakers


def chosen(probabilities, counts, main=0):
    return choose([probabilities], [counts], main)[:, 0].tolist()


@pytest.mark.parametrize(
    ("probabilities", "counts", "expected"),
    [
        ([0.1, 0.0, 0.1], SILENCE, [NOBODY, NOBODY]),
        ([0.1, 0.9, 0.0], ALONE, [7, NOBODY]),
        ([0.3, 0.3, 0.35], ALONE, [9, NOBODY]),
        ([0.1, 0.7, 0.9], OVERLAP, [9, 7]),
        ([0.9], OVERLAP, [4, NOBODY]),
    ],
)
def test_up_to_two_speakers_are_chosen(probabilities, counts, expected):
    assert chosen(probabilities, counts) == expected


def test_whoever_has_the_floor_stays_the_main_speaker():
    assert chosen([0.1, 0.7, 0.9], OVERLAP, main=1) == [7, 9]


def test_faint_speech_counts_only_where_it_joins_clear_speech():
    probabilities = np.array([0.5, 0.5, 0.1, 0.5, 0.9, 0.5])
    counts = np.column_stack([1 - probabilities, probabilities, 0 * probabilities])
    assert choose(probabilities[:, None], counts)[0].tolist() == [NOBODY] * 3 + [4] * 3


@pytest.mark.parametrize(("overlaps", "expected"), [(0, NOBODY), (30, 7)])
def test_faint_overlap_counts_only_where_overlap_is_common(overlaps, expected):
    second = np.array([0.38] + [1] * overlaps + [0] * (100 - overlaps))
    probabilities = np.column_stack([np.ones_like(second), second])
    assert (
        choose(probabilities, np.column_stack([0 * second, 1 - second, second]))[1, 0] == expected
    )


@pytest.mark.parametrize(("frames", "speakers"), [(1, 1), (2, 2), (75, 3), (300, 12)])
def test_the_order_of_the_speakers_does_not_matter_to_the_network(frames, speakers):
    rng = np.random.default_rng(frames)
    features, order = rng.normal(size=(frames, speakers, FEATURES)), rng.permutation(speakers)
    logits = activity_logits(features)
    assert logits.shape == (frames, speakers)
    np.testing.assert_allclose(activity_logits(features[:, order]), logits[:, order], atol=1e-3)
