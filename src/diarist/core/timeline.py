"""One recording's turns, events and words, and their algebra. It knows no file format."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from diarist.core.embeddings import Embeddings
from diarist.core.errors import OptionError
from diarist.core.records import Event, Note, Turn
from diarist.core.spans import MAX_SECONDS, Span, check_span, join_spans, length
from diarist.core.units import Seconds
from diarist.core.words import Segment, Word, join_texts


@dataclass(frozen=True)
class Timeline:
    """The turns of one recording, in order of time. Every method returns a new result.

    >>> talk = Timeline([Turn(0, 4, "SPEAKER_00"), Turn(3, 6, "SPEAKER_01")])
    >>> [(t.start, t.end, t.speaker) for t in talk.rename({"SPEAKER_00": "Ana"}).exclusive()]
    [(0, 4, 'Ana'), (4, 6, 'SPEAKER_01')]
    """

    turns: tuple[Turn, ...]
    events: tuple[Event, ...]
    name: str
    start: Seconds
    """Where the analysed stretch begins in the file."""
    duration: Seconds
    """The length of the analysed stretch."""
    method: str | None
    models: tuple[str, ...]
    segments: tuple[Segment, ...]
    """What was said, if the recording was transcribed."""
    language: str | None
    embeddings: Embeddings = field(compare=False)
    """Each speaker's voice as a unit vector, where it is known."""
    notes: tuple[Note, ...]
    media: Path | None = field(compare=False)
    """The recording's file, where it is known. Only ELAN's format stores it."""
    _match_scores: tuple[tuple[str, float], ...] = field(repr=False)

    def __init__(
        self,
        turns: Iterable[Turn] = (),
        events: Iterable[Event] = (),
        *,
        name: str = "recording",
        start: Seconds = 0,
        duration: Seconds | None = None,
        method: str | None = None,
        models: Iterable[str] = (),
        match_scores: Mapping[str, float] | None = None,
        segments: Iterable[Segment] = (),
        language: str | None = None,
        embeddings: Mapping[str, Iterable[float]] | None = None,
        notes: Iterable[Note] = (),
        media: Path | None = None,
    ) -> None:
        turns = tuple(sorted(turns, key=lambda turn: (turn.start, turn.end, turn.speaker)))
        events = tuple(sorted(events))
        last = max([start, *(turn.end for turn in turns), *(event.end for event in events)])
        speakers = dict.fromkeys(turn.speaker for turn in turns)
        vars(self).update(
            turns=turns,
            events=events,
            name=name,
            start=start,
            duration=round(max(duration or 0, last - start), 6),
            method=method,
            models=tuple(models),
            segments=tuple(segments),
            language=language,
            embeddings=Embeddings(embeddings or {}, speakers),
            notes=tuple(sorted(notes)),
            media=media,
            _match_scores=tuple(
                sorted(i for i in (match_scores or {}).items() if i[0] in speakers)
            ),
        )

    @classmethod
    def of(cls, timeline: Timeline) -> Self:
        """The same content as this class."""
        copy = cls.__new__(cls)
        vars(copy).update(vars(timeline))
        return copy

    def replace(self, **changes: Any) -> Self:
        """A copy with some of the constructor's arguments changed."""
        arguments = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return type(self)(**{**arguments, "match_scores": self.match_scores, **changes})

    def __iter__(self) -> Iterator[Turn]:
        return iter(self.turns)

    def __len__(self) -> int:
        return len(self.turns)

    def __repr__(self) -> str:
        counts = f"{len(self.speakers)} speakers, {len(self)} turns, {self.duration:.1f} s"
        return f"<{type(self).__name__} {self.name!r}: {counts}>"

    @property
    def end(self) -> Seconds:
        return self.start + self.duration

    @property
    def speakers(self) -> tuple[str, ...]:
        """In order of first turn."""
        return tuple(dict.fromkeys(turn.speaker for turn in self))

    @property
    def words(self) -> list[Word]:
        return [word for segment in self.segments for word in segment.words]

    @property
    def match_scores(self) -> dict[str, float]:
        """For each speaker named from known voices, how close the match was."""
        return dict(self._match_scores)

    def by_speaker(self) -> dict[str, list[Turn]]:
        groups: dict[str, list[Turn]] = defaultdict(list)
        for turn in self:
            groups[turn.speaker].append(turn)
        return dict(groups)

    def spans(self) -> dict[str, list[Span]]:
        """When each speaker talks, with turns that touch or overlap made one."""
        groups = self.by_speaker().items()
        return {name: join_spans((t.start, t.end) for t in turns) for name, turns in groups}

    def talk_time(self) -> dict[str, Seconds]:
        return {name: length(spans) for name, spans in self.spans().items()}

    def timed_words(self) -> dict[str | None, list[tuple[Span, Word]]]:
        """Each speaker's words in order of their middles, with a time estimated where none is."""
        groups = defaultdict(list)
        for segment in self.segments:
            for span, word in zip(segment.word_spans(), segment.words, strict=True):
                groups[word.speaker or segment.speaker].append((span, word))
        return {name: sorted(own, key=lambda item: sum(item[0])) for name, own in groups.items()}

    def texts(self, turns: Iterable[Turn]) -> list[str]:
        """For each turn, its speaker's words whose middles lie in it."""
        words, texts = self.timed_words(), []
        for turn in turns:
            if not (own := words.get(turn.speaker)):
                texts.append("")
                continue
            first, stop = (
                bisect_left(own, 2 * time, key=lambda item: sum(item[0]))
                for time in (turn.start, turn.end)
            )
            texts.append(join_texts(word.text for _, word in own[first:stop]).strip())
        return texts

    def crop(self, start: Seconds = 0, end: Seconds = math.inf) -> Self:
        """What lies between two times, which stay those of the file."""
        check_span(start, min(end, MAX_SECONDS))
        segments = [part for segment in self.segments if (part := segment.crop(start, end))]
        start = max(start, self.start)
        end = max(start, min(end, self.end))
        turns = (t for t in self if t.end > start and t.start < end)
        events = (e for e in self.events if e.end > start and e.start < end)
        return self.replace(
            turns=(t.between(max(t.start, start), min(t.end, end)) for t in turns),
            events=(Event(max(e.start, start), min(e.end, end), e.kind) for e in events),
            start=start,
            duration=end - start,
            segments=segments,
            notes=(note for note in self.notes if note.end > start and note.start < end),
        )

    def rename(self, names: Mapping[str, str]) -> Self:
        """Giving two speakers one name merges them."""
        if unknown := names.keys() - set(self.speakers):
            raise OptionError(f"{self.name} has no speaker {min(unknown)!r}")
        renamed = self.replace(
            turns=(replace(t, speaker=names.get(t.speaker, t.speaker)) for t in self),
            match_scores={names.get(name, name): score for name, score in self._match_scores},
            segments=(segment.rename(names) for segment in self.segments),
            embeddings=self.embeddings.rename(names, self.talk_time()),
        )
        return renamed.bridge(0) if len(renamed.speakers) < len(self.speakers) else renamed

    def bridge(self, max_pause: Seconds) -> Self:
        """Join each speaker's turns that are at most `max_pause` apart."""
        joined: list[Turn] = []
        for turns in self.by_speaker().values():
            group, end = [turns[0]], turns[0].end
            for turn in turns[1:]:
                if turn.start - end > max_pause + 1e-9:
                    joined.append(_as_one(group))
                    group = []
                group.append(turn)
                end = max(end, turn.end)
            joined.append(_as_one(group))
        return self.replace(turns=joined)

    def exclusive(self) -> Self:
        """One speaker at a time: in an overlap, whoever began first keeps the floor."""
        turns, floor_free = [], 0.0
        for turn in sorted(self, key=lambda turn: (turn.start, -turn.end)):
            if turn.end > max(turn.start, floor_free):
                turns.append(turn.between(max(turn.start, floor_free), turn.end))
                floor_free = turn.end
        return self.replace(turns=turns)

    def overlaps(self) -> list[Span]:
        """Where two or more speakers talk at once."""
        found, latest_end = [], 0.0
        for start, end in sorted(span for spans in self.spans().values() for span in spans):
            if start < min(end, latest_end):
                found.append((start, min(end, latest_end)))
            latest_end = max(latest_end, end)
        return join_spans(found)


def _as_one(turns: list[Turn]) -> Turn:
    if len(turns) == 1:
        return turns[0]
    rated = [(t.confidence, t.duration) for t in turns if t.confidence is not None]
    seconds = sum(duration for _, duration in rated)
    confidence = round(sum(c * duration for c, duration in rated) / seconds, 3) if seconds else None
    channel = turns[0].channel if len({t.channel for t in turns}) == 1 else None
    return Turn(turns[0].start, max(t.end for t in turns), turns[0].speaker, confidence, channel)
