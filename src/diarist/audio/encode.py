"""Write audio, block by block."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol

import av
import numpy as np

from diarist.core.units import Floats
from diarist.runtime.files import atomic_output

_CODECS = {  # suffix: container, codec, bits a second
    ".wav": ("wav", "pcm_s16le", None),
    ".flac": ("flac", "flac", None),
    ".opus": ("ogg", "libopus", 32_000),
    ".webm": ("webm", "libopus", 20_000),
}
# Low delay rules out Opus's speech coder, which takes over twice as long.
_QUICK_OPUS = {"application": "lowdelay", "frame_duration": "60", "compression_level": "0"}


class Sink(Protocol):
    def __call__(self, samples: Floats, /) -> None: ...


@contextmanager
def encoder(file: BinaryIO, suffix: str, rate_hz: int, channels: int = 1) -> Iterator[Sink]:
    """The sink takes blocks of [sample] or [sample, channel]."""
    format, codec, bit_rate = _CODECS[suffix]
    options = {"rf64": "auto"} if format == "wav" else {}
    with av.open(
        file, "w", format, container_options={"fflags": "+bitexact", **options}
    ) as container:
        quick = _QUICK_OPUS if format == "webm" else {}
        stream = container.add_stream(codec, rate_hz, quick, layout=f"{channels}c")
        assert isinstance(stream, av.AudioStream)
        if bit_rate:
            stream.codec_context.bit_rate = bit_rate

        def write(samples: Floats) -> None:
            if len(samples):
                packed = np.ascontiguousarray(samples, np.float32).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(packed, "flt", stream.codec_context.layout)
                frame.sample_rate = rate_hz
                container.mux(stream.encode(frame))

        container.start_encoding()
        yield write
        container.mux(stream.encode(None))


def write_audio(
    path: Path, blocks: Iterable[Floats], rate_hz: int, channels: int = 1, *, overwrite: bool
) -> None:
    with (
        atomic_output(path, overwrite=overwrite) as file,
        encoder(file, path.suffix, rate_hz, channels) as write,
    ):
        for block in blocks:
            write(block)
