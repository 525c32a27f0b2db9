"""Take over the jobs of the first release, which kept each as `job-ID/job.json`."""

from __future__ import annotations

import logging
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from diarist.core.errors import OutputError
from diarist.web.jobs.store import ID_PATTERN, PAGE, RESULT, Record, State, Store, lock_out_others
from diarist.web.options import JobOptions

logger = logging.getLogger(__name__)


class _OldRecord(BaseModel):
    id: str
    state: State
    options: JobOptions
    upload: str = Field(pattern=r"^upload(\.\w+)?$")
    changed_at: float
    attempts: int
    error: str | None


def take_over_old_jobs(state: Path, store: Store) -> None:
    """Only a record that bears its folder's own id shows that the folder is ours."""
    found = []
    for place in state.iterdir():
        if re.fullmatch(f"job-{ID_PATTERN}", place.name) and not place.is_symlink():
            if old := _read(place):
                found.append((old, place))
            elif any(place.glob("upload*")):
                logger.warning("%s: may be an upload that was cut off; delete it if so", place)
    if not found:
        return
    lock = lock_out_others(state / "lock", state)  # that release may still be running
    for old, place in sorted(found, key=lambda item: item[0].changed_at):
        # The old record goes last, so that a move which is cut off is finished at the next start.
        try:
            store.add(Record(**{**dict(old), "options": old.options.model_dump_json()}))
        except sqlite3.Error as error:
            raise OutputError(f"{place}: cannot be taken over: {error}") from error
        store.place(old.id).mkdir(0o700, exist_ok=True)
        for name in (old.upload, RESULT, PAGE):
            with suppress(FileNotFoundError):
                (place / name).replace(store.place(old.id) / name)
        for partial in place.glob(".*.partial"):
            partial.unlink()
        (place / "job.json").unlink()
        with suppress(OSError):  # anything else in it is the user's
            place.rmdir()
    lock.release()


def _read(place: Path) -> _OldRecord | None:
    try:
        old = _OldRecord.model_validate_json((place / "job.json").read_bytes())
    except (OSError, ValidationError):
        return None
    return old if place.name == f"job-{old.id}" else None
