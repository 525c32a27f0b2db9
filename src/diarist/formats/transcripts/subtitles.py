"""SubRip and WebVTT. The text is kept to the letter, which subtitle editors' readers do not do."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from diarist.core.errors import FormatError
from diarist.core.spans import check_span
from diarist.core.timed_text import TimedText
from diarist.core.times import parse_time
from diarist.formats.fields import parse_each, split_lines
from diarist.formats.transcripts.captions import Caption, Stretch, count_letters, to_segments
from diarist.formats.transcripts.cues import Cue, make_cues

_TIMING = re.compile(r"\s*(\d[\d:.,]*)\s*-->\s*(\S+)")
_SRT_MARKUP = re.compile(r"(</?(?:[biu]|font[^<>]{0,200})>|\{\\an?\d\})", re.IGNORECASE)
_VTT_MARKUP = re.compile(r"(</?[a-zA-Z\d][^<>]{0,1000}>)")
_VTT_BLOCK = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.\S+)?\s([^>]*)>")
_STAMP = re.compile(r"<(\d[\d:]*:\d\d\.\d+)>")
_LIGHT = re.compile(r"<(/?)(?:u|b|font[^>]*)>", re.IGNORECASE)
_JOINER = "\u2060"  # SubRip has no escapes, but a word joiner does not show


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


def _caption(start: float, end: float, body: list[str], *, vtt: bool) -> Caption:
    caption, voices, place, lit_from = Caption(start, end, []), set(), 0, None
    for line in body:
        pieces = (_VTT_MARKUP if vtt else _SRT_MARKUP).split(line)
        texts = [html.unescape(p) if vtt else p.replace(_JOINER, "") for p in pieces[::2]]
        for text, tag in zip(texts, [*pieces[1::2], ""], strict=True):
            place += count_letters(text)
            if voice := _VOICE.match(tag):
                voices.add(html.unescape(voice[1]).strip())
            elif stamp := _STAMP.match(tag):
                caption.stamps.append((place, min(max(parse_time(stamp[1]), start), end)))
            elif (light := _LIGHT.match(tag)) and not light[1]:
                lit_from = place
            elif light and lit_from is not None and place > lit_from:
                caption.lit = [Stretch(lit_from, place, start, end)]
        if text := "".join(texts).strip():
            caption.lines.append(text)
    caption.voice = voices.pop() if len(voices) == 1 else None
    return caption


def _read(text: str, *, vtt: bool) -> TimedText:
    highlighted = "<u>" in text

    def read_cue(cue: tuple[str, list[str]]) -> Caption:
        if not (times := _TIMING.match(cue[0])):
            raise ValueError("the cue's times cannot be read")
        start, end = parse_time(times[1]), parse_time(times[2])
        if highlighted and end < start < end + 1:  # the pause between two words that overlap
            start = end
        check_span(start, end)
        return _caption(start, end, cue[1], vtt=vtt)

    return TimedText(to_segments(parse_each(_cues(text, vtt=vtt), read_cue)))


def read_srt(text: str, recording: str) -> TimedText:
    return _read(text, vtt=False)


def read_vtt(text: str, recording: str) -> TimedText:
    return _read(text, vtt=True)


def _timing(cue: Cue, mark: str) -> str:
    def stamp(seconds: float) -> str:
        minutes, rest = divmod(round(seconds * 1000), 60_000)
        return f"{minutes // 60:02d}:{minutes % 60:02d}:{rest // 1000:02d}{mark}{rest % 1000:03d}"

    return f"{stamp(cue.start)} --> {stamp(cue.end)}"


def write_srt(transcript: TimedText) -> str:
    blocks = []
    for number, cue in enumerate(make_cues(transcript), 1):
        text = "\n".join([(cue.label + cue.lines[0]).rstrip(), *cue.lines[1:]])
        text = _SRT_MARKUP.sub(lambda tag: tag[0][0] + _JOINER + tag[0][1:], text)
        blocks.append(f"{number}\n{_timing(cue, ',')}\n{text.replace('-->', f'--{_JOINER}>')}\n\n")
    return "".join(blocks)


def write_vtt(transcript: TimedText) -> str:
    blocks = ["WEBVTT\n\n"]
    for cue in make_cues(transcript):
        name = " ".join((cue.speaker or "").split())
        voice = f"<v {html.escape(name, quote=False)}>" if name else ""
        text = html.escape("\n".join(filter(None, cue.lines)), quote=False)
        blocks.append(f"{_timing(cue, '.')}\n{voice}{text}\n\n")
    return "".join(blocks)
