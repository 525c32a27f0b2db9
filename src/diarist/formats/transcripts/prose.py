"""A transcript for reading: one paragraph a turn, as text, Markdown or a page to print."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from itertools import groupby
from typing import NamedTuple

from diarist.core.timed_text import TimedText
from diarist.core.times import clock
from diarist.core.words import Segment, ends_sentence, join_texts, spoken
from diarist.formats.fields import printable

PAGE_PARAGRAPH_LETTERS = 900
"""On paper, a long turn is broken at the first sentence end past about ten lines."""

_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~$]")
_PAGE = """<!DOCTYPE html>
<html{language}>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere; }}
h1 {{ font-size: 1.6em; line-height: 1.2; margin: 0; }}
header {{ border-bottom: 1px solid #999; padding-bottom: 0.7em; margin-bottom: 1.2em; }}
h2 {{ font-size: 1em; margin: 0.9em 0 0; break-after: avoid; }}
header p, .time {{ opacity: 0.7; font-weight: normal; font-size: 0.9em; }}
p {{ margin: 0; orphans: 2; widows: 2; }}
@page {{ margin: 2cm;
  @bottom-center {{ content: counter(page) " / " counter(pages); font: 9pt sans-serif; }} }}
@media print {{ body {{ font-size: 11pt; max-width: none; margin: 0; padding: 0; }} }}
</style>
<header><h1 dir="auto">{title}</h1><p dir="auto">{summary}</p></header>
<main>
{body}</main>
</html>
"""


class Paragraph(NamedTuple):
    time: str
    speaker: str
    text: str
    language: str | None


def paragraphs(transcript: TimedText, letters: float = math.inf) -> Iterator[Paragraph]:
    def paragraph(segments: list[Segment]) -> Paragraph:
        first, text = segments[0], join_texts(printable(s.text).strip() for s in segments)
        name = " ".join(printable(first.speaker or "").split())
        return Paragraph(clock(first.start), name, text, first.language)

    for speaker, turn in groupby(spoken(transcript), lambda segment: segment.speaker):
        limit = letters if speaker else PAGE_PARAGRAPH_LETTERS
        held, length = [], 0
        for segment in turn:
            held.append(segment)
            length += len(text := segment.text)
            if length > (limit if ends_sentence(text) else 2 * limit):
                yield paragraph(held)
                held, length = [], 0
        if held:
            yield paragraph(held)


def heading(transcript: TimedText) -> tuple[str, str]:
    """A title, and a line with the length and the speakers."""
    result = transcript.diarization
    seconds = max((s.end for s in transcript), default=0) if result is None else result.duration
    names = ", ".join(dict.fromkeys(s.speaker for s in spoken(transcript) if s.speaker))
    return printable(transcript.recording), printable(
        " · ".join(filter(None, [clock(seconds), names]))
    )


def write_text(transcript: TimedText) -> str:
    return "\n".join(
        f"[{p.time}] {p.speaker}: {p.text}\n" if p.speaker else f"[{p.time}] {p.text}\n"
        for p in paragraphs(transcript)
    )


def _literal(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def write_markdown(transcript: TimedText) -> str:
    return "\n".join(
        f"**{_literal(p.speaker)}** " * bool(p.speaker) + f"({p.time}): {_literal(p.text)}\n"
        for p in paragraphs(transcript)
    )


def write_html(transcript: TimedText) -> str:
    def lang(language: str | None) -> str:
        return f' lang="{escape(language)}"' if language else ""

    body = "".join(
        f'<h2><bdi>{escape(p.speaker)}</bdi> <span class="time">{p.time}</span></h2>\n'
        f'<p dir="auto"{lang(p.language)}>{escape(p.text)}</p>\n'
        for p in paragraphs(transcript, PAGE_PARAGRAPH_LETTERS)
    )
    title, summary = map(escape, heading(transcript))
    return _PAGE.format(language=lang(transcript.language), title=title, summary=summary, body=body)


def renamed_summary(summary: str, names: dict[str, str]) -> str:
    """The second line of `heading`, given every speaker's new name in order of first turn."""
    length, dot, _ = summary.partition(" · ")
    return length + dot + ", ".join(dict.fromkeys(names.values())) if dot else summary


def rename(text: str, new_name: Callable[[str], str], suffix: str) -> str:
    """In what `write_text`, `write_markdown` or `write_html` made."""
    spellings: dict[str, tuple[str, Callable[[str], str], Callable[[str], str]]] = {
        ".txt": (r"^(\[[\d:]+\] )(.{1,80}?)(?=: )", str, str),
        ".md": (r"^(\*\*)(.+?)(?=\*\* \([\d:]+\))", lambda s: re.sub(r"\\(.)", r"\1", s), _literal),
        ".html": (r"(<h2><bdi>)([^<]+)", unescape, escape),
    }
    (pattern, read, write), names = spellings[suffix], dict[str, str]()

    def label(match: re.Match[str]) -> str:
        old = read(match[2])
        return match[1] + write(names.setdefault(old, new_name(old)))

    text = re.sub(pattern, label, text, flags=re.MULTILINE)
    if suffix != ".html":
        return text
    summary = r"[^<>]*(?=</p></header>)"
    return re.sub(
        rf"(?<=>){summary}", lambda m: escape(renamed_summary(m[0], names)), text, count=1
    )
