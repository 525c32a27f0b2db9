import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from diarist.cluster.agglomerative import average_linkage
from diarist.cluster.cooccurrence import Cooccurrence
from diarist.cluster.groups import Groups
from diarist.cluster.kmeans import group_sums
from diarist.core.arrays import unit
from diarist.core.options import Count
from diarist.methods.neural.clustering import merge_clusters
from diarist.methods.neural.embedding import absorb_small_clusters, embed_sample
from diarist.models.specs import CAMPPLUS
from diarist.speakers.embeddings import SegmentEmbeddings
from diarist.speakers.segments import SpeechSegment


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.mark.parametrize("seed", range(4))
def test_average_linkage_agrees_with_scipy(seed):
    vectors = unit(np.random.default_rng(seed).normal(size=(150, 5)))
    assert same_partition(
        average_linkage(vectors, 0.5),
        fcluster(linkage(vectors, "average", "cosine"), 0.5, "distance"),
    )


def voices(rng, speakers, noise=0.85):
    """An embedding for each segment."""
    centres = rng.normal(size=(speakers.max() + 1, 192))
    return unit(centres[speakers] + noise * rng.normal(size=(len(speakers), 192)))


def as_segments(vectors, apart_frames=80):
    return [
        SpeechSegment(np.arange(75) + apart_frames * i, vector[:168], vector[None, :168], 1)
        for i, vector in enumerate(vectors)
    ]


def with_network(segments, embeddings):
    return SegmentEmbeddings(segments, embeddings, CAMPPLUS.calibration)


@pytest.mark.parametrize("seed", range(4))
def test_sums_and_cooccurrence_agree_with_their_matrix_forms(seed):
    rng = np.random.default_rng(seed)
    labels, values = rng.choice([-1, 0, 1, 3], 40), rng.normal(size=(40, 5))
    member = np.arange(4)[:, None] == labels
    np.testing.assert_allclose(group_sums(values, labels, 4), member @ values)
    np.testing.assert_allclose(group_sums(values[:, 0], labels), member @ values[:, 0])

    windows = [(np.arange(first, first + 9), rng.random((9, 3))) for first in range(0, 32, 5)]
    by_group = np.array([member[:, segments] @ shares for segments, shares in windows])
    agreed, met = Cooccurrence.of_windows(windows).between(labels)
    np.testing.assert_allclose(agreed, np.einsum("was,wbs->ab", by_group, by_group))
    np.testing.assert_allclose(met, np.einsum("was,wbt->ab", by_group, by_group))


def test_a_large_group_absorbs_its_own_voice_but_not_a_brief_stranger():
    sizes = [20, 20, 3, 2, 1]
    speakers, groups = np.repeat([0, 1, 1, 2, 0], sizes), np.repeat([0, 1, 2, 3, -1], sizes)
    segments = Groups.of_each(voices(np.random.default_rng(0), speakers), np.ones(len(groups)))
    assert np.array_equal(
        absorb_small_clusters(groups, segments), np.repeat([0, 1, 1, 2, -1], sizes)
    )


def test_only_voices_that_may_be_one_are_sampled_further():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(5), 50)
    speakers, families = np.array([[0, 1, 2, 2, 3], [0, 0, 1, 1, 2]])[:, groups]
    embeddings = unit(1.5 * voices(rng, families, 0.7) + voices(rng, speakers, 0.7))
    embedded = embed_sample(
        as_segments(embeddings), groups, lambda chosen: embeddings[chosen], CAMPPLUS.calibration
    )
    sampled = embedded.by_network.any(axis=1)
    assert np.bincount(groups[sampled]).tolist() == [30, 30, 6, 6, 6]
    np.testing.assert_allclose(embedded.by_network[sampled], embeddings[sampled], rtol=1e-6)


def test_a_group_whose_sampled_segments_all_leave_is_no_speaker():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(5), 40)
    sampled, speakers = np.arange(200) % 10 == 0, groups % 4
    builtin = unit(voices(rng, speakers) + 0.8 * voices(rng, groups))
    speakers[sampled & (groups == 4)] = [0, 1, 2, 3]
    embedded = with_network(as_segments(builtin), voices(rng, speakers) * sampled[:, None])
    assert same_partition(merge_clusters(embedded, groups, Count())[~sampled], speakers[~sampled])


def test_fifty_speakers_over_four_hours_do_not_collapse():
    rng = np.random.default_rng(0)
    speakers = rng.integers(50, size=1500).repeat(6)
    embeddings = voices(rng, speakers)
    embedded = with_network(as_segments(embeddings), embeddings)
    assert same_partition(merge_clusters(embedded, embedded.initial_clusters(), Count()), speakers)


def test_somebody_who_says_one_sentence_is_counted():
    speakers = np.repeat([0, 1, 2, 0], [20, 20, 1, 20])
    embeddings = unit(voices(np.random.default_rng(0), speakers) + 0.04)  # all in one room
    embedded = with_network(as_segments(embeddings), embeddings)
    assert same_partition(merge_clusters(embedded, embedded.initial_clusters(), Count()), speakers)


def test_one_person_in_two_long_sittings_is_one_speaker():
    rng, sittings = np.random.default_rng(0), np.repeat([0, 1, 2], 100)
    speakers = sittings // 2
    embeddings = unit(1.65 * voices(rng, speakers, 0.7) + voices(rng, sittings, 0.7))
    embedded = with_network(as_segments(embeddings, apart_frames=75), embeddings)
    assert same_partition(merge_clusters(embedded, sittings, Count()), speakers)


def test_two_whom_the_builtin_model_confuses_are_parted_by_the_network():
    rng, speakers = np.random.default_rng(0), np.repeat([0, 1], [3, 4])
    embedded = with_network(as_segments(voices(rng, 0 * speakers)), voices(rng, speakers, 0.5))
    assert same_partition(embedded.reclustered(0 * speakers), speakers)
