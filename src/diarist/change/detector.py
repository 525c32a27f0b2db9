"""Metric-based change detection, with the PCA paper's eigenspaces."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from diarist.audio.track import Track
from diarist.change.curve import Pca, distance_curve, low_pass, pick_peaks
from diarist.change.gaussians import DISTANCES
from diarist.core.errors import OptionError
from diarist.core.records import Change
from diarist.core.units import Floats, Seconds
from diarist.features.cepstra import Mfcc
from diarist.runtime.workers import stage

DistanceName = Literal["kl", "kl2", "mahalanobis", "bhattacharyya", "glr", "bic", "xbic"]
MAX_WINDOW_SECONDS = 60


class Changes(NamedTuple):
    name: str
    peaks: tuple[Change, ...]
    times: Floats
    curve: Floats
    """The strength of change at each of `times`."""


@dataclass(frozen=True)
class ChangeDetector:
    mfcc: Mfcc = Mfcc(count=12, with_energy=True)
    distance: DistanceName = "bhattacharyya"
    """The windows are of one length, so `bic` is `glr` less a constant and `xbic` is `kl2` times
    one. A strength is free of offset and scale, so each pair finds the same changes."""
    pca: Pca = "none"
    components: int = 3
    window: Seconds = 0.8
    step: Seconds = 0.1
    smoothing: Seconds = 0.3
    min_gap: Seconds = 0.6
    threshold: float = 5.0
    """On the strength: the distance above the curve's low level, in units of its usual spread."""

    def __post_init__(self) -> None:
        if self.distance not in DISTANCES or self.pca not in ("none", "separate", "common"):
            raise OptionError(
                f"the distance is one of {', '.join(DISTANCES)}, and pca is none, separate or"
                " common"
            )
        if not 1 <= self.components <= self.mfcc.count + self.mfcc.with_energy:
            raise OptionError(
                f"components must be from 1 to {self.mfcc.count + self.mfcc.with_energy}"
            )
        if not (0.01 <= self.step <= self.window <= MAX_WINDOW_SECONDS and self.window >= 0.3):
            raise OptionError(
                f"the window must be 0.3 to {MAX_WINDOW_SECONDS} s, and the step from 0.01 s to"
                " the window"
            )
        if not (0 <= self.smoothing <= MAX_WINDOW_SECONDS and 0 <= self.min_gap <= 3600):
            raise OptionError(
                f"smoothing must be 0 to {MAX_WINDOW_SECONDS} s, and the gap 0 to 3600 s"
            )

    def __call__(self, track: Track) -> Changes:
        with stage(0.6):
            rows = self.mfcc.of_track(track)
        with stage(0.4):
            return self.of_rows(rows, track)

    def of_rows(self, rows: Floats, track: Track) -> Changes:
        step_rows = max(1, round(self.step * self.mfcc.rows_per_second))
        step = step_rows / self.mfcc.rows_per_second
        window_steps = max(1, round(self.window / step))
        curve = distance_curve(
            rows,
            DISTANCES[self.distance],
            step_rows=step_rows,
            window_steps=window_steps,
            pca=self.pca,
            components=self.components,
        )
        times = track.recording.start + (np.arange(len(curve)) + window_steps) * step
        if not len(curve):
            return Changes(track.recording.name, (), times, curve)
        curve = low_pass(curve, round(self.smoothing / step))
        low, middle = np.percentile(curve, [10, 50])
        curve = (curve - low) / max(middle - low, 1e-6 * np.ptp(curve), 1e-9)
        found = pick_peaks(curve, self.threshold, round(self.min_gap / step))
        peaks = tuple(Change(round(float(times[i]), 3), round(float(curve[i]), 3)) for i in found)
        return Changes(track.recording.name, peaks, times, curve)


PRESETS = {
    "default": ChangeDetector(),
    "paper": ChangeDetector(
        Mfcc(count=15, window_ms=32, hop_ms=16, low_hz=0, high_hz=4000),
        distance="kl",
        pca="separate",
        components=1,
        window=2,
        min_gap=0.75,
        threshold=-np.inf,
    ),
}


def configured(preset: str, **changes: object) -> ChangeDetector:
    """A preset with the changes that are not None."""
    if preset not in PRESETS:
        raise OptionError(f"the preset must be one of {', '.join(PRESETS)}, not {preset!r}")
    if unknown := changes.keys() - vars(PRESETS[preset]).keys():
        raise OptionError(f"{min(unknown)!r} is not an option of change detection")
    given = {name: value for name, value in changes.items() if value is not None}
    detector = replace(PRESETS[preset], **given)  # type: ignore[arg-type]
    if "components" in given and detector.pca == "none":
        raise OptionError("components are those of a PCA, so pca must be separate or common")
    return detector
