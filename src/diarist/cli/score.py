"""`diarist score`"""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from diarist.analysis.score import Score, percent
from diarist.api.scoring import score
from diarist.cli.console import emit, emit_table


def command(
    reference: Path,
    hypothesis: Path,
    /,
    *,
    collar: float = 0,
    skip_overlap: bool = False,
    uem: Path | None = None,
    format: Literal["table", "json"] = "table",
) -> None:
    """Compare results with references: diarization and Jaccard error rates, in percent.

    Example: `diarist score references/ results/ --collar 0.25`

    Parameters
    ----------
    reference
        A file of turns, or a folder of them.
    hypothesis
        The same for the results. Recordings are paired by their RTTM file id.
    collar
        Seconds to forgive on each side of every reference boundary.
    skip_overlap
        Leave out the time in which the reference has several speakers.
    uem
        A UEM file or a folder of them, with the stretches to score. Otherwise all is scored.
    format
        A table for people, or JSON for programs.
    """
    report = score(reference, hypothesis, collar=collar, skip_overlap=skip_overlap, uem=uem)
    right = sum(s.reference_speakers == s.hypothesis_speakers for s in report.files.values())
    if format == "json":
        files = {name: _record(found) for name, found in report.files.items()}
        totals = {"count_right": right, "missing": report.missing, "files": files}
        emit(json.dumps(_record(report.pooled) | totals, indent=2, ensure_ascii=False) + "\n")
        return
    rows = [
        [*_row(name, found), f"{found.hypothesis_speakers} of {found.reference_speakers}"]
        for name, found in report.files.items()
    ]
    rows.append([*_row("pooled", report.pooled), f"{right}/{len(rows)} right"])
    emit_table(
        ["recording", "speech s", "missed", "false alarm", "confusion", "DER", "JER", "speakers"],
        rows,
    )


def _record(found: Score) -> dict[str, Any]:
    seconds = {f"{k}_seconds": round(v, 3) for k, v in list(asdict(found).items())[:4]}
    counts = {k: v for k, v in asdict(found).items() if k.endswith("speakers")}
    return {"der": round(found.der, 4), "jer": round(found.jer, 4), **seconds, **counts}


def _row(name: str, found: Score) -> list[str]:
    parts = (
        percent(part, found.speech) for part in (found.missed, found.false_alarm, found.confusion)
    )
    return [
        name,
        f"{found.speech:.1f}",
        *(f"{value:.2f}" for value in (*parts, found.der, found.jer)),
    ]
