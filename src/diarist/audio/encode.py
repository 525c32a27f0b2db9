"""Write audio, block by block."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, Protocol, cast

import av
import numpy as np

from diarist.audio.recording import Recording
from diarist.core.errors import OutputError
from diarist.core.units import Floats
from diarist.runtime.files import atomic_output
from diarist.runtime.workers import advance

Bits = Literal[16, 24, 32]
"""A sample's size. 32 means floats, which FLAC stores as 24 bits."""

MAX_FLAC_CHANNELS = 8
_CODECS = {  # suffix: container, codec, bits a second
    ".wav": ("wav", "pcm_s16le", None),
    ".flac": ("flac", "flac", None),
    ".opus": ("ogg", "libopus", 32_000),
    ".webm": ("webm", "libopus", 20_000),
}
_WAV_CODECS = {16: "pcm_s16le", 24: "pcm_s24le", 32: "pcm_f32le"}
# Low delay rules out Opus's speech coder, which takes over twice as long.
_QUICK_OPUS = {"application": "lowdelay", "frame_duration": "60", "compression_level": "0"}
_BLOCK_SAMPLES = 1 << 16


class Sink(Protocol):
    def __call__(self, samples: Floats, /) -> None: ...


class _Deferred:
    """Takes FFmpeg's writes and seeks, to be done after it returns.

    PyAV prints an error that is raised under FFmpeg, such as a full disk, and swallows Ctrl-C.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pending: list[bytes | int] = []
        self.write = self._pending.append  # runs no Python code, so no signal is handled in it
        self.seekable, self.tell = file.seekable, file.tell

    def seek(self, position: int, whence: int = 0) -> int:
        assert whence == 0  # muxers go back only to places that they noted
        self._pending.append(position)
        return position

    def catch_up(self) -> None:
        for step in self._pending:
            if isinstance(step, int):
                self._file.seek(step)
            else:
                self._file.write(step)
        self._pending.clear()


@contextmanager
def encoder(
    file: BinaryIO, suffix: str, rate_hz: int, channels: int = 1, bits: Bits = 16
) -> Iterator[Sink]:
    """The sink takes blocks of [sample] or [sample, channel]."""
    format, codec, bit_rate = _CODECS[suffix.lower()]
    options, deferred = {"fflags": "+bitexact"}, _Deferred(file)
    if format == "wav":
        codec, options["rf64"] = _WAV_CODECS[bits], "auto"
    # Only "6c" names the usual loudspeakers, and FFmpeg lacks such names for most larger counts.
    layout = f"{channels}c" if channels <= MAX_FLAC_CHANNELS else f"{channels} channels"
    with av.open(cast(BinaryIO, deferred), "w", format, container_options=options) as container:
        quick = _QUICK_OPUS if format == "webm" else {}
        stream = container.add_stream(codec, rate_hz, quick, layout=layout)
        assert isinstance(stream, av.AudioStream)
        if bit_rate:
            stream.codec_context.bit_rate = bit_rate
        if format == "flac" and bits > 16:
            stream.codec_context.format = av.AudioFormat("s32")

        def write(samples: Floats) -> None:
            if len(samples):
                packed = np.ascontiguousarray(samples, np.float32).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(packed, "flt", stream.codec_context.layout)
                frame.sample_rate = rate_hz
                container.mux(stream.encode(frame))
                deferred.catch_up()

        container.start_encoding()
        yield write
        container.mux(stream.encode(None))
    deferred.catch_up()


def write_audio(
    path: Path,
    blocks: Iterable[Floats],
    rate_hz: int,
    channels: int = 1,
    *,
    overwrite: bool,
    bits: Bits = 16,
) -> None:
    if path.suffix.lower() == ".flac" and channels > MAX_FLAC_CHANNELS:
        raise OutputError(
            f"{path}: FLAC holds at most {MAX_FLAC_CHANNELS} channels, not {channels}; write WAV"
        )
    with (
        atomic_output(path, overwrite=overwrite) as file,
        encoder(file, path.suffix, rate_hz, channels, bits) as write,
    ):
        for block in blocks:
            write(block)


def blocks_of(recording: Recording) -> Iterator[Floats]:
    """All of it, as [sample, channel]."""
    count = recording.sample_count
    for first in range(0, count, _BLOCK_SAMPLES):
        advance()
        yield recording.read(first, min(first + _BLOCK_SAMPLES, count)).T


def bits_needed(recording: Recording) -> Bits:
    """The smallest size that holds every sample exactly."""

    def holds(bits: int) -> bool:
        top = 2 ** (bits - 1)
        steps = (block * top for block in blocks_of(recording))
        return all(np.array_equal(s, np.rint(s).clip(-top, top - 1)) for s in steps)

    return 16 if holds(16) else 24 if holds(24) else 32
