"""Small SVG charts, to stand inside a page that styles them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from html import escape

from diarist.analysis.report.cells import heading, shown
from diarist.formats.fields import printable

_WIDTH, _LINE = 340, 20
_LABEL_WIDTH, _LABEL_CHARACTERS, _VALUE_WIDTH = 115, 17, 50
_BINS, _PLOT_HEIGHT, _MARGIN = 16, 110, 18


def as_text(text: str) -> str:
    return escape(printable(text))


def bar_chart(column: str, bars: Sequence[tuple[str, float]]) -> str:
    top = 1 if column.endswith("_share") else max(value for _, value in bars) or 1
    parts = []
    for index, (label, value) in enumerate(bars):
        y, width = index * _LINE, (_WIDTH - _LABEL_WIDTH - _VALUE_WIDTH) * max(0, value) / top
        short = label if len(label) <= _LABEL_CHARACTERS else f"{label[: _LABEL_CHARACTERS - 1]}…"
        parts.append(
            f"<g><title>{as_text(label)}</title>{_text(_LABEL_WIDTH - 6, y + 14, short, 'end')}"
            f'<rect x="{_LABEL_WIDTH}" y="{y + 3}" width="{width:.1f}" height="14"/>'
            f"{_text(_LABEL_WIDTH + width + 4, y + 14, shown(value, column), 'start')}</g>"
        )
    return _figure(heading(column), len(bars) * _LINE, parts)


def histogram(column: str, values: Sequence[float]) -> str:
    """From 0, in round steps. Each bar carries its number of calls."""
    share = column.endswith("_share")
    step = 0.1 if share else _round_step(max(values) / _BINS)
    bins = 10 if share else max(4, int(max(values) / step) + 1)
    counts = Counter(min(bins - 1, max(0, int(value / step + 1e-9))) for value in values)
    width, base = (_WIDTH - 2 * _MARGIN) / bins, _PLOT_HEIGHT + _MARGIN
    parts = [f'<path d="M{_MARGIN} {base}H{_WIDTH - _MARGIN}"/>']
    for place, count in sorted(counts.items()):
        x, height = _MARGIN + place * width, max(1, _PLOT_HEIGHT * count / max(counts.values()))
        parts.append(
            f'<rect x="{x + 1:.1f}" y="{base - height:.1f}" width="{width - 2:.1f}"'
            f' height="{height:.1f}"/>'
            f'<g class="small">{_text(x + width / 2, base - height - 3, str(count), "middle")}</g>'
        )
    for place in range(0, bins + 1, 1 + bins // 6):
        tick = f"{place * step:.0%}" if share else f"{place * step:g}"
        parts.append(_text(_MARGIN + place * width, base + 15, tick, "middle"))
    return _figure(f"calls by {heading(column)}", base + _LINE, parts)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(least, 0.1)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{as_text(text)}</text>'


def _figure(caption: str, height: float, parts: Sequence[str]) -> str:
    return (
        f"<figure><figcaption>{as_text(caption)}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{as_text(caption)}">'
        f"{''.join(parts)}</svg></figure>"
    )
