"""Score results against references."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from diarist.analysis import change_score
from diarist.analysis.change_score import ChangeScore, change_times
from diarist.analysis.identification import TrackingScore, score_tracking
from diarist.analysis.score import Score, score_recording
from diarist.api.results import Results, by_file_id, files_in, gather
from diarist.core.errors import FormatError
from diarist.core.options import check_seconds
from diarist.core.records import Change
from diarist.core.spans import Span
from diarist.core.units import Seconds
from diarist.formats import changes, events
from diarist.formats.fields import naming
from diarist.formats.rttm import as_field, read_uem
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike, read_text

logger = logging.getLogger(__name__)

Uem: TypeAlias = Mapping[str, Sequence[Span]] | PathLike
Scored = TypeVar("Scored", Score, TrackingScore, ChangeScore)


@dataclass(frozen=True)
class Report(Generic[Scored]):
    files: dict[str, Scored]
    missing: tuple[str, ...]
    """Recordings with no hypothesis, which count as all missed."""

    @property
    def pooled(self) -> Scored:
        return reduce(add, self.files.values())


def _missing(
    reference: Results, references: Mapping[str, Any], hypotheses: Mapping[str, Any]
) -> tuple[str, ...]:
    if not references:
        raise FormatError(f"{reference}: there are no references in it")
    if missing := tuple(name for name in references if name not in hypotheses):
        logger.warning("no hypothesis, so all missed: %s", ", ".join(missing))
    if extra := [
        name for name, found in hypotheses.items() if name not in references and len(found)
    ]:
        logger.warning("no reference, so not scored: %s", ", ".join(extra))
    return missing


def _read_uem(path: Path) -> Iterable[tuple[str, Sequence[Span]]]:
    text = read_text(path)
    with naming(path):
        return read_uem(text).items()


def _cases(
    reference: Results, hypothesis: Results, uem: Uem | None
) -> tuple[dict[str, tuple[Diarization, Diarization, Sequence[Span] | None]], tuple[str, ...]]:
    """Each reference with its hypothesis and its stretches to score."""
    references, hypotheses = gather(reference), gather(hypothesis)
    if isinstance(reference, Diarization) and isinstance(hypothesis, Diarization):
        hypotheses = dict.fromkeys(references, hypothesis)
    if uem is None or isinstance(uem, Mapping):
        spans = {as_field(name): own for name, own in (uem or {}).items()}
    else:
        spans = by_file_id(files_in(Path(uem), [".uem"]), _read_uem)
    if uem is not None and references and not spans.keys() & references.keys():
        raise FormatError(f"{uem}: the UEM names none of the reference's recordings")
    cases = {
        name: (truth, hypotheses.get(name, Diarization()), spans.get(name))
        for name, truth in references.items()
    }
    return cases, _missing(reference, references, hypotheses)


def _as_fields(result: Diarization) -> Diarization:
    """Names as RTTM spells them, so that "Ana Lu" and "Ana_Lu" agree."""
    names = {name: as_field(name) for name in result.speakers}
    return result.replace(turns=(replace(turn, speaker=names[turn.speaker]) for turn in result))


def score(
    reference: Results,
    hypothesis: Results,
    *,
    collar: Seconds = 0,
    skip_overlap: bool = False,
    uem: Uem | None = None,
    by_name: bool = False,
) -> Report[Score]:
    """Each side is a result, several results, a file or a folder; recordings pair by name.

    With `by_name`, labels are compared as they are, with no mapping.

    >>> from diarist import Turn
    >>> truth, guess = Diarization([Turn(0, 10, "Ana")]), Diarization([Turn(1, 10, "SPEAKER_00")])
    >>> score(truth, guess).pooled.der
    10.0
    """
    cases, missing = _cases(reference, hypothesis, uem)
    files = {}
    for name, (truth, guess, spans) in cases.items():
        pair = (_as_fields(truth), _as_fields(guess)) if by_name else (truth, guess)
        files[name] = score_recording(
            *pair, collar=collar, skip_overlap=skip_overlap, uem=spans, by_name=by_name
        )
    return Report(files, missing)


def score_identification(
    reference: Results,
    hypothesis: Results,
    known: PathLike | Iterable[str],
    *,
    collar: Seconds = 0,
    skip_overlap: bool = False,
    uem: Uem | None = None,
) -> Report[TrackingScore]:
    """The tracking paper's error. `known` is a folder of known speakers, or their names."""
    if isinstance(known, str) or not isinstance(known, Iterable):
        from diarist.speakers.known import KnownFolder

        known = KnownFolder(known).clips()
    names = set(map(as_field, known))
    cases, missing = _cases(reference, hypothesis, uem)
    files = {
        name: score_tracking(
            _as_fields(truth),
            _as_fields(guess),
            names,
            collar=collar,
            skip_overlap=skip_overlap,
            uem=spans,
        )
        for name, (truth, guess, spans) in cases.items()
    }
    return Report(files, missing)


def score_changes(
    reference: Results,
    hypothesis: Mapping[str, Iterable[Change]] | PathLike,
    *,
    tolerance: Seconds = 0.5,
) -> Report[ChangeScore]:
    """The hypothesis is each recording's changes, or files of changes or of turns."""
    check_seconds(tolerance=tolerance)
    references = gather(
        reference, lambda path: list(map(Diarization.of, events.load_with_events(path)))
    )
    if isinstance(hypothesis, Mapping):
        found = {
            as_field(name): [change.time for change in own] for name, own in hypothesis.items()
        }
    else:

        def read(path: Path) -> Iterable[tuple[str, list[Seconds]]]:
            if (listed := changes.load(path)) is not None:
                return listed.items()
            return ((result.name, change_times(result)) for result in events.load_with_events(path))

        found = by_file_id(files_in(Path(hypothesis), [".rttm", *changes.SUFFIXES.values()]), read)
        if len(references) == len(found) == 1 and Path(hypothesis).is_file():
            found = dict.fromkeys(references, *found.values())
    files = {
        name: change_score.score_changes(change_times(truth), found.get(name, []), tolerance)
        for name, truth in references.items()
    }
    return Report(files, _missing(reference, references, found))
