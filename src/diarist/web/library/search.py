"""Find a phrase, a person or a recording's name in the whole library."""

from __future__ import annotations

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from diarist.core.units import Seconds
from diarist.core.words import split_words
from diarist.page.draft import Paragraph
from diarist.web.library.database import Database

MAX_HITS = 100
_MAX_NAME_HITS = MAX_HITS // 2  # somebody who is in every recording must not hide what is said
_CONTEXT_WORDS = 12
_MIN_PREFIX_LETTERS = 3  # fewer begin so many words that gathering them is slow
_MERGE_PAGES = 500
_NOT_PRINTED = re.compile(r"[\s\x00-\x1f]")


@dataclass(frozen=True)
class Hit:
    id: str
    name: str
    speaker: str | None = None
    time: Seconds = 0
    text: tuple[str, str, str] | None = None
    """Before the match, the match, and after it."""


def index(connection: sqlite3.Connection, number: int | None, paragraph: Paragraph) -> None:
    """One space between words, even in Chinese, so that counting spaces finds a match's time."""
    if text := " ".join(_NOT_PRINTED.sub("", word.text) for word in paragraph.words):
        connection.execute("INSERT INTO paragraph_text (rowid, text) VALUES (?, ?)", (number, text))


def drop_deleted_words(database: Database) -> None:
    """The index only marks words as deleted until it is merged. In steps, so that edits go on."""
    pages = -_MERGE_PAGES  # the sign begins a merge of everything
    while True:
        with database.transaction() as connection:
            before = connection.total_changes
            connection.execute(
                "INSERT INTO paragraph_text (paragraph_text, rank) VALUES ('merge', ?)", (pages,)
            )
            if connection.total_changes - before < 2:
                return
        pages = _MERGE_PAGES


def search(database: Database, query: str) -> tuple[list[Hit], bool]:
    """Names first, then phrases, the newest first; and whether there are more."""
    if not query.strip():
        return [], False
    names = list(islice(_in_names(database, query), _MAX_NAME_HITS + 1))
    hits = list(islice(chain(names[:_MAX_NAME_HITS], _in_words(database, query)), MAX_HITS + 1))
    return hits[:MAX_HITS], len(hits) > MAX_HITS or len(names) > _MAX_NAME_HITS


def _folded(text: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))


def _in_names(database: Database, query: str) -> Iterator[Hit]:
    wanted = _folded(" ".join(query.split()))
    for recording_id, name, people in database.rows(
        "SELECT id, name, people FROM recordings WHERE revision AND state != 'absent'"
        " ORDER BY added DESC"
    ):
        if wanted in _folded(name):
            yield Hit(recording_id, name)
        for person, time in json.loads(people).items():
            if wanted in _folded(person):
                yield Hit(recording_id, name, person, time)


def _in_words(database: Database, query: str) -> Iterator[Hit]:
    words = [_NOT_PRINTED.sub("", word.text) for word in split_words(query)]
    phrase = '"' + " ".join(words).replace('"', '""') + '"'
    rows = _matching(database, phrase)
    # The last word may still be being typed.
    if len(rows) <= MAX_HITS and len(words[-1]) >= _MIN_PREFIX_LETTERS:
        rows = list({row[0]: row for row in rows + _matching(database, f"{phrase} *")}.values())
    for _, marked, recording_id, name, speaker, value in rows:
        said = json.loads(value)["words"]
        for match in re.finditer("\x02[^\x03]*", marked):
            first = marked.count(" ", 0, match.start())
            stop = first + match[0].count(" ") + 1
            text = _excerpt([word["text"] for word in said], first, stop)
            yield Hit(recording_id, name, json.loads(speaker)["name"], said[first]["start"], text)


def _matching(database: Database, expression: str) -> list[sqlite3.Row]:
    return database.rows(
        """SELECT found.number, found.marked, r.id, r.name, speaker.value, paragraph.value
        FROM (
            SELECT rowid AS number, highlight(paragraph_text, 0, char(2), char(3)) AS marked
            FROM paragraph_text WHERE paragraph_text MATCH ? ORDER BY rowid DESC LIMIT ?
        ) AS found
        JOIN items AS paragraph ON paragraph.number = found.number
        JOIN recordings AS r ON r.id = paragraph.recording AND r.state != 'absent'
        JOIN items AS speaker
            ON (speaker.recording, speaker.list, speaker.id) = (r.id, 'speakers', paragraph.speaker)
        ORDER BY r.added DESC, paragraph.rank""",
        expression,
        MAX_HITS + 1,
    )


def _excerpt(words: list[str], first: int, stop: int) -> tuple[str, str, str]:
    low, high = max(0, first - _CONTEXT_WORDS), stop + _CONTEXT_WORDS
    match = "".join(words[first:stop])
    space = match[: len(match) - len(match.lstrip())]
    before = ("…" if low else "") + "".join(words[low:first]).lstrip() + space
    return before, match.lstrip(), "".join(words[stop:high]) + ("…" if high < len(words) else "")
