"""segmentation-3.0: which of up to three local speakers talk in each frame of a 10 s window."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from diarist.errors import ModelError
from diarist.models.hub import ModelFile
from diarist.models.rebuilt import probe_samples, rebuilt_graphs
from diarist.models.runtime import Network
from diarist.units import Floats

WINDOW_SAMPLES = 160_000
STEP_SAMPLES = 270
FIELD_SAMPLES = 991
WINDOW_STEPS = 589
POWERSET = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
"""The local speakers that each class stands for."""

FILTER_STRIDE_SAMPLES = 30
_FILTER_STEPS = 5325
_FILTER_REACH_SAMPLES = 241  # what a pooled step needs beyond its own stride
_PASS_SAMPLES = 800 * FILTER_STRIDE_SAMPLES  # small enough to stay in the CPU's cache
_NORM_EPSILON = 1e-5
_MIN_AGREEMENT = 0.95


class Segmentation:
    def __init__(self, model: ModelFile) -> None:
        label = str(model.path)
        graphs = rebuilt_graphs(model, partial(_build_and_check, model))
        networks = [Network(graph, label) for graph in graphs or [model.content]]
        self._run = (
            partial(_run_rebuilt, networks[0], networks[1])
            if graphs
            else partial(_run_published, networks[0])
        )

    def __call__(self, samples: Floats, starts: Sequence[int]) -> Floats:
        """Class probabilities [window, step, class] for windows inside `samples`.

        Each start is a multiple of `FILTER_STRIDE_SAMPLES`.
        """
        return np.exp(self._run(samples, starts))


def _run_published(network: Network, samples: Floats, starts: Sequence[int]) -> Floats:
    return network(np.stack([samples[None, s : s + WINDOW_SAMPLES] for s in starts]))


def _run_rebuilt(
    filters: Network, windows: Network, samples: Floats, starts: Sequence[int]
) -> Floats:
    # The published network scales each window to unit variance before filtering it. Filtering is
    # linear, so the same scale can be applied afterwards.
    spreads = [np.sqrt(samples[s : s + WINDOW_SAMPLES].var() + _NORM_EPSILON) for s in starts]
    typical = np.float32(np.median(spreads))
    scaled = ((samples - samples.mean()) / typical)[None, None]
    firsts = range(
        0, len(samples) - _FILTER_REACH_SAMPLES - FILTER_STRIDE_SAMPLES + 1, _PASS_SAMPLES
    )
    filtered = np.hstack(
        [filters(scaled[..., i : i + _PASS_SAMPLES + _FILTER_REACH_SAMPLES])[0] for i in firsts]
    )
    batch = np.empty((len(starts), len(filtered), _FILTER_STEPS), np.float32)
    for window, start, spread in zip(batch, starts, spreads, strict=True):
        first = start // FILTER_STRIDE_SAMPLES
        np.multiply(filtered[:, first : first + _FILTER_STEPS], typical / spread, out=window)
    return windows(batch)


def _build_and_check(model: ModelFile) -> list[bytes]:
    from diarist.models import segmentation_graph

    label, probe, starts = str(model.path), probe_samples(), [0, 90_000, 180_000]
    expected = _run_published(Network(model.content, label), probe, starts)
    if expected.shape != (len(starts), WINDOW_STEPS, len(POWERSET)):
        raise ModelError(f"{label}: not segmentation-3.0")
    graphs = [
        segmentation_graph.rebuild_filters(model.content),
        segmentation_graph.rebuild_windows(model.content),
    ]
    with suppress(ModelError):
        filters, windows = (Network(graph, label) for graph in graphs)
        found = _run_rebuilt(filters, windows, probe, starts)
        if np.mean(found.argmax(axis=2) == expected.argmax(axis=2)) >= _MIN_AGREEMENT:
            return graphs
    return []
