"""A segmentation network: which of three local speakers are active in each frame of 10 s."""

from __future__ import annotations

from functools import partial
from importlib import import_module

import numpy as np

from diarist.core.errors import ModelError
from diarist.core.units import FRAME_SAMPLES, Floats
from diarist.models.hub import ModelFile
from diarist.models.rebuilt import RebuildError, rebuilt_graphs, running_rebuilt
from diarist.models.runtime import Network
from diarist.models.specs import SEGMENTATION_3, SegmentationSpec

WINDOW_SAMPLES = 160_000
WINDOW_FRAMES = WINDOW_SAMPLES // FRAME_SAMPLES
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
    def __init__(self, model: ModelFile, spec: SegmentationSpec = SEGMENTATION_3) -> None:
        self.identity, self._input_rms = model.sha256, spec.input_rms
        graphs = rebuilt_graphs(model, partial(_rebuild, model, spec)) if spec.rebuild else []
        networks = [Network(graph, str(model.path)) for graph in graphs or [model.content]]
        self._run = partial(_run_rebuilt, networks[0], networks[1]) if graphs else networks[0]
        centres = (np.arange(WINDOW_FRAMES) + 0.5) * FRAME_SAMPLES - spec.field_samples / 2
        self._step_at_frame = (
            (centres / spec.step_samples).clip(0, spec.steps - 1).round().astype(int)
        )

    def __call__(self, windows: Floats) -> Floats:
        """Class probabilities [window, step, class] for samples [window, `WINDOW_SAMPLES`]."""
        return np.exp(self._run(windows[:, None]))

    def by_frame(self, windows: Floats) -> Floats:
        """The same on our 20 ms frames, for samples at any level."""
        gain = self._input_rms / max(float(windows.std()), 1e-9)
        return self(windows * gain)[:, self._step_at_frame]


def _run_rebuilt(filters: Network, rest: Network, windows: Floats) -> Floats:
    filtered = np.empty((len(windows), _FILTERS, _FILTER_STEPS), np.float32)
    for window, rows in zip(windows, filtered, strict=True):
        scaled = (window[None] - window.mean()) / np.sqrt(window.var() + _NORM_EPSILON)
        firsts = range(0, WINDOW_SAMPLES - _FILTER_REACH_SAMPLES, _PASS_SAMPLES)
        passes = (scaled[..., i : i + _PASS_SAMPLES + _FILTER_REACH_SAMPLES] for i in firsts)
        np.concatenate([filters(part)[0] for part in passes], axis=1, out=rows)
    return rest(filtered)


def _rebuild(model: ModelFile, spec: SegmentationSpec, samples: Floats) -> list[bytes]:
    probe = np.stack([samples[None, s : s + WINDOW_SAMPLES] for s in (0, 90_000, 180_000)])
    expected = Network(model.content, str(model.path))(probe)
    if expected.shape != (len(probe), spec.steps, len(POWERSET)):
        raise ModelError(f"{model.path}: not {spec.name}")
    builder = import_module(str(spec.rebuild))
    graphs = [builder.rebuild_filters(model.content), builder.rebuild_windows(model.content)]
    with running_rebuilt():
        filters, rest = (Network(graph, "the rebuilt graph") for graph in graphs)
        found = _run_rebuilt(filters, rest, probe)
    agreement = np.mean(found.argmax(axis=2) == expected.argmax(axis=2))
    if agreement < _MIN_AGREEMENT:
        raise RebuildError(f"it agrees with the original on only {agreement:.0%} of the frames")
    return graphs
