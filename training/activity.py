"""Train the activity network: `python -m training.activity DATA/train`.

From the first pass's features of each speaker, it says who is active in every frame. Speakers
share its weights and see each other only through a maximum, so any number of them fit.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import nn

from diarist.cluster.agglomerative import compact
from diarist.cluster.matching import best_pairs
from diarist.detect.vad import detect_voice_activity
from diarist.methods.neural.activity_features import activity_features
from diarist.methods.neural.first_pass import Excerpt, first_pass
from diarist.methods.neural.resegmentation import frame_speakers
from diarist.methods.neural.uncertainty import uncertain_frames
from diarist.models import hub
from diarist.models.graph import Graph
from diarist.models.runtime import Network
from diarist.models.segmentation import Segmentation
from diarist.runtime.workers import Workers
from diarist.speakers.embeddings import SegmentEmbeddings
from diarist.speakers.frames import VoiceFrames
from diarist.speakers.lda import Lda
from diarist.speakers.segments import single_speaker_segments
from training.compose import speaker_activity, true_speakers
from training.corpus import load_corpus
from training.discussion import discussion
from training.frame_network import adamw, optimise

SEED = 0
SECONDS = 80
CROP_FRAMES = 400
SPEAKERS_IN_BATCH = 64
WIDTH = 48
REACHES = (1, 2, 4, 8, 16, 1)
FEATURE_DRIFT = 0.2  # real speech shifts every feature, so no one level may be leant on


def clustered_plausibly(rng, segments, active):
    """The true speakers, with the mistakes that the built-in voice model makes about them."""
    true = true_speakers(segments, active)
    each = SegmentEmbeddings(segments).statistics
    nearest = each.merged(true).fit_of(each, true).argmax(axis=1)
    moved = (np.bincount(true)[true] > 2) & (rng.random(len(true)) < rng.uniform(0.4, 1.3))
    return compact(np.where(moved, nearest, true))


def example(corpus, segmentation, index):
    """Features [frame, speaker, feature] and the activity, or None if speakers were mistaken."""
    rng = np.random.default_rng([SEED, index])
    # The voice model is too sure of the voices that it learnt from, so the others count more.
    conversation = discussion(
        rng, corpus.part(held_out=True) if index % 3 == 0 else corpus, SECONDS
    )
    scene = conversation.scene()
    active = speaker_activity(conversation.reference, scene.frame_count)
    voice = VoiceFrames(scene.spectrogram)
    vad = detect_voice_activity(
        scene, segmentation if index % 10 else None, uncertain_frames(scene, voice)
    )
    if not (segments := single_speaker_segments(vad.single_speaker, vad.local.changes(), voice)):
        return None
    speakers = clustered_plausibly(rng, segments, active)
    clustered = frame_speakers(segments, speakers, len(active))
    excerpt = Excerpt(vad, voice.read(0, len(active)), clustered)
    lda = Lda(segments, speakers)
    first = first_pass(excerpt, lda)
    shared = np.eye(len(first.candidates))[first.main].T @ active
    ours, theirs = best_pairs(shared)
    if shared[ours, theirs].sum() < 0.8 * active.any(axis=1).sum():
        return None
    wanted = np.zeros(first.activity.shape, bool)
    wanted[:, ours] = active[:, theirs]
    return activity_features(excerpt, lda, first).astype(np.float16), wanted


class Block(nn.Module):
    """Looks `reach` steps each way in time, and at the strongest of all the speakers."""

    def __init__(self, reach):
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(WIDTH)
        self.temporal = nn.Linear(3 * WIDTH, WIDTH)
        self.others = nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        now = self.norm(x)
        padded = nn.functional.pad(now, (0, 0, self.reach, self.reach))
        around = torch.cat(
            [padded[:, :, : -2 * self.reach], now, padded[:, :, 2 * self.reach :]], 3
        )
        return x + torch.relu(self.temporal(around) + self.others(now.amax(1, keepdim=True)))


class ActivityNetwork(nn.Module):
    """A step is two frames."""

    def __init__(self, features):
        super().__init__()
        self.enter = nn.Linear(2 * features, WIDTH)
        self.blocks = nn.Sequential(*map(Block, REACHES))
        self.leave = nn.Linear(WIDTH, 2)

    def forward(self, features):
        """[batch, frame, speaker, feature] to logits [batch, frame, speaker]."""
        steps = features.transpose(1, 2).unflatten(2, (-1, 2)).flatten(3)
        return self.leave(self.blocks(self.enter(steps))).flatten(2).transpose(1, 2)


def train(examples, steps):
    torch.manual_seed(SEED)
    rng, by_count = np.random.default_rng(SEED), defaultdict(list)
    for features, wanted in examples:
        by_count[features.shape[1]].append((features, wanted))
    network = ActivityNetwork(features.shape[2])

    def loss_at_step(_):
        count = examples[rng.integers(len(examples))][0].shape[1]
        crops = []
        for index in rng.integers(len(by_count[count]), size=SPEAKERS_IN_BATCH // count):
            first = rng.integers(len(by_count[count][index][0]) - CROP_FRAMES)
            crops.append([rows[first : first + CROP_FRAMES] for rows in by_count[count][index]])
        features, wanted = (torch.from_numpy(np.stack(c)).float() for c in zip(*crops, strict=True))
        features += FEATURE_DRIFT * torch.randn(len(features), 1, 1, features.shape[3])
        logits = network(features).float()
        return count * nn.functional.binary_cross_entropy_with_logits(logits, wanted)

    # Muon, which takes only hidden matrices, gets further than AdamW does in more steps.
    hidden = [weights for weights in network.blocks.parameters() if weights.ndim == 2]
    optimisers = [
        torch.optim.Muon(hidden, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        adamw([p for p in network.parameters() if p not in set(hidden)], weight_decay=0.05),
    ]
    optimise(network, optimisers, steps, loss_at_step, peak_rate=6e-3, cycle_momentum=False)
    return network


@torch.no_grad()
def export(network, features, path):
    """[speaker, frame, feature] to [speaker, frame], checked against the original on `features`."""
    graph, along_time = Graph(), np.array([1])

    def linear(x, layer):
        return graph.affine(x, layer.weight.numpy().T, layer.bias.numpy())

    x = linear(graph.op("Reshape", "x", np.array([0, -1, 2 * features.shape[2]])), network.enter)
    for block in network.blocks:
        now = graph.op("LayerNormalization", x, block.norm.weight.numpy(), block.norm.bias.numpy())
        padded = graph.op("Pad", now, np.array([0, block.reach, 0] * 2))
        before, after = (
            graph.op("Slice", padded, *np.array(edges)[:, None], along_time)
            for edges in [(0, -2 * block.reach), (2 * block.reach, 2**62)]
        )
        own = linear(graph.op("Concat", before, now, after, axis=2), block.temporal)
        others = linear(graph.op("ReduceMax", now, axes=[0]), block.others)
        x = graph.op("Add", x, graph.op("Relu", graph.op("Add", own, others)))
    x = graph.op("Flatten", linear(x, network.leave))
    model = graph.serialise("x", ["speakers", "frames", features.shape[2]], x)
    np.testing.assert_allclose(
        Network(model, str(path))(features.swapaxes(0, 1)).T,
        network(torch.from_numpy(features[None]).float())[0],
        atol=1e-3,
    )
    path.write_bytes(model)


def make_examples(corpus, count):
    segmentation = Segmentation(hub.obtain(hub.SEGMENTATION, insist=True))
    made = Workers().map(lambda index: example(corpus, segmentation, index), range(count))
    return [pair for pair in made if pair]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds manifest.tsv")
    parser.add_argument("--conversations", type=int, default=2000)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--output", type=Path, default=hub.WEIGHTS / "activity.onnx")
    arguments = parser.parse_args()
    examples = make_examples(load_corpus(arguments.data), arguments.conversations)
    export(train(examples, arguments.steps), examples[0][0][:CROP_FRAMES], arguments.output)


if __name__ == "__main__":
    main()
