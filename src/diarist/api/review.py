"""Make a page for checking and correcting a result."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from diarist.analysis.attribute import assign_speakers
from diarist.api.pairing import TurnSource
from diarist.api.results import ResultOptions
from diarist.api.sources import open_recording
from diarist.audio import Source
from diarist.batch.task import files_behind
from diarist.core.declarations import public
from diarist.core.errors import OptionError
from diarist.formats import has_tiers
from diarist.formats.tier_roles import TierChoice
from diarist.page import build_page
from diarist.pipeline.scenes import find_events
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript, load_transcript
from diarist.runtime.files import PathLike, check_output, identities, write_bytes
from diarist.runtime.workers import OnProgress, Workers, stage


@public
def review(
    source: Source,
    page: PathLike,
    result: Diarization | PathLike | None = None,
    *,
    sample_rate: int | None = None,
    transcript: Transcript | PathLike | None = None,
    overwrite: bool = False,
    progress: OnProgress | None = None,
    **options: Unpack[ResultOptions],
) -> None:
    """Write one HTML file that works from disk. Without a `result`, the audio is diarized.

    The page shows the words of the `transcript`, or else those that the result holds.
    """
    path, workers = Path(page), Workers(options.get("threads"))
    if path.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"{path}: the page's name must end in .html")
    inputs = identities([source, result, transcript, *files_behind(options)])
    check_output(path, overwrite=overwrite, inputs=inputs)
    if isinstance(transcript, PathLike):
        name = Path(source).stem if isinstance(source, PathLike) else ""
        if isinstance(result, PathLike) and has_tiers(Path(result)):
            transcript = load_transcript(transcript, name, TierChoice(options.get("tiers")))
        else:
            with TierChoice(options.pop("tiers", None)) as tiers:
                transcript = load_transcript(transcript, name, tiers)
    turns_of = TurnSource(result, options, also=["channels"])
    turns_of.load()

    def run() -> bytes:
        with stage(0.75):
            recording = open_recording(source, sample_rate, options)
            found = turns_of(recording)
        covers = found.start <= recording.start and found.end >= recording.end - 0.01
        if result is not None and not (found.events and covers):  # as from an RTTM
            events = find_events(recording, turns_of.options["channels"]).events
            found = found.replace(events=events, start=0, duration=recording.end)
        found = found.crop(recording.start, recording.end)
        if transcript:
            return build_page(recording, found, assign_speakers(transcript, found))
        return build_page(recording, found)

    write_bytes(path, workers.run(run, progress), overwrite=overwrite)
