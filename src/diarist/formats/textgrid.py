"""Praat's TextGrid, long, short or chronological."""

from __future__ import annotations

import re
from collections.abc import Callable

from diarist.core.errors import FormatError
from diarist.core.spans import MAX_SECONDS
from diarist.core.timeline import Timeline
from diarist.formats.fields import spliced
from diarist.formats.tier_roles import Interval, Tier, TierChoice
from diarist.formats.tiers import from_tiers, renamed_tiers, to_tiers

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
            f"name = {_quoted(tier.title)}",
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
        self.last = (0, 0)
        """Where in the text the last value stands."""

    def remain(self) -> bool:
        return self._ahead is not None

    def _next(self, group: int, expected: str) -> str:
        match, self._ahead = self._ahead, next(self._matches, None)
        self._position = match.start() if match else len(self._text)
        if match is None or match[group] is None:
            raise self.error(f"expected {expected}" if match else "the TextGrid ends too early")
        self.last = match.span()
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


def _parse(text: str) -> tuple[list[Tier], list[list[tuple[int, int]]], float]:
    """The tiers, the places of each one's title and texts, and the end."""
    values = _Values(text)
    chronological = (kind := values.text()) == "Praat chronological TextGrid text file"
    if not chronological and (not kind.startswith("ooTextFile") or values.text() != "TextGrid"):
        raise FormatError("not a TextGrid saved as text")
    _, end = values.number(), values.number()
    tiers: list[Tier] = []
    places: list[list[tuple[int, int]]] = []

    def read_entry(index: int) -> None:
        start = stop = values.number()
        if not tiers[index].describes and (stop := values.number()) < start:
            raise values.error("the interval ends before it starts")
        if (label := values.text()).strip():
            tiers[index].intervals.append(Interval(start, stop, label))
            places[index].append(values.last)

    for _ in range(0 if "<absent>" in text[:200] else int(values.number())):
        kind, title = values.text(), values.text()
        tiers.append(Tier(title, [], describes=kind != "IntervalTier"))  # a point is no turn
        places.append([values.last])
        _, _ = values.number(), values.number()
        for _ in range(0 if chronological else int(values.number())):
            read_entry(-1)
    while chronological and values.remain():
        if not 0 <= (index := int(values.number()) - 1) < len(tiers):
            raise values.error(f"there is no tier {index + 1}")
        read_entry(index)
    return tiers, places, end


def read(text: str, name: str, choice: TierChoice | None = None) -> list[Timeline]:
    tiers, _, end = _parse(text)
    return [from_tiers(tiers, name, choice, end)]


def rename(text: str, new_name: Callable[[str], str]) -> str:
    tiers, places, _ = _parse(text)
    edits = (
        (*place, _quoted(value))
        for tier, own in zip(renamed_tiers(tiers, new_name), places, strict=True)
        for place, value in zip(own, [tier.title, *(i.text for i in tier.intervals)], strict=True)
    )
    return spliced(text, edits)
