"""The default method against the peers: `python -m benchmarks.accuracy [PART...]`."""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np
from scipy.stats import mannwhitneyu

import diarist
from benchmarks.suites import (
    DATA,
    SHARED,
    SUITES,
    corpus,
    diarize_composed,
    diarize_files,
    print_table,
    recordings,
    reference,
    run_each,
    run_parts,
    score_suite,
)
from diarist.api.results import gather
from diarist.cluster.matching import best_pairs
from diarist.core.units import seconds_to_frames
from diarist.methods import neural
from diarist.methods.neural import resegmentation
from diarist.models.library import Library
from training import compose


@cache
def ours(voice_model):
    return diarize_files(diarist.Diarizer(voice_model=voice_model), recordings(*SUITES))


def reports(results):
    return [score_suite(suite, results) for suite in SUITES]


def summary(name, results):
    """The interval resamples the files within each suite."""
    rng, found = np.random.default_rng(0), reports(results)
    resampled = []
    for report in found:
        files = np.array([(s.der * s.speech, s.speech) for s in report.files.values()])
        errors, speech = files[rng.integers(len(files), size=(2000, len(files)))].sum(axis=1).T
        resampled.append(errors / speech)
    low, high = np.percentile(np.mean(resampled, axis=0), [2.5, 97.5])
    scores = [score for report in found for score in report.files.values()]
    right = sum(s.reference_speakers == s.hypothesis_speakers for s in scores)
    ders = [report.pooled.der for report in found]
    return [name, *ders, np.mean(ders), f"{low:.1f} to {high:.1f}", f"{right} of {len(scores)}"]


def suites():
    def rows():
        yield summary("diarist", ours("campplus"))
        yield summary("built-in voice model", ours("builtin"))
        with mock.patch.object(Library, "segmentation", return_value=None):
            yield summary("no download at all", ours.__wrapped__("builtin"))
        for peer in ("pyannote", "senko"):
            yield summary(peer, list(gather(SHARED / "peers" / "rttm" / peer).values()))

    print_table(["DER", *SUITES, "mean", "95% interval", "count right"], rows())


def steadiness():
    """The same recordings without their first few milliseconds, which no listener would notice."""
    diarizer = diarist.Diarizer()

    def row(milliseconds):
        def task(path):
            return diarizer(path, start=milliseconds / 1000)

        return summary(f"{milliseconds} ms", run_each(diarizer, recordings(*SUITES), task))

    print_table(["cut", *SUITES, "mean", "95% interval", "count right"], map(row, (19, 29, 41)))


def counts():
    held_out = corpus().part(held_out=True)
    pairs, alone = (
        list(compose.similar_calls(held_out, 100, seed=7)),
        list(compose.monologues(held_out, 102, seed=7)),
    )
    true_counts = [len(reference(path).speakers) for path in recordings(*SUITES)]
    unlabelled = sorted((DATA / "unlabelled").iterdir())

    def row(model):
        diarizer = diarist.Diarizer(voice_model=model)
        two = [
            len(r.speakers) for r, count in zip(ours(model), true_counts, strict=True) if count == 2
        ]
        paired, single = (
            [len(r.speakers) for r in diarize_composed(diarizer, talks)] for talks in (pairs, alone)
        )
        found = zip(diarize_files(diarizer, unlabelled), unlabelled, strict=True)
        return [
            model,
            *(f"{heard.count(1)} of {len(heard)}" for heard in (two, paired)),
            f"{sum(count > 1 for count in single)} of {len(single)}",
            ", ".join(
                f"{len(result.speakers)} of {path.stem.split('-')[-2]}" for result, path in found
            ),
        ]

    header = ["", "two heard as one: eval", "similar voices", "one split", "speakers in unlabelled"]
    print_table(header, map(row, ("campplus", "builtin")))


def confidence():
    """A turn is wrong if its speaker, under the best mapping, talks in under half of it."""
    rated = []
    for result, path in zip(ours("campplus"), recordings(*SUITES), strict=True):
        truth, guess = (
            {n: compose.as_mask(s, round(100 * result.end), 100) for n, s in r.spans().items()}
            for r in (reference(path), result)
        )
        shared = np.array(
            [[np.sum(g & t) for t in truth.values()] for g in guess.values()]
        ).reshape(len(guess), len(truth))
        mapped = {
            list(guess)[i]: list(truth.values())[j]
            for i, j in zip(*best_pairs(shared), strict=True)
        }
        for turn in result:
            own = mapped.get(turn.speaker, np.zeros(0))[
                round(turn.start * 100) : round(turn.end * 100)
            ]
            rated.append((turn.confidence, own.sum() < 50 * turn.duration))
    values, wrong = np.array(sorted(rated, key=lambda item: item[0])).T
    area = mannwhitneyu(values[wrong == 0], values[wrong == 1]).statistic / (
        wrong.sum() * (1 - wrong).sum()
    )
    fifths = [f"{100 * part.mean():.1f}%" for part in np.array_split(wrong, 5)]
    print_table(
        [
            "turns",
            "wrong: least confident fifth",
            "2nd",
            "3rd",
            "4th",
            "most confident",
            "ROC area",
        ],
        [[len(wrong), *fifths, f"{area:.2f}"]],
    )


def breakdown():
    """The error by kind, and what is left when one stage is given the reference."""

    def with_oracle(stage):
        diarizer, results = diarist.Diarizer(), []
        for path in recordings(*SUITES):
            truth = reference(path)
            active = compose.speaker_activity(truth, seconds_to_frames(truth.end + 60))
            with stage(active):
                results.append(diarizer(path))
        return [report.pooled.der for report in reports(results)]

    @contextmanager
    def true_counts(active):
        def detect_voice_activity(scene, *arguments, real=neural.detect_voice_activity):
            counts = active[: scene.frame_count].sum(axis=1).clip(0, 2)
            true, vad = np.eye(3, dtype=np.float32)[counts], real(scene, *arguments)
            return replace(vad, builtin=true, segmented=true, coverage=np.ones_like(vad.coverage))

        with (
            mock.patch.object(neural, "detect_voice_activity", detect_voice_activity),
            mock.patch.object(resegmentation, "_NETWORK_SHARE", 0),
        ):
            yield

    def clustering(active):
        def cluster(embeddings, *_):
            return compose.true_speakers(embeddings.segments, active)

        return mock.patch.object(neural, "cluster", cluster)

    pooled = [report.pooled for report in reports(ours("campplus"))]
    rows = {
        kind: [100 * getattr(s, kind) / s.speech for s in pooled]
        for kind in ("missed", "false_alarm", "confusion")
    }
    rows |= {
        "DER, true speech and overlap": with_oracle(true_counts),
        "DER, true clustering": with_oracle(clustering),
    }
    print_table(
        ["", *SUITES, "mean"],
        ([name.replace("_", " "), *row, np.mean(row)] for name, row in rows.items()),
    )


if __name__ == "__main__":
    run_parts(suites, steadiness, counts, confidence, breakdown)
