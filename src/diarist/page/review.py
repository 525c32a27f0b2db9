"""The review page: one file that holds the audio, the result and the editor."""

from __future__ import annotations

import hashlib

from diarist.analysis.stats import stats
from diarist.audio import Recording
from diarist.core.errors import TooLongError
from diarist.formats import json_result
from diarist.page.draft import Draft, draft_of
from diarist.page.shell import as_json, html_page
from diarist.page.sound import Sound, sound_of
from diarist.results.diarization import Diarization
from diarist.results.drawing import SPEAKER_COLOURS
from diarist.results.transcript import Transcript

MAX_HOURS = 24  # a browser cannot hold much longer audio as one string


def describe_recording(result: Diarization) -> dict[str, object]:
    """What the editor needs besides the draft. It is not told which keys were pressed."""
    events = [{"start": e.start, "end": e.end, "kind": e.kind.split(":")[0]} for e in result.events]
    extent = {"start": result.start, "duration": result.duration}
    return {"name": result.name, **extent, "events": events, "colours": SPEAKER_COLOURS}


def turn_taking(result: Diarization, draft: Draft) -> list[list[object]]:
    """Headings, then a row a speaker. Rows go by id, so that they follow a renaming."""
    ids = {speaker.name: speaker.id for speaker in draft.speakers}
    rows: list[list[object]] = [
        ["Speaker", "Turns", "Mean turn", "Overlap", "Interruptions made", "Back-channels"]
    ]
    for s in stats(result).speakers:
        seconds = (f"{value or 0:.1f} s" for value in (s.mean_turn_seconds, s.overlap_seconds))
        rows.append([ids[s.speaker], s.turns, *seconds, s.interruptions_made, s.back_channels])
    return rows


def review_page(result: Diarization, draft: Draft, sound: Sound) -> bytes:
    header = json_result.turns_document(result)
    del header["turns"], header["speakers"]
    data = {
        "recording": describe_recording(result),
        "header": header | ({"language": result.language} if result.language else {}),
        "draft": draft,
        "turnTaking": turn_taking(result, draft),
    }
    key = hashlib.sha256(as_json(data).encode() + sound.peaks).hexdigest()[:20]
    attachments = {"peaks": sound.peaks, "audio": sound.webm}
    return html_page("review", data | {"key": key}, result.name, attachments)


def build_page(
    recording: Recording, result: Diarization, transcript: Transcript | None = None
) -> bytes:
    """`recording` is at 16 kHz, and `result` covers the same stretch.

    The words are the transcript's, or else the result's own.
    """
    if result.duration > MAX_HOURS * 3600:
        raise TooLongError(
            f"{result.name}: a page holds at most {MAX_HOURS} hours; use --start and --end"
        )
    if transcript is not None:
        result = result.replace(segments=transcript.segments, language=transcript.language)
    return review_page(result, draft_of(result), sound_of(recording))
