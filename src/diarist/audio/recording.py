"""A recording, decoded once and kept where any part of it can be read again."""

from __future__ import annotations

import io
import math
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from diarist.audio.decode import Block, decode, too_long
from diarist.audio.resample import MAX_CHANNELS, Resampler
from diarist.audio.streams import check_numbers
from diarist.core.errors import AudioError, OptionError
from diarist.core.units import (
    MAX_RECORDING_SECONDS,
    SAMPLE_RATE_HZ,
    Floats,
    Seconds,
    seconds_to_samples,
)
from diarist.runtime.files import writable_name
from diarist.runtime.spool import Spool
from diarist.runtime.workers import advance

_ARRAY_BLOCK_SAMPLES = 1 << 17
RATES_HZ = range(1_000, 768_001)


@dataclass(frozen=True)
class Recording:
    name: str
    channels: list[Spool]
    """Every channel of the chosen audio streams, in the file's order."""
    start: Seconds
    """The time in the file of the first sample."""
    rate_hz: int = SAMPLE_RATE_HZ
    path: Path | None = None

    @property
    def sample_count(self) -> int:
        return max(map(len, self.channels), default=0)

    @property
    def end(self) -> Seconds:
        return self.start + self.sample_count / self.rate_hz

    def time(self, seconds: Seconds) -> Seconds:
        """Seconds from the first sample as the file's time, in whole milliseconds within it."""
        return min(round(self.start + seconds, 3), math.floor(self.end * 1000) / 1000)

    def read(self, start: int, stop: int) -> Floats:
        """[channel, sample]"""
        return np.stack([channel.read(start, stop) for channel in self.channels])


Source: TypeAlias = (
    str | os.PathLike[str] | BinaryIO | bytes | NDArray[Any] | Mapping[str, Any] | Recording
)
"""A mapping is pyannote's `{"waveform": ..., "sample_rate": ...}`."""


def describe(source: Source) -> str:
    """How messages refer to a source."""
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "audio"


def load_recording(
    source: Source,
    sample_rate: int | None = None,
    *,
    start: Seconds = 0,
    end: Seconds | None = None,
    max_seconds: Seconds = MAX_RECORDING_SECONDS,
    keep_rate: bool = False,
    streams: Sequence[int] | None = None,
) -> Recording:
    """`sample_rate` goes with an array alone. Unless `keep_rate`, audio becomes 16 kHz.

    `streams` counts audio streams from 1. A `Recording` is returned as it is.
    """
    if isinstance(source, Recording):
        return source
    label, rate_hz = describe(source), None if keep_rate else SAMPLE_RATE_HZ
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    try:
        with ExitStack() as stack:
            if isinstance(source, Mapping):
                source, sample_rate = _waveform(source, sample_rate)
            if hasattr(source, "__array__"):
                check_numbers(streams or (), 1)
                blocks = _array_blocks(_as_array(source), sample_rate, rate_hz)
            elif sample_rate is not None:
                raise OptionError("sample_rate goes only with an array")
            else:
                file = stack.enter_context(seekable_file(source))
                blocks = decode(file, label, rate_hz, start, end, max_seconds, streams)
            channels, rate_hz = _store(blocks, start, end, max_seconds)
        if start and not any(channels):
            raise AudioError(f"it ends before the start time of {start:g} s")
    except AudioError as error:
        raise type(error)(f"{label}: {error}") from error
    except OSError as error:
        raise AudioError(f"{label}: {error.strerror or error}") from error
    name = writable_name(Path(label).stem.strip("<>"))
    return Recording(
        name, channels or [Spool()], start, rate_hz, path if path and path.is_file() else None
    )


def read_samples(source: Source, sample_rate: int | None = None) -> Floats:
    """A short recording whole, as the mean of its channels at 16 kHz."""
    recording = load_recording(source, sample_rate)
    return recording.read(0, recording.sample_count).mean(axis=0)


@contextmanager
def seekable_file(source: str | os.PathLike[str] | BinaryIO | bytes) -> Iterator[BinaryIO]:
    """Pipes are copied first: an MP4's index is often at its end."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            if "://" in os.fsdecode(source) and not os.path.exists(source):
                raise AudioError("a URL is not fetched; download the file first")
            source = stack.enter_context(Path(source).open("rb"))
        elif isinstance(source, bytes | bytearray | memoryview):
            source = io.BytesIO(source)
        elif not hasattr(source, "read") or not isinstance(source.read(0), bytes):
            raise OptionError(
                "audio must be a path, bytes, a file opened in binary mode, or an array"
            )
        if _can_seek(source):
            yield source
        else:
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(source, copy)
            yield copy


def _can_seek(file: BinaryIO) -> bool:
    with suppress(AttributeError, OSError):  # not every file object has a descriptor
        mode = os.fstat(file.fileno()).st_mode
        if stat.S_ISFIFO(mode) or stat.S_ISCHR(mode):  # on Windows these claim that they can
            return False
    return hasattr(file, "seekable") and file.seekable()


def _store(
    blocks: Iterator[Block],
    start: Seconds,
    end: Seconds | None,
    max_seconds: Seconds,
) -> tuple[list[Spool], int]:
    channels: dict[tuple[int, int], Spool] = {}
    rate_hz = SAMPLE_RATE_HZ
    for block in blocks:
        advance()
        rate_hz = block.rate_hz
        first = seconds_to_samples(start, rate_hz)
        stop = None if end is None else max(0, seconds_to_samples(end, rate_hz) - block.position)
        if not len(samples := block.samples[max(0, first - block.position) : stop]):
            continue
        position = max(0, block.position - first)
        if position + len(samples) > max_seconds * rate_hz:
            raise too_long(max_seconds)
        for index, channel in enumerate(samples.T):
            if (block.stream, index) not in channels:
                channels[block.stream, index] = Spool()
            channels[block.stream, index].write(position, channel)
    return [channels[key] for key in sorted(channels)], rate_hz


def as_floats(samples: NDArray[Any]) -> Floats:
    """Integers of any width, signed or not, or floats, on a scale of -1 to 1."""
    if samples.dtype.kind not in "fiu":
        raise AudioError(f"samples must be floats or integers, not {samples.dtype}")
    floats = samples.astype(np.float32)
    if samples.dtype.kind != "f":
        floats /= 2.0 ** (8 * samples.dtype.itemsize - 1)
        floats -= samples.dtype.kind == "u"
    return floats


def _waveform(audio: Mapping[str, Any], sample_rate: int | None) -> tuple[NDArray[Any], int]:
    if not {"waveform", "sample_rate"} <= audio.keys():
        raise OptionError('audio given as a dict needs "waveform" and "sample_rate"')
    if sample_rate not in (None, audio["sample_rate"]):
        raise OptionError("sample_rate differs from the one beside the waveform")
    samples = _as_array(audio["waveform"])
    if (channel := audio.get("channel")) is not None:  # pyannote counts it from 0
        if samples.ndim != 2 or channel not in range(len(samples)):
            raise OptionError(f"the waveform has no channel {channel!r}")
        samples = samples[channel]
    return samples, audio["sample_rate"]


def _as_array(samples: Any) -> NDArray[Any]:
    if hasattr(samples, "detach"):  # a PyTorch tensor, perhaps with a gradient or on a GPU
        samples = samples.detach().cpu()
    try:
        return np.asarray(samples)
    except (TypeError, ValueError) as error:
        raise AudioError(f"the samples are not an array of numbers: {error}") from error


def _array_blocks(
    samples: NDArray[Any], rate_hz: int | None, new_rate_hz: int | None
) -> Iterator[Block]:
    if rate_hz is None or rate_hz not in RATES_HZ:
        raise OptionError(
            "an array needs its sample_rate, a whole number of hertz from 1,000 to 768,000"
        )
    if samples.ndim not in (1, 2) or (samples.ndim == 2 and min(samples.shape) > MAX_CHANNELS):
        raise AudioError(f"an array of shape {samples.shape} is not samples by channels")
    samples = np.atleast_2d(samples)
    if samples.shape[0] < samples.shape[1]:
        samples = samples.T
    firsts = range(0, len(samples) if samples.size else 0, _ARRAY_BLOCK_SAMPLES)
    parts = (as_floats(samples[first : first + _ARRAY_BLOCK_SAMPLES]) for first in firsts)
    return resampled(parts, int(rate_hz), int(new_rate_hz or rate_hz))


def resampled(parts: Iterable[Floats], rate_hz: int, new_rate_hz: int) -> Iterator[Block]:
    resampler, position = Resampler(new_rate_hz), 0
    for part in chain(parts, [None]):
        for block in resampler.flush() if part is None else resampler.feed_array(part, rate_hz):
            yield Block(0, position, new_rate_hz, block)
            position += len(block)


def at_analysis_rate(recording: Recording) -> Recording:
    if recording.rate_hz == SAMPLE_RATE_HZ:
        return recording
    count, step = recording.sample_count, _ARRAY_BLOCK_SAMPLES
    parts = (recording.read(first, min(first + step, count)).T for first in range(0, count, step))
    channels, _ = _store(resampled(parts, recording.rate_hz, SAMPLE_RATE_HZ), 0, None, math.inf)
    return Recording(recording.name, channels or [Spool()], recording.start, path=recording.path)
