"""Lively conversations: uneven shares, interruptions, and a word thrown in over somebody else."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from diarist.core.records import Turn
from diarist.core.units import FRAME_SAMPLES, SAMPLE_RATE_HZ, seconds_to_samples
from diarist.features.spectrum import split_frames
from diarist.results.diarization import Diarization
from training import augment, synthesis
from training.compose import Conversation
from training.corpus import drop_pauses

_FADE_SAMPLES = 240
_SETTINGS = {"room": 0.35, "telephone": 0.3, "studio": 0.35}


def take_turns(rng, people, seconds):
    """(person, start, end) for each stretch of speech. Every conversation has its own manners."""
    shares = rng.dirichlet(np.full(people, rng.choice([0.7, 2, 6]))) + 0.02
    usual_seconds, usual_pause = rng.uniform(1, 4), rng.uniform(0.2, 1.8)
    eagerness = rng.choice([0, rng.uniform(0, 0.3), rng.uniform(0.1, 0.6)], p=[0.12, 0.48, 0.4])
    holding = rng.uniform(0.1, 0.7)
    turns, free_from, person, time = [], np.zeros(people), 0, rng.exponential(1)

    def somebody_else():
        odds = shares * (np.arange(people) != person)
        return rng.choice(people, p=odds / odds.sum()) if people > 1 else person

    def speak(who, start, length):
        start = max(start, free_from[who])
        turns.append((who, start, start + length))
        free_from[who] = start + length + 0.3
        return start + length

    while time < seconds:
        length = np.clip(usual_seconds * rng.lognormal(0, 0.85), 0.25, 20)
        end = speak(person, time, length)
        chances = rng.poisson(0.5 * eagerness * length) if people > 1 else 0
        for start in np.sort(rng.uniform(end - length, end, chances)):
            speak(somebody_else(), start, np.clip(rng.lognormal(-0.5, 0.7), 0.2, 4))
        pause = rng.exponential(usual_pause) + (rng.random() < 0.04) * rng.uniform(2, 8)
        if rng.random() > holding:
            person = somebody_else()
            if rng.random() < eagerness:
                pause = -min(rng.exponential(0.6), length)
        time = end + pause
    return turns


def _spoken(rng, voice, spans, sample_count):
    """One person's track. Their speech runs on from turn to turn, and wraps round if it must.

    Read speech is steadier than conversation, so each phrase gets its own pitch, colour and level.
    """
    speech = augment.at_level(drop_pauses(voice.samples, rng.integers(2, 8)), -26)
    track, used = np.zeros(sample_count, np.float32), rng.integers(len(speech))
    usual_speed, liveliness = rng.uniform(0.88, 1.1), rng.uniform(0, 1)
    for start, end in spans:
        turn = track[seconds_to_samples(start) : seconds_to_samples(end)]
        for phrase in np.array_split(turn, 1 + rng.poisson((end - start) / 2)):
            whim = liveliness * np.clip(rng.standard_t(3), -4, 4)
            speed = round(usual_speed * np.exp(0.06 * whim), 2)
            said = speech.take(used + np.arange(int(len(phrase) * speed) + 4), mode="wrap")
            used += len(said)
            said = augment.microphone(rng, augment.change_speed(said, speed), 4 * liveliness)
            level_db = rng.normal(2 * whim, 1 + 2 * liveliness)
            fade = augment.fade(len(phrase), _FADE_SAMPLES)
            phrase[:] = said[: len(phrase)] * fade * 10 ** (level_db / 20)
        if end - start < 1:
            turn *= 10 ** (-rng.exponential(2) / 20)
    return track


def breaths(rng, voice, sample_count, most_per_second):
    """What lies between a person's words, made louder, and the knocks at their place."""
    frames = split_frames(augment.at_level(voice.samples, -26), FRAME_SAMPLES, FRAME_SAMPLES)
    loudness = maximum_filter1d(frames.std(axis=1), 9)
    between = frames[loudness <= np.percentile(loudness, 12)].ravel()
    track = np.zeros(sample_count, np.float32)
    for _ in range(rng.poisson(rng.uniform(0, most_per_second) * sample_count / SAMPLE_RATE_HZ)):
        length = seconds_to_samples(rng.uniform(0.05, 0.9))
        if rng.random() < 0.5:
            sound = augment.excerpt(rng, between, length) * np.hanning(length)
        else:
            sound = augment.coloured_noise(rng, length)
            sound *= rng.choice([np.hanning(length), np.geomspace(1, 0.01, length)])
        sound = augment.at_level(augment.microphone(rng, sound, 10), -26 - rng.uniform(0, 28))
        track[rng.integers(sample_count - length) :][:length] += sound
    return track


def _background(rng, corpus, sample_count, setting):
    below_db = rng.uniform(12, 35) if setting == "room" else rng.uniform(18, 55)
    sound = augment.at_level(augment.coloured_noise(rng, sample_count), -26 - below_db)
    faraway = [voice.samples for voice in corpus.voices]
    for chance, sources, range_db in [
        (0.3, corpus.noise, (10, 28)),
        (0.15, corpus.music, (12, 28)),
        (0.3, faraway, (24, 42)),
    ]:
        if rng.random() < chance:
            more = augment.excerpt(rng, augment.pick(rng, sources), sample_count)
            if sources is faraway:
                more = augment.reverberate(more, augment.room_response(rng, corpus.rooms))
            sound += augment.at_level(more, -26 - rng.uniform(*range_db))
    if rng.random() < 0.4:
        sound += augment.at_level(synthesis.ambience(rng, sample_count), -26 - rng.uniform(10, 30))
    return sound


def discussion(rng, corpus, seconds):
    """Half of the casts share a gender and a language, and so are hard to tell apart."""
    setting = rng.choice(list(_SETTINGS), p=list(_SETTINGS.values()))
    people = rng.choice(
        [1, 2, 2, 2, 2, 2, 3] if setting == "telephone" else [2, 2, 3, 3, 4, 4, 5, 7]
    )
    voices = [voice for voice in corpus.voices if len(voice.samples) > 15 * SAMPLE_RATE_HZ]
    first = augment.pick(rng, voices)
    alike = [v for v in voices if (v.gender, v.language) == (first.gender, first.language)]
    voices = alike if len(alike) >= people and rng.random() < 0.5 else voices
    cast = [voices[i] for i in rng.choice(len(voices), people, replace=False)]

    turns = take_turns(rng, people, seconds)
    sample_count = seconds_to_samples(max(end for *_, end in turns) + 0.5)
    mix = _background(rng, corpus, sample_count, setting)
    for person, voice in enumerate(cast):
        track = _spoken(rng, voice, [turn[1:] for turn in turns if turn[0] == person], sample_count)
        track += breaths(rng, voice, sample_count, 0.2)
        if setting == "room" or rng.random() < 0.15:
            track = augment.reverberate(track, augment.room_response(rng, corpus.rooms))
        mix += track * np.float32(10 ** (rng.normal(0, 3) / 20))
    mix = augment.microphone(rng, mix)
    if setting == "telephone":
        mix = augment.telephone(rng, mix)
    reference = Diarization(
        (Turn(start, end, cast[person].name) for person, start, end in turns),
        duration=sample_count / SAMPLE_RATE_HZ,
    )
    return Conversation(mix, reference)
