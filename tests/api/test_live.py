import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import resample_poly

import diarist
from diarist import Diarization, Turn
from diarist.methods.neural import online
from diarist.speakers.known import KnownFolder
from tests.support import (
    COMMAND,
    EXAMPLE,
    RATE,
    der,
    ffmpeg,
    hiss,
    key_tones,
    needs,
    needs_shared,
    running,
    said_by,
    spans,
)


def blocks(samples, size):
    return (samples[first : first + size] for first in range(0, len(samples), size))


def test_the_result_does_not_depend_on_the_block_size(diarizer, speech, truth):
    samples = resample_poly(speech, 441, 160)
    first, second = (
        list(diarist.Stream(44_100, diarizer=diarizer).run(blocks(samples, n)))
        for n in (997, 10**6)
    )
    assert first == second
    assert der(truth, Diarization(first)) < 15
    assert len(Diarization(first).speakers) == 3


@pytest.mark.parametrize("latency", [0.5, 2, 10])
def test_every_part_comes_within_the_latency(diarizer, speech, truth, latency):
    stream, fed = diarist.Stream(latency=latency, diarizer=diarizer), 0
    delays, turns = [], []
    for block in blocks(speech[: 13 * RATE], 160):
        fed += len(block) / RATE
        turns += (parts := stream.feed(block))
        delays += [fed - turn.start for turn in parts]
    assert 0 < max(delays) <= latency + 1e-6
    found = stream.joined(turns + stream.close())
    assert der(truth.crop(0, 13), found) < (15 if latency > 1 else 30)


@needs_shared  # for CAM++: the built-in voice model splits a voice that repeats itself exactly
def test_somebody_who_returns_gets_their_label_back(diarizer, speech, truth, monkeypatch):
    monkeypatch.setattr(
        online, "_HISTORY_SEGMENTS", 16
    )  # so that two minutes fill it many times over
    linda, john = said_by("Linda", speech, truth), said_by("John", speech, truth)
    stream = diarist.Stream(latency=6, diarizer=diarizer)
    found = stream.joined(list(stream.run([linda[0], *john * 12, linda[1]])))
    assert found.speakers == ("SPEAKER_00", "SPEAKER_01")
    assert found.turns[-1].speaker == "SPEAKER_00"


def test_known_speakers_and_events(people, speech, truth):
    stream = diarist.Stream(known=people, latency=4)
    turns = list(stream.run([speech[: 11 * RATE], hiss(0.5), key_tones("123"), hiss(1)]))
    found = stream.joined(turns, stream.take_events())
    assert der(truth.crop(0, 11), found, by_name=True) < 15
    assert [event.kind for event in found.events] == ["dtmf"] * 3


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda folder: folder.remove("Linda"), "SPEAKER_"),
        (lambda folder: [folder.remove(name) for name in ("Linda", "John")], "SPEAKER_"),
        (lambda folder: folder.rename("Linda", "Lin Da"), "Lin Da"),
    ],
    ids=["removed", "everybody removed", "renamed"],
)
def test_a_running_stream_follows_the_known_folder(people, speech, truth, change, expected):
    first, second, *_ = said_by("Linda", speech, truth)
    stream = diarist.Stream(known=people, latency=3)
    assert stream.feed(first)[-1].speaker == "Linda"
    change(KnownFolder(people))
    (label,) = {turn.speaker for turn in stream.run([second])}
    assert label.startswith(expected)


@needs("ffmpeg")
@pytest.mark.parametrize(
    ("format", "options"), [("s16le", ["--sample-rate", RATE]), ("ogg", []), ("wav", [])]
)
def test_lines_come_while_the_input_is_open_and_ctrl_c_saves_them(tmp_path, truth, format, options):
    audio = ffmpeg("-i", EXAMPLE, "-t", 8, "-ar", RATE, "-f", format, "-")
    with running(
        [*COMMAND, "live", "-o", tmp_path / "a.json", *options],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        process.stdin.write(audio)
        process.stdin.flush()
        lines = [json.loads(process.stdout.readline())]
        while lines[-1]["end"] < 5.9:
            lines.append(json.loads(process.stdout.readline()))
        process.send_signal(signal.SIGINT)
        lines += map(json.loads, process.stdout)
        assert process.wait() == 0
    told = Diarization(Turn(line["start"], line["end"], line["speaker"]) for line in lines)
    assert spans(diarist.load(tmp_path / "a.json")) == spans(told.bridge(0))
    assert der(truth.crop(0, 5.9), told.crop(0, 5.9)) < 15


def test_a_microphone(cli, speech, monkeypatch):
    class Device:
        def __init__(self, rate, channels, dtype, callback):
            for block in blocks(speech[: 4 * RATE].astype(dtype), 512):
                callback(block.reshape(-1, channels), len(block), None, None)
            callback(np.full((1, 1), np.nan), 1, None, None)  # which ends the command

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

    fake = SimpleNamespace(InputStream=Device, PortAudioError=OSError, __spec__=True)
    fake.query_devices = lambda kind: {"default_samplerate": float(RATE)}
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    assert json.loads(cli("live", "--microphone").out.splitlines()[0])["speaker"] == "SPEAKER_00"


@pytest.mark.parametrize("rate", [RATE, 8000])
def test_channels_in_opposite_phase_do_not_cancel(diarizer, speech, rate):
    mono = speech[: 5 * RATE : RATE // rate]
    both = np.stack([mono, -mono], axis=1)
    expected, found = (
        list(diarist.Stream(rate, diarizer=diarizer).run(np.array_split(samples, 7)))
        for samples in (mono, both)
    )
    assert spans(found) == spans(expected) != []
