"""Add, list, rename and remove known speakers."""

from __future__ import annotations

import io
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from diarist.analysis.split import Cutter, speaker_channels
from diarist.api.diarizer import Diarizer
from diarist.api.pairing import TurnSource
from diarist.api.people import people_in
from diarist.api.results import TierOptions, narrowed
from diarist.api.sources import open_recording
from diarist.audio import Recording, Source, load_recording
from diarist.audio.encode import encoder
from diarist.audio.recording import describe
from diarist.batch.engine import Batch
from diarist.batch.task import Task
from diarist.core.declarations import picked, public, refuse, with_defaults
from diarist.core.errors import KnownSpeakerError, OptionError
from diarist.core.options import ClipOptions, DiarizeOptions, ThreadOptions, stretch
from diarist.core.records import Turn, is_anonymous
from diarist.core.spans import Span, subtract
from diarist.core.units import Floats, Seconds
from diarist.pipeline.scenes import detect_scenes
from diarist.results.diarization import Diarization, load
from diarist.runtime.files import PathLike
from diarist.runtime.workers import Workers
from diarist.speakers.known import KnownFolder, check_name

logger = logging.getLogger(__name__)

MIN_SPEECH_SECONDS = 0.5
MAX_SECONDS_FROM_RESULT = 60
_MAX_STORED_CHANNELS = 8  # FLAC's limit


class EnrolOptions(TierOptions, ClipOptions, total=False):
    pass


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


class _Clip(NamedTuple):
    label: str
    flac: bytes
    voices: Mapping[str, Floats]


class Enroller(Task[_Clip]):
    """Cuts and checks clips of one person, which `add` then stores."""

    @public
    def __init__(
        self,
        *,
        result: Diarization | PathLike | None = None,
        speaker: str | None = None,
        **options: Unpack[EnrolOptions],
    ) -> None:
        """With a `result`, a clip is what `speaker` says in it."""
        self._options = options = with_defaults(EnrolOptions, options)
        super().__init__({**options, "result": result, "speaker": speaker})
        self.suffixes = {"flac": ".flac"}
        stretch(options)
        self._diarizer = Diarizer(voice_model=options["voice_model"])
        self._turns: list[Turn] = []
        self._spans: list[Span] | None = None
        if result is not None and speaker is not None:
            whole = (
                result if isinstance(result, Diarization) else load(result, tiers=options["tiers"])
            )
            part = narrowed(whole, picked(DiarizeOptions, options))
            self._spans, self._turns = _spans_of(part, speaker), part.by_speaker()[speaker]
        elif result is not None or speaker is not None:
            raise OptionError("a result and a speaker in it must be given together")
        else:
            refuse(TierOptions, options, "without a result that has tiers")

    def check_count(self, recordings: int) -> None:
        if self._turns and recordings > 1:
            raise OptionError("a result describes one recording, so give one")

    def dependencies(self) -> object:
        return self._diarizer.dependencies()

    def work(self, source: Source, name: str, sample_rate: int | None = None) -> _Clip:
        recording = open_recording(source, sample_rate, self._options, keep_rate=True)
        spans = [(recording.start, recording.end)] if self._spans is None else self._spans
        return self.clip(describe(source), Cutter(recording), spans, self._turns)

    def clip(self, label: str, cutter: Cutter, spans: list[Span], turns: list[Turn]) -> _Clip:
        recording = cutter.recording
        channels = speaker_channels(recording, turns)[:_MAX_STORED_CHANNELS]
        if not (blocks := list(cutter.joined(spans, channels))):
            raise KnownSpeakerError(f"{label}: there is no speech to enrol")
        flac = _as_flac(blocks, recording, len(channels))
        diarized = self._diarizer.diarized(load_recording(flac), self._diarizer.options)
        talk = sorted(diarized.result.talk_time().values(), reverse=True)
        if sum(talk) < MIN_SPEECH_SECONDS:
            raise KnownSpeakerError(f"{label}: there is no speech to enrol")
        if len(talk) > 1 and talk[1] > max(1, talk[0] / 20):
            raise KnownSpeakerError(
                f"{label}: {len(talk)} people speak in it; pick one with --start and --end"
            )
        return _Clip(label, flac, diarized.voices)

    def dumps(self, results: Sequence[_Clip], format: str) -> bytes:
        return results[0].flac

    def add(self, clip: _Clip, folder: KnownFolder, name: str) -> Path:
        if folder.path.exists():
            people = people_in(folder, self._diarizer.library, self.workers)
            for other, score in people.match(clip.voices, one_each=False).values():
                if other != folder.find(name):
                    message = "%s: this voice is already enrolled as %s (similarity %.2f)"
                    logger.warning(message, clip.label, other, score)
        return folder.add(name, clip.flac)


@public
def enroll(
    folder: PathLike,
    name: str,
    source: Source,
    sample_rate: int | None = None,
    *,
    result: Diarization | PathLike | None = None,
    speaker: str | None = None,
    **options: Unpack[EnrolOptions],
) -> Path:
    """Store a clip of one person, with key tones removed, and return its path.

    The clip is the whole source, the stretch from `start` to `end`, or what `speaker` says in an
    earlier `result`.
    """
    name, enroller = check_name(name), Enroller(result=result, speaker=speaker, **options)
    clip = enroller.workers.run(lambda: enroller.work(source, name, sample_rate))
    return enroller.add(clip, KnownFolder(folder), name)


@public
def enroll_all(
    folder: PathLike,
    source: Source,
    result: Diarization | PathLike,
    *,
    sample_rate: int | None = None,
    **options: Unpack[EnrolOptions],
) -> Batch[Path]:
    """Enrol everybody who has a name in a result, and nobody with a label such as SPEAKER_00.

    In what is returned, `written` has each person's clip, and `failures` why one has none.
    """
    enroller, batch = Enroller(**picked(ClipOptions, options)), Batch[Path]()
    turns_of = TurnSource(result, options, also=["voice_model"])

    def cut() -> dict[str, _Clip]:
        recording = open_recording(source, sample_rate, options, keep_rate=True)
        found, clips = turns_of(recording), {}
        if not (names := [name for name in found.speakers if not is_anonymous(name)]):
            raise KnownSpeakerError(f"{found.name}: nobody in it has a name; rename them first")
        cutter, turns = Cutter(recording), found.by_speaker()
        for name in names:
            with batch.trying(name):
                check_name(name)
                clips[name] = enroller.clip(name, cutter, _spans_of(found, name), turns[name])
        return clips

    for name, clip in enroller.workers.run(cut).items():
        with batch.trying(name):
            batch.written[name] = str(enroller.add(clip, KnownFolder(folder), name))
    return batch


@public
def known_speakers(folder: PathLike, **options: Unpack[ThreadOptions]) -> list[Person]:
    """Everybody in a folder, with how much speech their clips hold."""
    workers = Workers(options.get("threads"))

    def speech_seconds(clip: Path) -> Seconds:
        scenes = detect_scenes(load_recording(clip), "mix")
        return sum(float(scene.speech().mean()) * scene.track.recording.end for scene in scenes)

    people = KnownFolder(folder).clips()
    return [
        Person(name, len(clips), round(sum(workers.map(speech_seconds, clips)), 1))
        for name, clips in people.items()
    ]


@public
def rename_speaker(folder: PathLike, old: str, new: str) -> None:
    """Give a known person another name."""
    KnownFolder(folder).rename(old, new)


@public
def remove_speaker(folder: PathLike, name: str) -> None:
    """Delete a person's clips, and everything derived from them."""
    KnownFolder(folder).remove(name)
