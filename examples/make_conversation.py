"""Synthesise `conversation.opus`, its references and the wheel's probe with Piper's voices.

Needs the `training` extra: `python -m examples.make_conversation`.
"""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from diarist.audio import read_samples
from diarist.audio.encode import write_audio
from diarist.core.records import Turn
from diarist.core.units import SAMPLE_RATE_HZ, seconds_to_samples
from diarist.core.words import Segment, split_words
from diarist.models import runtime  # noqa: F401  # switches telemetry off before Piper loads
from diarist.models.hub import WEIGHTS
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript
from training import augment

VOICES = {
    "Linda": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "John": "en/en_US/john/medium/en_US-john-medium",
    "Cori": "en/en_GB/cori/high/en_GB-cori-high",
}
SCRIPT = [  # seconds since the last turn ended, speaker, words
    (0.5, "Linda", "Good morning, both of you. Shall we start with the greenhouse roof?"),
    (
        0.4,
        "John",
        "Yes, please. Two panes cracked in the storm, and the rain is getting at the seedlings.",
    ),
    (
        0.3,
        "Cori",
        "I rang the glazier yesterday. She can come on Thursday, if somebody opens the gate.",
    ),
    (-0.7, "John", "I can be there from eight until noon, so that should work."),
    (
        0.6,
        "Linda",
        "Thank you, John. That leaves the spring sale. How many tables do we need this year?",
    ),
    (0.4, "Cori", "Six at the very least. Last time the tomatoes ended up on the floor."),
    (0.5, "Linda", "Then six it is. I will send the notes round this evening."),
]


def speak(voice, words):
    chunks = list(voice.synthesize(words))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    samples = augment.at_level(read_samples(samples, chunks[0].sample_rate), -24)
    loud = np.flatnonzero(abs(samples) > 0.01)
    return samples[loud[0] : loud[-1]]


def load_voice(path):
    from piper import PiperVoice

    files = [hf_hub_download("rhasspy/piper-voices", path + end) for end in (".onnx", ".onnx.json")]
    return PiperVoice.load(*files)


def probe(rng, speech):
    """Two-second pieces, each in another condition, so that calibration meets the extremes."""

    def noisy(piece):
        return piece + augment.at_level(augment.coloured_noise(rng, len(piece)), -36)

    def distant(piece):
        return augment.reverberate(piece, augment.room_response(rng, []))

    def telephone(piece):
        return augment.telephone(rng, piece)

    def gated(piece):
        return piece * (np.arange(len(piece)) % 16_000 < 12_000)

    conditions = [np.copy, noisy, telephone, distant, gated]
    pieces = []
    for index in range(16):
        voice = augment.change_speed(speech, rng.uniform(0.8, 1.25))
        piece = augment.microphone(rng, augment.excerpt(rng, voice, 2 * SAMPLE_RATE_HZ))
        pieces.append(augment.at_level(conditions[index % len(conditions)](piece), -24))
    return np.concatenate([*pieces, np.zeros(400, np.float32)])


def main():
    rng = np.random.default_rng(0)
    voices = {name: load_voice(path) for name, path in VOICES.items()}
    mix, turns, time = np.zeros(60 * SAMPLE_RATE_HZ, np.float32), [], 0.0
    for pause, name, words in SCRIPT:
        samples, start = speak(voices[name], words), time + pause
        mix[seconds_to_samples(start) :][: len(samples)] += samples
        time = start + len(samples) / SAMPLE_RATE_HZ
        turns.append(Turn(start, time, name))
    mix = mix[: seconds_to_samples(time + 0.5)]
    here = Path(__file__).parent
    write_audio(WEIGHTS / "probe.opus", [probe(rng, mix)], SAMPLE_RATE_HZ, overwrite=True)
    mix += augment.at_level(augment.coloured_noise(rng, len(mix)), -62)
    write_audio(here / "conversation.opus", [mix], SAMPLE_RATE_HZ, overwrite=True)
    Diarization(turns, name="conversation").save(here / "conversation.rttm", overwrite=True)
    cues = (
        Segment(turn.start, turn.end, split_words(line[2]))
        for turn, line in zip(turns, SCRIPT, strict=True)
    )
    Transcript(tuple(cues)).save(here / "conversation.srt", overwrite=True)


if __name__ == "__main__":
    main()
