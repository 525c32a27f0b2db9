"""Load results, and score them against references."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from diarist import formats
from diarist.analysis.score import Score, score_recording
from diarist.errors import FormatError
from diarist.files import PathLike, read_text
from diarist.formats.fields import naming
from diarist.formats.rttm import as_field, read_uem
from diarist.timeline import Diarization, Span
from diarist.units import Seconds

logger = logging.getLogger(__name__)

Results: TypeAlias = Diarization | Iterable[Diarization] | PathLike
Uem: TypeAlias = Mapping[str, Sequence[Span]] | PathLike


@dataclass(frozen=True)
class Report:
    files: dict[str, Score]
    missing: tuple[str, ...]
    """Recordings with no hypothesis, which count as all missed."""

    @property
    def pooled(self) -> Score:
        return sum(self.files.values(), Score())

    @property
    def der(self) -> float:
        return self.pooled.der


def _files_in(folder: Path, suffixes: Iterable[str]) -> list[Path]:
    """Those of the first suffix that has any: a folder may hold each result in several formats."""
    paths = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    for suffix in suffixes:
        if found := [path for path in paths if path.suffix.lower() == suffix.lower()]:
            return found
    return []


def gather(results: Results) -> dict[str, Diarization]:
    """Recordings by their RTTM file id."""
    if isinstance(results, Diarization):
        results = [results]
    if isinstance(results, Iterable) and not isinstance(results, str):
        found = [(result.name, result) for result in results]
    else:
        path = Path(results)
        paths = (
            _files_in(path, (f.suffix for f in formats.FORMATS.values()))
            if path.is_dir()
            else [path]
        )
        found = [(str(file), result) for file in paths for result in formats.load_all(file)]
    gathered: dict[str, Diarization] = {}
    origins: dict[str, str] = {}
    for origin, result in found:
        if (name := as_field(result.name)) in gathered:
            raise FormatError(f"{origin}: the recording {name} is also in {origins[name]}")
        gathered[name], origins[name] = result, origin
    return gathered


def _scored_spans(uem: Uem) -> dict[str, Sequence[Span]]:
    if isinstance(uem, Mapping):
        return {as_field(name): spans for name, spans in uem.items()}
    spans: dict[str, Sequence[Span]] = {}
    for path in _files_in(Path(uem), [".uem"]) if Path(uem).is_dir() else [Path(uem)]:
        text = read_text(path)
        with naming(path):
            spans.update(read_uem(text))
    return spans


def pair_up(
    reference: Results, hypothesis: Results
) -> tuple[dict[str, tuple[Diarization, Diarization]], tuple[str, ...]]:
    """Each reference with its hypothesis, and the names of those that have none."""
    references, hypotheses = gather(reference), gather(hypothesis)
    if isinstance(reference, Diarization) and isinstance(hypothesis, Diarization):
        hypotheses = dict.fromkeys(references, hypothesis)
    if not references:
        raise FormatError(f"{reference}: there are no references in it")
    missing = tuple(name for name in references if name not in hypotheses)
    if missing:
        logger.warning("no hypothesis, so all missed: %s", ", ".join(missing))
    if extra := [
        name for name, found in hypotheses.items() if name not in references and len(found)
    ]:
        logger.warning("no reference, so not scored: %s", ", ".join(extra))
    return {
        name: (truth, hypotheses.get(name, Diarization())) for name, truth in references.items()
    }, missing


def score(
    reference: Results,
    hypothesis: Results,
    *,
    collar: Seconds = 0,
    skip_overlap: bool = False,
    uem: Uem | None = None,
) -> Report:
    """Each side is a result, several results, a file or a folder; recordings pair by name.

    >>> from diarist import Turn
    >>> score(Diarization([Turn(0, 10, "Ana")]), Diarization([Turn(1, 10, "SPEAKER_00")])).der
    10.0
    """
    pairs, missing = pair_up(reference, hypothesis)
    spans = {} if uem is None else _scored_spans(uem)
    if uem is not None and not spans.keys() & pairs.keys():
        raise FormatError(f"{uem}: the UEM names none of the reference's recordings")
    files = {
        name: score_recording(*pair, collar=collar, skip_overlap=skip_overlap, uem=spans.get(name))
        for name, pair in pairs.items()
    }
    return Report(files, missing)
