"""The segmentation and embedding models, a row each: source, features and calibration."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from diarist.core.units import Floats
from diarist.features.spectrum import KALDI_FLOOR
from diarist.models import hub


@dataclass(frozen=True)
class Calibration:
    """The similarity below which two long clusters are two speakers, and what raises it."""

    threshold: float
    narrowband: float
    """The telephone band makes everybody more alike."""
    last_pair: float
    """Most recordings hold at least two speakers."""
    disagreement: float
    """The weight of the segmentation's local speakers."""
    sure_gain: float
    """Merges this good are made before segments are reassigned, which sharpens a false split."""
    brevity_seconds: float
    """This over the shorter cluster's length is how much less alike the two may be.

    It counts double on a telephone, where a few words say less.
    """
    continuity: float
    """The weight of two clusters following each other without a pause."""

    def merge_similarity(self, *, narrowband: bool) -> float:
        return self.threshold + self.narrowband * narrowband


@dataclass(frozen=True)
class MatchThreshold:
    """The similarity that names a known speaker. The best of many strangers scores higher."""

    among_few: float
    for_each_tenfold: float

    def raised(self, by: float) -> MatchThreshold:
        return MatchThreshold(self.among_few + by, self.for_each_tenfold)

    def among(self, people: int) -> float:
        return self.among_few + self.for_each_tenfold * float(np.log10(max(people, 5) / 5))


@dataclass(frozen=True)
class KaldiFbank:
    """From our log mel rows [segment, row, band] to Kaldi's, with each segment's mean removed."""

    speech_peak: float = 1.5
    """The log mel peak of speech at a usual level. It settles where Kaldi's floor falls."""

    def __call__(self, log_mel: Floats) -> Floats:
        peaks = np.sort(log_mel.max(axis=2))[:, log_mel.shape[1] * 4 // 5]
        levelled = log_mel + (self.speech_peak - peaks)[:, None, None]
        return without_mean(np.maximum(levelled, np.float32(np.log(KALDI_FLOOR))))


def without_mean(fbanks: Floats) -> Floats:
    return fbanks - fbanks.mean(axis=1, keepdims=True)


@dataclass(frozen=True)
class EmbeddingSpec:
    """A network from the features of up to 2 s of speech to one vector."""

    name: str
    source: hub.Pin | None
    """None for the built-in model, which embeds every frame whichever model is chosen."""
    calibration: Calibration
    match_threshold: MatchThreshold
    features: Callable[[Floats], Floats] = KaldiFbank()
    rebuild: str | None = None
    """The module that makes a faster graph of it. It is named, since `onnx` is slow to import."""


@dataclass(frozen=True)
class SegmentationSpec:
    """A network from 10 s of samples to log probabilities of the powerset of three speakers."""

    source: hub.Pin
    steps: int
    step_samples: int
    field_samples: int
    """The receptive field of one step."""
    input_rms: float
    """A network's own normalisation has a floor, which a quiet recording would sink below."""
    rebuild: str | None = None
    """As in `EmbeddingSpec`."""

    @property
    def name(self) -> str:
        return self.source.name


SEGMENTATION_3 = SegmentationSpec(
    hub.SEGMENTATION,
    steps=589,
    step_samples=270,
    field_samples=991,
    input_rms=0.05,
    rebuild="diarist.models.segmentation_graph",
)
CAMPPLUS = EmbeddingSpec(
    "campplus",
    hub.CAMPPLUS,
    Calibration(
        threshold=0.665,
        narrowband=0.125,
        last_pair=0.17,
        disagreement=0.32,
        sure_gain=0.0,
        brevity_seconds=0.24,
        continuity=0.31,
    ),
    MatchThreshold(among_few=0.62, for_each_tenfold=0.035),
    rebuild="diarist.models.campplus_graph",
)
BUILTIN = EmbeddingSpec(
    "builtin",
    None,
    Calibration(
        threshold=0.58,
        narrowband=0.11,
        last_pair=0.22,
        disagreement=0.55,
        sure_gain=0.12,
        brevity_seconds=0.33,
        continuity=0.3,
    ),
    MatchThreshold(among_few=0.66, for_each_tenfold=0.07),
)

EMBEDDING_MODELS = {spec.name: spec for spec in (CAMPPLUS, BUILTIN)}
"""What `voice_model` can name."""
