"""CAM++, or any network from Kaldi filter banks [piece, frame, 80] to one vector a piece."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

import numpy as np

from diarist.core.arrays import unit
from diarist.core.errors import ModelError
from diarist.core.units import Floats
from diarist.features.spectrum import FBANK_BANDS, fbank
from diarist.models.hub import ModelFile
from diarist.models.rebuilt import rebuilt_graphs
from diarist.models.runtime import Network

PIECE_FRAMES = 200
"""The longest input, in 10 ms frames."""

_MIN_COSINE = 0.97


class EmbeddingNetwork:
    def __init__(self, model: ModelFile) -> None:
        graphs = rebuilt_graphs(model, partial(_build_and_check, model))
        self._network = Network(graphs[0] if graphs else model.content, str(model.path))

    def __call__(self, pieces: Floats) -> Floats:
        """Unit vectors for filter banks [piece, frame, band]."""
        return unit(self._network(_without_mean(pieces)))


def _without_mean(pieces: Floats) -> Floats:
    return pieces - pieces.mean(axis=1, keepdims=True)


def _build_and_check(model: ModelFile, samples: Floats) -> list[bytes]:
    from diarist.models import campplus_graph

    frames = fbank(samples)
    pieces = frames[: len(frames) // PIECE_FRAMES * PIECE_FRAMES]
    pieces = _without_mean(pieces.reshape(-1, PIECE_FRAMES, FBANK_BANDS))
    unseen = np.arange(len(pieces)) % 4 == 1
    expected = Network(model.content, str(model.path))(pieces[unseen])
    if expected.ndim != 2:
        raise ModelError(f"{model.path}: not a voice model: it must give one vector a piece")
    # Short pieces swing furthest, so they are the ones to calibrate on.
    short = _without_mean(pieces[~unseen].reshape(-1, PIECE_FRAMES // 4, FBANK_BANDS))
    graph = campplus_graph.rebuild(model.content, short)
    with suppress(ModelError):
        found = Network(graph, str(model.path))(pieces[unseen])
        if np.mean(np.sum(unit(found) * unit(expected), axis=1)) >= _MIN_COSINE:
            return [graph]
    return []
