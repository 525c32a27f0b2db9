"""segmentation-3.0 rebuilt from its own weights as two graphs.

The first applies the sinc filters, to a little audio at a time. The second takes whole windows
of its output through the remaining convolutions and integer LSTMs.
"""

from __future__ import annotations

import numpy as np

from diarist.core.units import Floats
from diarist.models.graph import RUNTIME_DOMAIN, Graph, read_layers, round_weights

_SINC_STRIDE = 10
_POOL = 3
_LOW_BANDS = 8  # up to about 570 Hz, where the outputs are slow enough to trace the waveform
_FAINT_TAPS = 25  # at each end of a filter; together they hold about 0.02% of its energy
_HEIGHT = np.array([2])


def rebuild_filters(model: bytes) -> bytes:
    """[1, 1, sample] of unit variance to [1, filter, sample / 30].

    As published, a step is the peak of three outputs. In a high band that is a rough measure of
    the envelope, which one output of the band's cosine filter and one of its sine filter give.
    """
    layers, graph = read_layers(model), Graph()
    (gain, shift), sinc = layers["InstanceNormalization"][0], layers["If"][0][0]

    def filtered(bands: slice, stride: int, delay: int) -> str:
        """The cosine filters of some bands, then their sine filters."""
        taps = np.concatenate([half[bands] for half in np.split(sinc, 2)])
        edges = np.array([[_FAINT_TAPS + delay], [-_FAINT_TAPS - delay]])
        x = graph.op("Unsqueeze", graph.op("Slice", "x", *edges, np.array([2])), _HEIGHT)
        weights = gain * taps[..., _FAINT_TAPS:-_FAINT_TAPS]
        return _convolve(graph, x, weights, shift * taps.sum(axis=(1, 2)), stride)

    def halves(x: str, size: int) -> list[str]:
        edges = np.array([[[0], [size], [1]], [[size], [2 * size], [1]]])
        return [graph.op("Slice", x, *half) for half in edges]

    low = filtered(slice(_LOW_BANDS), _SINC_STRIDE, 0)
    low = graph.op("LeakyRelu", low, alpha=-1.0)  # Abs, but it fuses with the convolution
    cosines, sines = halves(_pool(graph, low), _LOW_BANDS)
    high = filtered(slice(_LOW_BANDS, None), _POOL * _SINC_STRIDE, _SINC_STRIDE)
    power = graph.op("Add", *halves(graph.op("Mul", high, high), len(sinc) // 2 - _LOW_BANDS))
    envelope = graph.op("Squeeze", graph.op("Sqrt", power), _HEIGHT)
    x = graph.op("Concat", cosines, envelope, sines, envelope, axis=1)
    return graph.serialise("x", [1, 1, "samples"], x)


def rebuild_windows(model: bytes) -> bytes:
    """[window, filter, step] to log probabilities [window, frame, class]."""
    layers = read_layers(model)
    first_norm, *norms = layers["InstanceNormalization"][1:]
    graph = Graph()
    x = graph.op("LeakyRelu", graph.op("InstanceNormalization", "x", *first_norm))
    for convolution, norm in zip(layers["Conv"], norms, strict=True):
        x = _pool(
            graph,
            _convolve(graph, graph.op("Unsqueeze", x, _HEIGHT), convolution[0], convolution[1]),
        )
        x = graph.op("LeakyRelu", graph.op("InstanceNormalization", x, *norm))
    x = graph.op("Transpose", x, perm=[2, 0, 1])
    for weights in layers["LSTM"]:
        x = _integer_lstm(graph, x, *weights)
    x = graph.op("Transpose", x, perm=[1, 0, 2])
    for index, (weights, bias) in enumerate(zip(layers["MatMul"], layers["Add"], strict=True)):
        x = graph.affine(graph.op("LeakyRelu", x) if index else x, weights[0], bias[0])
    return graph.serialise("x", ["windows", len(first_norm[0]), "steps"], graph.op("LogSoftmax", x))


def _convolve(graph: Graph, x: str, weights: Floats, bias: Floats, stride: int = 1) -> str:
    """On an image of height one, for which ONNX Runtime has its fastest kernels."""
    return graph.op("Conv", x, weights[:, :, None], bias, strides=[1, stride])


def _pool(graph: Graph, x: str) -> str:
    return graph.op(
        "Squeeze", graph.op("MaxPool", x, kernel_shape=[1, _POOL], strides=[1, _POOL]), _HEIGHT
    )


def _integer_lstm(graph: Graph, x: str, inputs: Floats, recurrent: Floats, bias: Floats) -> str:
    (w, w_steps), (r, r_steps) = (
        round_weights(weights.swapaxes(1, 2), axes=(1,)) for weights in (inputs, recurrent)
    )
    zeros = np.zeros(w_steps.shape, np.int8)
    x = graph.op(
        "DynamicQuantizeLSTM",
        *(x, w, r, bias, "", "", "", "", w_steps, zeros, r_steps, zeros),
        domain=RUNTIME_DOMAIN,
        direction="bidirectional",
        hidden_size=recurrent.shape[-1],
    )
    return graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 1, 3]), np.array([0, 0, -1]))
