"""`diarist score`"""

from __future__ import annotations

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from diarist.analysis.change_score import ChangeScore
from diarist.analysis.identification import TrackingScore
from diarist.analysis.score import Score, percent
from diarist.analysis.word_errors import WordScore
from diarist.api.scoring import (
    Report,
    score,
    score_changes,
    score_identification,
    score_words,
    with_words,
)
from diarist.api.scoring import disagreements as compare
from diarist.cli.console import format_table, write_out
from diarist.cli.disagreements import write_disagreements
from diarist.cli.options import Overwrite
from diarist.core.declarations import seconds
from diarist.core.errors import OptionError
from diarist.formats import choose_format
from diarist.formats.table import write_rows
from diarist.formats.tier_roles import TierChoice
from diarist.runtime.files import walk

Record = dict[str, float]

_SUFFIXES = {"table": ".txt", "json": ".json", "csv": ".csv", "tsv": ".tsv"}


def command(
    reference: Path,
    hypothesis: Path,
    /,
    *,
    metric: Literal["der", "identification", "changes", "wer"] = "der",
    collar: str = "0",
    skip_overlap: bool = False,
    uem: Path | None = None,
    known: Path | None = None,
    tolerance: str | None = None,
    tiers: list[str] | None = None,
    disagreements: bool = False,
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    format: str | None = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare results with references, or two people's labels. Rates are in percent.

    Example: `diarist score references/ results/ --collar 0.25`

    Parameters
    ----------
    reference
        A file of turns, or a folder of them.
    hypothesis
        The same for the results. Recordings are paired by name, unless each side is one.
    metric
        Diarization error, the same with labels compared as they are, change detection, or
        WER and cpWER. Against an STM, der gives those too if the hypothesis has words.
    collar
        Seconds to forgive on each side of every reference boundary.
    skip_overlap
        Leave out the time in which the reference has several speakers.
    uem
        A UEM file or a folder of them, with the stretches to score. Otherwise all is scored.
    known
        For identification: everybody not in this folder, and all silence, counts as Other.
    tolerance
        For changes: how many seconds off a change may be. The default is 0.5.
    tiers
        The tiers of a TextGrid or an ELAN file that are speakers, as in Ana,Ben or 'P*'.
    disagreements
        In place of the scores, list the stretches in which the two sides differ.
    output
        The file to write; its suffix picks the format. Otherwise a table is printed.
    format
        table, json, csv or tsv, and for disagreements also TextGrid or eaf.
    """
    if (known and metric != "identification") or (
        metric == "changes" and (seconds(collar, "collar") or skip_overlap or uem)
    ):
        raise OptionError(
            "--known goes only with --metric identification, and changes take only --tolerance"
        )
    if tolerance and metric != "changes":
        raise OptionError("--tolerance goes only with --metric changes")
    if metric == "wer" and (seconds(collar, "collar") or skip_overlap):
        raise OptionError("words are scored without a collar, and in overlap too")
    region: dict[str, Any] = {
        "collar": collar,
        "skip_overlap": skip_overlap,
        "uem": uem,
        "tiers": tiers,
    }
    place = None if output == "-" else output
    if overwrite and not place:
        raise OptionError("--overwrite goes with -o")
    sides = [side for side in (reference, hypothesis, uem) if side]
    read = [path for side in sides for path in (walk(side) if side.is_dir() else [side])]
    if disagreements:
        if known or metric in ("changes", "wer"):
            raise OptionError("--disagreements compares turns, and takes no --known")
        compared = compare(reference, hypothesis, by_name=metric == "identification", **region)
        write_disagreements(compared, place, format, read, overwrite=overwrite)
        return
    path = Path(place) if place else None
    format = choose_format(path, format, _SUFFIXES)
    report: Report[Any]
    if metric == "changes":
        report = score_changes(reference, hypothesis, tolerance=tolerance or 0.5, tiers=tiers)
    elif metric == "wer":
        report = score_words(reference, hypothesis, uem=uem, tiers=tiers)
    elif known:
        report = score_identification(reference, hypothesis, known, **region)
    else:
        report = score(reference, hypothesis, by_name=metric == "identification", **region)

    files = {name: _record(found, metric) for name, found in report.files.items()}
    pooled = _record(report.pooled, metric)
    if metric == "der":
        pooled["count_right"] = sum(
            r["reference_speakers"] == r["hypothesis_speakers"] for r in files.values()
        )
    if metric == "der" and _both_have_words(reference, hypothesis, TierChoice(tiers)):
        words = score_words(reference, hypothesis, uem=uem, tiers=tiers)
        for name, record in [*files.items(), (None, pooled)]:
            found = words.pooled if name is None else words.files.get(name, WordScore())
            record |= {"wer": round(found.wer, 4), "cpwer": round(found.cpwer, 4)}
    write_out(_dumps(files, pooled, report.missing, format), path, read, overwrite=overwrite)


def _dumps(files: dict[str, Record], pooled: Record, missing: tuple[str, ...], format: str) -> str:
    if format == "json":
        document = {**pooled, "missing": missing, "files": files}
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    records = [*files.items(), ("pooled", pooled)]
    if format != "table":
        keys = [key for key in pooled if key != "count_right"]
        cells = ([name, *map(record.get, keys)] for name, record in records)
        return write_rows([["recording", *keys], *cells], "," if format == "csv" else "\t")
    keys = [
        key
        for key in pooled
        if key != "count_right"
        and not key.startswith("cp_")
        and (key == "speech_seconds" or not key.endswith("_seconds"))
    ]
    rows = [
        [name, *(f"{r[key]:.2f}" if isinstance(r[key], float) else r[key] for key in keys)]
        for name, r in records
    ]
    return format_table(
        ["recording", *(_HEADINGS.get(key, key.replace("_", " ")) for key in keys)], rows
    )


def _both_have_words(reference: Path, hypothesis: Path, tiers: TierChoice) -> bool:
    files = walk(reference) if reference.is_dir() else [reference]
    if not any(path.suffix.lower() == ".stm" for path in files) or not find_spec("meeteval"):
        return False
    guesses = [guess for guess in with_words(hypothesis, tiers).values() if guess]
    has_words = any(truth.segments for truth in with_words(reference, tiers).values())
    return has_words and bool(guesses) and all(guess.segments for guess in guesses)


_HEADINGS = {"wer": "WER", "cpwer": "cpWER", "reference_words": "words"}
_HEADINGS |= {"der": "DER", "jer": "JER", "f1": "F1", "speech_seconds": "speech s"}
_HEADINGS |= {"reference_speakers": "speakers", "hypothesis_speakers": "found"}


def _record(found: Score | TrackingScore | ChangeScore | WordScore, metric: str) -> Record:
    if isinstance(found, WordScore):
        record = {"wer": found.wer, "cpwer": found.cpwer} | vars(found)
    elif isinstance(found, ChangeScore):
        record = {
            key: getattr(found, key) for key in ("f1", "detection_rate", "false_alarm_rate")
        } | vars(found)
    elif isinstance(found, TrackingScore):
        record = {
            "identification_error": found.error,
            "misnamed": percent(found.misnamed, found.speech),
        }
        record |= {f"{key}_seconds": seconds for key, seconds in vars(found).items()}
    else:
        parts = {
            "missed": found.missed,
            "false_alarm": found.false_alarm,
            "confusion": found.confusion,
        }
        record = {"der" if metric == "der" else "identification_error": found.der}
        record |= {key: percent(seconds, found.speech) for key, seconds in parts.items()} | {
            "jer": found.jer
        }
        record |= {
            f"{key}_seconds": seconds for key, seconds in {"speech": found.speech, **parts}.items()
        }
        record |= {key: count for key, count in vars(found).items() if key.endswith("speakers")}
        record["kappa"] = found.kappa
    return {key: round(value, 4) for key, value in record.items()}
