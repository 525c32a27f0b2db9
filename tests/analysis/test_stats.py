import csv
import json

import numpy as np
import pytest

import diarist
from diarist import Diarization, Event, Turn

TALK = Diarization(
    [
        Turn(0, 10, "Ana"),
        Turn(12, 16, "Ana"),
        Turn(22, 22.5, "Ana"),
        Turn(2, 2.5, "Ben"),
        Turn(8, 11.5, "Ben"),
        Turn(17, 20, "Ben"),
        Turn(21, 25, "Ben"),
    ],
    [Event(26, 29, "music")],
    duration=30,
)


def test_a_timeline_small_enough_to_check_by_eye():
    found = diarist.stats(TALK)
    ana, ben = (vars(speaker) for speaker in found.speakers)
    assert ana == {
        "speaker": "Ana",
        "talk_seconds": 14.5,
        "talk_share": 0.5686,
        "turns": 2,
        "turns_per_minute": 4,
        "mean_turn_seconds": 7,
        "longest_turn_seconds": 10,
        "overlap_seconds": 3,
        "interruptions_made": 0,
        "interruptions_suffered": 1,
        "back_channels": 1,
        "reply_latency_seconds": 0.5,
    }
    assert (ben["turns"], ben["longest_turn_seconds"], ben["interruptions_made"]) == (2, 8, 1)
    assert (ben["back_channels"], ben["reply_latency_seconds"]) == (1, 1)
    assert (found.silence_seconds, found.overlap_seconds, found.music_seconds) == (4.5, 3, 3)
    assert found.follows == {"Ana": {"Ben": 2}, "Ben": {"Ana": 1}}


def test_a_word_in_a_short_pause_is_a_back_channel_and_an_answer_is_a_turn():
    def ben(resumes):
        return diarist.stats(
            Diarization([Turn(0, 5, "Ana"), Turn(5.1, 5.6, "Ben"), Turn(resumes, 9, "Ana")])
        ).speakers[1]

    assert [(found.back_channels, found.turns) for found in map(ben, (5.8, 7))] == [(1, 0), (0, 1)]


def test_many_files_give_a_row_a_speaker_and_a_correlation(cli, tmp_path):
    TALK.save(tmp_path / "in" / "a.json")
    TALK.crop(0, 11).rename({"Ben": "=Ben"}).save(tmp_path / "in" / "b.json")
    assert (
        cli(
            "stats", tmp_path / "in", "-o", tmp_path / "all.csv", "--plot", tmp_path / "all.png"
        ).status
        == 0
    )
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    assert [row["speaker"] for row in rows] == ["Ana", "Ben", "Ana", "'=Ben"]
    expected = np.corrcoef(
        [[float(row[key]) for row in rows] for key in ("talk_seconds", "turns_per_minute")]
    )
    document = json.loads(cli("stats", tmp_path / "in", "--format", "json").out)
    assert document["talk_and_turn_rate_correlation"] == pytest.approx(expected[0, 1], abs=1e-3)
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")
