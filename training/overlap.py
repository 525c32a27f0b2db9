"""Train the thesis's overlap detector: `python -m training.overlap DATA/train`."""

import argparse
from pathlib import Path

import numpy as np
from scipy.special import expit

from diarist.cluster.kmeans import squared_distances
from diarist.detect import overlap
from diarist.models.hub import WEIGHTS
from training import compose
from training.corpus import load_corpus

SEED = 0
SVM_EXAMPLES = 2400
REGULARISATION = 1.0
USUAL_OVERLAP_SHARE = 0.1


def training_scenes(corpus, count=60):
    """Meetings with much overlap, each with how many speak in every frame."""
    rng = np.random.default_rng(SEED)
    for index in range(count):
        voices = [corpus.voices[i] for i in rng.choice(len(corpus.voices), 4, replace=False)]
        setting = ("room", "room", "studio")[index % 3]
        meeting = compose.compose(
            rng, voices, corpus, name="", setting=setting, seconds_each=12, mean_pause_seconds=-0.5
        )
        scene = meeting.scene()
        yield scene, compose.speaker_activity(meeting.reference, scene.frame_count).sum(axis=1)


def examples(scenes, feature):
    """Inputs for every slice of speech, and whether it is overlap."""
    inputs, overlapped = [], []
    for scene, counts in scenes:
        rows = overlap.slices(scene, counts > 0, feature)
        at_slices = counts[overlap.SLICE_FRAMES // 2 :: overlap.SLICE_FRAMES]
        inputs.append(overlap.in_context(rows, range(len(rows)))[at_slices > 0])
        overlapped.append(at_slices[at_slices > 0] > 1)
    return np.concatenate(inputs).astype(np.float32), np.concatenate(overlapped)


def boltzmann_machine(rng, visible, size, *, gaussian, epochs=4, batch=128):
    """One step of contrastive divergence for each batch. The first layer's inputs are real."""
    weights = rng.normal(0, 0.02, (visible.shape[1], size)).astype(np.float32)
    hidden_bias, visible_bias = np.zeros(size, np.float32), np.zeros(visible.shape[1], np.float32)
    rate, velocity = (0.002 if gaussian else 0.02), np.zeros_like(weights)
    for _ in range(epochs):
        for rows in np.array_split(rng.permutation(len(visible)), len(visible) // batch):
            seen = visible[rows]
            hidden = expit(seen @ weights + hidden_bias)
            fired = (hidden > rng.random(hidden.shape, np.float32)).astype(np.float32)
            dreamt = fired @ weights.T + visible_bias
            dreamt = dreamt if gaussian else expit(dreamt)
            dreamt_hidden = expit(dreamt @ weights + hidden_bias)
            gradient = (seen.T @ hidden - dreamt.T @ dreamt_hidden) / len(rows) - 2e-4 * weights
            velocity = 0.8 * velocity + rate * gradient
            weights += velocity
            hidden_bias += rate * (hidden - dreamt_hidden).mean(axis=0)
            visible_bias += rate * (seen - dreamt).mean(axis=0)
    return weights.astype(np.float16).astype(np.float32), hidden_bias


def train(inputs, overlapped, feature="mel", sizes=(200, 200, 500)):
    rng, layers = np.random.default_rng(SEED), ()
    for size in sizes:
        visible = overlap.belief_features(layers, inputs)
        layers += (boltzmann_machine(rng, visible, size, gaussian=not layers),)

    by_class = [rng.permutation(np.flatnonzero(overlapped == wanted)) for wanted in (False, True)]
    chosen = np.concatenate([rows[: SVM_EXAMPLES // 2] for rows in by_class])
    kept = inputs[chosen].astype(np.float16).astype(np.float32)
    support = overlap.belief_features(layers, kept)
    width = float(np.median(squared_distances(support[::8], support[::8])))
    # A least-squares SVM is one linear system in the bias and the coefficients.
    system = np.ones((len(kept) + 1,) * 2)
    system[0, 0] = 0
    system[1:, 1:] = (
        overlap.rbf_kernel(support, support, width) + np.eye(len(kept)) / REGULARISATION
    )
    bias, *coefficients = np.linalg.solve(system, [0, *np.where(overlapped[chosen], 1, -1)])
    # With balanced classes the score estimates 2p - 1; rarer overlap needs a higher one.
    threshold = 1 - 2 * USUAL_OVERLAP_SHARE
    return overlap.BeliefSvm(
        feature, layers, kept, np.float32(coefficients), bias, width, threshold
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds manifest.tsv")
    parser.add_argument("--output", type=Path, default=WEIGHTS / "overlap.npz")
    arguments = parser.parse_args()
    corpus = load_corpus(arguments.data).part(held_out=False)
    detector = train(*examples(training_scenes(corpus), "mel"))
    arrays = {"examples": np.float16(detector.examples), "coefficients": detector.coefficients}
    for index, (weights, bias) in enumerate(detector.layers):
        arrays |= {f"weights{index}": np.float16(weights), f"bias{index}": bias}
    scalars = [detector.bias, detector.kernel_width, detector.threshold]
    np.savez_compressed(arguments.output, scalars=scalars, **arrays)


if __name__ == "__main__":
    main()
