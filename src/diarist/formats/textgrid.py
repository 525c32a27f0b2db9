"""Praat's TextGrid, long or short."""

from __future__ import annotations

import re

from diarist.core.errors import FormatError
from diarist.core.spans import MAX_SECONDS
from diarist.core.timeline import Timeline
from diarist.formats.tiers import Interval, Tier, from_tiers, to_tiers

# Praat reads only quoted text and free-standing numbers; the rest of a file is for people.
_VALUE = re.compile(r'"([^"]*(?:""[^"]*)*)"|![^\r\n]*|(?<![^\s=])([-+]?\d[\d.eE+-]*)(?!\S)')


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def write(result: Timeline) -> str:
    tiers = to_tiers(result) or [Tier("speakers", [])]
    end = max(round(result.end, 3), 0.001)
    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "",
        "xmin = 0",
        f"xmax = {end}",
    ]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        filled, time = [], 0.0
        for interval in [*tier.intervals, Interval(end, end, "")]:
            filled += [
                part
                for part in (Interval(time, interval.start, ""), interval)
                if part.end > part.start
            ]
            time = interval.end
        header = [
            'class = "IntervalTier"',
            f"name = {_quoted(tier.name)}",
            "xmin = 0",
            f"xmax = {end}",
        ]
        lines += [f"    item [{number}]:", *(f"        {line}" for line in header)]
        lines.append(f"        intervals: size = {len(filled)}")
        lines += (
            f"        intervals [{index}]:\n            xmin = {start}\n            xmax = {stop}\n"
            f"            text = {_quoted(text)}"
            for index, (start, stop, text) in enumerate(filled, 1)
        )
    return "\n".join(lines) + "\n"


class _Values:
    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = (match for match in _VALUE.finditer(text) if match.lastindex)
        self._position = 0

    def _next(self, group: int, expected: str) -> str:
        match = next(self._matches, None)
        self._position = match.start() if match else len(self._text)
        if match is None or match[group] is None:
            raise self.error(f"expected {expected}" if match else "the TextGrid ends too early")
        return match[group]

    def error(self, cause: str) -> FormatError:
        line = self._text.count("\n", 0, self._position) + 1
        return FormatError(f"line {line}: {cause}")

    def text(self) -> str:
        return self._next(1, "text in quotes").replace('""', '"')

    def number(self) -> float:
        word = self._next(2, "a number")
        try:
            if abs(value := float(word)) <= MAX_SECONDS:
                return max(0.0, value)
        except ValueError:
            pass
        raise self.error(f"{word[:40]} is not a usable number")


def read(text: str, name: str) -> list[Timeline]:
    values = _Values(text)
    if not values.text().startswith("ooTextFile") or values.text() != "TextGrid":
        raise FormatError("not a TextGrid saved as text")
    _, end = values.number(), values.number()
    tiers = []
    for _ in range(0 if "<absent>" in text[:200] else int(values.number())):
        kind, title, _, _ = values.text(), values.text(), values.number(), values.number()
        intervals = []
        for _ in range(int(values.number())):
            start = values.number()
            if kind != "IntervalTier":  # a point is no turn
                values.text()
                continue
            if (stop := values.number()) < start:
                raise values.error("the interval ends before it starts")
            if (label := values.text()).strip():
                intervals.append(Interval(start, stop, label))
        tiers.append(Tier(title, intervals))
    return [from_tiers(tiers, name, end)]
