"""SubRip and WebVTT. The text is kept to the letter, which subtitle editors' readers do not do."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator

from diarist.core.errors import FormatError
from diarist.core.spans import check_span
from diarist.core.timed_text import TimedText
from diarist.core.times import parse_time
from diarist.core.words import Segment, split_words
from diarist.formats.fields import parse_each, split_lines

_TIMING = re.compile(r"\s*(\d[\d:.,]*)\s*-->\s*(\S+)")
_SRT_MARKUP = re.compile(r"</?(?:[biu]|font[^<>]{0,200})>|\{\\an?\d\}", re.IGNORECASE)
_VTT_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]{0,200}>")
_VTT_BLOCK = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_HARMLESS_ARROW = "--\u2060>"  # SubRip has no escapes, but a word joiner does not show


def _cues(text: str, *, vtt: bool) -> Iterator[tuple[int, tuple[str, list[str]]]]:
    """Each timing line with its number, and the lines of text below it."""
    lines = split_lines(text)
    timings = [
        i
        for i, line in enumerate(lines)
        if "-->" in line and line.lstrip()[:1].isdigit() and ":" in line.partition("-->")[0]
    ]
    if not timings and len(text.split()) > 20 * vtt:
        raise FormatError("no line has a cue's times, such as 00:00:01.000 --> 00:00:02.500")
    for index, following in zip(timings, [*timings[1:], len(lines)], strict=False):
        body = lines[index + 1 : following]
        if following < len(lines) and body:  # the next cue's number or name is not text
            named = len(body) > 1 and not body[-2].strip()
            body = body[:-1] if body[-1].strip().isdigit() or (vtt and named) else body
        comments = (
            i for i in range(1, len(body)) if not body[i - 1].strip() and _VTT_BLOCK.match(body[i])
        )
        yield index + 1, (lines[index], body[: next(comments, None)] if vtt else body)


def _read(text: str, plain: Callable[[str], str], *, vtt: bool) -> TimedText:
    def read_cue(cue: tuple[str, list[str]]) -> Segment:
        if not (times := _TIMING.match(cue[0])):
            raise ValueError("the cue's times cannot be read")
        start, end = parse_time(times[1]), parse_time(times[2])
        check_span(start, end)
        words = plain(" ".join(line.strip() for line in cue[1] if line.strip()))
        return Segment(start, end, split_words(words.strip()))

    return TimedText(tuple(parse_each(_cues(text, vtt=vtt), read_cue)))


def read_srt(text: str, recording: str) -> TimedText:
    return _read(
        text, lambda cue: _SRT_MARKUP.sub("", cue).replace(_HARMLESS_ARROW, "-->"), vtt=False
    )


def read_vtt(text: str, recording: str) -> TimedText:
    return _read(text, lambda cue: html.unescape(_VTT_MARKUP.sub("", cue)), vtt=True)


def _timed_lines(transcript: TimedText, mark: str) -> Iterator[tuple[str, str, str]]:
    def stamp(milliseconds: int) -> str:
        minutes, rest = divmod(milliseconds, 60_000)
        return f"{minutes // 60:02d}:{minutes % 60:02d}:{rest // 1000:02d}{mark}{rest % 1000:03d}"

    for segment in transcript:
        if segment.words:
            start, end = round(segment.start * 1000), round(segment.end * 1000)
            name, text = (
                " ".join(filter(None, map(str.strip, split_lines(part))))
                for part in (segment.speaker or "", segment.text)
            )
            yield f"{stamp(start)} --> {stamp(max(end, start + 1))}", name, text


def write_srt(transcript: TimedText) -> str:
    cues = []
    for number, (times, name, text) in enumerate(_timed_lines(transcript, ","), 1):
        line = f"{name}: {text}" if name else text
        cues.append(f"{number}\n{times}\n{line.replace('-->', _HARMLESS_ARROW)}\n\n")
    return "".join(cues)


def write_vtt(transcript: TimedText) -> str:
    cues = ["WEBVTT\n\n"]
    for times, name, text in _timed_lines(transcript, "."):
        voice = f"<v {html.escape(name, quote=False)}>" if name else ""
        cues.append(f"{times}\n{voice}{html.escape(text, quote=False)}\n\n")
    return "".join(cues)
