"""The options that Python, the command and the service share."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol, Self, TypedDict, runtime_checkable

from diarist.core.declarations import Option, Time, seconds
from diarist.core.errors import OptionError
from diarist.core.units import Seconds

MAX_SPEAKERS = 200
MAX_THREADS = 1024

ChannelMode = Literal["auto", "mix", "split"]
EventKind = Literal["music", "dtmf", "zeros"]

_Path = str | os.PathLike[str]
_COUNTS = range(1, MAX_SPEAKERS + 1)


@runtime_checkable
class ConfiguredMethod(Protocol):
    """An object in place of a method's name; `diarist.methods` has the whole protocols."""

    @property
    def name(self) -> str: ...


class ThreadOptions(TypedDict, total=False):
    threads: Annotated[
        int | None,
        Option(
            None, "The default is every core that the process may use.", range(1, MAX_THREADS + 1)
        ),
    ]


class VoiceOptions(ThreadOptions, total=False):
    voice_model: Annotated[
        _Path | None,
        Option(
            None,
            "campplus, builtin or FILE.onnx. The default is campplus, or builtin where it cannot"
            " be had.",
        ),
    ]


class NamingOptions(VoiceOptions, total=False):
    known: Annotated[
        _Path | None, Option(None, "A folder of known speakers, who then get their names.")
    ]


class StreamOptions(TypedDict, total=False):
    stream: Annotated[
        Collection[int] | None,
        Option(
            None, "The audio streams to use, from 1. The default is all but dubs and commentaries."
        ),
    ]


class DecodeOptions(StreamOptions, total=False):
    start: Annotated[
        Time, Option(0, "Begin here, as in 90, 1:30 or 0:01:30. Times stay those of the file.")
    ]
    end: Annotated[Time | None, Option(None, "Stop at this time in the file.")]


class ClipOptions(DecodeOptions, VoiceOptions, total=False):
    pass


class EventOptions(TypedDict, total=False):
    show_keys: Annotated[
        bool,
        Option(
            False, "Say which telephone keys were pressed. They are often card numbers and PINs."
        ),
    ]


class SceneOptions(DecodeOptions, EventOptions, total=False):
    channels: Annotated[
        ChannelMode,
        Option(
            "auto",
            "Treat the channels as one signal (mix), as one side each (split), or find out (auto).",
        ),
    ]


class TurnOptions(TypedDict, total=False):
    max_speakers: Annotated[int | None, Option(None, "At most this many speakers.", _COUNTS)]
    exclusive: Annotated[bool, Option(False, "One speaker at a time, with no overlapping turns.")]
    min_pause: Annotated[Time, Option(0.6, "Bridge a speaker's pauses that are shorter than this.")]
    min_turn: Annotated[Time, Option(0.1, "Drop turns that are shorter than this.")]
    remove: Annotated[
        Collection[EventKind],
        Option(
            ("music", "dtmf", "zeros"),
            "The kinds of event that are kept out of the turns. The default is all.",
        ),
    ]


class CountOptions(TypedDict, total=False):
    speakers: Annotated[int | None, Option(None, "Exactly this many speakers.", _COUNTS)]
    min_speakers: Annotated[int | None, Option(None, "At least this many speakers.", _COUNTS)]


class SideOptions(TypedDict, total=False):
    channel_names: Annotated[
        str | Collection[str],
        Option((), "Name each speaker after their channel, left first, as in agent,customer."),
    ]


class RecordingOptions(SideOptions, CountOptions, TurnOptions, SceneOptions, total=False):
    """Those that need no other model, and so may differ from one recording to the next."""


class DiarizeOptions(RecordingOptions, NamingOptions, total=False):
    method: Annotated[str | ConfiguredMethod, Option("neural", "neural, conversation or hdm.")]


class LanguageOptions(TypedDict, total=False):
    language: Annotated[
        str | None,
        Option(
            None, "A code or a name, such as en or German. The default is to detect each speaker's."
        ),
    ]
    vocabulary: Annotated[
        str | Collection[str], Option((), "Names and terms that the recogniser should expect.")
    ]


class RecogniserOptions(TypedDict, total=False):
    model: Annotated[
        _Path,
        Option(
            "small",
            "Whisper's tiny, base, small or large-v3-turbo, or a CTranslate2 Whisper folder.",
        ),
    ]
    device: Annotated[Literal["cpu", "cuda"], Option("cpu", "Where the recogniser runs.")]


class SpeechOptions(LanguageOptions, RecordingOptions, total=False):
    """Those of transcribing that may differ from one recording to the next."""


class TranscribeOptions(RecogniserOptions, SpeechOptions, DiarizeOptions, total=False):
    pass


@dataclass(frozen=True)
class Count:
    """Bounds on the number of speakers."""

    least: int = 0
    most: int = MAX_SPEAKERS

    @classmethod
    def of(cls, options: RecordingOptions) -> Self:
        exact = options.get("speakers")
        least = max(exact or 0, options.get("min_speakers") or 0)
        most = min(exact or MAX_SPEAKERS, options.get("max_speakers") or MAX_SPEAKERS)
        if least > most:
            raise OptionError("speakers, min_speakers and max_speakers contradict each other")
        return cls(int(least), int(most))

    def clamp(self, count: int) -> int:
        return min(max(count, self.least), self.most)


def stretch(options: DecodeOptions) -> tuple[Seconds, Seconds | None]:
    """The start and any end."""
    start, given = seconds(options.get("start", 0), "start"), options.get("end")
    end = None if given is None else seconds(given, "end")
    if end is not None and end <= start:
        raise OptionError(f"the end ({end:g} s) must be after the start ({start:g} s)")
    return start, end


def channel_names(options: SideOptions) -> list[str]:
    """
    >>> channel_names({"channel_names": "agent, customer"})
    ['agent', 'customer']
    """
    given = options.get("channel_names", ())
    parts = [given] if isinstance(given, str) else given
    names = [name.strip() for part in parts for name in part.split(",")]
    if names and (len(names) < 2 or not all(names) or len(set(names)) < len(names)):
        raise OptionError(
            "channel_names needs a different name for each channel, as in agent,customer"
        )
    return names


def vocabulary_of(options: LanguageOptions) -> str:
    terms = options["vocabulary"]
    return terms if isinstance(terms, str) else ", ".join(terms)


def check_together(options: RecordingOptions) -> None:
    """Refuse options that contradict each other, before any work is done."""
    Count.of(options)
    stretch(options)
    if channel_names(options) and options.get("channels") == "mix":
        raise OptionError("channel_names cannot be set when the channels are mixed")
