"""The units and array types that every layer shares."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Seconds: TypeAlias = float
Floats: TypeAlias = "NDArray[np.floating]"
Ints: TypeAlias = "NDArray[np.integer]"
Mask: TypeAlias = "NDArray[np.bool_]"

SAMPLE_RATE_HZ = 16_000
"""Every recording is analysed at this rate."""

FRAME_RATE_HZ = 50
"""Every decision about who speaks is taken on this grid."""

FRAME_SAMPLES = SAMPLE_RATE_HZ // FRAME_RATE_HZ
MAX_RECORDING_SECONDS = 48 * 3600


def seconds_to_samples(seconds: Seconds, rate_hz: int = SAMPLE_RATE_HZ) -> int:
    return round(seconds * rate_hz)


def seconds_to_frames(seconds: Seconds) -> int:
    return round(seconds * FRAME_RATE_HZ)
