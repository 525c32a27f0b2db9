"""How clean and how many the clips of a dataset are: `python -m benchmarks.datasets`."""

import tempfile
from pathlib import Path

import numpy as np

import diarist
from benchmarks.suites import diarize_files, print_table, recordings, reference, run_parts
from diarist.cluster.matching import best_pairs
from training.compose import as_mask

SETTINGS = {
    "every turn": {},
    "`--skip-overlap`": {"skip_overlap": True},
    "`--max-seconds 15`": {"max_seconds": 15},
    "`--max-seconds 15 --skip-music`": {"max_seconds": 15, "skip_music": True},
    "the same and `--min-confidence 0.9`": {
        "max_seconds": 15,
        "skip_music": True,
        "min_confidence": 0.9,
    },
}


def clip_frames(clips, truth):
    """Frames of: clips, the named speaker alone, somebody else, nobody, music, and all speech."""
    count = round(100 * max(truth.end, clips.end)) + 1
    cut, said = (
        np.array([as_mask(spans, count, 100) for spans in result.spans().values()], int).reshape(
            -1, count
        )
        for result in (clips, truth)
    )
    music = as_mask([(e.start, e.end) for e in truth.events if "music" in e.kind], count, 100)
    talking = said.sum(axis=0)
    rows, columns = best_pairs(cut @ said.T)  # a person has one label, so a second is wrong
    alone, nobody = (cut[rows] * said[columns] * (talking == 1)).sum(), (cut * (talking == 0)).sum()
    return [cut.sum(), alone, cut.sum() - alone - nobody, nobody, (cut * music).sum(), said.sum()]


def rows_for(paths, results):
    for name, options in SETTINGS.items():
        totals, count = np.zeros(6), 0
        for path, result in zip(paths, results, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                diarist.split(path, folder, result, mode="turns", **options)
                clips = diarist.load(Path(folder, "manifest.csv"))
            totals, count = totals + clip_frames(clips, reference(path)), count + len(clips)
        shares = (f"{100 * frames / totals[0]:.2f}" for frames in totals[1:5])
        yield [name, count, *shares, 100 * totals[0] / totals[5]]


def purity():
    header = ["clips", "named speaker alone, %", "somebody else, %", "nobody, %", "with music, %"]
    paths = recordings("broadcast")
    results = diarize_files(diarist.Diarizer(), paths)
    print_table(["broadcast", *header, "yield, % of speech"], rows_for(paths, results))


if __name__ == "__main__":
    run_parts(purity)
