"""Works through the recordings that are waiting, one at a time. The queue is in the database."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from diarist.audio import Recording, load_recording
from diarist.core.errors import DiaristError, ModelError, OptionError
from diarist.core.options import MAX_SPEAKERS
from diarist.models.recognition import check_language
from diarist.page.review import MAX_HOURS
from diarist.page.sound import sound_of
from diarist.pipeline.transcribe import transcribe_recording
from diarist.runtime.files import write_bytes
from diarist.runtime.workers import Workers
from diarist.web.library.drafts import Drafts
from diarist.web.library.merging import with_turns, with_words
from diarist.web.library.models import Models
from diarist.web.library.recordings import AUDIO, PEAKS, ConflictError, Recordings

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_MAX_ATTEMPTS = 3  # a recording that kills the process must not do so at every start
_BUSY = ("waiting", "working")


class Task(BaseModel, extra="forbid"):
    diarize: bool = True
    speakers: int | None = Field(default=None, ge=1, le=MAX_SPEAKERS)
    transcribe: bool = False
    language: Annotated[str, AfterValidator(check_language)] | None = None


@dataclass
class Run:
    recording_id: str
    stage: str = "Starting"
    progress: float | None = None
    cancelled: bool = False

    def report(self, progress: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.progress = progress or None


class Worker:
    def __init__(self, recordings: Recordings, models: Models) -> None:
        self._recordings, self._models = recordings, models
        self._database, self._drafts = recordings.database, Drafts(recordings)
        self._workers, self._wake = Workers(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="diarist-library", daemon=True)
        self._stopping = False
        self.run: Run | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """What is unfinished is taken up again at the next start."""
        with self._database.transaction():
            self._stopping = True
            if (run := self.run) and not run.cancelled:
                run.cancelled = True
                self._recordings.update(run.recording_id, state="waiting", attempts=0)
        self._wake.set()
        self._thread.join()

    def check(self, task: Task) -> None:
        if task.transcribe and self._models.no_words:
            raise OptionError(self._models.no_words)
        if (task.language and not task.transcribe) or (task.speakers and not task.diarize):
            raise OptionError("a language goes with transcribing, and a count with diarizing")

    def add(self, recording_id: str, task: Task) -> None:
        self._recordings.update(
            recording_id,
            task=task.model_dump_json(),
            state="waiting",
            note=None,
            attempts=0,
            queued=time.time(),
        )
        self._wake.set()

    def again(self, recording_id: str, task: Task | None = None) -> None:
        """More work on a recording; without a `task`, what was left when it stopped."""
        with self._database.transaction():
            if (row := self._recordings.row(recording_id))["state"] in _BUSY:
                raise ConflictError("this recording is already being worked on")
            self.add(recording_id, task or Task.model_validate_json(row["task"]))

    def cancel(self, recording_id: str) -> None:
        with self._database.transaction():
            if self._recordings.row(recording_id)["state"] in _BUSY:
                self._recordings.update(recording_id, state="cancelled", note="cancelled")
            if self.run and self.run.recording_id == recording_id:
                self.run.cancelled = True

    def _work(self) -> None:
        while not self._stopping:
            self._wake.clear()
            try:
                if self._take_next():
                    continue
            except DiaristError as error:  # such as a full disk, which may be emptied
                logger.error("%s", error)
                self._wake.wait(10)
            else:
                self._wake.wait(0 if self._stopping else None)

    def _take_next(self) -> bool:
        query = "SELECT * FROM recordings WHERE state IN (?, ?) ORDER BY queued LIMIT 1"
        with self._database.transaction():
            if self._stopping or not (rows := self._database.rows(query, *_BUSY)):
                return False
            self.run = run = Run((row := rows[0])["id"])
            self._recordings.update(row["id"], state="working", attempts=row["attempts"] + 1)
        try:
            with suppress(CancelledError):
                state, note = self._outcome(run, row["task"], row["attempts"])
                with self._committing(run):
                    self._recordings.update(run.recording_id, state=state, note=note)
        finally:
            self.run = None
        return True

    def _outcome(self, run: Run, task: str, attempts: int) -> tuple[str, str | None]:
        if attempts >= _MAX_ATTEMPTS:
            return "failed", "diarist stopped each time that it worked on this recording"
        try:
            return "done", self._do(run, Task.model_validate_json(task))
        except CancelledError:
            raise
        except DiaristError as error:
            return "failed", str(error)
        except Exception as error:  # a recording must never be left working for ever
            logger.error("work on a recording failed: %r", error)
            return "failed", "an internal error stopped the work"

    def _step(self, run: Run, stage: str, action: Callable[[], Result]) -> Result:
        run.stage, run.progress = stage, None
        return self._workers.run(action, run.report)

    @contextmanager
    def _committing(self, run: Run) -> Iterator[None]:
        """Nothing is stored once a run is cancelled, and no cancelling comes in between."""
        with self._database.transaction():
            run.report(0)
            yield

    def _do(self, run: Run, task: Task) -> str | None:
        """Gives what the user should be told."""
        original = self._recordings.original(run.recording_id)
        try:
            recording = self._step(
                run,
                "Reading the audio",
                lambda: load_recording(original, max_seconds=MAX_HOURS * 3600),
            )
        except DiaristError as error:
            raise type(error)(str(error).replace(f"{original}: ", "")) from None
        note = self._diarize(run, task, recording) if task.diarize else None
        if task.transcribe:
            try:
                note = self._transcribe(run, task, recording) or note
            except ModelError as error:
                cause = "there are no words, because the speech model could not be loaded"
                raise ModelError(f"{cause}: {error}") from None
        return note

    def _diarize(self, run: Run, task: Task, recording: Recording) -> str | None:
        key, drafts = run.recording_id, self._drafts
        found = self._step(
            run, "Finding who spoke", lambda: self._models.diarize(recording, task.speakers)
        )
        if first := not self._recordings.row(key)["revision"]:
            sound = self._step(run, "Preparing playback", lambda: sound_of(recording))
        with self._committing(run):
            if first:
                write_bytes(self._recordings.place(key) / AUDIO, sound.webm, overwrite=True)
                write_bytes(self._recordings.place(key) / PEAKS, sound.peaks, overwrite=True)
                drafts.set_frame(key, found)
            draft = with_turns(drafts.draft(key), found, self._prefix(key))
            drafts.replace(key, draft, None if first else "finding the speakers again")
            if task.transcribe:  # so that trying again does not redo turns corrected meanwhile
                rest = Task(diarize=False, transcribe=True, language=task.language)
                self._recordings.update(key, task=rest.model_dump_json())
        if not (count := len(found.speakers)):
            return "no speech was found"
        if count < (task.speakers or 0):
            asked = f"you asked for {task.speakers} speakers"
            return f"{asked}, but there is only enough speech for {count}"
        return None

    def _transcribe(self, run: Run, task: Task, recording: Recording) -> str | None:
        key, models = run.recording_id, self._models
        if not self._drafts.draft(key).turns:
            return None
        size = models.download_megabytes
        stage = f"Downloading the speech model ({size} MB, once)" if size else "Getting ready"
        recogniser = self._step(run, stage, lambda: models.recogniser)
        turns, began = self._drafts.result(key)
        heard = self._step(
            run,
            "Writing down the words",
            lambda: transcribe_recording(
                recording, turns.replace(segments=()), recogniser, language=task.language
            ),
        ).timeline()
        with self._committing(run):
            self._drafts.set_frame(key, heard)
            self._drafts.replace(
                key, with_words(self._drafts.draft(key), heard, began, self._prefix(key))
            )
        return None if heard.segments else "no words could be made out"

    def _prefix(self, recording_id: str) -> str:
        """For ids that no earlier revision has used."""
        return f"r{self._recordings.row(recording_id)['revision']}-"
