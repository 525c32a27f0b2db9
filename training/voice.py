"""Train the built-in voice model: `python -m training.voice DATA/train`.

It gives a vector every 20 ms. The mean of the vectors over any set of frames is the embedding
of those frames, so one pass over a recording serves clustering and frame decisions alike.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from diarist.features.spectrum import FBANK_BANDS, FBANK_HOP_SAMPLES, fbank
from diarist.models.hub import WEIGHTS
from diarist.runtime.workers import Workers
from training import augment
from training.corpus import drop_pauses, load_corpus
from training.frame_network import FrameNetwork, adamw, export, optimise

SEED = 0
DIMENSIONS = 128
SPEED_FACTORS = (0.79, 0.86, 0.93, 1.0, 1.08, 1.17)  # each makes a new voice
SEGMENT_FRAMES = 220
LEAD_FRAMES = 20  # dropped, so that a segment starts with the room already ringing
BATCH = 128
CROPS_IN_A_ROW = 8
CHUNK_VECTORS = 20
POWER_FLOOR = 1e-12


def voice_segments(corpus, index):
    """Degraded segments of one voice at every speed, as log mel energies and labels."""
    rng = np.random.default_rng([SEED, index])
    speech = drop_pauses(corpus.voices[index].samples)
    count = round(np.clip(8 * np.sqrt(len(speech) / 16_000), 12, 44))
    length = (LEAD_FRAMES + SEGMENT_FRAMES + 3) * FBANK_HOP_SAMPLES
    segments, labels = [], []
    for variant, factor in enumerate(SPEED_FACTORS):
        changed = augment.change_speed(speech, factor)
        for _ in range(count):
            sound = augment.degrade(rng, augment.excerpt(rng, changed, length), corpus)
            segments.append(fbank(sound, floor=POWER_FLOOR)[LEAD_FRAMES:][:SEGMENT_FRAMES])
            labels.append(index * len(SPEED_FACTORS) + variant)
    return np.array(segments, np.float16), np.array(labels)


def colouring(rng):
    """A random frequency response, so that a voice's one microphone does not give it away."""
    curves = (
        np.interp(
            np.linspace(0, 1, FBANK_BANDS), np.linspace(0, 1, knots), rng.normal(0, spread, knots)
        )
        for knots, spread in [(3, 0.7), (rng.integers(6, 12), 0.8), (rng.integers(16, 30), 0.45)]
    )
    return sum(curves) * rng.uniform(0.3, 1.3)


def draw_batch(rng, segments, labels):
    """Random crops, each at its own level and with one band and one moment hidden."""
    frames = rng.choice([80, 120, 160, 200])
    chosen = rng.integers(len(segments), size=BATCH)
    batch = np.empty((BATCH, frames, FBANK_BANDS), np.float32)
    for crop, index in zip(batch, chosen, strict=True):
        crop[:] = augment.excerpt(rng, segments[index], frames)
        if rng.random() < 0.5:
            low = rng.integers(FBANK_BANDS)
            crop[:, low : low + rng.integers(1, 8)] = crop.mean()
        if rng.random() < 0.3:
            start = rng.integers(frames)
            crop[start : start + rng.integers(1, 10)] = crop.mean()
        crop += rng.normal(0, 0.7) + colouring(rng)
    return torch.from_numpy(batch), torch.from_numpy(labels[chosen])


def voice_network():
    spectral = [(16, 2, 2), (32, 1, 2), (32, 1, 1), (48, 1, 2), (48, 1, 1)]
    return FrameNetwork(spectral, trunk=192, dilations=(1, 2, 3, 1), wide=512, outputs=DIMENSIONS)


def train(segments, labels, steps):
    torch.manual_seed(SEED)
    rng = np.random.default_rng(SEED)
    network = voice_network()
    centres = torch.nn.Parameter(torch.randn(labels.max() + 1, DIMENSIONS) * 0.05)

    def margin_loss(vectors, voices, margin, scale):
        unit = torch.nn.functional.normalize
        cosines = (unit(vectors.mean(dim=1)) @ unit(centres).T).float()
        cosines[torch.arange(len(voices)), voices] -= margin
        return torch.nn.functional.cross_entropy(scale * cosines, voices)

    def loss_at_step(step):
        batch, voices = draw_batch(rng, segments, labels)
        # Crops are joined in time, so the network learns not to smear across a change.
        vectors = network(batch.reshape(BATCH // CROPS_IN_A_ROW, -1, FBANK_BANDS))
        vectors = vectors.reshape(BATCH, -1, DIMENSIONS).float()
        edge = vectors[:, :CHUNK_VECTORS] if step % 2 else vectors[:, -CHUNK_VECTORS:]
        whole = margin_loss(vectors, voices, margin=0.2 * min(1, 3 * step / steps), scale=30)
        return whole + 0.4 * margin_loss(edge, voices, margin=0, scale=16)

    optimiser = adamw([*network.parameters(), centres], weight_decay=0.08)
    optimise(network, [optimiser], steps, loss_at_step, peak_rate=4e-3)
    return network


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds manifest.tsv")
    parser.add_argument("--steps", type=int, default=9000)
    parser.add_argument("--output", type=Path, default=WEIGHTS / "voice.onnx")
    arguments = parser.parse_args()
    corpus = load_corpus(arguments.data).part(held_out=False)
    made = Workers().map(lambda index: voice_segments(corpus, index), range(len(corpus.voices)))
    segments, labels = map(np.concatenate, zip(*made, strict=True))
    del made
    network = train(segments, labels, arguments.steps)
    export(network, segments[:: len(segments) // 60].astype(np.float32), arguments.output)


if __name__ == "__main__":
    main()
