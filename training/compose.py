"""Conversations with exact references, composed from single voices."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from diarist.audio import load_recording
from diarist.audio.track import Track
from diarist.cluster.agglomerative import compact
from diarist.core.records import Turn
from diarist.core.units import FRAME_RATE_HZ, FRAME_SAMPLES, SAMPLE_RATE_HZ, seconds_to_samples
from diarist.detect.scene import detect_scene
from diarist.features.spectrum import fbank
from diarist.results.diarization import Diarization
from training import augment
from training.corpus import drop_pauses


@dataclass(frozen=True)
class Conversation:
    samples: np.ndarray
    reference: Diarization

    def scene(self):
        track = Track(load_recording(self.samples, SAMPLE_RATE_HZ), {0: 1})
        return detect_scene(track)


def as_mask(spans, length, rate_hz=FRAME_RATE_HZ):
    mask = np.zeros(length, bool)
    for start, end in spans:
        mask[round(start * rate_hz) : round(end * rate_hz)] = True
    return mask


def speaker_activity(reference, frame_count):
    """[frame, speaker]"""
    return np.column_stack([as_mask(spans, frame_count) for spans in reference.spans().values()])


def true_speakers(segments, active):
    """For each segment, whoever speaks most in it. `active` is from `speaker_activity`."""
    return compact(np.array([active[segment.frames].sum(axis=0).argmax() for segment in segments]))


def cut_turns(rng, samples, mean_seconds, total_seconds):
    """Successive stretches of a voice, each ending at a quiet moment; none is used twice."""
    speech = drop_pauses(samples, margin_frames=5)
    length = min(len(speech), seconds_to_samples(total_seconds))
    speech = augment.excerpt(rng, speech, length)
    turns = []
    while len(speech) > SAMPLE_RATE_HZ // 2:
        wanted = seconds_to_samples(0.5 + rng.gamma(1.5, (mean_seconds - 0.5) / 1.5))
        near = speech[wanted:][: 20 * FRAME_SAMPLES]
        if len(near) == 20 * FRAME_SAMPLES:
            wanted += FRAME_SAMPLES * near.reshape(20, -1).var(axis=1).argmin()
        turns.append(speech[:wanted])
        speech = speech[wanted:]
    return turns


def compose(
    rng,
    voices,
    corpus,
    *,
    name,
    setting,
    seconds_each=20,
    mean_turn_seconds=3,
    mean_pause_seconds=0.35,
):
    """`setting` is "studio", "room" or "telephone"; `seconds_each` may be one a voice."""
    budgets = np.broadcast_to(seconds_each, len(voices))
    queues = [
        cut_turns(rng, voice.samples, mean_turn_seconds, seconds)
        for voice, seconds in zip(voices, budgets, strict=True)
    ]
    placed, ends, speaker = [], [0.0] * len(voices), None
    while any(queues):
        left = np.array([len(queue) for queue in queues], float)
        if speaker is not None:
            left[speaker] *= 0.15
        speaker = rng.choice(len(voices), p=left / left.sum())
        start = max(ends[speaker] + 0.6, max(ends) + rng.normal(mean_pause_seconds, 0.45))
        speech = queues[speaker].pop(0)
        ends[speaker] = start + len(speech) / SAMPLE_RATE_HZ
        placed.append((speaker, Turn(start, ends[speaker], voices[speaker].name), speech))

    mix = np.zeros(seconds_to_samples(max(ends) + 0.5), np.float32)
    for index in range(len(voices)):
        track = np.zeros_like(mix)
        for speaker, turn, speech in placed:
            if speaker == index:
                level_db = -26 + rng.normal(0, 1.5)
                track[seconds_to_samples(turn.start) :][: len(speech)] = augment.at_level(
                    speech, level_db
                )
        if setting == "room":
            track = augment.reverberate(track, augment.room_response(rng, corpus.rooms))
        mix += track * np.float32(10 ** (rng.normal(0, 2) / 20))
    below_db = rng.uniform(12, 28) if setting == "room" else rng.uniform(22, 40)
    mix += augment.at_level(augment.coloured_noise(rng, len(mix)), -26 - below_db)
    if setting == "telephone":
        mix = augment.telephone(rng, mix)
    duration = len(mix) / SAMPLE_RATE_HZ
    return Conversation(mix, Diarization((t for _, t, _ in placed), name=name, duration=duration))


def similar_pairs(voices):
    """Pairs of one gender and language, nearest first by their long-term telephone spectrum."""

    def shape(voice):
        spectrum = fbank(drop_pauses(voice.samples))[:, 6:56].mean(axis=0)
        return spectrum - spectrum.mean()

    shapes = {voice.name: shape(voice) for voice in voices}
    pairs = [
        (a, b)
        for a, b in combinations(voices, 2)
        if (a.gender, a.language) == (b.gender, b.language)
    ]
    return sorted(
        pairs, key=lambda pair: np.linalg.norm(shapes[pair[0].name] - shapes[pair[1].name])
    )


def similar_calls(corpus, count, seed):
    rng = np.random.default_rng(seed)
    for index, pair in enumerate(similar_pairs(corpus.voices)[:count]):
        seconds = rng.uniform(8, 22, size=2)
        yield compose(
            rng, pair, corpus, name=f"pair{index}", setting="telephone", seconds_each=seconds
        )


def monologues(corpus, count, seed):
    """One person each, in every setting; a quarter over light music."""
    rng = np.random.default_rng(seed)
    for index in range(count):
        voice = corpus.voices[index % len(corpus.voices)]
        setting = augment.pick(rng, ["telephone", "telephone", "studio", "room"])
        alone = compose(
            rng, [voice], corpus, name=f"alone{index}", setting=setting, seconds_each=45
        )
        samples = alone.samples
        if rng.random() < 0.25:
            music = augment.excerpt(rng, augment.pick(rng, corpus.music), len(samples))
            samples = samples + augment.at_level(music, -44)
        yield Conversation(samples, alone.reference)
