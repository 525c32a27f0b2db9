"""Cut words into subtitles that can be read: two short lines, one speaker, time enough."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from diarist.core.units import Seconds
from diarist.core.words import Segment, ends_sentence, space_between, split_words, spoken
from diarist.formats.fields import distinct, printable
from diarist.formats.transcripts.labels import as_label

# Broadcasters' usual limits.
LINE_COLUMNS = 42
_MAX_SECONDS, _GOOD_SECONDS, _MIN_SECONDS = 7, 1, 0.7
_LETTERS_A_SECOND = 17
_MAX_PAUSE_SECONDS = 1  # no word is shown much before it is said
_MAX_SHIFT_SECONDS = 0.5  # how far an edge may move to keep two cues apart
_MAX_NAME_COLUMNS = 34  # with its brackets and a number, a label still fits a line

# What it costs to end a cue or a line after a word. Only their order was chosen with care.
_SENTENCE, _SEGMENT, _CLAUSE, _BEFORE_LINK, _ANYWHERE, _AFTER_LINK = 0, 1, 1.2, 2.2, 3, 4.2
_EMPTY_CUE, _STRAY_WORDS, _UNEVEN_LINES = 3.5, 3, 4
_STRAY_COLUMNS = 14
_CLAUSE_ENDS = tuple(",;:\u2013\u2014\u3001\uff0c\uff1b\uff1a\u060c")
_CLOSING = ",.;:!?%»”)]…\u3001\u3002\uff0c\uff01\uff1f\uff09\u300d\u300f\u30fc"
_TITLES = {"Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St."}
# Words that lead into what follows. In other languages, the shortest words are taken for such.
_LINKS = {
    *("about", "and", "at", "because", "but", "by", "for", "from", "if", "in", "into", "on"),
    *("or", "so", "that", "to", "until", "when", "where", "which", "while", "who", "with"),
}
_ARTICLES = {"the", "our", "your", "their", "his"}


@dataclass(slots=True)
class Cue:
    start: Seconds
    end: Seconds
    speaker: str | None
    label: str
    lines: list[str]
    """The first has room for the label."""


@dataclass(slots=True)
class _Piece:
    """Text that no line may break."""

    text: str
    start: Seconds
    end: Seconds
    ends_segment: bool = False


def make_cues(segments: Iterable[Segment]) -> list[Cue]:
    """In order of time. Two are shown at once only while two people talk at once."""
    segments = list(spoken(segments))
    names = distinct((segment.speaker for segment in segments if segment.speaker), _short_name)
    cues: list[Cue] = []
    for speaker, own in groupby(segments, lambda segment: segment.speaker):
        label = as_label(names[speaker]) if speaker else ""
        cues += _Passage(_pieces(own), speaker, label).cues()
    cues.sort(key=lambda cue: cue.start)
    _give_time_to_read(cues)
    return cues


@lru_cache(4096)
def _columns(text: str) -> int:
    """Chinese, Japanese and Korean characters take two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def _short_name(name: str) -> str:
    name = " ".join(printable(name).split()) or "_"
    return (
        name
        if _columns(name) <= _MAX_NAME_COLUMNS
        else next(_chop(name, _MAX_NAME_COLUMNS - 1)) + "…"
    )


def _chop(text: str, columns: int) -> Iterator[str]:
    """Parts that fit, cut where no accent or vowel sign is parted from its letter."""
    first = 0
    while first < len(text):
        widths = accumulate(map(_columns, text[first : first + columns]))
        stop = first + sum(width <= columns for width in widths)
        whole = (
            i
            for i in range(stop, first, -1)
            if i == len(text) or unicodedata.category(text[i])[0] != "M"
        )
        yield text[first : (first := next(whole, stop))]


def _pieces(segments: Iterable[Segment]) -> list[_Piece]:
    """Each has the one space that comes before it, if any, and fits a line."""
    pieces: list[_Piece] = []
    for segment in segments:
        before, opens = pieces[-1].text if pieces else "", True
        for word, (start, end) in zip(segment.words, segment.word_spans(), strict=True):
            text = printable(word.text)
            parts = text.split()
            if _columns(text) > LINE_COLUMNS:
                parts = [p for w in split_words(text) for p in _chop(w.text.strip(), LINE_COLUMNS)]
            position = 0
            for index, part in enumerate(parts):
                found = text.index(part, position)
                spaced = (
                    found > position
                    or before[-1:].isspace()
                    or (opens and space_between(before, part))
                )
                position, opens = found + len(part), False
                start_of, end_of = (
                    start + (end - start) * n / len(parts) for n in (index, index + 1)
                )
                _append(pieces, _Piece(" " * bool(spaced) + part, start_of, end_of))
                before = part
            before += " " * text[-1:].isspace()
        if pieces:
            pieces[-1].ends_segment = True
    return pieces


def _append(pieces: list[_Piece], piece: _Piece) -> None:
    if pieces:
        last = pieces[-1]
        clings = space_between(last.text, piece.text) or not piece.text.strip(_CLOSING + " ")
        if clings and _columns((last.text + piece.text).strip()) <= LINE_COLUMNS:
            last.text, last.end = last.text + piece.text, max(last.end, piece.end)
            return
        piece.start = max(piece.start, last.start)
        piece.end = max(piece.end, piece.start)
    pieces.append(piece)


def _break_cost(piece: _Piece, following: _Piece) -> float:
    word = piece.text.strip()
    if word in _TITLES:
        return _AFTER_LINK
    if ends_sentence(word):
        return _SENTENCE
    if piece.ends_segment:
        return _SEGMENT
    if word.endswith(_CLAUSE_ENDS) or following.start - piece.end > _MAX_PAUSE_SECONDS / 3:
        return _CLAUSE
    if word in _LINKS or word in _ARTICLES or (len(word) < 3 and word.isascii()):
        return _AFTER_LINK
    return _BEFORE_LINK if following.text.strip() in _LINKS else _ANYWHERE


class _Passage:
    """One speaker's pieces. Place `i` is before piece `i`."""

    def __init__(self, pieces: list[_Piece], speaker: str | None, label: str) -> None:
        self._pieces, self._speaker, self._label = pieces, speaker, label
        self._indent = _columns(label)
        self._offsets = list(accumulate((_columns(piece.text) for piece in pieces), initial=0))
        self._costs = [_SENTENCE, *(_break_cost(a, b) for a, b in pairwise(pieces)), _SENTENCE]

    def cues(self) -> Iterator[Cue]:
        first = 0
        while first < len(self._pieces):
            stop = self._best_stop(first)
            end = max(piece.end for piece in self._pieces[first:stop])
            yield Cue(
                self._pieces[first].start, end, self._speaker, self._label, self._lines(first, stop)
            )
            first = stop

    def _width(self, first: int, stop: int) -> int:
        if first == stop:
            return 0
        return self._offsets[stop] - self._offsets[first] - (self._pieces[first].text[0] == " ")

    def _line_end(self, first: int, columns: int) -> int:
        stop = first
        while stop < len(self._pieces) and self._width(first, stop + 1) <= columns:
            stop += 1
        return stop

    def _silent_at(self, place: int) -> bool:
        if place == len(self._pieces):
            return True
        return self._pieces[place].start - self._pieces[place - 1].end > _MAX_PAUSE_SECONDS

    def _best_stop(self, first: int) -> int:
        pieces = self._pieces
        limit = self._line_end(self._line_end(first, LINE_COLUMNS - self._indent), LINE_COLUMNS)
        for stop in range(first + 1, limit):
            if self._silent_at(stop) or pieces[stop].end - pieces[first].start > _MAX_SECONDS:
                limit = stop
                break
        if self._costs[first] > _SEGMENT:  # the rest of a sentence gets a cue to itself
            ends = (i for i in range(first + 1, limit) if self._costs[i] == _SENTENCE)
            limit = next((i for i in ends if self._width(first, i) > _STRAY_COLUMNS), limit)
        if self._silent_at(limit):
            return limit

        def cost(stop: int) -> float:
            empty = 1 - self._width(first, stop) / (2 * LINE_COLUMNS - self._indent)
            ahead = range(stop + 1, self._line_end(stop, _STRAY_COLUMNS) + 1)
            strays = self._costs[stop] > _SENTENCE and any(
                self._costs[i] == _SENTENCE for i in ahead
            )
            return self._costs[stop] + _EMPTY_CUE * empty**2 + _STRAY_WORDS * strays

        return min(range(first + 1, limit + 1), key=cost)

    def _lines(self, first: int, stop: int) -> list[str]:
        def cost(place: int) -> float:
            upper, lower = self._indent + self._width(first, place), self._width(place, stop)
            if max(upper, lower) > LINE_COLUMNS:
                return math.inf
            alone = _AFTER_LINK * (place == first)  # the label on a line of its own
            return (
                max(self._costs[place], alone) + _UNEVEN_LINES * abs(upper - lower) / LINE_COLUMNS
            )

        places = [first, stop]
        if self._indent + self._width(first, stop) > LINE_COLUMNS:
            places.insert(1, min(range(first, stop), key=cost))
        return ["".join(p.text for p in self._pieces[a:b]).strip() for a, b in pairwise(places)]


def _give_time_to_read(cues: list[Cue]) -> None:
    """A cue lingers into silence. One too brief to read holds back the next a little."""
    last_of: dict[str | None, Cue] = {}
    for index, cue in enumerate(cues):
        if own := last_of.get(cue.speaker):
            own.end = max(min(own.end, cue.start), own.start + 0.001)
            cue.start = max(cue.start, own.end)
        last_of[cue.speaker] = cue
        said_until = cue.end
        needed = max(_GOOD_SECONDS, sum(map(len, cue.lines)) / _LETTERS_A_SECOND)
        cue.end = min(max(cue.end, cue.start + needed), cue.start + _MAX_SECONDS)
        if index + 1 == len(cues):
            break
        following = cues[index + 1]
        if following.speaker == cue.speaker or following.start > said_until - _MAX_SHIFT_SECONDS:
            held = min(cue.start + _MIN_SECONDS, following.start + _MAX_SHIFT_SECONDS)
            cue.end = max(min(cue.end, max(following.start, held)), cue.start + 0.001)
            following.start = max(following.start, cue.end)
        following.start = max(following.start, cue.start)
