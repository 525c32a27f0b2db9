"""Put new turns or new words into a draft, and keep what a person has made of it."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from diarist.analysis.attribute import assign_speakers
from diarist.cluster.matching import best_pairs
from diarist.core.spans import Span, join_spans, length, subtract, touching
from diarist.core.words import Segment
from diarist.page.draft import Draft, Paragraph, Speaker, draft_with, result_of
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript

_UNNAMED = re.compile(r"(SPEAKER_|Speaker )\d+")
_NAMED_WEIGHT = 1000  # where two speakers become one, a typed name outlives a number


def _shared_seconds(ours: list[Span], theirs: list[Span]) -> float:
    return length(ours) - length(subtract(ours, theirs))


def _heirs(old: Diarization, draft: Draft, found: Diarization) -> dict[str, Speaker]:
    """The draft's speaker that each new label continues, if any."""
    if not (draft.speakers and found.speakers):
        return {}
    before, after = old.spans(), found.spans()
    shared = np.zeros((len(after), len(draft.speakers)))
    for row, spans in enumerate(after.values()):
        for column, speaker in enumerate(draft.speakers):
            shared[row, column] = _shared_seconds(spans, before.get(speaker.name, []))
    # A name counts for more only with the label that has most of that person's speech.
    named = [not _UNNAMED.fullmatch(speaker.name) for speaker in draft.speakers]
    favoured = named & (shared == shared.max(axis=0))
    rows, columns = best_pairs(np.where(favoured, _NAMED_WEIGHT * shared, shared))
    return {found.speakers[r]: draft.speakers[c] for r, c in zip(rows, columns, strict=True)}


def _attributed(words: tuple[Segment, ...], turns: Diarization) -> tuple[Segment, ...]:
    """Cropped, or a transcript that is only begun would be refused as another recording's."""
    last = max((segment.end for segment in words), default=0)
    return assign_speakers(Transcript(words, turns.name), turns.crop(0, last + 1)).segments


def _covered(draft: Draft, paragraphs: list[Paragraph]) -> dict[str, list[Span]]:
    return {
        speaker.id: join_spans((p.start, p.end) for p in paragraphs if p.speaker == speaker.id)
        for speaker in draft.speakers
    }


def _with_blanks(draft: Draft) -> Draft:
    """Somebody who types the words still needs a paragraph for each turn that has none."""
    covered = _covered(draft, draft.paragraphs)
    blanks = [
        Paragraph(turn.id, turn.speaker, turn.start, turn.end, [])
        for turn in draft.turns
        if not touching(covered[turn.speaker], turn.start, turn.end)
    ]
    return replace(draft, paragraphs=draft.paragraphs + blanks)


def with_turns(draft: Draft, found: Diarization, prefix: str) -> Draft:
    """The turns of `found`, with the draft's words and names. New ids begin with `prefix`."""
    old = result_of(draft, found)
    heirs = _heirs(old, draft, found)
    taken = {speaker.name for speaker in heirs.values()}
    # Somebody recognised by their voice has that name, unless they were given another.
    for label, heir in heirs.items():
        if label in found.match_scores and label not in taken and _UNNAMED.fullmatch(heir.name):
            heirs[label] = replace(heir, name=label)
    numbered = (name for n in count(1) if (name := f"Speaker {n}") not in taken)
    orders = count(max((speaker.order for speaker in heirs.values()), default=-1) + 1)
    for label in found.speakers:
        if label not in heirs:
            name = label if label in found.match_scores and label not in taken else next(numbered)
            order = next(orders)
            heirs[label] = Speaker(f"{prefix}s{order}", name, order)
    words = _attributed(old.segments, found)
    breaks = {b.start for a, b in pairwise(old.segments) if a.speaker == b.speaker}
    speakers = sorted(heirs.values(), key=lambda speaker: speaker.order)
    ids = {label: speaker.id for label, speaker in heirs.items()}
    made = draft_with(found.replace(segments=words), speakers, ids, prefix, breaks)
    return _with_blanks(made) if words and not all(p.words for p in draft.paragraphs) else made


def with_words(draft: Draft, heard: Diarization, began: Draft, prefix: str) -> Draft:
    """The words of `heard`, which was transcribed from `began`, except where some were typed."""
    now, ids = result_of(draft, heard), {speaker.name: speaker.id for speaker in began.speakers}
    words = heard.segments
    if draft.turns != began.turns:
        words = _attributed(words, now)
        ids = {speaker.name: speaker.id for speaker in draft.speakers}
    typed = [paragraph for paragraph in draft.paragraphs if paragraph.words]
    covered = _covered(draft, typed)

    def is_free(segment: Segment) -> bool:
        middle = (segment.start + segment.end) / 2
        return not touching(covered[ids[segment.speaker or ""]], middle, middle)

    fresh = list(filter(is_free, words))
    made = draft_with(heard.replace(turns=(), segments=fresh), draft.speakers, ids, prefix)
    return replace(draft, paragraphs=[*typed, *made.paragraphs]) if made.paragraphs else draft
