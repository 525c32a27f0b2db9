"""The review page: one file that holds the audio, the result and the editor.

`editor.js` is built from `editor/` in the repository.
"""

from __future__ import annotations

import base64
import hashlib
import io
import json
from pathlib import Path
from string import Template

import numpy as np

from diarist.analysis.split import Cutter
from diarist.analysis.stats import stats
from diarist.audio import Recording
from diarist.audio.channels import choose_tracks
from diarist.audio.encode import encoder
from diarist.core.errors import TooLongError
from diarist.core.units import FRAME_SAMPLES
from diarist.formats import json_result
from diarist.results.diarization import Diarization
from diarist.results.drawing import EVENT_COLOUR, SPEAKER_COLOURS
from diarist.results.transcript import Transcript

MAX_HOURS = 24  # a browser cannot hold much longer audio as one string


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _audio_and_peaks(recording: Recording, result: Diarization) -> tuple[bytes, bytes]:
    weights = choose_tracks(recording, "mix")[0].weights
    gains = np.array(list(weights.values()), np.float32)
    blocks = Cutter(recording).joined([(recording.start, recording.end)], list(weights))
    buffer, peaks = io.BytesIO(), [np.zeros(1)]
    with encoder(buffer, ".webm", recording.rate_hz) as write:
        for block in blocks:
            write(mix := block @ gains)
            peaks.append(np.maximum.reduceat(abs(mix), np.arange(0, len(mix), FRAME_SAMPLES)))
    heights = np.concatenate(peaks[1:] or peaks)
    heights = np.minimum(heights / max(np.percentile(heights, 99.5), 1e-9), 1) ** 0.7
    return buffer.getvalue(), (255 * heights).astype(np.uint8).tobytes()


def _turn_taking(result: Diarization) -> list[list[object]]:
    rows: list[list[object]] = [
        ["speaker", "turns", "mean turn, s", "overlap, s", "interrupts", "back-channels"]
    ]
    for s in stats(result).speakers:
        seconds = (f"{value or 0:.1f}" for value in (s.mean_turn_seconds, s.overlap_seconds))
        rows.append([s.speaker, s.turns, *seconds, s.interruptions_made, s.back_channels])
    return rows


def build_page(
    recording: Recording, result: Diarization, transcript: Transcript | None = None
) -> bytes:
    """`recording` is at 16 kHz, and `result` covers the same stretch."""
    if result.duration > MAX_HOURS * 3600:
        raise TooLongError(
            f"{result.name}: a page holds at most {MAX_HOURS} hours; use --start and --end"
        )
    audio, peaks = _audio_and_peaks(recording, result)
    segments = sorted((s for s in transcript or () if s.words), key=lambda segment: segment.start)
    data = {
        "key": hashlib.sha256(json_result.write(result).encode() + peaks).hexdigest()[:20],
        "result": json_result.as_document(result),
        "transcript": [{"start": s.start, "end": s.end, "text": s.text.strip()} for s in segments],
        "turnTaking": _turn_taking(result),
        "colours": SPEAKER_COLOURS,
        "eventColour": EVENT_COLOUR,
    }
    script = asset("editor.js")
    page = Template(asset("editor.html")).substitute(
        data=json.dumps(data).replace("<", "\\u003c"),  # or a name could close its script element
        peaks=base64.b64encode(peaks).decode(),
        audio=base64.b64encode(audio).decode(),
        script=script,
        script_hash="sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=asset("style.css"),
        licence=asset("wavesurfer-licence.txt"),
    )
    return page.encode()
