"""A recording, decoded once and kept where any part of it can be read again."""

from __future__ import annotations

import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from diarist.audio.decode import MAX_HOURS, Block, decode, too_long
from diarist.audio.resample import MAX_CHANNELS, Resampler
from diarist.errors import AudioError, OptionError
from diarist.spool import Spool
from diarist.units import SAMPLE_RATE_HZ, Floats, Seconds, seconds_to_samples
from diarist.workers import Job

Source: TypeAlias = str | os.PathLike[str] | BinaryIO | NDArray[Any]

_ARRAY_BLOCK_SAMPLES = 1 << 17
_RATES_HZ = range(1_000, 768_001)


@dataclass(frozen=True)
class Recording:
    name: str
    channels: list[Spool]
    """Every channel of every audio stream, in the file's order."""
    start: Seconds
    """The time in the file of the first sample."""
    rate_hz: int = SAMPLE_RATE_HZ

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
    job: Job | None = None,
) -> Recording:
    """`sample_rate` goes with an array, and only with one."""
    label = describe(source)
    try:
        with ExitStack() as stack:
            if isinstance(source, np.ndarray):
                blocks = _array_blocks(source, sample_rate)
            elif sample_rate is not None:
                raise OptionError("sample_rate goes only with a NumPy array")
            else:
                file = stack.enter_context(seekable_file(source))
                blocks = decode(file, label, SAMPLE_RATE_HZ, start, end)
            channels = _store(blocks, start, end, job)
        if start and not any(channels):
            raise AudioError(f"it ends before the start time of {start:g} s")
    except AudioError as error:
        raise AudioError(f"{label}: {error}") from error
    except OSError as error:
        raise AudioError(f"{label}: {error.strerror or error}") from error
    # Bytes of a file name that are not UTF-8 could not be written to any result.
    name = os.fsencode(Path(label).stem.strip("<>")).decode(errors="replace")
    return Recording(name, channels or [Spool()], start)


def read_samples(source: Source, sample_rate: int | None = None) -> Floats:
    """A short recording whole, as the mean of its channels at 16 kHz."""
    recording = load_recording(source, sample_rate)
    samples: Floats = recording.read(0, recording.sample_count).mean(axis=0)
    return samples


@contextmanager
def seekable_file(source: str | os.PathLike[str] | BinaryIO) -> Iterator[BinaryIO]:
    """Pipes are copied first: an MP4's index is often at its end."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            if "://" in os.fsdecode(source) and not os.path.exists(source):
                raise AudioError("a URL is not fetched; download the file first")
            source = stack.enter_context(Path(source).open("rb"))
        elif not hasattr(source, "read") or not isinstance(source.read(0), bytes):
            raise OptionError(
                "audio must be a path, a file opened in binary mode, or a NumPy array"
            )
        if hasattr(source, "seekable") and source.seekable():
            yield source
        else:
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(source, copy)
            yield copy


def _store(
    blocks: Iterator[Block], start: Seconds, end: Seconds | None, job: Job | None
) -> list[Spool]:
    first = seconds_to_samples(start)
    channels: dict[tuple[int, int], Spool] = {}
    for block in blocks:
        if job:
            job.advance()
        stop = None if end is None else max(0, seconds_to_samples(end) - block.position)
        samples = block.samples[max(0, first - block.position) : stop]
        position = max(0, block.position - first)
        if len(samples) and position + len(samples) > MAX_HOURS * 3600 * SAMPLE_RATE_HZ:
            raise too_long()
        for index, channel in enumerate(samples.T if len(samples) else ()):
            if (block.stream, index) not in channels:
                channels[block.stream, index] = Spool()
            channels[block.stream, index].write(position, channel)
    return [channels[key] for key in sorted(channels)]


def as_floats(samples: NDArray[Any]) -> Floats:
    """Integers of any width, signed or not, or floats, on a scale of -1 to 1."""
    if samples.dtype.kind not in "fiu":
        raise AudioError(f"samples must be floats or integers, not {samples.dtype}")
    floats = samples.astype(np.float32)
    if samples.dtype.kind != "f":
        floats /= 2.0 ** (8 * samples.dtype.itemsize - 1)
        floats -= samples.dtype.kind == "u"
    return floats


def _array_blocks(samples: NDArray[Any], rate_hz: int | None) -> Iterator[Block]:
    if rate_hz not in _RATES_HZ:
        raise OptionError(
            "an array needs its sample_rate, a whole number of hertz from 1,000 to 768,000"
        )
    if samples.ndim not in (1, 2) or (samples.ndim == 2 and min(samples.shape) > MAX_CHANNELS):
        raise AudioError(f"an array of shape {samples.shape} is not samples by channels")
    samples = np.atleast_2d(samples)
    if samples.shape[0] < samples.shape[1]:
        samples = samples.T
    resampler, position = Resampler(SAMPLE_RATE_HZ), 0
    for first in range(0, len(samples) if samples.size else 0, _ARRAY_BLOCK_SAMPLES):
        part = as_floats(samples[first : first + _ARRAY_BLOCK_SAMPLES])
        blocks = resampler.feed_array(part, int(rate_hz))
        if first + _ARRAY_BLOCK_SAMPLES >= len(samples):
            blocks += resampler.flush()
        for block in blocks:
            yield Block(0, position, block)
            position += len(block)
