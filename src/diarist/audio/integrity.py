"""What a container's own structure says about whether its audio is all there.

FFmpeg stops quietly at a cut, and believes a WAV header that a recorder never finished.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import BinaryIO, Literal

from diarist.core.errors import AudioError

# What writers put in a WAV header when they cannot know the length: FFmpeg, SoX, ALSA and others.
_UNKNOWN_SIZES = range(0x7FFF0000, 0x80000001), range(0xFFFFFF00, 0x100000000)
_OGG_HEADER_BYTES = 27
_MAX_CHUNKS = 10_000
_ID3V1_BYTES = 128
_MP3_SLACK_BYTES = 2048  # encoders differ by a frame and a tag in what they count


@dataclass(frozen=True)
class Structure:
    wav: bool = False
    unfinished: bool = False
    big_endian: bool = False
    joined: bool = False
    """More follows the MP3 that the header describes, so FFmpeg only guesses the length."""


def inspect(file: BinaryIO) -> Structure:
    """Raises if the file is empty or cut short. Leaves the file at its start."""
    size = file.seek(0, os.SEEK_END)
    if not size:
        raise AudioError("the file is empty")
    head = _read_at(file, 0, 1024)
    structure = Structure()
    if head[:4] in (b"RIFF", b"RIFX", b"RF64", b"BW64") and head[8:12] == b"WAVE":
        big_endian = head[:4] == b"RIFX"
        structure = Structure(True, _wav_unfinished(file, size, big_endian), big_endian)
    elif head[:4] == b"OggS":
        _check_ogg_pages(file, size)
    elif head[:7] == b"NIST_1A":
        _check_sphere(head, size)
    elif head[:4] == b"caff":
        _check_caf(file, size)
    elif head[:3] == b"ID3" or head[:1] == b"\xff":
        structure = Structure(joined=_mp3_joined(file, size))
    file.seek(0)
    return structure


def _read_at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def _cut_short(present_bytes: int, promised_bytes: int) -> AudioError:
    return AudioError(
        f"the file is truncated: it has {present_bytes:,} of the {promised_bytes:,} bytes of"
        " audio that its header promises"
    )


def _wav_unfinished(file: BinaryIO, size: int, big_endian: bool) -> bool:
    order: Literal["big", "little"] = "big" if big_endian else "little"
    position, long_size = 12, None
    for _ in range(_MAX_CHUNKS):
        header = _read_at(file, position, 24)
        length = int.from_bytes(header[4:8], order)
        position += 8
        if header[:4] == b"data":
            break
        if header[:4] == b"ds64":
            long_size = int.from_bytes(header[16:24], order)
        position += length + length % 2
        if position >= size:
            return False  # FFmpeg will say what is wrong
    if long_size is not None:
        length = long_size
    elif any(length in unknown for unknown in _UNKNOWN_SIZES) and position + length != size:
        return True
    if position + length > size + 1:  # some writers count a padding byte that they leave out
        if length >= 1 << 62:
            return True
        raise _cut_short(size - position, length)
    return not any(_ends_or_chunk(file, position + length + pad, size, order) for pad in (0, 1))


def _ends_or_chunk(
    file: BinaryIO, position: int, size: int, order: Literal["big", "little"]
) -> bool:
    """Whether what follows the declared audio is anything but more audio."""
    header = _read_at(file, position, 8)
    if len(header) < 8 or header[:3] in (b"ID3", b"TAG"):
        return True
    named = header[:4].replace(b" ", b"").replace(b"_", b"").isalnum()
    return named and position + int.from_bytes(header[4:], order) <= size


def _mp3_joined(file: BinaryIO, size: int) -> bool:
    """Step from each Xing tag, which gives the bytes of its part, to the next."""
    position, joined = 0, False
    for _ in range(_MAX_CHUNKS):
        head = _read_at(file, position, 64)
        if head[:3] == b"ID3":  # its size has seven bits a byte
            position += 10 + sum(byte << 7 * i for i, byte in enumerate(reversed(head[6:10])))
        elif head[:3] == b"TAG":
            position += _ID3V1_BYTES
        elif tag := re.match(rb"(?s)\xff.{12,37}(?:Xing|Info)\0\0\0[\3\7\13\17].{4}(.{4})", head):
            promised = int.from_bytes(tag[1], "big")
            if joined and position + promised > size + _MP3_SLACK_BYTES:
                raise _cut_short(size, position + promised)
            position += promised
            joined |= position + _ID3V1_BYTES < size
        else:
            break
    return joined


def _check_ogg_pages(file: BinaryIO, size: int) -> None:
    position = 0
    while position < size:
        page = _read_at(file, position, _OGG_HEADER_BYTES + 255)
        if not b"OggS".startswith(page[:4]):
            return  # a trailing tag, or damage that decoding will meet
        segments = page[_OGG_HEADER_BYTES - 1] if len(page) >= _OGG_HEADER_BYTES else 0
        position += _OGG_HEADER_BYTES + segments + sum(page[_OGG_HEADER_BYTES:][:segments])
    if position > size:
        raise AudioError("the file is truncated: it ends in the middle of an Ogg page")


def _check_sphere(head: bytes, size: int) -> None:
    fields = (line.split() for line in head.splitlines())
    numbers = {f[0]: int(f[2]) for f in fields if len(f) == 3 and f[2].isdigit()}
    promised = numbers.get(b"sample_count", 0) * numbers.get(b"sample_n_bytes", 0)
    promised *= numbers.get(b"channel_count", 1)
    if b"shorten" not in head and size - len(head) < promised:
        raise _cut_short(max(0, size - len(head)), promised)


def _check_caf(file: BinaryIO, size: int) -> None:
    position = 8
    while len(header := _read_at(file, position, 12)) == 12:
        position, length = position + 12, int.from_bytes(header[4:], "big", signed=True)
        if header[:4] == b"data" and position + length > size:
            raise _cut_short(size - position, length)
        if length <= 0:  # left open by a recorder, and so runs to the end
            return
        position = min(size, position + length)
