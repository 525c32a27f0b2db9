"""Decode the audio streams of a container, block by block, on the file's own clock."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from diarist.audio import integrity
from diarist.audio.resample import Resampler
from diarist.audio.streams import choose_streams
from diarist.core.errors import AudioError, TooLongError
from diarist.core.units import MAX_RECORDING_SECONDS, Floats, Seconds, seconds_to_samples

logger = logging.getLogger(__name__)

_WARM_UP_SECONDS = 2  # decoded ahead of a chosen stretch, since codecs lean on what came before
_GAP_SECONDS = 0.1
# Large packets are read faster, but FFmpeg would search 32 of them for a disguised codec.
_WAV_OPTIONS = {"max_size": "65536", "max_probe_packets": "2"}
# Before PyAV 19, a tag that is not UTF-8 would stop a file from opening.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if hasattr(InputContainer, "metadata_errors") else {}
)
_SHORTFALL_SECONDS = 0.25  # encoder padding and rounding stay below this
# Formats whose header states the length; FFmpeg estimates the others' from the bit rate.
_STATE_THEIR_LENGTH = {"flac", "mov", "matroska", "ogg", "aiff", "caf", "asf", "wv", "ape", "tta"}


@dataclass(frozen=True)
class Block:
    stream: int
    position: int
    """In samples from the start of the file."""
    rate_hz: int
    samples: Floats
    """[sample, channel]"""


@contextmanager
def open_container(file: BinaryIO, structure: integrity.Structure) -> Iterator[InputContainer]:
    # No protocol is allowed, so a playlist can open neither a URL nor another file.
    options = {"protocol_whitelist": "none", "ignore_length": str(int(structure.unfinished))}
    if not file.seekable():  # a live stream must not be read ahead of its first block
        options |= {"probesize": "2048", "analyzeduration": "1"}
    elif structure.wav:
        options |= _WAV_OPTIONS
    try:
        # As `container_options`, `ignore_length` would draw a warning on all but WAV.
        container = av.open(file, "r", options=options, **_ANY_TAGS)
    except av.error.PatchWelcomeError as error:
        raise AudioError("FFmpeg cannot decode this variant of the format") from error
    except (av.FFmpegError, OSError) as error:
        raise AudioError("not audio or video, or its header is damaged or missing") from error
    with container:
        if not container.streams.audio:
            raise AudioError("there is no audio stream in it")
        try:
            yield container
        except av.FFmpegError as error:
            raise AudioError(f"cannot be decoded: {error.strerror}") from error


class _StreamDecoder:
    def __init__(
        self, stream: av.AudioStream, rate_hz: int | None, *, big_endian: bool, at_once: bool
    ) -> None:
        codec = stream.codec_context
        if codec is None:
            raise AudioError(f"FFmpeg has no decoder for audio stream {stream.index}")
        if big_endian and codec.name.endswith("le"):  # FFmpeg would read RIFX as noise
            swapped = av.CodecContext.create(codec.name[:-2] + "be", "r")
            assert isinstance(swapped, av.AudioCodecContext)
            swapped.sample_rate, swapped.layout = codec.sample_rate, codec.layout
            codec = swapped
        self._codec = codec
        self._index = stream.index
        self._tick = float(stream.time_base or 0)
        self._at_once = at_once
        self._format = stream.container.format.name.split(",")[0]
        self._origin = (stream.container.start_time or 0) / av.time_base  # type: ignore[attr-defined]
        self._resampler = Resampler(rate_hz or codec.sample_rate)
        self._position = 0
        self._next_time: Seconds | None = None
        self._failed = False
        self.skipped_seconds = 0.0

    @property
    def seconds(self) -> Seconds:
        return self._position / self._resampler.rate_hz

    def decode(self, packet: av.Packet[Any]) -> Iterator[Block]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            # A stream may be cut mid-frame at either end, and joined MP3s keep their tags.
            started = self._next_time is not None
            if self._failed and packet.size:
                raise self._damaged() from None
            self._failed |= started and bytes(packet)[:3] not in (b"ID3", b"TAG")
            return
        for frame in frames:
            if self._failed:
                raise self._damaged()
            pts = frame.pts
            time = (self._next_time or self._origin) if pts is None else pts * self._tick
            if self._next_time is None:
                self._skip(max(0, time - self._origin))
            elif time - self._next_time > _GAP_SECONDS:
                if self._format in ("ogg", "flac"):  # these cannot express a pause
                    raise self._damaged()
                yield from self.flush()
                self._skip(time - self._next_time)
                self.skipped_seconds += time - self._next_time
            self._next_time = time + frame.samples / frame.sample_rate
            if blocks := self._resampler.feed(frame, at_once=self._at_once):
                yield from self._place(blocks)

    def flush(self) -> Iterator[Block]:
        return self._place(self._resampler.flush())

    def _skip(self, seconds: Seconds) -> None:
        self._position += seconds_to_samples(seconds, self._resampler.rate_hz)

    def _place(self, blocks: list[Floats]) -> Iterator[Block]:
        for samples in blocks:
            yield Block(self._index, self._position, self._resampler.rate_hz, samples)
            self._position += len(samples)

    def _damaged(self) -> AudioError:
        seconds = (self._next_time or 0) - self._origin
        return AudioError(f"damaged at {seconds:.1f} s; --start and --end can pick what is intact")


def decode(
    file: BinaryIO,
    name: str,
    rate_hz: int | None,
    start: Seconds = 0,
    end: Seconds | None = None,
    max_seconds: Seconds = MAX_RECORDING_SECONDS,
    wanted_streams: Sequence[int] | None = None,
) -> Iterator[Block]:
    """Blocks that cover at least `start` to `end`. A `rate_hz` of None keeps the file's."""
    seekable = file.seekable()
    structure = integrity.inspect(file) if seekable else integrity.Structure(unfinished=True)
    with open_container(file, structure) as container:
        streams = choose_streams(container.streams.audio, wanted_streams, name)
        rate_hz = rate_hz or max(s.codec_context.sample_rate for s in streams if s.codec_context)
        stated = _stated_seconds(container, streams) if seekable and not structure.joined else 0
        length = max(stated, *(_pcm_seconds(s) for s in streams)) if seekable else 0
        if min(length, end or length) - start > max_seconds:
            raise too_long(max_seconds)
        decoders = {
            s.index: _StreamDecoder(
                s, rate_hz, big_endian=structure.big_endian, at_once=not seekable
            )
            for s in streams
        }
        origin = (container.start_time or 0) / av.time_base
        ticks = {s.index: float(s.time_base or 0) for s in container.streams}  # fractions are slow
        reached = 0.0
        for packet in container.demux():
            index, pts = packet.stream_index, packet.pts
            if pts is not None and index in ticks:
                until = (pts + (packet.duration or 0)) * ticks[index] - origin
                reached = max(reached, until)
                if until < start - _WARM_UP_SECONDS:
                    continue
                if end is not None and pts * ticks[index] - origin > end + _WARM_UP_SECONDS:
                    stated = 0
                    break
            # The empty packets that flush the decoders carry no index of their own.
            if not packet.size and packet.stream:
                index = packet.stream.index
            if decoder := decoders.get(index):
                yield from decoder.decode(packet)
        for decoder in decoders.values():
            yield from decoder.flush()
        reached = max(reached, *(decoder.seconds for decoder in decoders.values()))
        if reached < stated - _SHORTFALL_SECONDS:
            raise AudioError(
                f"the file is truncated: only {reached:.1f} of its {stated:.1f} s are there"
            )
        if (skipped := max(decoder.skipped_seconds for decoder in decoders.values())) > 1:
            logger.warning("%s: %.1f s have no audio stored, and count as silence", name, skipped)


def too_long(max_seconds: Seconds) -> TooLongError:
    return TooLongError(
        f"longer than the limit of {max_seconds / 3600:.3g} hours; pick a part with --start and"
        " --end"
    )


def _pcm_seconds(stream: av.AudioStream) -> Seconds:
    """Uncompressed audio has no length to estimate, whatever holds it."""
    codec = stream.codec_context
    if not (codec and codec.name.startswith("pcm_") and codec.bit_rate and stream.duration):
        return 0
    # A header written to a pipe may promise the largest size that it can hold.
    stored = 8 * stream.container.size / codec.bit_rate  # type: ignore[attr-defined]
    return float(min(stream.duration * (stream.time_base or 0), stored))


def _stated_seconds(container: InputContainer, streams: list[av.AudioStream]) -> Seconds:
    """The length that the header promises, or 0 where it promises none."""
    name = container.format.name.split(",")[0]
    # An MP3 states its length in the same tag that gives the encoder's delay.
    if name not in _STATE_THEIR_LENGTH and not (name == "mp3" and container.start_time):
        return 0
    lengths = [s.duration * s.time_base for s in streams if s.duration and s.time_base]
    if lengths:
        return float(max(lengths))
    if name == "matroska" and container.duration:  # it counts from zero, not from the first packet
        return (container.duration - max(0, container.start_time or 0)) / av.time_base
    return 0
