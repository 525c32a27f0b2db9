"""The small networks in the wheel. `training/` rebuilds them."""

from __future__ import annotations

from functools import cache

import numpy as np

from diarist.core.units import Floats
from diarist.models.hub import WEIGHTS, ModelFile
from diarist.models.runtime import Network

VOICE_DIMENSIONS = 128
VOICE_CONTEXT_FRAMES = 40
SOUND_CONTEXT_FRAMES = 100


@cache
def _hashes() -> dict[str, str]:
    return {path.name: ModelFile.read(path).sha256 for path in sorted(WEIGHTS.glob("[!.]*"))}


def builtin_weights() -> dict[str, str]:
    """The hash of every file of built-in weights, by its name."""
    return dict(_hashes())


@cache
def builtin_network(name: str) -> Network:
    path = WEIGHTS / f"{name}.onnx"
    return Network(path.read_bytes(), str(path))


def voice_vectors(log_mel: Floats) -> Floats:
    """[frame, dimension]. Their mean over any frames is those frames' embedding."""
    return builtin_network("voice")(log_mel[None])[0]


def sound_logits(log_mel: Floats) -> Floats:
    """[frame, (music without speech, speech, overlapping speech)]"""
    return np.repeat(builtin_network("sounds")(log_mel[None])[0], 2, axis=0)[: len(log_mel) // 2]


def activity_logits(features: Floats) -> Floats:
    """[frame, speaker]: who is active, from features [frame, speaker, feature]."""
    in_pairs = np.concatenate([features, features[len(features) - len(features) % 2 :]])
    logits = builtin_network("activity")(in_pairs.swapaxes(0, 1))
    return logits[:, : len(features)].T
