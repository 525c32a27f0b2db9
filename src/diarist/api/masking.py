"""Transcripts with their numbers masked, from audio or from other transcripts."""

from __future__ import annotations

import os
from contextlib import nullcontext
from pathlib import Path
from typing import TypeGuard

from diarist.api.transcriber import Transcriber
from diarist.audio import Source
from diarist.batch.engine import Batch
from diarist.batch.ledger import FAILURES
from diarist.core.errors import OptionError, OutputError, require_extra
from diarist.formats import transcripts
from diarist.pipeline.numbers import masked
from diarist.results.transcript import Transcript, load_transcript
from diarist.runtime.files import (
    PathLike,
    check_output,
    identities,
    is_media,
    names_folder,
    visible_paths,
    write_bytes,
)


class MaskingTranscriber(Transcriber):
    """For `process`: the numbers never reach a file."""

    def work(self, source: Source, name: str | None, sample_rate: int | None = None) -> Transcript:
        return masked(self(source, sample_rate, name=name))

    def dependencies(self) -> object:
        require_extra("text_to_num", "transcribe")
        return super().dependencies()


def holds_transcripts(source: object) -> TypeGuard[PathLike]:
    """A transcript, or a folder with some and no audio."""
    if not isinstance(source, PathLike):
        return False
    paths = visible_paths(Path(source)) if os.path.isdir(source) else [Path(source)]
    return any(map(transcripts.is_transcript, paths)) and not any(is_media(p.name) for p in paths)


def mask_files(
    source: Path, output: PathLike, format: str | None, *, overwrite: bool
) -> Batch[Transcript]:
    """A folder is mirrored, each file in its own format unless `format` says otherwise."""
    require_extra("text_to_num", "transcribe")
    place, batch = Path(output), Batch[Transcript]()
    to_folder = source.is_dir() or names_folder(output)
    if source.is_dir() and transcripts.is_transcript(place) and not place.is_dir():
        raise OptionError(f"{place}: several inputs need a folder, as in -o {place.stem}/")
    chosen = format and transcripts.output_format(None, format)
    paths = _transcripts_under(source, place) if source.is_dir() else [source]
    batch.read, inputs, taken = list(map(str, paths)), identities(paths), set[Path]()
    for path in paths:
        target = place
        if to_folder:
            target /= path.relative_to(source) if source.is_dir() else path.name
            target = target.with_suffix(transcripts.SUFFIXES[chosen]) if chosen else target
        with batch.trying(str(path)) if source.is_dir() else nullcontext():
            if target in taken:
                raise OutputError(f"{path}: another file was written to {target} too")
            name = transcripts.output_format(target, format)
            check_output(target, overwrite=overwrite, inputs=inputs)
            content = transcripts.dumps(masked(load_transcript(path)), name)
            write_bytes(target, content, overwrite=overwrite)
            batch.written[str(path)] = str(target)
            taken.add(target)
    return batch


def _transcripts_under(folder: Path, output: Path) -> list[Path]:
    """Without those of an earlier run that wrote to a subfolder."""
    inside = folder.resolve() in output.resolve().parents
    return [
        path
        for path in visible_paths(folder)
        if transcripts.is_transcript(path)
        and path.name != FAILURES
        and not (inside and output.resolve() in path.resolve().parents)
    ]
