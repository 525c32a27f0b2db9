"""CAM++ rebuilt on bytes from its own weights, for segments of up to 200 frames.

Up to that length the network's segment pooling equals its global pooling.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from diarist.core.arrays import sigmoid
from diarist.core.units import Floats
from diarist.models.graph import RUNTIME_DOMAIN, read_layers
from diarist.models.integer_graph import Bytes, IntegerGraph

_DENSE_BLOCKS = ((12, 1), (24, 2), (16, 2))  # layers, dilation
_NORM_EPSILON = 1e-5
_CENTRED = 128


def rebuild(model: bytes, probe: Floats) -> bytes:
    """`probe` is mean-free filter banks of speech, as [segment, frame, band]."""
    return _Builder(model).build(probe)


class _Builder(IntegerGraph):
    def __init__(self, model: bytes) -> None:
        super().__init__()
        layers = read_layers(model)
        self._convolutions = iter(layers["Conv"])
        self._norms = iter(layers["BatchNormalization"])

    def build(self, probe: Floats) -> bytes:
        x = self.quantise(self.op("Unsqueeze", "x", np.array([3])), probe[..., None])
        x = self.fold_frequency(self._spectral_head(x))
        weights, bias = self._next_convolution()
        by_frequency = weights.reshape(len(weights), 32, -1, *weights.shape[2:]).swapaxes(1, 2)
        x = self.convolve(
            x,
            by_frequency.reshape(weights.shape),
            bias,
            strides=(2, 1),
            zero=_CENTRED,
            by_channel=True,
        )
        x = replace(x, name=self.op("Max", x.name, np.uint8(_CENTRED)))
        for index, (layers, dilation) in enumerate(_DENSE_BLOCKS):
            for _ in range(layers):
                x = self._dense_layer(x, dilation)
            x = self._normalise_and_mix(x, relu=index == len(_DENSE_BLOCKS) - 1)
        return self.serialise("x", ["segments", "frames", probe.shape[-1]], self._pool(x))

    def _next_convolution(self) -> tuple[Floats, Floats]:
        weights, *rest = next(self._convolutions)
        bias = rest[0] if rest else np.zeros(len(weights), np.float32)
        return (weights[..., None] if weights.ndim == 3 else weights.swapaxes(2, 3)), bias

    def _next_norm(self) -> tuple[Floats, Floats]:
        gamma, beta, mean, variance = next(self._norms)
        gain = gamma / np.sqrt(variance + _NORM_EPSILON)
        return gain, beta - gain * mean

    def _spectral_head(self, x: Bytes) -> Bytes:
        x = self.convolve(x, *self._next_convolution())
        for stride in (2, 1, 2, 1):
            y = self.convolve(x, *self._next_convolution(), strides=(1, stride))
            y = self.convolve(y, *self._next_convolution(), relu=False)
            if stride > 1:
                x = self.convolve(x, *self._next_convolution(), strides=(1, stride), relu=False)
            x = self.add(x, y)
        return self.convolve(x, *self._next_convolution(), strides=(1, 2))

    def _normalise_and_mix(self, x: Bytes, *, relu: bool) -> Bytes:
        """Batch norm, ReLU and a pointwise convolution.

        Norm and ReLU together clip each channel at one point and then scale it. The clip is
        done on the bytes, and the scale moves into the convolution.
        """
        gain, shift = self._next_norm()
        gain = np.where(abs(gain) < 1e-12, 1e-12, gain)
        knee = -shift / gain
        knee_byte = np.rint(knee / x.steps + x.zero).clip(0, 255)
        low, high = np.where(gain > 0, knee_byte, 0), np.where(gain > 0, 255, knee_byte)
        # A channel clipped to nothing must add nothing, wherever its knee lies.
        alive = (low < high).astype(np.float32)
        name = self.op("Max", x.name, low.astype(np.uint8))
        if (alive * high < alive * 255).any():
            name = self.op("Min", name, high.astype(np.uint8))
        low, high = ((edge - x.zero) * x.steps for edge in (low, high))
        probe = x.probe.clip(low.astype(np.float32), high.astype(np.float32))
        # Put the rounded knee at exactly zero, where the ReLU leaves most values.
        inside = (knee_byte > 0) & (knee_byte < 255)
        shift = np.where(inside, -gain * (knee_byte - x.zero) * x.steps, shift)
        weights, bias = self._next_convolution()
        bias = bias + weights[:, :, 0, 0] @ (alive * shift).astype(np.float32)
        weights = weights * (alive * gain).astype(np.float32)[:, None, None]
        return self.convolve(
            replace(x, name=name, probe=probe), weights, bias, relu=relu, by_channel=True
        )

    def _dense_layer(self, x: Bytes, dilation: int) -> Bytes:
        hidden = self._normalise_and_mix(x, relu=True)
        local = self.convolve(
            hidden, *self._next_convolution(), dilation=dilation, relu=False, by_channel=True
        )
        new = self.multiply(local, *self._context_gate(hidden))
        return Bytes(
            self.op("Concat", x.name, new.name, axis=3),
            np.concatenate([x.steps, new.steps]),
            _CENTRED,
            np.concatenate([x.probe, new.probe], axis=3),
        )

    def _context_gate(self, hidden: Bytes) -> tuple[str, Floats]:
        (squeeze, squeeze_bias), (excite, excite_bias) = (self._next_convolution() for _ in "ab")
        squeeze, excite = 2 * squeeze[:, :, 0, 0].T, excite[:, :, 0, 0].T
        mean_probe = hidden.probe.mean(axis=1, keepdims=True)
        # The mean keeps two more bits than its terms: it lies well below their peak.
        operands = (hidden.name, np.float32(4), np.uint8(0), np.float32(1), np.uint8(0))
        name = self.op(
            "QLinearGlobalAveragePool", *operands, domain=RUNTIME_DOMAIN, channels_last=1
        )
        name = self.op("DequantizeLinear", name, np.float32(1 / 4), np.uint8(0))
        # On a plain matrix each layer and its activation run as one operation.
        name = self.op("Flatten", name)
        name = self.op("Relu", self.op("Gemm", name, hidden.steps[:, None] * squeeze, squeeze_bias))
        name = self.op("Sigmoid", self.op("Gemm", name, excite, excite_bias))
        name = self.op("Unsqueeze", name, np.array([1, 2]))
        logits = np.maximum(mean_probe @ squeeze + squeeze_bias, 0) @ excite + excite_bias
        return name, sigmoid(logits)

    def _pool(self, x: Bytes) -> str:
        values = self.dequantise(x)
        mean = self.op("ReduceMean", values, axes=[1, 2])
        centred = self.op("Sub", values, mean)
        variance = self.op("ReduceMean", self.op("Mul", centred, centred), axes=[1, 2])
        statistics = self.op("Concat", mean, self.op("Sqrt", variance), axis=3)
        weights, bias = self._next_convolution()
        gain, shift = self._next_norm()
        flat = self.op("Flatten", statistics)
        return self.affine(flat, weights[:, :, 0, 0].T * gain, bias * gain + shift)
