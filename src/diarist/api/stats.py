"""Turn-taking statistics, and the results of many recordings to take them from."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Unpack

from diarist import formats
from diarist.analysis import stats as analysis
from diarist.api.results import (
    ResultOptions,
    TierOptions,
    check_usable_on_result,
    named_results,
    narrowed,
    read_under,
)
from diarist.batch.engine import Batch, process
from diarist.batch.inputs import find_inputs
from diarist.batch.ledger import FAILURES, failure_table
from diarist.batch.stores import without_file_scheme
from diarist.batch.task import Task
from diarist.core.declarations import picked, public, refuse
from diarist.core.errors import FormatError, OptionError
from diarist.core.options import DiarizeOptions
from diarist.core.words import Segment, Word
from diarist.formats.tier_roles import TierChoice
from diarist.results.diarization import Diarization, load
from diarist.runtime.files import PathLike, is_hidden, is_media, walk, write_bytes
from diarist.runtime.workers import OnProgress


@public
def stats(result: Diarization) -> analysis.Stats:
    """Talk time, turns, interruptions and the rest, for each speaker and for the recording.

    >>> from diarist import Turn
    >>> stats(Diarization([Turn(0, 6, "Ana"), Turn(5, 7, "Ben")])).overlap_seconds
    1
    """
    return analysis.stats(result)


@public
def collect(
    sources: PathLike | Iterable[PathLike],
    *,
    words: bool = True,
    resume_beside: PathLike | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[ResultOptions],
) -> Batch[Diarization]:
    """The results in files and folders. Audio is diarized, and a folder with audio stands for it.

    Parameters
    ----------
    words
        False blanks the words of saved results, which saves most of their memory.
    resume_beside
        The file that will be made of the results. Those of a folder are kept beside it until the
        last is done, so that a killed run resumes, and its failures are listed there.
    scheduler
        The address of a Dask scheduler whose workers do the diarizing.
    """
    found = Sources([sources] if isinstance(sources, PathLike) else sources)
    batch = found.read(options, scheduler, words=words)
    if found.audio:
        from diarist.api.diarizer import Diarizer

        found.diarize(Diarizer, options, batch, resume_beside, scheduler, progress)
    return batch


class Sources:
    """Files and folders, sorted into saved results and audio. The file `besides` is neither."""

    def __init__(self, places: Iterable[PathLike], besides: Path | None = None) -> None:
        given = [os.fspath(place) for place in places]
        holds_results = {place: _holds_results(Path(place)) for place in given}
        self.saved = [place for place in holds_results if holds_results[place]]
        self.audio = [place for place in holds_results if not holds_results[place]]
        self._several, self._besides = len(given) > 1, besides

    def read(
        self,
        options: ResultOptions,
        scheduler: str | None,
        also: Iterable[str] = (),
        *,
        words: bool = True,
    ) -> Batch[Diarization]:
        """`also` names the options that the caller itself obeys.

        Words take far more memory than turns, so without `words` only their number is kept.
        """

        def kept(result: Diarization) -> Diarization:
            result = narrowed(result, options)
            return result if words or not result.segments else _with_blank_words(result)

        if self.saved:
            check_usable_on_result(options, also)
        else:
            refuse(TierOptions, options, "without a result that has tiers")
        if scheduler and not self.audio:
            raise OptionError("a scheduler cannot be used, as there is no audio to diarize")
        batch: Batch[Diarization] = Batch()
        with TierChoice(options.get("tiers")) as tiers:
            for place in map(Path, self.saved):
                with batch.trying(str(place)):
                    self._read_into(batch, place, tiers, kept)
        return batch

    def _read_into(
        self,
        batch: Batch[Diarization],
        place: Path,
        tiers: TierChoice,
        kept: Callable[[Diarization], Diarization],
    ) -> None:
        def read(path: Path) -> list[tuple[str, Diarization]]:
            other = self._besides
            if other and path.name == other.name and path.samefile(other):
                return []
            return [(name, kept(result)) for name, result in named_results(path, tiers=tiers)]

        top = f"{place.resolve().name}/" if place.is_dir() and self._several else ""
        held = list(read_under(place, read, on_error=batch.fail))
        if not held and not batch.failures:
            raise FormatError(f"{place}: there are no recordings or results in this folder")
        batch.read += (str(path) for path, _, _ in held)
        batch.results += (
            result if result.name == top + name else result.replace(name=top + name)
            for _, name, result in held
        )

    def audio_names(self) -> list[str]:
        return [item.name for item in find_inputs(list(map(without_file_scheme, self.audio)))]

    def diarize(
        self,
        kind: Callable[..., Task[Diarization]],
        options: ResultOptions,
        batch: Batch[Diarization],
        resume_beside: PathLike | None,
        scheduler: str | None,
        progress: OnProgress | None,
    ) -> None:
        """Adds the audio's results to `batch`."""
        diarizer = kind(**picked(DiarizeOptions, options))
        diarized = _diarize(diarizer, self.audio, resume_beside, scheduler, progress)
        batch.results += diarized.results
        batch.read += diarized.read
        batch.failures |= diarized.failures


def _with_blank_words(result: Diarization) -> Diarization:
    counts = Counter(w.speaker or s.speaker for s in result.segments for w in s.words)
    return result.replace(
        segments=(
            Segment(result.start, result.end, (Word(""),) * n, who) for who, n in counts.items()
        )
    )


def _holds_results(path: Path) -> bool:
    if not path.is_dir():
        return formats.format_of(path) is not None
    names = (file.relative_to(path).as_posix() for file in walk(path))
    return not any(is_media(os.path.basename(name)) and not is_hidden(name) for name in names)


def _diarize(
    diarizer: Task[Diarization],
    audio: list[str],
    beside: PathLike | None,
    scheduler: str | None,
    progress: OnProgress | None,
) -> Batch[Diarization]:
    target = Path(beside or "")
    if (
        not beside
        or (target.exists() and not target.is_file())
        or not any(map(os.path.isdir, audio))
    ):
        return process(diarizer, audio, scheduler=scheduler, progress=progress)
    kept = target.with_name(f".{target.name}.diarist")
    batch = process(
        diarizer,
        audio,
        f"{kept}/",
        format="json",
        overwrite=True,
        scheduler=scheduler,
        progress=progress,
    )
    done = batch.written | batch.skipped
    batch.results = [load(done[location]) for location in batch.read if location in done]
    batch.written, batch.skipped = {}, {}
    shutil.rmtree(kept)
    listing = target.with_suffix(f".{FAILURES}")
    if batch.failures:
        write_bytes(listing, failure_table(batch.failures), overwrite=True)
    else:
        with suppress(FileNotFoundError):
            listing.unlink()
    return batch
