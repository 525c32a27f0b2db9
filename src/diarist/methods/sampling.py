"""Which pieces the downloaded voice model hears. It costs eight times the built-in one."""

from __future__ import annotations

import numpy as np

from diarist.cluster.agglomerative import UNASSIGNED, compact
from diarist.cluster.groups import Groups
from diarist.detect.scene import Scene
from diarist.methods.grouping import Embedded
from diarist.models.embedding import EmbeddingNetwork
from diarist.units import Ints
from diarist.voices.pieces import Piece, network_embeddings

_FEW_PIECES = 70  # about 100 s of speech: little evidence, and cheap to hear whole
_LARGE_GROUP_PIECES, _SURE_SIMILARITY = 10, 0.75
_LEAST_HEARD, _SHARE_HEARD = 6, 0.12


def embed_sample(
    pieces: list[Piece], scene: Scene, network: EmbeddingNetwork | None
) -> tuple[Embedded, Ints]:
    """The built-in model finds first groups, and the `network` hears some pieces of each."""
    if network and len(pieces) <= _FEW_PIECES:
        found = network_embeddings(pieces, scene.spectrogram, network, scene.job)
        embedded = Embedded(pieces, found)
        return embedded, embedded.first_groups()
    builtin = Embedded(pieces)
    if not network:
        return builtin, builtin.first_groups()
    groups = absorb_small_groups(builtin.first_groups(), builtin.views[0].pieces)
    heard = _representatives(groups)
    found = network_embeddings([pieces[i] for i in heard], scene.spectrogram, network, scene.job)
    embeddings = np.zeros((len(pieces), found.shape[1]), np.float32)
    embeddings[heard] = found
    embedded = Embedded(pieces, embeddings)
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
    return compact(np.where(groups < 0, UNASSIGNED, owners[groups]))


def _representatives(groups: Ints) -> Ints:
    """Some pieces of each group, spread over time."""
    chosen = []
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        count = max(_LEAST_HEARD, int(_SHARE_HEARD * len(members)))
        chosen.append(members[np.linspace(0, len(members) - 1, count).astype(int)])
    return np.unique(np.concatenate(chosen))
