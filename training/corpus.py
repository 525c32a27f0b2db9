"""The training material: voices, music, noise and rooms, listed in `manifest.tsv`."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d

from diarist.audio import read_samples
from diarist.core.units import FRAME_SAMPLES


@dataclass(frozen=True)
class Voice:
    name: str
    gender: str
    language: str
    samples: np.ndarray


@dataclass(frozen=True)
class Corpus:
    voices: list[Voice]
    music: list[np.ndarray]
    noise: list[np.ndarray]
    rooms: list[np.ndarray]

    def part(self, *, held_out: bool) -> "Corpus":
        """Every tenth voice and every fifth piece of music is kept out of training."""

        def select(items, every):
            return [item for i, item in enumerate(items) if (i % every == 3) == held_out]

        return Corpus(select(self.voices, 10), select(self.music, 5), self.noise, self.rooms)


def load_corpus(folder: Path) -> Corpus:
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = sorted(csv.DictReader(manifest, delimiter="\t"), key=lambda row: row["file"])

    def decode(kind):
        wanted = (row for row in rows if row["file"].startswith(f"{kind}/"))
        return [(row, read_samples(folder / row["file"])) for row in wanted]

    voices = [
        Voice(Path(row["file"]).stem, row["gender"], row["language"], samples)
        for row, samples in decode("voices")
    ]
    sounds = ([samples for _, samples in decode(kind)] for kind in ("music", "noise", "rooms"))
    return Corpus(voices, *sounds)


def drop_pauses(samples: np.ndarray, margin_frames: int = 4) -> np.ndarray:
    """Keep what is clearly above the recording's own floor, and a margin around it."""
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    level_db = 10 * np.log10(frames.var(axis=1) + 1e-10)
    floor_db, peak_db = np.percentile(level_db, [10, 95])
    loud = level_db > max(peak_db - 30, floor_db + 0.3 * (peak_db - floor_db))
    return frames[maximum_filter1d(loud, 2 * margin_frames + 1)].ravel()
