"""segmentation-3.0: which of up to three local speakers talk in each frame of a 10 s window."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

import numpy as np

from diarist.core.errors import ModelError
from diarist.core.units import Floats
from diarist.models.hub import ModelFile
from diarist.models.rebuilt import rebuilt_graphs
from diarist.models.runtime import Network

WINDOW_SAMPLES = 160_000
STEP_SAMPLES = 270
FIELD_SAMPLES = 991
WINDOW_STEPS = 589
POWERSET = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
"""The local speakers that each class stands for."""

_FILTERS, _FILTER_STEPS = 80, 5325
_PASS_SAMPLES = 22_830  # small enough to stay in the CPU's cache
_FILTER_REACH_SAMPLES = 241  # what a pooled step needs beyond its own 30
_NORM_EPSILON = 1e-5
_MIN_AGREEMENT = 0.95


class Segmentation:
    def __init__(self, model: ModelFile) -> None:
        label = str(model.path)
        graphs = rebuilt_graphs(model, partial(_build_and_check, model))
        networks = [Network(graph, label) for graph in graphs or [model.content]]
        self._run = partial(_run_rebuilt, networks[0], networks[1]) if graphs else networks[0]

    def __call__(self, windows: Floats) -> Floats:
        """Class probabilities [window, step, class] for samples [window, `WINDOW_SAMPLES`]."""
        return np.exp(self._run(windows[:, None]))


def _run_rebuilt(filters: Network, rest: Network, windows: Floats) -> Floats:
    filtered = np.empty((len(windows), _FILTERS, _FILTER_STEPS), np.float32)
    for window, rows in zip(windows, filtered, strict=True):
        scaled = (window[None] - window.mean()) / np.sqrt(window.var() + _NORM_EPSILON)
        firsts = range(0, WINDOW_SAMPLES - _FILTER_REACH_SAMPLES, _PASS_SAMPLES)
        passes = (scaled[..., i : i + _PASS_SAMPLES + _FILTER_REACH_SAMPLES] for i in firsts)
        np.concatenate([filters(part)[0] for part in passes], axis=1, out=rows)
    return rest(filtered)


def _build_and_check(model: ModelFile, samples: Floats) -> list[bytes]:
    from diarist.models import segmentation_graph

    label = str(model.path)
    probe = np.stack([samples[None, s : s + WINDOW_SAMPLES] for s in (0, 90_000, 180_000)])
    expected = Network(model.content, label)(probe)
    if expected.shape != (len(probe), WINDOW_STEPS, len(POWERSET)):
        raise ModelError(f"{label}: not segmentation-3.0")
    graphs = [
        segmentation_graph.rebuild_filters(model.content),
        segmentation_graph.rebuild_windows(model.content),
    ]
    with suppress(ModelError):
        filters, rest = (Network(graph, label) for graph in graphs)
        found = _run_rebuilt(filters, rest, probe)
        if np.mean(found.argmax(axis=2) == expected.argmax(axis=2)) >= _MIN_AGREEMENT:
            return graphs
    return []
