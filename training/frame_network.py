"""The shape of the voice and sound networks: log mel energies in, a vector every few frames out."""

import numpy as np
import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_weights

from diarist.core.arrays import unit
from diarist.features.spectrum import FBANK_BANDS
from diarist.models.integer_graph import IntegerGraph
from diarist.models.runtime import Network

LEVEL_FRAMES = 101
DEPTH = 15.0  # how far below the local peak is still seen, in natural-log units of power
CENTRE, SPREAD = 7.0, 3.0


def convolution(inputs, outputs, kernel, *, stride=1, dilation=1):
    padding = (kernel[0] // 2 * dilation, kernel[1] // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, (dilation, 1), bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def level_free(log_mel):
    """Each band against the loudest nearby, so that gain changes nothing."""
    peaks = log_mel.amax(dim=2)[:, None]
    loudest = nn.functional.max_pool1d(peaks, LEVEL_FRAMES, 1, LEVEL_FRAMES // 2)
    return ((log_mel - loudest.transpose(1, 2)).clamp(min=-DEPTH) + CENTRE) / SPREAD


class FrameNetwork(nn.Module):
    """`spectral` lists (channels, time stride, frequency stride); frequency must end at /8."""

    def __init__(self, spectral, trunk, dilations, wide, outputs):
        super().__init__()
        layers, inputs = [], 1
        for channels, *stride in spectral:
            layers.append(
                convolution(inputs, channels, (3, 3) if layers else (5, 5), stride=stride)
            )
            inputs = channels
        self.spectral = nn.Sequential(*layers)
        self.merge = convolution(inputs * FBANK_BANDS // 8, trunk, (1, 1))
        self.temporal = nn.ModuleList(
            convolution(trunk, trunk, (3, 1), dilation=d) for d in dilations
        )
        self.widen = convolution(trunk, wide, (1, 1))
        self.project = nn.Conv2d(wide, outputs, 1)
        self.to(memory_format=torch.channels_last)

    def forward(self, log_mel):
        """[batch, time, band] to [batch, time / stride, output]."""
        x = self.spectral(level_free(log_mel)[:, None])
        x = self.merge(x.permute(0, 2, 3, 1).flatten(2)[:, :, None].permute(0, 3, 1, 2))
        for block in self.temporal:
            x = x + block(x)
        return self.project(self.widen(x))[..., 0].transpose(1, 2)


def adamw(parameters, weight_decay):
    return torch.optim.AdamW(parameters, weight_decay=weight_decay, fused=True)


def optimise(network, optimisers, steps, loss_at_step, *, peak_rate, **cycle):
    """One cycle of the learning rate, in bfloat16."""
    schedules = [
        torch.optim.lr_scheduler.OneCycleLR(optimiser, peak_rate, steps, pct_start=0.12, **cycle)
        for optimiser in optimisers
    ]
    for step in range(steps):
        with torch.autocast("cpu"):
            loss = loss_at_step(step)
        loss.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if step % 250 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.3f}", flush=True)
    network.eval()


@torch.no_grad()
def export(network, log_mel, path):
    """Write the network on bytes, calibrated on `log_mel`, and check it against the original."""
    graph = IntegerGraph()

    def convolve(x, block, **options):
        layer, norm, _ = block
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        weights, bias = fuse_conv_bn_weights(layer.weight, None, *statistics)
        geometry = {"strides": tuple(layer.stride), "dilation": layer.dilation[0]}
        return graph.convolve(
            x, weights.detach().numpy(), bias.detach().numpy(), **geometry, **options
        )

    peaks = graph.op("Transpose", graph.op("ReduceMax", "x", axes=[2]), perm=[0, 2, 1])
    loudest = graph.op("MaxPool", peaks, kernel_shape=[LEVEL_FRAMES], pads=[LEVEL_FRAMES // 2] * 2)
    name = graph.op("Sub", "x", graph.op("Transpose", loudest, perm=[0, 2, 1]))
    name = graph.op("Add", graph.op("Max", name, np.float32(-DEPTH)), np.float32(CENTRE))
    name = graph.op("Unsqueeze", graph.op("Div", name, np.float32(SPREAD)), np.array([3]))
    x = graph.quantise(name, level_free(torch.from_numpy(log_mel)).numpy()[..., None])
    for block in network.spectral:
        x = convolve(x, block, by_channel=True)
    x = convolve(graph.fold_frequency(x), network.merge)
    for block in network.temporal:
        x = graph.add(x, convolve(x, block))
    x = convolve(x, network.widen)
    weights, bias = (p.detach().numpy() for p in (network.project.weight, network.project.bias))
    x = graph.convolve(x, weights, bias, relu=False)
    result = graph.op("Squeeze", graph.dequantise(x), np.array([2]))
    model = graph.serialise("x", ["batch", "frames", FBANK_BANDS], result)

    outputs = Network(model, str(path))(log_mel), network(torch.from_numpy(log_mel)).numpy()
    cosine = float(unit(outputs[0].ravel()) @ unit(outputs[1].ravel()))
    if cosine < 0.98:
        raise SystemExit(f"the exported network differs from the trained one: cosine {cosine:.3f}")
    path.write_bytes(model)
    print(f"wrote {path.name}: {len(model):,} bytes, cosine to the float network {cosine:.4f}")
