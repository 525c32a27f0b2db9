"""Praat's TextGrid, long, short or chronological."""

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
    end = max(round(result.end, 3), 0.001, *(t.intervals[-1].end for t in tiers if t.intervals))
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
        self._ahead = next(self._matches, None)
        self._position = 0

    def remain(self) -> bool:
        return self._ahead is not None

    def _next(self, group: int, expected: str) -> str:
        match, self._ahead = self._ahead, next(self._matches, None)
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


def decode(data: bytes) -> str:
    """Praat can save Latin-1, and reads it where a file is not Unicode. This is a superset."""
    return data.decode("cp1252", errors="replace")


def read(text: str, name: str) -> list[Timeline]:
    values = _Values(text)
    chronological = (kind := values.text()) == "Praat chronological TextGrid text file"
    if not chronological and (not kind.startswith("ooTextFile") or values.text() != "TextGrid"):
        raise FormatError("not a TextGrid saved as text")
    _, end = values.number(), values.number()
    tiers, kinds = [], []
    for _ in range(0 if "<absent>" in text[:200] else int(values.number())):
        kind, title, _, _ = values.text(), values.text(), values.number(), values.number()
        tiers.append(Tier(title, []))
        kinds.append(kind)
        for _ in range(0 if chronological else int(values.number())):
            _read_entry(values, kind, tiers[-1])
    while chronological and values.remain():
        if not 0 <= (index := int(values.number()) - 1) < len(tiers):
            raise values.error(f"there is no tier {index + 1}")
        _read_entry(values, kinds[index], tiers[index])
    return [from_tiers(tiers, name, end)]


def _read_entry(values: _Values, kind: str, tier: Tier) -> None:
    start = values.number()
    if kind != "IntervalTier":  # a point is no turn
        values.text()
        return
    if (stop := values.number()) < start:
        raise values.error("the interval ends before it starts")
    if (label := values.text()).strip():
        tier.intervals.append(Interval(start, stop, label))
