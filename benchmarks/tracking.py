"""Known speakers and the three papers that use them: `python -m benchmarks.tracking [PART...]`."""

import shutil
from itertools import cycle

import numpy as np

import diarist
from benchmarks.suites import (
    DATA,
    SCRATCH,
    corpus,
    fastest_command,
    long_recording,
    print_table,
    recordings,
    reference,
    run_parts,
)
from diarist import Diarization, Turn
from diarist.analysis.identification import TrackingScore
from diarist.audio.encode import write_audio
from diarist.features.cepstra import BANDS
from diarist.methods.fusion import FEATURES, Fusion
from diarist.speakers.gmm import background_model, grow_mixtures
from diarist.speakers.histogram import Histograms, densities
from training import background
from training.compose import Conversation
from training.corpus import drop_pauses

RATE = 16_000


def identify(known_of, **options):
    def one(path):
        found = diarist.track(path, known=known_of(path), **options)
        return diarist.score_identification(reference(path), found, known_of(path)).pooled

    return sum(map(one, recordings("broadcast")), TrackingScore())


def own_people(path):
    return path.with_suffix(".known")


def with_crowd(path):
    """The programme's people, and 400 training voices who are not in it."""
    if not (folder := SCRATCH / "crowd" / path.stem).exists():
        shutil.copytree(own_people(path), folder, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        voices = sorted((DATA / "train" / "voices").iterdir())
        for index in np.linspace(0, len(voices) - 1, 400).astype(int):
            if not (clip := SCRATCH / "absent" / f"{voices[index].stem}.flac").exists():
                write_audio(
                    clip,
                    [diarist.audio.read_samples(voices[index])[: 13 * RATE]],
                    RATE,
                    overwrite=True,
                )
            (folder / clip.name).symlink_to(clip)
    return folder


def broadcast():
    def row(name, known_of=own_people, **options):
        found = identify(known_of, **options)
        return [name, found.error, 100 * found.misnamed / found.speech]

    def rows():
        for model in ("campplus", "builtin"):
            yield row(f"neural, {model}", voice_model=model)
            yield row("with 400 absent people", with_crowd, voice_model=model)
        for method in ("gaussian", "gaussian-paper", "fusion", "gmm-ubm"):
            yield row(method, method=method)

    print_table(["", "identification error", "speech given a wrong name"], rows())


def speed():
    path, hour = recordings("broadcast")[2], long_recording(3600, 12)
    few, many = (
        fastest_command("track", path, "--known", known(path), runs=5)[0]
        for known in (own_people, with_crowd)
    )
    rows = [
        [
            "400 more people, cached, on an 8-minute programme",
            f"{100 * (many / few - 1):.1f}% slower",
        ]
    ]
    for method in ("gaussian", "fusion", "gmm-ubm"):
        seconds, _ = fastest_command(
            "track", hour, "--known", own_people(path), "--method", method, runs=2
        )
        rows.append([f"{method}, an hour of WAV", f"{3600 / seconds:.0f} times real time"])
    print_table(["whole command", ""], rows)


def couples():
    """A woman and a man: 40 s each to enrol, then four alternating 10 s turns of other speech.

    Only 19 men have a minute of speech, so one of them is in two pairs.
    """
    voices = [
        v for v in corpus().voices if len(v.samples) >= 60 * RATE and "child" not in v.language
    ]
    women, men = ([v for v in voices if v.gender == gender][:20] for gender in "FM")
    for pair in zip(women, cycle(men)):
        enrolment = [Conversation(voice.samples[: 40 * RATE], None).scene() for voice in pair]
        turns = [
            voice.samples[first * RATE : (first + 10) * RATE]
            for first in (40, 50)
            for voice in pair
        ]
        yield enrolment, Conversation(np.concatenate(turns), None).scene()


def fusion():
    """The error is the share of speech frames given to the other speaker."""
    published = {"mfcc": "4.5", "plp": "15.3", "pncc": "7.1", "sum": "2.7", "concatenation": "-"}
    cases, rows, distances = list(couples()), [], []
    for features in FEATURES:
        errors = {}
        for remove_mean in (False, True):
            method, wrong, total, apart = (
                Fusion(features, remove_mean=remove_mean, margin=None),
                np.zeros(2),
                np.zeros(2),
                [],
            )
            for enrolment, scene in cases:
                people = [method.describe(clip) for clip in enrolment]
                found = method.follow(people)(scene).speakers[0]
                truth = np.arange(len(found)) // 500 % 2
                wrong += np.bincount(truth[(found >= 0) & (found != truth)], minlength=2)
                total += np.bincount(truth[found >= 0], minlength=2)
                apart.append(
                    np.linalg.norm(np.subtract(*densities(Histograms(people).counts)), axis=1)
                )
            errors[remove_mean] = [*(100 * wrong / total), 100 * wrong.sum() / total.sum()]
            if not remove_mean and features != "concatenation":
                distances.append([features, *(f"{d:.2f}" for d in np.mean(apart, axis=0))])
        rows.append([features, *errors[False], errors[True][-1], published[features]])
    print_table(
        [f"{len(cases)} pairs", "woman", "man", "all", "all, means removed", "the paper"], rows
    )
    print_table(["distance between densities", *map(str, range(1, 14))], distances)


def gmm_ubm():
    """Closed-set accuracy: 25 s to enrol and 13 s to test."""
    unseen = [v for v in background.split_voices(corpus())[1] if len(v.samples) >= 38 * RATE][:80]

    def rows_of(band):
        parts = (
            [drop_pauses(v.samples[a * RATE : b * RATE]) for v in unseen]
            for a, b in [(0, 25), (25, 38)]
        )
        return [[BANDS[band].of_samples(samples) for samples in part] for part in parts]

    def accuracy(models, tests):
        rows, starts = (
            np.concatenate([t[::4] for t in tests]),
            np.cumsum([0, *(len(t[::4]) for t in tests[:-1])]),
        )
        scores = [np.add.reduceat(model.log_likelihoods(rows), starts) for model in models]
        return 100 * np.mean(np.argmax(scores, axis=0) == np.arange(len(tests)))

    def adapted(universal, enrolments):
        return [universal.adapted(universal.statistics(rows)) for rows in enrolments]

    by_band = {band: rows_of(band) for band in BANDS}
    found = [
        accuracy(adapted(background_model(band), enrol), test)
        for band, (enrol, test) in by_band.items()
    ]
    print_table([f"{len(unseen)} voices, kHz", *BANDS], [["accuracy", *found]])
    table = []
    for band in ("full", "2.5-3.5"):
        enrol, test = by_band[band]
        plain = zip(*(grow_mixtures(rows, 512, passes=3) for rows in enrol), strict=True)
        universal = grow_mixtures(background.background_rows(corpus(), band), 512)
        table.append([f"GMM, {band}", *(accuracy(models, test) for models in plain)])
        table.append(
            [f"GMM-UBM, {band}", *(accuracy(adapted(model, enrol), test) for model in universal)]
        )
    print_table(["components", *(str(2**n) for n in range(1, 10))], table)


def link():
    def end_to_end(results):
        shifted = (
            Turn(t.start + 9999 * i, t.end + 9999 * i, t.speaker)
            for i, r in enumerate(results)
            for t in r
        )
        return Diarization(shifted)

    def row(suite):
        paths = recordings(suite)
        truths, linked = [reference(path) for path in paths], diarist.link(paths)
        together = diarist.score(end_to_end(truths), end_to_end(linked)).pooled
        people = f"{together.hypothesis_speakers} for {together.reference_speakers}"
        return [suite, diarist.score(truths, linked).pooled.der, together.der, people]

    print_table(
        ["", "DER, a mapping a file", "one mapping for all", "labels"],
        map(row, ("broadcast", "meeting", "call")),
    )


if __name__ == "__main__":
    run_parts(broadcast, link, fusion, gmm_ubm, speed)
