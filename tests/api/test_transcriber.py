"""The public ways to a transcript. The recogniser's own behaviour is tested with the pipeline."""

import json
import os
import pty
import subprocess
from contextlib import suppress

import numpy as np
import pytest
import soundfile

import diarist
from tests.support import COMMAND, EXAMPLE, RATE, said_by

SECONDS = 11  # Linda, then John


@pytest.fixture(scope="module")
def transcriber():
    return diarist.Transcriber(model="tiny", language="English", end=SECONDS)


@pytest.fixture(scope="module")
def transcript(transcriber):
    return transcriber(EXAMPLE)


def test_the_words_and_their_speakers_are_right(transcript, truth):
    said = diarist.attribute(EXAMPLE.with_suffix(".srt"), truth).timeline().crop(0, SECONDS)
    score = diarist.score_words(said, transcript).pooled
    assert (score.reference_words > 20, score.cpwer < 15) == (True, True)
    assert all(
        0 <= w.start <= w.end <= SECONDS and 0 <= w.confidence <= 1 for w in transcript.words
    )


def test_every_kind_of_source_gives_the_same_words_and_the_lines_as_they_come(
    transcriber, transcript, speech
):
    for source in (EXAMPLE.read_bytes(), {"waveform": speech[None], "sample_rate": RATE}):
        lines = []
        found = transcriber(source, on_segment=lines.append)
        assert [w.text for w in found.words] == [w.text for w in transcript.words]
        assert lines == list(found.segments)


def test_one_json_feeds_the_other_commands(cli, transcript, tmp_path):
    transcript.save(saved := tmp_path / "talk.json")
    first_words = "".join(word.text for word in transcript.words[:3]).strip()
    assert "embeddings" not in json.loads(saved.read_text())
    assert "SPEAKER_01" in cli("stats", saved).out
    assert first_words in cli("convert", saved, "-", "--format", "srt").out
    assert cli("convert", saved, tmp_path / "talk.stm").status == 0
    scores = json.loads(cli("score", tmp_path / "talk.stm", saved, "--format", "json").out)
    assert (scores["wer"], scores["cpwer"]) == (0, 0)
    assert cli("review", EXAMPLE, saved, "-o", tmp_path / "page.html").status == 0
    assert transcript.words[1].text.strip() in (tmp_path / "page.html").read_text()


def test_a_corrected_result_takes_the_place_of_diarizing(cli, tmp_path):
    given = ["transcribe", EXAMPLE, "--model", "tiny", "--result", EXAMPLE.with_suffix(".rttm")]
    lines = cli(*given, "--end", SECONDS).out.split("\n\n")
    assert [line.split()[1] for line in lines] == ["Linda:", "John:"]
    cli(*given, "--speakers", 2).fails_with("speakers", "result")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--language Klingon", "Klingon"),
        ("--model enormous", "enormous"),
        ("--model tiny -o out.pdf", "suffix"),
        ("--model tiny --embeddings", "json"),
    ],
)
def test_a_bad_option_gets_one_line(cli, options, cause):
    cli("transcribe", EXAMPLE, *options.split()).fails_with(cause)


def test_a_missing_extra_gets_one_line(cli, monkeypatch):
    monkeypatch.setattr("diarist.core.errors.find_spec", lambda name: None)
    cli("transcribe", EXAMPLE).fails_with("[transcribe]")


def test_a_terminal_shows_the_lines(tmp_path, speech):
    soundfile.write(tmp_path / "a.wav", speech[: 4 * RATE], RATE)
    ours, theirs = pty.openpty()
    command = [
        *COMMAND,
        "transcribe",
        tmp_path / "a.wav",
        "--model",
        "tiny",
        "-o",
        tmp_path / "a.md",
    ]
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError):  # how a terminal ends
            while True:
                shown += os.read(ours, 1 << 16)
    assert b"transcribing" in shown
    assert b"[0:00] SPEAKER_00: " in shown


def test_embeddings_tell_the_speakers_apart_and_are_saved_only_on_request(
    cli, result, speech, truth, tmp_path
):
    clips = [diarist.embed(said_by(name, speech, truth)[0], RATE) for name in truth.speakers]
    similarity = np.array(
        [result.embeddings[speaker] for speaker in result.speakers]
    ) @ np.transpose(clips)
    assert similarity.diagonal().min() > 0.75 > np.triu(similarity, 1).max()
    for name, options in (("plain", []), ("voices", ["--embeddings"])):
        assert cli("diarize", EXAMPLE, "-o", tmp_path / f"{name}.json", *options).status == 0
        assert len(diarist.load(tmp_path / f"{name}.json").embeddings) == 3 * len(options)
