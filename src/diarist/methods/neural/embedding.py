"""Which pieces the downloaded voice model hears. It costs eight times the built-in one."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, average_linkage, compact, relabelled
from diarist.cluster.groups import Groups
from diarist.core.units import Floats, Ints, Mask
from diarist.detect.scene import Scene
from diarist.methods.neural.clustering import WITH_NETWORK, Embedded
from diarist.models.embedding import EmbeddingNetwork
from diarist.speakers.segments import SpeechSegment, network_embeddings

_FEW_PIECES = 70  # about 100 s of speech: little evidence, and cheap to hear whole
_LARGE_GROUP_PIECES, _SURE_SIMILARITY = 10, 0.75
_FIRST_HEARD, _CLOSE_CALL_HEARD = 6, 30
_CLOSE_CALL_BELOW, _CLOSE_CALL_ABOVE = 0.085, 0.155  # around the similarity that joins two groups


def embed_sample(
    pieces: list[SpeechSegment], scene: Scene, network: EmbeddingNetwork | None
) -> tuple[Embedded, Ints]:
    """The built-in model finds first groups, and the `network` hears some pieces of each."""
    if network and len(pieces) <= _FEW_PIECES:
        found = network_embeddings(pieces, scene.spectrogram, network)
        embedded = Embedded(pieces, found)
        return embedded, embedded.first_groups()
    builtin = Embedded(pieces)
    if not network:
        return builtin, builtin.first_groups()

    def hear(chosen: Ints) -> Floats:
        return network_embeddings([pieces[i] for i in chosen], scene.spectrogram, network)

    groups = absorb_small_groups(builtin.first_groups(), builtin.views[0].pieces)
    embedded = hear_sample(pieces, groups, hear)
    return embedded, embedded.regrouped(groups)


def absorb_small_groups(groups: Ints, pieces: Groups) -> Ints:
    """A small group that is plainly a large one's voice needs no sample of its own."""
    small = np.bincount(groups[groups >= 0]) < _LARGE_GROUP_PIECES
    if not len(large := np.flatnonzero(~small)):
        return groups
    centres = pieces.merged(groups).centres
    similarity = centres @ centres[large].T
    absorbed = small & (similarity.max(axis=1) > _SURE_SIMILARITY)
    owners = np.where(absorbed, large[similarity.argmax(axis=1)], np.arange(len(small)))
    return compact(relabelled(groups, owners))


def hear_sample(
    pieces: list[SpeechSegment], groups: Ints, hear: Callable[[Ints], Floats]
) -> Embedded:
    """A few pieces of each group, then more of the voices that so few leave in doubt."""
    first = _spread(groups, np.full(groups.max() + 1, _FIRST_HEARD))
    found = hear(first)
    embeddings = np.zeros((len(pieces), found.shape[1]), np.float32)
    embeddings[first] = found
    voices, close = _close_calls(Embedded(pieces, embeddings), groups)
    lacking = close * (_CLOSE_CALL_HEARD - np.bincount(voices[first]))
    voices[first] = UNASSIGNED
    if len(more := _spread(voices, lacking)):
        embeddings[more] = hear(more)
    return Embedded(pieces, embeddings)


def _close_calls(embedded: Embedded, groups: Ints) -> tuple[Ints, Mask]:
    """Each piece's voice once the plain joins are made, and which voices may yet be another."""
    pieces = embedded.views[0].pieces
    joining = WITH_NETWORK.joining_similarity(narrowband=embedded.narrowband)
    plain = average_linkage(pieces.merged(groups).centres, joining + _CLOSE_CALL_ABOVE)
    voices = relabelled(groups, plain)
    large = np.bincount(voices[voices >= 0]) >= _LARGE_GROUP_PIECES
    merged = pieces.merged(voices)
    alike = merged.similarity(merged) > joining - _CLOSE_CALL_BELOW
    np.fill_diagonal(alike, False)
    return voices, large & (alike & large).any(axis=1)


def _spread(groups: Ints, counts: Ints) -> Ints:
    """Up to `counts` pieces of each group, spread over time."""
    chosen = np.zeros(len(groups), bool)
    for group in np.flatnonzero(counts > 0):
        members = np.flatnonzero(groups == group)
        places = np.linspace(0, len(members) - 1, min(counts[group], len(members)))
        chosen[members[places.astype(int)]] = True
    return np.flatnonzero(chosen)
