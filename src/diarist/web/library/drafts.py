"""Each recording's speakers, turns, words and undo steps, stored an item at a time."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from diarist.core.errors import OptionError
from diarist.core.spans import MAX_SECONDS
from diarist.formats import json_result
from diarist.page.draft import Draft, Paragraph, Speaker, Turn, result_of
from diarist.page.shell import as_json
from diarist.results.diarization import Diarization
from diarist.web.library.recordings import ConflictError, Recordings
from diarist.web.library.search import index

ListName = Literal["speakers", "turns", "paragraphs", "steps"]
_DRAFT_LISTS: tuple[ListName, ...] = ("speakers", "turns", "paragraphs")
_DRAFT = TypeAdapter(Draft)


@dataclass(frozen=True)
class Step:
    """One edit that can be undone, as in `editor/src/model/changes.ts`."""

    id: str
    order: int
    label: str
    undone: bool
    changes: list[dict[str, Any]]


Item = Speaker | Turn | Paragraph | Step
_KINDS = {"speakers": Speaker, "turns": Turn, "paragraphs": Paragraph, "steps": Step}


class Put(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    list: ListName
    id: str
    after: Item | None
    """None deletes the item."""


def _checked(put: Put) -> Put:
    if (item := put.after) is None:
        return put
    if type(item) is not _KINDS[put.list] or item.id != put.id:
        raise ValueError(f"this is not the item {put.id} of {put.list}")
    spans = [item, *getattr(item, "words", ())] if isinstance(item, Turn | Paragraph) else []
    if not all(0 <= span.start <= span.end <= MAX_SECONDS for span in spans):
        raise ValueError("a time is out of range")
    return put


class Save(BaseModel):
    id: str
    """The same when a save is sent again because its answer was lost."""
    revision: int = Field(ge=1)
    """The one that the edits were made on."""
    puts: list[Annotated[Put, AfterValidator(_checked)]]


class Drafts:
    def __init__(self, recordings: Recordings) -> None:
        self._recordings, self._database = recordings, recordings.database

    def frame(self, recording_id: str) -> Diarization:
        """The recording's result, without turns and words."""
        if (row := self._recordings.row(recording_id))["frame"] is None:
            raise ConflictError("this recording has not been listened to yet")
        document = json.loads(row["frame"])
        frame = Diarization.of(json_result.from_document(document, row["name"]))
        return frame.replace(name=row["name"], language=document.get("language"))

    def as_json(
        self, recording_id: str, lists: Iterable[ListName] = (*_DRAFT_LISTS, "steps")
    ) -> str:
        """Joined as they are stored: parsing three hours of words would only delay the page."""
        query = "SELECT rank, id, value FROM items WHERE recording = ? AND list = ?"
        with self._database.transaction():
            found = {name: self._database.rows(query, recording_id, name) for name in lists}
        texts = {name: (row[2] for row in sorted(map(tuple, rows))) for name, rows in found.items()}
        return "{" + ",".join(f'"{name}":[{",".join(own)}]' for name, own in texts.items()) + "}"

    def draft(self, recording_id: str) -> Draft:
        return _DRAFT.validate_json(self.as_json(recording_id, _DRAFT_LISTS))

    def result(self, recording_id: str) -> tuple[Diarization, Draft]:
        draft = self.draft(recording_id)
        return result_of(draft, self.frame(recording_id)), draft

    def save(self, recording_id: str, save: Save) -> None:
        with self._database.transaction():
            row = self._recordings.row(recording_id)
            if row["last_save"] == save.id:
                return
            if row["revision"] != save.revision:
                raise ConflictError("the recording was changed elsewhere meanwhile")
            self._write(recording_id, [(put.list, put.id, put.after) for put in save.puts])
            self._recordings.update(recording_id, last_save=save.id)

    def set_frame(self, recording_id: str, result: Diarization) -> None:
        frame = json_result.turns_document(result.replace(turns=(), segments=()))
        text = json.dumps(frame | {"language": result.language})
        self._recordings.update(recording_id, frame=text, duration=result.duration)

    def replace(self, recording_id: str, draft: Draft, label: str | None = None) -> None:
        """With a `label`, it is a step that the editor can undo."""
        with self._database.transaction():
            old = self.draft(recording_id)
            changes: list[dict[str, Any]] = []
            for name in _DRAFT_LISTS:
                before, after = ({item.id: item for item in getattr(d, name)} for d in (old, draft))
                changes += (
                    {"list": name, "id": key, "before": before.get(key), "after": after.get(key)}
                    for key in before | after
                    if before.get(key) != after.get(key)
                )
            puts = [(change["list"], change["id"], change["after"]) for change in changes]
            if label:
                steps = json.loads(self.as_json(recording_id, ["steps"]))["steps"]
                order = max((step["order"] for step in steps), default=0) + 1
                key = f"r{self._recordings.row(recording_id)['revision']}"
                puts += [("steps", step["id"], None) for step in steps if step["undone"]]
                puts.append(("steps", key, Step(key, order, label, False, changes)))
            self._write(recording_id, puts)

    def _write(self, recording_id: str, puts: list[tuple[ListName, str, Item | None]]) -> None:
        with self._database.transaction() as connection:
            for name, key, item in puts:
                _put(connection, (recording_id, name, key), item)
            self._recordings.update(
                recording_id,
                people=json.dumps(self._people(recording_id)),
                revision=self._recordings.row(recording_id)["revision"] + 1,
            )

    def _people(self, recording_id: str) -> dict[str, float]:
        """When each speaker first talks. Refuses a state that could not be opened again."""
        speakers = json.loads(self.as_json(recording_id, ["speakers"]))["speakers"]
        query = """SELECT speaker, min(rank) FROM items
            WHERE recording = ? AND list IN ('turns', 'paragraphs') GROUP BY speaker"""
        firsts = {row[0]: row[1] for row in self._database.rows(query, recording_id)}
        if firsts.keys() - {speaker["id"] for speaker in speakers}:
            raise OptionError("a turn or a paragraph has a speaker who is not in the list")
        if len({speaker["name"] for speaker in speakers}) < len(speakers):
            raise OptionError("two speakers have one name")
        return {s["name"]: firsts[s["id"]] for s in speakers if s["id"] in firsts}


def _put(connection: sqlite3.Connection, key: tuple[str, str, str], item: Item | None) -> None:
    connection.execute("DELETE FROM items WHERE recording = ? AND list = ? AND id = ?", key)
    if item is None:
        return
    place = (item.order, None) if isinstance(item, Speaker | Step) else (item.start, item.speaker)
    number = connection.execute(
        "INSERT INTO items (recording, list, id, rank, speaker, value) VALUES (?, ?, ?, ?, ?, ?)",
        (*key, *place, as_json(item)),
    ).lastrowid
    if isinstance(item, Paragraph):
        index(connection, number, item)
