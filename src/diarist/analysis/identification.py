"""The tracking paper's error: the share of a whole recording that has the wrong name."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from diarist.analysis.score import Pieces, Totals, percent, scored_seconds
from diarist.core.spans import Span
from diarist.core.units import Seconds
from diarist.results.diarization import Diarization


@dataclass(frozen=True)
class TrackingScore(Totals):
    duration: Seconds = 0
    wrong: Seconds = 0
    misnamed: Seconds = 0
    """The part of `wrong` in which somebody speaks and a name is given that is not theirs."""
    speech: Seconds = 0

    @property
    def error(self) -> float:
        """In percent."""
        return percent(self.wrong, self.duration)


def score_tracking(
    reference: Diarization,
    hypothesis: Diarization,
    known: Collection[str],
    *,
    collar: Seconds = 0,
    skip_overlap: bool = False,
    uem: Sequence[Span] | None = None,
) -> TrackingScore:
    """Silence and strangers are alike `Other`, so a moment is right if its known names agree."""
    truth, guess = reference.spans(), hypothesis.spans()
    uem = uem or [(max(reference.start, hypothesis.start), max(reference.end, hypothesis.end))]
    pieces = Pieces.cutting(reference, hypothesis, collar, uem)
    names = [name for name in known if name in truth or name in guess]
    said, heard = (
        pieces.activity({name: side.get(name, []) for name in names}) for side in (truth, guess)
    )
    talking = pieces.activity(truth).sum(axis=0)
    _, scored = scored_seconds(pieces, reference, talking, collar, skip_overlap, uem)
    differs, invented = abs(heard - said).sum(axis=0) > 0, (heard > said).sum(axis=0) > 0
    masks = (differs | True, differs, invented & (talking > 0), talking > 0)
    return TrackingScore(*(float(scored @ mask) for mask in masks))
