"""Blocks of audio as they arrive: raw PCM, a streamed container, or a microphone."""

from __future__ import annotations

import io
import os
import queue
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, Literal, cast

import numpy as np
from numpy.typing import NDArray

from diarist.audio.decode import Block, decode
from diarist.audio.resample import MAX_CHANNELS
from diarist.core.errors import AudioError, OptionError, require_extra
from diarist.core.units import SAMPLE_RATE_HZ, Floats

Encoding = Literal["s16le", "s32le", "f32le", "u8"]
_DTYPES = {"s16le": "<i2", "s32le": "<i4", "f32le": "<f4", "u8": "u1"}
_READ_BYTES = 1 << 14
_MAX_WAIT_SAMPLES = SAMPLE_RATE_HZ  # for a stream that has paused or ended


class PcmParser:
    """Bytes may be cut anywhere, also inside a sample."""

    def __init__(self, encoding: Encoding, channels: int) -> None:
        if not 1 <= channels <= MAX_CHANNELS:
            raise OptionError(f"the number of channels must be from 1 to {MAX_CHANNELS}")
        self._dtype, self._channels, self._rest = np.dtype(_DTYPES[encoding]), channels, b""

    def parse(self, data: bytes) -> NDArray[Any]:
        data = self._rest + data
        whole = len(data) - len(data) % (self._dtype.itemsize * self._channels)
        self._rest = data[whole:]
        return np.frombuffer(data[:whole], self._dtype).reshape(-1, self._channels)


class _AsItArrives(io.RawIOBase):
    """A read gives what there is, where a buffered file would wait to fill its buffer."""

    def __init__(self, file: BinaryIO) -> None:
        self._descriptor = file.fileno()

    def readable(self) -> bool:
        return True

    def read(self, size: int = _READ_BYTES) -> bytes:
        return os.read(self._descriptor, size)


def raw_pcm(file: BinaryIO, encoding: Encoding, channels: int) -> Iterator[NDArray[Any]]:
    return map(PcmParser(encoding, channels).parse, iter(_AsItArrives(file).read, b""))


def container(file: BinaryIO, streams: Sequence[int] | None = None) -> Iterator[NDArray[Any]]:
    """The sum of the chosen audio streams at 16 kHz, with silence where they have gaps."""
    source = cast(BinaryIO, _AsItArrives(file))
    try:
        yield from _summed(decode(source, "standard input", SAMPLE_RATE_HZ, wanted_streams=streams))
    except AudioError as error:
        hint = "" if streams else "; raw PCM needs --sample-rate"
        raise AudioError(f"standard input: {error}{hint}") from error


def with_channels(samples: Floats, count: int) -> Floats:
    """[sample, channel] with `count` channels. A stream keeps the count of its first block."""
    if samples.shape[1] == count:
        return samples
    return samples.mean(axis=1, keepdims=True).repeat(count, axis=1)


def _summed(blocks: Iterator[Block]) -> Iterator[Floats]:
    """Samples are given out once every stream seen so far has reached them."""
    reached: dict[int, int] = {}
    given, held = 0, np.zeros((0, 1), np.float32)

    def give_until(position: int) -> Iterator[Floats]:
        nonlocal given, held
        while (count := min(position - given, SAMPLE_RATE_HZ)) > 0:
            part, held, given = held[:count], held[count:], given + count
            yield np.pad(part, [(0, count - len(part)), (0, 0)])

    for block in blocks:
        if not reached:
            held = with_channels(held, block.samples.shape[1])
        yield from give_until(block.position - _MAX_WAIT_SAMPLES)
        samples = with_channels(block.samples, held.shape[1])[max(0, given - block.position) :]
        first = max(0, block.position - given)
        held = np.pad(held, [(0, max(0, first + len(samples) - len(held))), (0, 0)])
        held[first : first + len(samples)] += samples
        reached[block.stream] = block.position + len(block.samples)
        yield from give_until(min(reached.values()))
    yield from give_until(given + len(held))


def microphone(rate_hz: int | None) -> tuple[int, Iterator[NDArray[Any]]]:
    """The rate in use, which is the device's own unless one is given, and the blocks."""
    require_extra("sounddevice", "microphone")
    try:
        import sounddevice
    except OSError as error:
        raise AudioError("microphone: the PortAudio library is not installed") from error
    try:
        rate_hz = rate_hz or round(sounddevice.query_devices(kind="input")["default_samplerate"])
    except (sounddevice.PortAudioError, ValueError) as error:
        raise AudioError(f"microphone: none was found ({error})") from error

    def listen() -> Iterator[NDArray[Any]]:
        blocks: queue.Queue[NDArray[Any]] = queue.Queue()
        try:
            with sounddevice.InputStream(
                rate_hz,
                channels=1,
                dtype="float32",
                callback=lambda block, *_: blocks.put(block.copy()),
            ):
                while True:
                    yield blocks.get()
        except sounddevice.PortAudioError as error:
            raise AudioError(f"microphone: {error}") from error

    return rate_hz, listen()
