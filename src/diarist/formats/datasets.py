"""The listings of a folder of clips: ours, Hugging Face's audio folder's, and lhotse's."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from diarist.core.records import Turn
from diarist.formats.fields import distinct
from diarist.formats.rttm import as_field
from diarist.formats.table import write_rows

MANIFEST = "manifest.csv"
LISTINGS = (MANIFEST, "metadata.jsonl", "recordings.jsonl", "supervisions.jsonl")
_SPLIT_WORD = re.compile(
    r"(?<![^-._ \d/])(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)(?![^-._ \d/])"
)


def without_split_words(path: str) -> str:
    """Hugging Face takes a path with such a word for a split, and then loads no other.

    >>> without_split_words("the test of time/contest/dev2")
    'the Test of time/contest/Dev2'
    """
    return _SPLIT_WORD.sub(lambda word: word[0].capitalize(), path)


@dataclass(frozen=True)
class Clip:
    file: str
    """Below the folder."""
    recording: str
    turn: Turn
    text: str
    language: str | None
    rate_hz: int
    channel_count: int
    sample_count: int

    @property
    def seconds(self) -> float:
        return self.sample_count / self.rate_hz


def listings(clips: Sequence[Clip], folder: Path) -> dict[str, bytes]:
    """The content of each of `LISTINGS`."""
    ids = distinct((clip.file for clip in clips), lambda file: as_field(os.path.splitext(file)[0]))
    with_text = any(clip.text for clip in clips)
    header = ["clip", "start", "end", "speaker", "recording", "confidence", "text"]
    width = None if with_text else -1
    texts = (
        write_rows(row[:width] for row in (header, *map(_manifest_row, clips))),
        _lines(_audio_folder_row(clip, with_text) for clip in clips),
        _lines(_lhotse_recording(clip, ids[clip.file], folder) for clip in clips),
        _lines(_lhotse_supervision(clip, ids[clip.file]) for clip in clips),
    )
    return {name: text.encode(errors="replace") for name, text in zip(LISTINGS, texts, strict=True)}


def _lines(records: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def _manifest_row(clip: Clip) -> list[Any]:
    turn = clip.turn
    times = f"{turn.start:.3f}", f"{turn.end:.3f}"
    return [clip.file, *times, turn.speaker, clip.recording, turn.confidence, clip.text]


def _audio_folder_row(clip: Clip, with_text: bool) -> dict[str, Any]:
    """A column has one type, which is taken from the first rows, so nothing is null."""
    return {
        "file_name": clip.file,
        "speaker": clip.turn.speaker,
        "recording": clip.recording,
        "start": round(float(clip.turn.start), 3),
        "end": round(float(clip.turn.end), 3),
        **({"text": clip.text} if with_text else {}),
    }


def _lhotse_recording(clip: Clip, name: str, folder: Path) -> dict[str, Any]:
    """lhotse takes a relative path from the working directory, so this one is absolute."""
    channels = list(range(clip.channel_count))
    source = {"type": "file", "channels": channels, "source": os.path.abspath(folder / clip.file)}
    return {
        "id": name,
        "sources": [source],
        "sampling_rate": clip.rate_hz,
        "num_samples": clip.sample_count,
        "duration": clip.seconds,
        "channel_ids": channels,
    }


def _lhotse_supervision(clip: Clip, name: str) -> dict[str, Any]:
    known = {"text": clip.text, "language": clip.language}
    return {
        "id": name,
        "recording_id": name,
        "start": 0.0,
        "duration": clip.seconds,
        "channel": 0 if clip.channel_count == 1 else list(range(clip.channel_count)),
        "speaker": clip.turn.speaker,
        **{key: value for key, value in known.items() if value},
    }
