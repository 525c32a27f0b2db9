"""SubRip and WebVTT. The text is kept to the letter, which subtitle editors' readers do not do."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator

from diarist.core.errors import FormatError
from diarist.core.spans import check_span
from diarist.core.timed_text import TimedText
from diarist.core.times import parse_time
from diarist.formats.fields import parse_each, spliced, split_lines
from diarist.formats.transcripts.captions import Caption, Stretch, count_letters, to_segments
from diarist.formats.transcripts.cues import Cue, make_cues
from diarist.formats.transcripts.labels import as_label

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


def rename(text: str, new_name: Callable[[str], str], *, vtt: bool) -> str:
    """Only voice tags and labels change, so a cue may come out longer than it was."""
    speakers = {segment.speaker for segment in _read(text, vtt=vtt) if segment.speaker}
    names = {name: new_name(name) for name in sorted(speakers)}
    markup = r"(?:<[^<>]{0,200}>|\{\\an?\d\}|\s)*"
    label = re.compile(rf"{markup}(\[([^\]]{{1,80}})\]|([^:\uff1a<]{{1,60}})){markup}[:\uff1a]")

    def spelt(name: str) -> str:
        return html.escape(name, quote=False) if vtt else _as_srt_text(name)

    def changed(written: str) -> str | None:
        old = " ".join((html.unescape(written) if vtt else written.replace(_JOINER, "")).split())
        return names[old] if names.get(old, old) != old else None

    def edit(line: str, *, may_have_label: bool) -> str:
        voices = list(_VOICE.finditer(line)) if vtt else []
        edits = [(*v.span(1), spelt(new)) for v in voices if (new := changed(v[1]))]
        match = label.match(line) if may_have_label and not voices else None
        if match and (new := changed(match[2] or match[3])):
            written = f"[{new}]" if match[2] else as_label(new).removesuffix(": ")
            edits.append((*match.span(1), spelt(written)))
        return spliced(line, edits)

    pieces = re.split(r"(\r\n|\r|\n)", text)
    for number, (_, body) in _cues(text, vtt=vtt):
        voiced = any(map(_VOICE.search, body))
        for index in range(2 * number, 2 * (number + len(body)), 2):
            pieces[index] = edit(pieces[index], may_have_label=not voiced)
    return "".join(pieces)


def _as_srt_text(text: str) -> str:
    text = _SRT_MARKUP.sub(lambda tag: tag[0][0] + _JOINER + tag[0][1:], text)
    return text.replace("-->", f"--{_JOINER}>")


def _timing(cue: Cue, mark: str) -> str:
    def stamp(seconds: float) -> str:
        minutes, rest = divmod(round(seconds * 1000), 60_000)
        return f"{minutes // 60:02d}:{minutes % 60:02d}:{rest // 1000:02d}{mark}{rest % 1000:03d}"

    return f"{stamp(cue.start)} --> {stamp(cue.end)}"


def write_srt(transcript: TimedText) -> str:
    blocks = []
    for number, cue in enumerate(make_cues(transcript), 1):
        text = "\n".join([(cue.label + cue.lines[0]).rstrip(), *cue.lines[1:]])
        blocks.append(f"{number}\n{_timing(cue, ',')}\n{_as_srt_text(text)}\n\n")
    return "".join(blocks)


def write_vtt(transcript: TimedText) -> str:
    blocks = ["WEBVTT\n\n"]
    for cue in make_cues(transcript):
        name = " ".join((cue.speaker or "").split())
        voice = f"<v {html.escape(name, quote=False)}>" if name else ""
        text = html.escape("\n".join(filter(None, cue.lines)), quote=False)
        blocks.append(f"{_timing(cue, '.')}\n{voice}{text}\n\n")
    return "".join(blocks)
