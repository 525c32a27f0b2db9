"""A speaker embedding network, such as CAM++: one unit vector for each segment of speech."""

from __future__ import annotations

from functools import partial
from importlib import import_module

import numpy as np

from diarist.core.arrays import unit
from diarist.core.errors import ModelError
from diarist.core.units import Floats
from diarist.features.spectrum import FBANK_BANDS, fbank
from diarist.models.hub import ModelFile
from diarist.models.rebuilt import RebuildError, rebuilt_graphs, running_rebuilt
from diarist.models.runtime import Network
from diarist.models.specs import CAMPPLUS, EmbeddingSpec, without_mean

MAX_SEGMENT_ROWS = 200
"""The longest input, in 10 ms rows."""

_MIN_COSINE = 0.97


class EmbeddingNetwork:
    def __init__(self, model: ModelFile, spec: EmbeddingSpec = CAMPPLUS) -> None:
        graphs = spec.rebuild and rebuilt_graphs(model, partial(_rebuild, model, spec.rebuild))
        self._network = Network(graphs[0] if graphs else model.content, str(model.path))
        self._features = spec.features

    def __call__(self, log_mel: Floats) -> Floats:
        """Unit vectors for log mel energies [segment, row, band]."""
        return unit(self._network(self._features(log_mel)))


def _rebuild(model: ModelFile, builder: str, probe: Floats) -> list[bytes]:
    rows = fbank(probe)
    segments = rows[: len(rows) // MAX_SEGMENT_ROWS * MAX_SEGMENT_ROWS]
    segments = without_mean(segments.reshape(-1, MAX_SEGMENT_ROWS, FBANK_BANDS))
    held_out = np.arange(len(segments)) % 4 == 1
    expected = Network(model.content, str(model.path))(segments[held_out])
    if expected.ndim != 2:
        raise ModelError(f"{model.path}: not a voice model: it must give one vector a segment")
    # Short segments swing furthest, so they are the ones to calibrate on.
    short = without_mean(segments[~held_out].reshape(-1, MAX_SEGMENT_ROWS // 4, FBANK_BANDS))
    graph = import_module(builder).rebuild(model.content, short)
    with running_rebuilt():
        found = Network(graph, "the rebuilt graph")(segments[held_out])
    cosine = np.mean(np.sum(unit(found) * unit(expected), axis=1))
    if cosine < _MIN_COSINE:
        raise RebuildError(f"its embeddings have a cosine of only {cosine:.2f} to the original's")
    return [graph]
