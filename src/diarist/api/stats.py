"""Turn-taking statistics, and the results of many recordings to take them from."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Unpack

from diarist import formats
from diarist.analysis import stats as analysis
from diarist.api.results import check_usable_on_result, named_results, narrowed, read_under
from diarist.batch.engine import Batch, process
from diarist.batch.ledger import FAILURES, failure_table
from diarist.core.declarations import public
from diarist.core.errors import FormatError, OptionError
from diarist.core.options import DiarizeOptions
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
    resume_beside: PathLike | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[DiarizeOptions],
) -> Batch[Diarization]:
    """The results in files and folders. Audio is diarized, and a folder with audio stands for it.

    Parameters
    ----------
    resume_beside
        The file that will be made of the results. Those of a folder are kept beside it until the
        last is done, so that a killed run resumes, and its failures are listed there.
    scheduler
        The address of a Dask scheduler whose workers do the diarizing.
    """
    places = [os.fspath(p) for p in ([sources] if isinstance(sources, PathLike) else sources)]
    saved = [place for place in places if _holds_results(Path(place))]
    audio = [place for place in places if place not in saved]
    batch: Batch[Diarization] = Batch()
    if saved:
        check_usable_on_result(options)
    if scheduler and not audio:
        raise OptionError("a scheduler cannot be used, as there is no audio to diarize")
    for place in map(Path, dict.fromkeys(saved)):
        top = f"{place.resolve().name}/" if place.is_dir() and len(places) > 1 else ""
        with batch.trying(str(place)):
            held = list(read_under(place, named_results, on_error=batch.fail))
            if not held and not batch.failures:
                raise FormatError(f"{place}: there are no recordings or results in this folder")
            batch.read += (str(path) for path, _, _ in held)
            batch.results += (narrowed(r.replace(name=top + name), options) for _, name, r in held)
    if audio:
        diarized = _diarize(audio, resume_beside, scheduler, progress, options)
        batch.results += diarized.results
        batch.read += diarized.read
        batch.failures |= diarized.failures
    return batch


def _holds_results(path: Path) -> bool:
    if not path.is_dir():
        return formats.format_of(path) is not None
    names = (file.relative_to(path).as_posix() for file in walk(path))
    return not any(is_media(os.path.basename(name)) and not is_hidden(name) for name in names)


def _diarize(
    audio: list[str],
    beside: PathLike | None,
    scheduler: str | None,
    progress: OnProgress | None,
    options: DiarizeOptions,
) -> Batch[Diarization]:
    from diarist.api.diarizer import Diarizer

    diarizer, target = Diarizer(**options), Path(beside or "")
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
