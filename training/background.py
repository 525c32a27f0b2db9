"""Train the universal background models: `python -m training.background DATA/train`."""

import argparse
from pathlib import Path

import numpy as np

from diarist.core.units import SAMPLE_RATE_HZ
from diarist.features.cepstra import BANDS
from diarist.models.hub import WEIGHTS
from diarist.speakers.gmm import grow_mixtures
from training import augment
from training.corpus import drop_pauses, load_corpus

COMPONENTS = 256
SECONDS_EACH = 5


def split_voices(corpus):
    """Half of the voices train the background; the other half are left to be recognised."""
    return corpus.voices[0::2], corpus.voices[1::2]


def background_rows(corpus, band):
    rng, rows = np.random.default_rng(0), []
    for index, voice in enumerate(split_voices(corpus)[0]):
        speech = augment.excerpt(rng, drop_pauses(voice.samples), SECONDS_EACH * SAMPLE_RATE_HZ)
        rows.append(
            BANDS[band].of_samples(speech if index % 2 else augment.degrade(rng, speech, corpus))
        )
    return np.concatenate(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds manifest.tsv")
    parser.add_argument("--output", type=Path, default=WEIGHTS / "background.npz")
    arguments = parser.parse_args()
    corpus, arrays = load_corpus(arguments.data), {}
    for band in BANDS:
        *_, mixture = grow_mixtures(background_rows(corpus, band), COMPONENTS)
        arrays |= {f"{band}/{part}": np.float32(array) for part, array in vars(mixture).items()}
    np.savez_compressed(arguments.output, **arrays)


if __name__ == "__main__":
    main()
