"""Blocks of audio as they arrive: raw PCM, a streamed container, or a microphone."""

from __future__ import annotations

import io
import os
import queue
from collections.abc import Iterator
from typing import Any, BinaryIO, Literal, cast

import numpy as np
from numpy.typing import NDArray

from diarist.audio.decode import decode
from diarist.audio.resample import MAX_CHANNELS
from diarist.core.errors import AudioError, OptionError, require_extra
from diarist.core.units import SAMPLE_RATE_HZ

Encoding = Literal["s16le", "s32le", "f32le", "u8"]
_DTYPES = {"s16le": "<i2", "s32le": "<i4", "f32le": "<f4", "u8": "u1"}
_READ_BYTES = 1 << 14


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


def container(file: BinaryIO) -> Iterator[NDArray[Any]]:
    """The first audio stream at 16 kHz, with silence where it has gaps."""
    first_stream, position = None, 0
    try:
        for block in decode(cast(BinaryIO, _AsItArrives(file)), "standard input", SAMPLE_RATE_HZ):
            first_stream = block.stream if first_stream is None else first_stream
            if block.stream == first_stream:
                for gap_left in range(block.position - position, 0, -SAMPLE_RATE_HZ):
                    yield np.zeros(min(gap_left, SAMPLE_RATE_HZ), np.float32)
                yield block.samples
                position = block.position + len(block.samples)
    except AudioError as error:
        raise AudioError(f"standard input: {error}; raw PCM needs --sample-rate") from error


def microphone(rate_hz: int) -> Iterator[NDArray[Any]]:
    require_extra("sounddevice", "microphone")
    try:
        import sounddevice
    except OSError as error:
        raise AudioError("microphone: the PortAudio library is not installed") from error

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
