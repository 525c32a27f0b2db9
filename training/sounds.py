"""Train the built-in sound model: `python -m training.sounds DATA/train`.

Every 40 ms it says whether music plays without speech, whether anyone speaks, and whether
two people do.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from diarist.core.arrays import moving_mean
from diarist.core.units import SAMPLE_RATE_HZ, seconds_to_samples
from diarist.features.spectrum import FBANK_HOP_SAMPLES, fbank
from diarist.models.hub import WEIGHTS
from diarist.runtime.workers import Workers
from training import augment, synthesis
from training.corpus import drop_pauses, load_corpus
from training.discussion import breaths
from training.frame_network import FrameNetwork, adamw, export, optimise

SEED = 0
SCENE_FRAMES = 1000
SCENE_SAMPLES = (SCENE_FRAMES + 2) * FBANK_HOP_SAMPLES
CROP_FRAMES = 720
STRIDE_FRAMES = 4
BATCH = 32


def some_music(rng, corpus, length):
    """Recorded pieces at other speeds and pitches, made-up bands, and songs."""
    if rng.random() < 0.5:
        factor = rng.choice([0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.4, 1.6])
        piece = augment.excerpt(rng, augment.pick(rng, corpus.music), int(length * factor) + 16)
        music = augment.change_speed(piece, factor)[:length]
    else:
        music = synthesis.band(rng, length)
    return augment.at_level(augment.microphone(rng, music, spread_db=6), -26)


def music_bank(corpus, speech, index):
    """An instrumental and, one time in three, a song over it."""
    rng = np.random.default_rng([SEED, 1, index])
    bed = song = some_music(rng, corpus, SCENE_SAMPLES)
    if index % 3 == 0:
        voice = synthesis.singing(rng, augment.pick(rng, speech), SCENE_SAMPLES)
        song = augment.at_level(voice, -26) + augment.at_level(bed, -26 - rng.uniform(-4, 14))
    if rng.random() < 0.5:
        song = augment.reverberate(song, augment.room_response(rng, corpus.rooms))
    return bed.astype(np.float16), augment.at_level(song, -26).astype(np.float16)


def dialogue(rng, speech, start, stop):
    """Turns of two people between two samples, and how many speak at each sample."""
    mix, counts = np.zeros((2, SCENE_SAMPLES), np.float32)
    voices = [augment.pick(rng, speech) for _ in range(2)]
    levels_db, free_from, time = rng.normal(-26, 3.5, 2), [0, 0], start
    while time < stop - SAMPLE_RATE_HZ // 4:
        who = rng.integers(2)
        time = max(time, free_from[who])
        length = min(seconds_to_samples(0.25 + rng.exponential(1.8)), stop - time)
        if length < SAMPLE_RATE_HZ // 8:
            break
        fade = augment.fade(length, 500)
        turn = augment.excerpt(rng, voices[who], length) * fade.astype(np.float32)
        mix[time : time + length] += turn * np.float32(10 ** ((levels_db[who] + 26) / 20))
        counts[time : time + length] += 1
        free_from[who] = time + length
        pause = rng.choice([-rng.exponential(0.8), rng.exponential(0.4), rng.exponential(1.5)])
        time = max(start, time + length + seconds_to_samples(pause))
    return mix, counts


def scene(corpus, speech, bank, index):
    """Log mel energies, and targets [step, (music, speech, overlap)]; NaN is left unjudged."""
    rng = np.random.default_rng([SEED, 2, index])
    kind = rng.choice(["speech", "bed", "hold", "music", "other"], p=[0.36, 0.2, 0.24, 0.1, 0.1])
    cut = rng.integers(SCENE_SAMPLES // 5, SCENE_SAMPLES * 4 // 5)
    spoken, held = rng.permutation([(0, cut), (cut, SCENE_SAMPLES)])
    if kind in ("speech", "bed") and rng.random() < 0.7:
        spoken = (0, SCENE_SAMPLES)
    mix, counts = dialogue(rng, speech, *((0, 0) if kind in ("music", "other") else spoken))
    if rng.random() < 0.45:
        mix = augment.reverberate(mix, augment.room_response(rng, corpus.rooms))
    music = np.zeros(SCENE_SAMPLES, np.float32)
    bed, song = (sound.astype(np.float32) for sound in augment.pick(rng, bank))
    if kind == "bed":
        mix += bed * np.float32(10 ** (-rng.uniform(2, 22) / 20))
        near_speech = moving_mean(counts, 2 * SAMPLE_RATE_HZ) > 1e-4
        music = np.where(near_speech, 0, np.nan)
    elif kind in ("hold", "music"):
        music[slice(*held) if kind == "hold" else slice(None)] = 1
        mix += song * music * np.float32(10 ** (rng.uniform(-14, 5) / 20))
    if kind == "other" and rng.random() < 0.3:
        mix += augment.at_level(synthesis.signal_tones(rng, SCENE_SAMPLES), -26)
    elif kind == "other" or rng.random() < 0.35:
        noise = augment.excerpt(rng, augment.pick(rng, corpus.noise), 2 * SCENE_SAMPLES)
        noise = augment.change_speed(noise, rng.choice([0.5, 0.75, 1, 1.5]))[:SCENE_SAMPLES]
        mix += augment.at_level(noise, -26 - rng.uniform(6, 30))
    if rng.random() < 0.35:
        mix += augment.at_level(synthesis.ambience(rng, SCENE_SAMPLES), -26 - rng.uniform(6, 30))
    if rng.random() < 0.4:
        mix += breaths(rng, augment.pick(rng, corpus.voices), SCENE_SAMPLES, 0.6)
    if rng.random() < 0.9:
        mix += augment.at_level(
            augment.coloured_noise(rng, SCENE_SAMPLES), -26 - rng.uniform(8, 50)
        )
    if rng.random() < 0.15:  # mains hum and fans are steady, and are not music
        hum = synthesis.one_period(rng.lognormal(0, 1.5, 20) / np.arange(1, 21))
        hum = synthesis.oscillate(hum, np.full(SCENE_SAMPLES, rng.choice([50, 60, 100, 120, 173])))
        mix += augment.at_level(hum, -26 - rng.uniform(12, 40))
    mix = augment.microphone(rng, mix)
    if rng.random() < 0.45:
        mix = augment.telephone(rng, mix)
    centres = slice(200, SCENE_FRAMES * FBANK_HOP_SAMPLES, STRIDE_FRAMES * FBANK_HOP_SAMPLES)
    targets = np.stack([music[centres], counts[centres] > 0, counts[centres] > 1], axis=1)
    return fbank(mix, floor=1e-12)[:SCENE_FRAMES].astype(np.float16), targets.astype(np.float32)


def make_scenes(corpus, count):
    rng, workers = np.random.default_rng(SEED), Workers()
    speech = [
        augment.at_level(augment.change_speed(drop_pauses(voice.samples, 3), factor), -26)
        for voice in corpus.voices
        for factor in (1, rng.uniform(0.72, 1.15))
    ]
    bank = workers.map(lambda index: music_bank(corpus, speech, index), range(count // 4))
    scenes = workers.map(lambda index: scene(corpus, speech, bank, index), range(count))
    return map(np.stack, zip(*scenes, strict=True))


def train(features, targets, steps):
    torch.manual_seed(SEED)
    rng = np.random.default_rng(SEED)
    spectral = [(16, 2, 2), (16, 2, 2), (32, 1, 2)]
    network = FrameNetwork(spectral, trunk=64, dilations=(1, 2, 4, 8, 16, 3), wide=64, outputs=3)

    def loss_at_step(_):
        chosen = rng.integers(len(features), size=BATCH)
        first = rng.integers((SCENE_FRAMES - CROP_FRAMES) // STRIDE_FRAMES)
        batch = features[chosen, first * STRIDE_FRAMES :][:, :CROP_FRAMES].astype(np.float32)
        batch += np.cumsum(rng.normal(0, 0.12, (BATCH, 1, batch.shape[2])), axis=2)
        logits = network(torch.from_numpy(batch)).float()
        wanted = torch.from_numpy(targets[chosen, first:][:, : logits.shape[1]])
        judged = ~wanted.isnan()
        return torch.nn.functional.binary_cross_entropy_with_logits(logits[judged], wanted[judged])

    optimiser = adamw(network.parameters(), weight_decay=0.05)
    optimise(network, [optimiser], steps, loss_at_step, peak_rate=6e-3)
    return network


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds manifest.tsv")
    parser.add_argument("--scenes", type=int, default=8000)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--output", type=Path, default=WEIGHTS / "sounds.onnx")
    arguments = parser.parse_args()
    features, targets = make_scenes(
        load_corpus(arguments.data).part(held_out=False), arguments.scenes
    )
    network = train(features, targets, arguments.steps)
    export(network, features[:40].astype(np.float32), arguments.output)


if __name__ == "__main__":
    main()
