"""The thesis's system, and change detection: `python -m benchmarks.conversation [PART...]`."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.stats import wilcoxon

import diarist
from benchmarks.suites import (
    command,
    corpus,
    label,
    long_recording,
    print_table,
    run_parts,
    scenes,
)
from diarist.analysis.change_score import ChangeScore, change_times, score_changes
from diarist.change.detector import PRESETS
from diarist.change.gaussians import DISTANCES
from diarist.detect.bic_segmentation import BicSegmenter
from diarist.detect.centroid import EnergyAndCentroid
from diarist.detect.overlap import FEATURES, belief_overlap, shipped_detector
from diarist.methods.conversation import Conversation
from training import compose
from training import overlap as overlap_training
from training.compose import speaker_activity


@cache
def cases():
    return scenes("broadcast", "meeting")


def compared(variants, measure):
    """Each variant's pooled error, and Wilcoxon's p over the files against the row above."""
    previous = None
    for name, variant in variants.items():
        errors, totals = np.transpose([measure(variant, *case) for case in cases()])
        differs = previous is not None and (previous != errors / totals).any()
        yield [
            name,
            100 * errors.sum() / totals.sum(),
            f"{wilcoxon(previous, errors / totals).pvalue:.3f}" if differs else "-",
        ]
        previous = errors / totals


def diarization_error(method, scene, truth):
    found = diarist.score(truth, label(method, scene), collar=0.25).pooled
    return found.der * found.speech / 100, found.speech


def speech_error(detector, scene, truth):
    speech = speaker_activity(truth, scene.frame_count).any(axis=1)
    return np.sum(detector(scene) != speech), speech.sum()


def ablation():
    default, sub_band = Conversation(), BicSegmenter("2.5-3.5")
    bare = Conversation(None, None, BicSegmenter(penalty=0))
    steps = {
        "BIC on MFCCs, lambda 0 (39.43)": bare,
        "+ sub-band cepstra (38.56)": replace(bare, changes=replace(sub_band, penalty=0)),
        "+ lambda 1 (35.73)": replace(bare, changes=sub_band),
        "+ speech detection (31.21)": replace(default, changes=sub_band),
        "+ overlap detection (28.71)": replace(default, overlap=belief_overlap, changes=sub_band),
        "MFCCs again": replace(default, overlap=belief_overlap),
        "no overlap detection: the default": default,
        "every choice as published": Conversation.thesis(),
    }
    print_table(["step (the thesis's DER)", "DER", "p"], compared(steps, diarization_error))
    penalties = {value: replace(default, changes=BicSegmenter(penalty=value)) for value in range(5)}
    print_table(["lambda", "DER", "p"], compared(penalties, diarization_error))


def speech():
    default = EnergyAndCentroid()
    variants = {
        f"{ms} ms smoothing": replace(default, smoothing_ms=ms) for ms in (25, 50, 100, 150, 250)
    }
    variants["histogram thresholds"] = replace(default, thresholds="histogram")
    variants["centroid above its threshold"] = replace(default, centroid="above")
    print_table(["", "missed and false speech", "p"], compared(variants, speech_error))

    def noisy(snr_db):
        rng, found = np.random.default_rng(0), []
        for scene, truth in cases():
            samples = scene.track.read_frames(0, scene.frame_count)
            samples += (
                rng.standard_normal(len(samples), np.float32) * samples.std() * 10 ** (-snr_db / 20)
            )
            found.append(speech_error(default, compose.Conversation(samples, truth).scene(), truth))
        return 100 * np.divide(*np.sum(found, axis=0))

    print_table(
        ["white noise, SNR", "20 dB", "15 dB", "10 dB"], [["error", *map(noisy, (20, 15, 10))]]
    )


def overlap():
    meetings = [
        (s, speaker_activity(truth, s.frame_count).sum(axis=1)) for s, truth in scenes("meeting")
    ]

    def equal_error_rates(detector):
        """Pooled, then of each meeting."""
        scored = [
            (detector.scores(scene, counts > 0)[counts > 0], counts[counts > 0] > 1)
            for scene, counts in meetings
        ]
        rates = []
        for scores, overlapped in [map(np.concatenate, zip(*scored, strict=True)), *scored]:
            ordered = overlapped[np.argsort(scores)]
            misses, false_alarms = (
                np.cumsum(ordered) / ordered.sum(),
                1 - np.cumsum(~ordered) / (~ordered).sum(),
            )
            rates.append(100 * np.maximum(misses, false_alarms).min())
        return np.array(rates)

    material = list(overlap_training.training_scenes(corpus().part(held_out=False)))
    shipped = equal_error_rates(shipped_detector())

    def row(feature, size):
        examples = overlap_training.examples(material, feature)
        rates = equal_error_rates(overlap_training.train(*examples, feature, (200, 200, size)))
        return [feature, size, rates[0], f"{wilcoxon(shipped[1:], rates[1:]).pvalue:.3f}"]

    variants = [("mel", 200), ("mel", 800), *((feature, 500) for feature in FEATURES[1:])]
    print_table(
        ["input", "third layer", "equal error rate", "p"],
        [["mel (shipped)", 500, shipped[0], "-"], *(row(*v) for v in variants)],
    )


def changes():
    programmes, rows_of = (
        scenes("broadcast"),
        cache(lambda mfcc, index: mfcc.of_track(programmes[index][0].track)),
    )

    def measured(detector):
        total = ChangeScore()
        for index, (scene, truth) in enumerate(programmes):
            peaks = detector.of_rows(rows_of(detector.mfcc, index), scene.track).peaks
            total += score_changes(change_times(truth), [peak.time for peak in peaks], 0.5)
        return total

    def cell(distance, pca, components=1):
        found = measured(
            replace(PRESETS["paper"], distance=distance, pca=pca, components=components)
        )
        return f"{found.detection_rate:.0f} / {found.false_alarm_rate:.0f}"

    columns = [
        (d, pca) for d in ("mahalanobis", "kl", "bhattacharyya") for pca in ("separate", "common")
    ]
    rows = [[count, *(cell(*column, count) for column in columns)] for count in range(1, 14, 2)]
    rows.append(["no PCA", *(cell(distance, "none") for distance, _ in columns)])
    print_table(["axes", *(", ".join(column) for column in columns)], rows)

    default = PRESETS["default"]
    variants = {"default": default, "paper": PRESETS["paper"]}
    variants |= {
        f"default, {d}": replace(default, distance=d) for d in DISTANCES if d != default.distance
    }
    variants |= {f"default, {pca} PCA": replace(default, pca=pca) for pca in ("separate", "common")}
    scores = {name: measured(detector) for name, detector in variants.items()}
    print_table(
        ["", "detected", "false alarms", "F1"],
        ([n, s.detection_rate, s.false_alarm_rate, s.f1] for n, s in scores.items()),
    )


def speed():
    commands = {"changes": ["changes"], "changes --preset paper": ["changes", "--preset", "paper"]}
    commands["diarize --method conversation"] = ["diarize", "--method", "conversation"]

    def cells(arguments):
        for seconds, speakers in [(3600, 12), (36_000, 50)]:
            taken, peak = command(*arguments, long_recording(seconds, speakers))
            yield from (round(seconds / taken), round(peak))

    print_table(
        ["", "1 h: times real time", "peak MB", "10 h: times real time", "peak MB"],
        ([n, *cells(a)] for n, a in commands.items()),
    )


if __name__ == "__main__":
    run_parts(ablation, speech, overlap, changes, speed)
