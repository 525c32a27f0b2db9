"""A transcript for reading: one paragraph a turn."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from diarist.core.timed_text import TimedText
from diarist.core.times import clock
from diarist.core.words import space_between

_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~$]")


def _paragraphs(transcript: TimedText) -> Iterator[tuple[str, str, str]]:
    for speaker, group in groupby(
        (s for s in transcript if s.words), lambda segment: segment.speaker
    ):
        segments = list(group)
        texts = [segment.text.strip() for segment in segments]
        text = "".join(space_between(a, b) + b for a, b in zip(["", *texts], texts, strict=False))
        yield (
            clock(segments[0].start),
            " ".join((speaker or "").split()),
            re.sub(r"[\r\n]+", " ", text),
        )


def write_text(transcript: TimedText) -> str:
    return "\n".join(f"[{time}] {name}: {text}\n" for time, name, text in _paragraphs(transcript))


def write_markdown(transcript: TimedText) -> str:
    def literal(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    return "\n".join(
        f"**{literal(name)}** ({time}): {literal(text)}\n"
        for time, name, text in _paragraphs(transcript)
    )
