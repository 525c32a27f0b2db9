"""Train the network that finds keys for removal: `python -m training.keys DATA/train`.

Each of the eight tones goes through the same layers. The strongest row and the strongest column
then meet in layers that see two seconds each way, so that a string's keys vouch for each other.
Needs the `ffmpeg` command, with GSM and Opus.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_weights

from diarist.models.graph import Graph
from diarist.models.hub import WEIGHTS
from diarist.models.runtime import Network
from diarist.runtime.workers import Workers
from training.corpus import load_corpus
from training.frame_network import adamw, convolution, optimise
from training.key_scenes import SEED, make_banks, make_lot

BATCH = 16
TONE_WIDTH, WIDTH = 32, 32


class KeyNetwork(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.shape = convolution(features, TONE_WIDTH, (1, 1))
        self.each_tone = nn.ModuleList(
            convolution(TONE_WIDTH, TONE_WIDTH, (3, 1), dilation=d) for d in (1, 2, 4)
        )
        self.pressed = nn.Conv2d(TONE_WIDTH, 1, 1)  # only to teach the layers above
        self.pair = convolution(2 * TONE_WIDTH, WIDTH, (1, 1))
        self.string = nn.ModuleList(
            convolution(WIDTH, WIDTH, (3, 1), dilation=d) for d in (1, 3, 8, 20, 45, 12, 2)
        )
        self.readable = nn.Conv2d(WIDTH, 1, 1)
        self.to(memory_format=torch.channels_last)

    def forward(self, features):
        """[batch, step, tone, feature] to [batch, step, the eight tones and any trace]."""
        tones = self.shape(features.permute(0, 3, 1, 2))
        for block in self.each_tone:
            tones = tones + block(tones)
        x = self.pair(torch.cat(nn.functional.max_pool2d(tones, (1, 4)).split(1, dim=3), dim=1))
        for block in self.string:
            x = x + block(x)
        return torch.cat([self.pressed(tones), self.readable(x)], dim=3)[:, 0]


def train(lots, steps):
    torch.manual_seed(SEED)
    rng = np.random.default_rng(SEED)
    scenes = [scene for lot in lots for scene in zip(*lot, strict=True)]
    network = KeyNetwork(scenes[0][0].shape[-1])

    def loss_at_step(_):
        chosen = (scenes[i] for i in rng.integers(len(scenes), size=BATCH))
        features, wanted = (torch.from_numpy(np.stack(part)) for part in zip(*chosen, strict=True))
        losses = nn.functional.binary_cross_entropy_with_logits(
            network(features.bfloat16()).float(), wanted.float(), reduction="none"
        )
        return losses[..., 8].mean() + 2 * losses[..., :8].mean()

    optimise(network, [adamw(network.parameters(), 0.05)], steps, loss_at_step, peak_rate=1e-2)
    return network


@torch.no_grad()
def export(network, features, path):
    graph = Graph()

    def convolve(x, block):
        layer, norm, _ = block
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        arrays = (p.detach().numpy() for p in fuse_conv_bn_weights(layer.weight, None, *statistics))
        geometry = {"dilations": layer.dilation, "pads": 2 * layer.padding}
        return graph.op("Relu", graph.op("Conv", x, *arrays, **geometry))

    x = convolve(graph.op("Transpose", "x", perm=[0, 3, 1, 2]), network.shape)
    for block in network.each_tone:
        x = graph.op("Add", x, convolve(x, block))
    x = graph.op("MaxPool", x, kernel_shape=[1, 4], strides=[1, 4])
    x = graph.op("Transpose", x, perm=[0, 3, 1, 2])
    x = convolve(graph.op("Reshape", x, np.array([0, 2 * TONE_WIDTH, -1, 1])), network.pair)
    for block in network.string:
        x = graph.op("Add", x, convolve(x, block))
    x = graph.op("Conv", x, *(p.detach().numpy() for p in network.readable.parameters()))
    model = graph.serialise("x", ["batch", "steps", *features.shape[2:]], x)
    wanted = network(torch.from_numpy(features))[..., 8].numpy()
    np.testing.assert_allclose(Network(model, str(path))(features)[:, 0, :, 0], wanted, atol=1e-2)
    path.write_bytes(model)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds manifest.tsv")
    parser.add_argument("--lots", type=int, default=160, help="of a hundred scenes")
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--output", type=Path, default=WEIGHTS / "keys.onnx")
    arguments = parser.parse_args()
    corpus = load_corpus(arguments.data).part(held_out=False)
    banks = make_banks(corpus)
    lots = Workers().map(lambda index: make_lot(corpus, banks, index), range(arguments.lots))
    export(train(lots, arguments.steps), lots[0][0][:8].astype(np.float32), arguments.output)


if __name__ == "__main__":
    main()
