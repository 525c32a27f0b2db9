"""Add, list, rename and remove known speakers."""

from __future__ import annotations

import io
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from diarist.analysis.split import Cutter, speaker_channels
from diarist.api.diarizer import Diarizer
from diarist.api.listening import load
from diarist.audio import Recording, Source, load_recording
from diarist.audio.encode import encoder
from diarist.audio.recording import describe
from diarist.core.errors import KnownSpeakerError, OptionError
from diarist.core.options import Listening, Settings, Stretch
from diarist.core.spans import Span, subtract
from diarist.core.units import Floats, Seconds
from diarist.pipeline.scenes import listen
from diarist.results import diarization
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike
from diarist.runtime.workers import Workers
from diarist.speakers.known import KnownFolder, check_name

logger = logging.getLogger(__name__)

MIN_SPEECH_SECONDS = 0.5
MAX_SECONDS_FROM_RESULT = 60
_MAX_STORED_CHANNELS = 8  # FLAC's limit


class Person(NamedTuple):
    name: str
    clips: int
    speech_seconds: Seconds


def _spans_of(result: Diarization, speaker: str) -> list[Span]:
    """A speaker's longest stretches of talking alone."""
    if speaker not in result.speakers:
        raise OptionError(
            f"{result.name} has no speaker {speaker!r}; it has {', '.join(result.speakers)}"
        )
    chosen, left = [], float(MAX_SECONDS_FROM_RESULT)
    for start, end in sorted(
        subtract(result.spans()[speaker], result.overlaps()), key=lambda s: s[0] - s[1]
    ):
        if left > 0:
            chosen.append((start, min(end, start + left)))
            left -= end - start
    return sorted(chosen)


def _as_flac(blocks: Iterable[Floats], recording: Recording, channels: int) -> bytes:
    buffer = io.BytesIO()
    with encoder(buffer, ".flac", recording.rate_hz, channels) as write:
        for block in blocks:
            write(block)
    return buffer.getvalue()


def enroll_with(
    diarizer: Diarizer,
    folder: KnownFolder,
    name: str,
    source: Source,
    sample_rate: int | None = None,
    stretch: Stretch = Stretch(),
    taken_from: tuple[Diarization, str] | None = None,
) -> Path:
    name, label = check_name(name), describe(source)
    spans = _spans_of(*taken_from) if taken_from else None

    def cut_and_check() -> tuple[bytes, dict[str, Floats]]:
        recording = load(source, sample_rate, stretch, keep_rate=True)
        channels = speaker_channels(
            recording, taken_from[0].by_speaker()[taken_from[1]] if taken_from else []
        )
        channels = channels[:_MAX_STORED_CHANNELS]
        cutter = Cutter(recording)
        blocks = list(
            cutter.joined([(recording.start, recording.end)] if spans is None else spans, channels)
        )
        if not blocks:
            raise KnownSpeakerError(f"{label}: there is no speech to enrol")
        flac = _as_flac(blocks, recording, len(channels))
        analysis = diarizer.analyse(load_recording(io.BytesIO(flac)), Settings())
        talk = sorted(analysis.result.talk_time().values(), reverse=True)
        if sum(talk) < MIN_SPEECH_SECONDS:
            raise KnownSpeakerError(f"{label}: there is no speech to enrol")
        if len(talk) > 1 and talk[1] > max(1, talk[0] / 20):
            raise KnownSpeakerError(
                f"{label}: {len(talk)} people speak in it; pick one with --start and --end"
            )
        return flac, analysis.voices()

    flac, voices = diarizer.workers.run(cut_and_check)
    if folder.path.exists():
        for other, score in diarizer.people_in(folder).match(voices, one_each=False).values():
            if other != folder.find(name):
                logger.warning(
                    "%s: this voice is already enrolled as %s (similarity %.2f)",
                    label,
                    other,
                    score,
                )
    return folder.add(name, flac)


def enroll(
    folder: PathLike,
    name: str,
    source: Source,
    sample_rate: int | None = None,
    *,
    start: Seconds = 0,
    end: Seconds | None = None,
    result: Diarization | PathLike | None = None,
    speaker: str | None = None,
    **options: Any,
) -> Path:
    """Store a clip of one person, with key tones silenced, and return its path.

    The clip is the whole source, the stretch from `start` to `end`, or what `speaker` says in an
    earlier `result`. `options` are `voice_model` and `threads`.
    """
    stretch = Stretch(start=start, end=end)
    return enroll_with(
        Diarizer(**options),
        KnownFolder(folder),
        name,
        source,
        sample_rate,
        stretch,
        speaker_in(result, speaker),
    )


def speaker_in(
    result: Diarization | PathLike | None, speaker: str | None
) -> tuple[Diarization, str] | None:
    if result is None and speaker is None:
        return None
    if result is None or speaker is None:
        raise OptionError("a result and a speaker in it must be given together")
    return (result if isinstance(result, Diarization) else diarization.load(result)), speaker


def known_speakers(folder: PathLike, *, threads: int | None = None) -> list[Person]:
    """Everybody in a folder, with how much speech their clips hold."""
    workers = Workers(threads)

    def speech_seconds(clip: Path) -> Seconds:
        scenes = listen(load_recording(clip), Listening(channels="mix"))
        return sum(float(scene.speech().mean()) * scene.track.recording.end for scene in scenes)

    people = KnownFolder(folder).clips()
    return [
        Person(name, len(clips), round(sum(workers.map(speech_seconds, clips)), 1))
        for name, clips in people.items()
    ]


def rename_speaker(folder: PathLike, old: str, new: str) -> None:
    KnownFolder(folder).rename(old, new)


def remove_speaker(folder: PathLike, name: str) -> None:
    """Delete a person's clips, and everything derived from them."""
    KnownFolder(folder).remove(name)
