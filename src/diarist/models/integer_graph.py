"""Build convolutional networks on bytes, channels last, calibrating each layer as it is added."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from diarist.core.units import Floats
from diarist.models.graph import RUNTIME_DOMAIN, Graph, Operand, round_weights

_HEADROOM = 1.5  # real audio goes further than the probe does
_ONE = np.float32(1)
_BANDS_AS_CHANNELS = 4


@dataclass(frozen=True)
class Bytes:
    """A tensor [batch, time, frequency, channel] whose value is (byte - zero) * step."""

    name: str
    steps: Floats
    zero: int
    probe: Floats
    """What the float network holds here for the probe."""

    @property
    def scale(self) -> tuple[Operand, Operand]:
        """Step and zero as operands, for a tensor whose channels share one step."""
        return np.float32(self.steps[0]), np.uint8(self.zero)


@dataclass(frozen=True)
class Kernel:
    """A convolution on bytes: each output is (the weighted sum + bias) * gain."""

    weights: NDArray[np.int8]
    """[output, input, time, frequency]"""
    gains: Floats
    bias: NDArray[np.int32]
    strides: tuple[int, int]
    dilation: int

    def on_grouped_bands(self) -> Kernel:
        """The same sums, for one channel whose neighbouring bands are stored as channels."""
        outputs, _, rows, bands = self.weights.shape
        centres = range(_BANDS_AS_CHANNELS, 2 * _BANDS_AS_CHANNELS, self.strides[1])
        spread = np.zeros((len(centres), outputs, rows, 3 * _BANDS_AS_CHANNELS), np.int8)
        for shifted, centre in zip(spread, centres, strict=True):
            shifted[..., centre - bands // 2 : centre + bands // 2 + 1] = self.weights[:, 0]
        return Kernel(
            spread.reshape(-1, rows, 3, _BANDS_AS_CHANNELS).transpose(0, 3, 1, 2),
            np.tile(self.gains, len(centres)),
            np.tile(self.bias, len(centres)),
            (self.strides[0], 1),
            self.dilation,
        )


class IntegerGraph(Graph):
    @staticmethod
    def calibrated(probe: Floats, zero: int | None = None, *, by_channel: bool = False) -> Bytes:
        """With a zero of 0 the rounding to bytes is also the ReLU."""
        if zero is None:
            zero = 0 if probe.min() >= 0 else 128
        peaks = abs(probe).max(axis=(0, 1, 2))
        peaks = np.maximum(peaks, np.median(peaks) / 1000 if by_channel else peaks.max())
        return Bytes("", _HEADROOM * np.maximum(peaks, 1e-6) / (255 - zero), zero, probe)

    def quantise(self, name: str, probe: Floats) -> Bytes:
        result = self.calibrated(probe, 128)
        return replace(result, name=self.op("QuantizeLinear", name, *result.scale))

    def dequantise(self, x: Bytes) -> str:
        return self.op("Mul", self.op("DequantizeLinear", x.name, _ONE, np.uint8(x.zero)), x.steps)

    def multiply(self, x: Bytes, gains: str, gains_probe: Floats) -> Bytes:
        """`gains` is floats, one for each channel of each batch item."""
        result = self.calibrated(x.probe * gains_probe, 128, by_channel=True)
        name = self.op("DequantizeLinear", x.name, _ONE, np.uint8(x.zero))
        name = self.op("Mul", name, self.op("Mul", gains, x.steps / result.steps))
        return replace(result, name=self.op("QuantizeLinear", name, _ONE, np.uint8(result.zero)))

    def convolve(
        self,
        x: Bytes,
        weights: Floats,
        bias: Floats | None = None,
        *,
        strides: tuple[int, int] = (1, 1),
        dilation: int = 1,
        relu: bool = True,
        zero: int | None = None,
        by_channel: bool = False,
    ) -> Bytes:
        """`weights` is [output, input, time, frequency]; `dilation` is along time."""
        bias = np.zeros(len(weights), np.float32) if bias is None else bias
        pads = [weights.shape[2] // 2 * dilation, weights.shape[3] // 2]
        padded = np.pad(x.probe, [(0, 0), (pads[0],) * 2, (pads[1],) * 2, (0, 0)])
        patches = sliding_window_view(padded, (2 * pads[0] + 1, weights.shape[3]), axis=(1, 2))
        patches = patches[:, :: strides[0], :: strides[1], :, ::dilation]
        probe = np.stack([np.tensordot(p, weights, ([2, 3, 4], [1, 2, 3])) for p in patches]) + bias
        result = self.calibrated(
            np.maximum(probe, 0) if relu else probe, zero, by_channel=by_channel
        )

        integers, steps = round_weights(weights * x.steps[:, None, None], axes=(1, 2, 3))
        # Rounding the weights shifts each output's mean; the bias takes that back.
        error = integers * steps[:, None, None, None] / x.steps[:, None, None] - weights
        bias = bias - error.sum(axis=(2, 3)) @ x.probe.mean(axis=(0, 1, 2))
        kernel = Kernel(
            integers,
            steps / result.steps,
            np.rint(bias / steps).clip(-(2**30), 2**30).astype(np.int32),
            strides,
            dilation,
        )
        return replace(result, name=self.apply(kernel, x.name, x.zero, result.zero))

    def apply(self, kernel: Kernel, name: str, zero: int, result_zero: int) -> str:
        outputs, inputs, rows, bands = kernel.weights.shape
        if inputs == 1:  # ONNX Runtime is several times slower on a single channel
            name = self.op("Reshape", name, np.array([0, 0, -1, _BANDS_AS_CHANNELS]))
            name = self.apply(kernel.on_grouped_bands(), name, zero, result_zero)
            return self.op("Reshape", name, np.array([0, 0, -1, outputs]))
        return self.op(
            "QLinearConv",
            *(name, _ONE, np.uint8(zero)),
            *(kernel.weights, kernel.gains, np.zeros(outputs, np.int8)),
            *(_ONE, np.uint8(result_zero)),
            kernel.bias,
            domain=RUNTIME_DOMAIN,
            channels_last=1,
            strides=kernel.strides,
            dilations=[kernel.dilation, 1],
            pads=[rows // 2 * kernel.dilation, bands // 2] * 2,
        )

    def add(self, a: Bytes, b: Bytes) -> Bytes:
        """The ReLU of the sum."""
        result = self.calibrated(np.maximum(a.probe + b.probe, 0))
        operands = (a.name, *a.scale, b.name, *b.scale, *result.scale)
        return replace(result, name=self.op("QLinearAdd", *operands, domain=RUNTIME_DOMAIN))

    def fold_frequency(self, x: Bytes) -> Bytes:
        """Make the frequency axis part of the channels, frequency first."""
        probe = x.probe.reshape(*x.probe.shape[:2], 1, -1)
        name = self.op("Reshape", x.name, np.array([0, 0, 1, probe.shape[-1]]))
        return Bytes(name, np.resize(x.steps, probe.shape[-1]), x.zero, probe)
