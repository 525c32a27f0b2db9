import csv
import json

import numpy as np
import pytest
import soundfile

import diarist
from tests.support import DATA, RATE, ffmpeg, hiss, key_tones, needs, needs_shared

ALL_KEYS = "0123456789*#ABCD"
CODECS = {
    "mu-law": (".wav", "-c:a", "pcm_mulaw"),
    "gsm": (".gsm",),
    "mp3": (".mp3", "-b:a", "16k"),
    "a-law": (".wav", "-c:a", "pcm_alaw"),
}


def keys_in(*source):
    return "".join(
        e.kind[5:] for e in diarist.events(*source, show_keys=True) if e.kind.startswith("dtmf")
    )


def through(codec, samples, folder):
    soundfile.write(folder / "clean.wav", samples, RATE)
    suffix, *options = CODECS[codec]
    ffmpeg("-i", folder / "clean.wav", "-ar", 8000, *options, folder / f"coded{suffix}")
    return folder / f"coded{suffix}"


@needs("ffmpeg")
@pytest.mark.parametrize("codec", ["mu-law", "gsm", "mp3"])
@pytest.mark.parametrize(
    ("seconds", "off", "twist_db"),
    [(0.04, 0, 0), (0.04, 0.015, 4), (0.04, -0.015, -8), (0.2, 0.015, -8)],
)
def test_every_key_twice_within_the_tolerances(tmp_path, codec, seconds, off, twist_db):
    keys = "".join(key * 2 for key in ALL_KEYS)
    tones = np.pad(key_tones(keys, seconds, 0.047, off=off, twist_db=twist_db), 4000)
    assert keys_in(through(codec, tones + hiss(len(tones) / RATE), tmp_path)) == keys


def test_tones_far_off_frequency_and_speech_are_no_keys(speech):
    assert keys_in(key_tones("159D", off=0.04), RATE) == keys_in(speech, RATE) == ""


def test_a_key_on_the_border_of_two_blocks_is_found_once():
    assert (
        keys_in(np.concatenate([hiss(29.7), key_tones("78", seconds=0.9), hiss(1)]), RATE) == "78"
    )


@needs_shared
def test_other_tools_tones():
    with (DATA / "dtmf" / "manifest.tsv").open() as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t"))
    assert [keys_in(DATA / "dtmf" / row["file"]) for row in rows] == [row["digits"] for row in rows]


@needs("ffmpeg")
@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("offset", [0, 0.01])
def test_zeros_survive_a_codec_or_an_offset(tmp_path, speech, codec, offset):
    if codec == "gsm" and offset:
        offset = 1e-4  # GSM removes a larger one over seconds, and what is left is no longer dead
    samples = np.concatenate([speech[: 3 * RATE], np.zeros(2 * RATE), speech[6 * RATE : 9 * RATE]])
    (event,) = diarist.events(through(codec, samples + offset, tmp_path))
    assert (event.start, event.end, event.kind) == (
        pytest.approx(3, abs=0.25),
        pytest.approx(5, abs=0.25),
        "zeros",
    )


@pytest.mark.parametrize("format", ["tsv", "csv", "json", "rttm"])
def test_no_output_shows_a_key_unless_asked(cli, tmp_path, format):
    soundfile.write(path := tmp_path / "pin.wav", np.append(hiss(1), key_tones("5")), RATE)
    hidden, shown = (
        cli("events", path, "--format", format, *extra).out for extra in ([], ["--show-keys"])
    )
    assert "dtmf:5" in shown
    assert hidden == shown.replace("dtmf:5", "dtmf")


def test_the_commands_list_events(cli, tmp_path):
    soundfile.write(path := tmp_path / "pin.wav", np.append(hiss(1), key_tones("5")), RATE)
    start, end, kind = cli("events", path).out.strip().split("\t")
    assert (float(start), float(end), kind) == (
        pytest.approx(1, abs=0.01),
        pytest.approx(1.08, abs=0.01),
        "dtmf",
    )
    assert [
        e["kind"] for e in json.loads(cli("diarize", path, "--format", "json").out)["events"]
    ] == ["dtmf"]


def test_a_removal_can_be_switched_off(speech):
    samples = np.concatenate(
        [speech[: 10 * RATE], key_tones("1234", seconds=0.4), speech[19 * RATE :]]
    )
    kept, removed = (
        diarist.diarize(samples, RATE, method="hdm", remove=kinds) for kinds in ([], ["dtmf"])
    )
    assert len(kept.crop(10.1, 11.7)) > len(removed.crop(10.1, 11.7)) == 0
