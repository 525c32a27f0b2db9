"""Score results against references."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from diarist.analysis import change_score, word_errors
from diarist.analysis.agreement import Disagreement, find_disagreements
from diarist.analysis.change_score import ChangeScore, change_times
from diarist.analysis.identification import TrackingScore, score_tracking
from diarist.analysis.score import Alignment, Score, score_alignment
from diarist.analysis.word_errors import WordScore
from diarist.api.results import Results, by_identity, gather, is_one, paired_names, read_under
from diarist.core.declarations import Time, public, seconds
from diarist.core.errors import FormatError
from diarist.core.records import Change
from diarist.core.spans import Span
from diarist.core.units import Seconds
from diarist.formats import changes, conversion, events
from diarist.formats.fields import naming
from diarist.formats.rttm import as_field, read_uem
from diarist.formats.tier_roles import TierChoice
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript
from diarist.runtime.files import PathLike, read_text

logger = logging.getLogger(__name__)

Uem: TypeAlias = Mapping[str, Sequence[Span]] | PathLike
Tiers: TypeAlias = str | Collection[str] | None
Found = TypeVar("Found", bound=Sized)
Scored = TypeVar("Scored", Score, TrackingScore, ChangeScore, WordScore)

_WORD_SUFFIXES = (".stm", ".json", ".srt", ".vtt", ".csv", ".TextGrid", ".eaf", ".ctm")


@dataclass(frozen=True)
class Report(Generic[Scored]):
    files: dict[str, Scored]
    missing: tuple[str, ...]
    """Recordings with no hypothesis, which count as all missed."""

    @property
    def pooled(self) -> Scored:
        return reduce(add, self.files.values())


def _matched(
    reference: Results,
    references: Mapping[str, Any],
    hypothesis: object,
    hypotheses: Mapping[str, Found],
) -> tuple[dict[str, Found], tuple[str, ...]]:
    """The hypotheses under their references' names, and the references that have none."""
    if not references:
        raise FormatError(f"{reference}: there are no references in it")
    if is_one(reference, references) and is_one(hypothesis, hypotheses):
        return dict.fromkeys(references, *hypotheses.values()), ()
    pairs = paired_names(references, hypotheses)
    if missing := tuple(name for name in references if name not in pairs):
        logger.warning("no hypothesis, so all missed: %s", ", ".join(missing))
    used = set(pairs.values())
    if extra := [name for name, found in hypotheses.items() if name not in used and len(found)]:
        logger.warning("no reference, so not scored: %s", ", ".join(extra))
    return {name: hypotheses[other] for name, other in pairs.items()}, missing


def _read_uem(path: Path) -> Iterable[tuple[str, Sequence[Span]]]:
    text = read_text(path)
    with naming(path):
        return read_uem(text).items()


def _cases(
    reference: Results,
    hypothesis: Results,
    uem: Uem | None,
    tiers: Tiers,
    find: Callable[[Results, TierChoice], dict[str, Diarization]] = gather,
) -> tuple[dict[str, tuple[Diarization, Diarization, Sequence[Span] | None]], tuple[str, ...]]:
    """Each reference with its hypothesis and its stretches to score."""
    with TierChoice(tiers) as choice:
        references, offered = find(reference, choice), find(hypothesis, choice)
    hypotheses, missing = _matched(reference, references, hypothesis, offered)
    if uem is None or isinstance(uem, Mapping):
        spans = {as_field(name): own for name, own in (uem or {}).items()}
    else:
        spans = by_identity(read_under(Path(uem), _read_uem, [".uem"]))
    spans = {name: spans[other] for name, other in paired_names(references, spans).items()}
    if uem is not None and not spans:
        raise FormatError(f"{uem}: the UEM names none of the reference's recordings")
    cases = {
        name: (truth, hypotheses.get(name, Diarization()), spans.get(name))
        for name, truth in references.items()
    }
    return cases, missing


def _as_fields(result: Diarization) -> Diarization:
    """Names as RTTM spells them, so that "Ana Lu" and "Ana_Lu" agree."""
    names = {name: as_field(name) for name in result.speakers}
    return result.replace(turns=(replace(turn, speaker=names[turn.speaker]) for turn in result))


def _aligned(
    truth: Diarization,
    guess: Diarization,
    spans: Sequence[Span] | None,
    collar: Time,
    skip_overlap: bool,
    by_name: bool,
) -> Alignment:
    if by_name:
        truth, guess = _as_fields(truth), _as_fields(guess)
    return Alignment(
        truth,
        guess,
        collar=seconds(collar, "collar"),
        skip_overlap=skip_overlap,
        uem=spans,
        by_name=by_name,
    )


@public
def score(
    reference: Results,
    hypothesis: Results,
    *,
    collar: Time = 0,
    skip_overlap: bool = False,
    uem: Uem | None = None,
    by_name: bool = False,
    tiers: Tiers = None,
) -> Report[Score]:
    """Each side is a result, several results, a file or a folder; recordings pair by name.

    With `by_name`, labels are compared as they are, with no mapping.

    >>> from diarist import Turn
    >>> truth, guess = Diarization([Turn(0, 10, "Ana")]), Diarization([Turn(1, 10, "SPEAKER_00")])
    >>> score(truth, guess).pooled.der
    10.0
    """
    cases, missing = _cases(reference, hypothesis, uem, tiers)
    files = {
        name: score_alignment(_aligned(*case, collar, skip_overlap, by_name))
        for name, case in cases.items()
    }
    return Report(files, missing)


class Comparison(NamedTuple):
    reference: Diarization
    hypothesis: Diarization
    disagreements: list[Disagreement]


@public
def disagreements(
    reference: Results,
    hypothesis: Results,
    *,
    collar: Time = 0,
    skip_overlap: bool = False,
    uem: Uem | None = None,
    by_name: bool = False,
    tiers: Tiers = None,
) -> dict[str, Comparison]:
    """For each recording, both labellings and where they differ. The options are those of `score`.

    >>> from diarist import Turn
    >>> mine, yours = Diarization([Turn(0, 10, "Ana")]), Diarization([Turn(1, 10, "A")])
    >>> disagreements(mine, yours)["recording"].disagreements
    [Disagreement(start=0.0, end=1.0, kind='missed', reference=('Ana',), hypothesis=())]
    """
    cases, _ = _cases(reference, hypothesis, uem, tiers)
    return {
        name: Comparison(
            *case[:2], find_disagreements(_aligned(*case, collar, skip_overlap, by_name))
        )
        for name, case in cases.items()
    }


@public
def score_identification(
    reference: Results,
    hypothesis: Results,
    known: PathLike | Iterable[str],
    *,
    collar: Time = 0,
    skip_overlap: bool = False,
    uem: Uem | None = None,
    tiers: Tiers = None,
) -> Report[TrackingScore]:
    """The tracking paper's error. `known` is a folder of known speakers, or their names."""
    if isinstance(known, str) or not isinstance(known, Iterable):
        from diarist.speakers.known import KnownFolder

        known = KnownFolder(known).clips()
    names = set(map(as_field, known))
    cases, missing = _cases(reference, hypothesis, uem, tiers)
    files = {
        name: score_tracking(
            _as_fields(truth),
            _as_fields(guess),
            names,
            collar=seconds(collar, "collar"),
            skip_overlap=skip_overlap,
            uem=spans,
        )
        for name, (truth, guess, spans) in cases.items()
    }
    return Report(files, missing)


def with_words(results: Results, tiers: TierChoice | None = None) -> dict[str, Diarization]:
    """As `gather`, but of a result in several formats it takes one that can hold words."""

    def read(path: Path, tiers: TierChoice | None) -> Iterable[tuple[str, Diarization]]:
        return ((found.name, Diarization.of(found)) for found in conversion.read_file(path, tiers))

    return gather(results, tiers, read, _WORD_SUFFIXES)


@public
def score_words(
    reference: Results,
    hypothesis: Results | Transcript,
    *,
    uem: Uem | None = None,
    tiers: Tiers = None,
) -> Report[WordScore]:
    """WER and cpWER, against a reference with words such as an STM. It needs `transcribe`."""
    if isinstance(hypothesis, Transcript):
        hypothesis = hypothesis.timeline()
    cases, missing = _cases(reference, hypothesis, uem, tiers, with_words)
    if not any(truth.segments for truth, _, _ in cases.values()):
        raise FormatError(f"{reference}: there are no words in it")
    if wordless := [name for name, (_, guess, _) in cases.items() if guess and not guess.segments]:
        raise FormatError(f"{hypothesis}: there are turns for {wordless[0]}, but no words")
    files = {
        name: word_errors.score_words(truth, guess, uem=spans)
        for name, (truth, guess, spans) in cases.items()
    }
    return Report(files, missing)


@public
def score_changes(
    reference: Results,
    hypothesis: Mapping[str, Iterable[Change]] | PathLike,
    *,
    tolerance: Time = 0.5,
    tiers: Tiers = None,
) -> Report[ChangeScore]:
    """The hypothesis is each recording's changes, or files of changes or of turns."""

    def read_turns(path: Path, tiers: TierChoice | None) -> Iterable[tuple[str, Diarization]]:
        return ((r.name, Diarization.of(r)) for r in events.load_with_events(path, tiers))

    def read_times(path: Path) -> Iterable[tuple[str, list[Seconds]]]:
        if (listed := changes.load(path)) is not None:
            return listed.items()
        return ((name, change_times(result)) for name, result in read_turns(path, choice))

    within = seconds(tolerance, "tolerance")
    with TierChoice(tiers) as choice:
        references = gather(reference, choice, read_turns)
        if isinstance(hypothesis, Mapping):
            offered = {as_field(name): [c.time for c in own] for name, own in hypothesis.items()}
        else:
            suffixes = [".rttm", *changes.SUFFIXES.values()]
            offered = by_identity(read_under(Path(hypothesis), read_times, suffixes))
    found, missing = _matched(reference, references, hypothesis, offered)
    files = {
        name: change_score.score_changes(change_times(truth), found.get(name, []), within)
        for name, truth in references.items()
    }
    return Report(files, missing)
