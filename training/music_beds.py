"""Fit the detector of music under speech: `python -m training.music_beds TRAIN_FOLDER`."""

import sys
from pathlib import Path

import numpy as np

from diarist.core.arrays import sigmoid
from diarist.core.units import SAMPLE_RATE_HZ
from diarist.detect.music_beds import WINDOW_SAMPLES, bed_features
from training import augment, synthesis
from training.corpus import drop_pauses, load_corpus


def some_music(rng, corpus):
    """The recorded pieces are nearly all one composer's, so a third is made up."""
    if rng.random() < 0.33:
        return augment.excerpt(rng, synthesis.band(rng, 2 * WINDOW_SAMPLES), WINDOW_SAMPLES)
    factor = rng.choice([0.7, 0.8, 1, 1, 1.25])
    piece = augment.excerpt(rng, augment.pick(rng, corpus.music), int(WINDOW_SAMPLES * factor) + 16)
    return augment.change_speed(piece, factor)[:WINDOW_SAMPLES]


def example(rng, corpus, music_below_db):
    """A window of speech in some room and noise, and perhaps over music."""
    voice = augment.pick(rng, corpus.voices).samples
    voice = augment.excerpt(rng, voice, 3 * WINDOW_SAMPLES)
    mix = augment.excerpt(
        rng, drop_pauses(voice, 8) if rng.random() < 0.5 else voice, WINDOW_SAMPLES
    )
    if rng.random() < 0.3:
        mix = augment.reverberate(mix, augment.room_response(rng, corpus.rooms))
    mix = augment.at_level(mix, -26)
    if music_below_db is not None:
        music = augment.microphone(rng, some_music(rng, corpus), spread_db=5)
        mix += augment.at_level(music, -26 - music_below_db)
    mix += augment.at_level(augment.coloured_noise(rng, len(mix)), -26 - rng.uniform(15, 60))
    if rng.random() < 0.2:
        noise = augment.excerpt(rng, augment.pick(rng, corpus.noise), len(mix))
        mix += augment.at_level(noise, -26 - rng.uniform(15, 35))
    if rng.random() < 0.2:  # mains hum holds its pitch too
        phases = 2 * np.pi * rng.choice([50, 60]) * np.arange(len(mix)) / SAMPLE_RATE_HZ
        hum = sum(rng.random() ** 3 * np.sin(n * phases) for n in range(1, 7))
        mix += augment.at_level(hum, -26 - rng.uniform(18, 45))
    mix = augment.microphone(rng, mix)
    return augment.telephone(rng, mix) if rng.random() < 0.1 else mix


def examples(corpus, count, seed):
    """Features, and how far below the speech the music is, which is NaN where there is none."""
    rng = np.random.default_rng(seed)
    below_db = [rng.uniform(4, 24) if index % 2 else None for index in range(count)]
    features = [bed_features(example(rng, corpus, level)) for level in below_db]
    return np.array(features), np.array(below_db, float)


def fit(features, has_music, penalty=3.0):
    """Logistic regression: the weights, then the bias."""
    mean, spread = features.mean(axis=0), features.std(axis=0)
    rows = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    weights = np.zeros(rows.shape[1])
    for _ in range(20):  # Newton's method
        chances = sigmoid(rows @ weights)
        curvature = (rows.T * chances * (1 - chances)) @ rows + penalty * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, rows.T @ (chances - has_music) + penalty * weights)
    return np.append(weights[:-1] / spread, weights[-1] - weights[:-1] @ (mean / spread))


def report(training, held_out):
    weights = fit(training[0], ~np.isnan(training[1])).round(3)
    features, below_db = held_out
    found = features @ weights[:-1] + weights[-1] > 0
    print("_WEIGHTS =", weights[:-1].reshape(4, -1).tolist(), "\n_BIAS =", weights[-1])
    print(f"no music: {found[np.isnan(below_db)].mean():.0%} of windows are taken for music")
    for low, high in ((4, 12), (12, 18), (18, 24)):
        share = found[(below_db > low) & (below_db <= high)].mean()
        print(f"music {low} to {high} dB below the speech: {share:.0%} are found")


if __name__ == "__main__":
    corpus = load_corpus(Path(sys.argv[1]))
    report(
        examples(corpus.part(held_out=False), 5000, seed=0),
        examples(corpus.part(held_out=True), 800, seed=1),
    )
