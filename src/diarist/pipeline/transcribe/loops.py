"""Text that repeats, as it does when a recogniser is stuck."""

from __future__ import annotations

import re
from dataclasses import replace

from diarist.core.words import Word

# Letters are compared, since a loop may lie inside one word, or in a script without spaces.
_THRICE = re.compile(r"(.{1,120}?)\1{2,}")
_MIN_LETTERS = 16  # "no, no, no" and a run of zeros are common in real speech
_MAX_REAL_REPEATS = 4
_MAX_LETTERS_A_SECOND = 28  # twice the pace of ordinary English


def has_repeats(words: list[Word]) -> bool:
    return bool(_repeats(_letters(words)[0]))


def without_loops(words: list[Word]) -> list[Word]:
    """What repeats more often or faster than people speak is kept once."""
    letters, places = _letters(words)
    texts = [word.text for word in words]
    for start, period, stop in reversed(_repeats(letters)):
        (first, offset), (last, last_offset) = places[start + period], places[stop - 1]
        seconds = (words[last].end or 0) - (words[first].start or 0)
        too_fast = stop - start - period > _MAX_LETTERS_A_SECOND * seconds
        if not too_fast and (stop - start) // period <= _MAX_REAL_REPEATS:
            continue
        if first == last:
            texts[first] = texts[first][:offset] + texts[first][last_offset + 1 :]
        else:  # whole words go, from the first that begins inside the second repeat
            first += places[start + period - 1][0] == first
            texts[first : last + 1] = [""] * (last + 1 - first)
    return [replace(word, text=text) for word, text in zip(words, texts, strict=True) if text]


def _letters(words: list[Word]) -> tuple[str, list[tuple[int, int]]]:
    """Without spaces and punctuation, and for each letter its word and its place in that word."""
    places = [(i, j) for i, w in enumerate(words) for j, c in enumerate(w.text) if c.isalnum()]
    return "".join(words[i].text[j].lower()[0] for i, j in places), places


def _repeats(letters: str) -> list[tuple[int, int, int]]:
    """The start, period and stop of each, with any last repeat that breaks off."""
    found = []
    for match in _THRICE.finditer(letters):
        if len(match[0]) >= _MIN_LETTERS:
            rest = letters[match.end() :]
            stop = len(letters) if match[1].startswith(rest) else match.end()
            found.append((match.start(), len(match[1]), stop))
    return found
