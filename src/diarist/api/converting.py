"""Convert files of turns or words, or a folder of them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Unpack

from diarist import formats
from diarist.api.results import RESULT_SUFFIXES, TierOptions, read_under
from diarist.batch.engine import Batch
from diarist.core.declarations import public
from diarist.core.errors import FormatError, OptionError
from diarist.core.timeline import Timeline
from diarist.formats.conversion import Target, choose_target, read_file, with_other_fields
from diarist.formats.fields import distinct
from diarist.formats.rttm import as_field
from diarist.formats.tier_roles import TierChoice
from diarist.runtime.files import (
    PathLike,
    check_output,
    file_stem,
    identities,
    is_media,
    media_files,
    names_folder,
    write_bytes,
)

_SUFFIXES = (*RESULT_SUFFIXES, ".vtt", ".srt", ".ctm")


class Converter:
    def __init__(self, format: str | None, media: PathLike | None) -> None:
        if media is not None and not os.path.exists(media):
            raise OptionError(f"{media}: there is no such recording or folder")
        self._format, self._media = format, None if media is None else Path(media)
        self._recordings_in = cache(self._list_recordings)

    def _list_recordings(self, folder: Path) -> dict[str, list[Path]]:
        """By their stems. WAV comes first, as ELAN draws no other waveform."""
        paths = media_files(folder) if folder == self._media else sorted(folder.glob("*"))
        found: dict[str, list[Path]] = {}
        for path in sorted(paths, key=lambda path: path.suffix.lower() != ".wav"):
            if is_media(path.name):
                found.setdefault(as_field(path.stem), []).append(path)
        return found

    def _linked(self, result: Timeline, source: Path, folder: Path) -> Timeline:
        """With the media that was named, or that it links, or that lies beside it."""
        if self._media and not self._media.is_dir():
            return result.replace(media=self._media)
        if not self._media and result.media and os.path.isfile(result.media):
            return result
        name = as_field(result.name)
        stems = [name.rpartition("/")[2], as_field(source.stem)]
        for place in [self._media] if self._media else [source.parent, folder]:
            found = [path for stem in stems for path in self._recordings_in(place).get(stem, [])]
            if len({path.parent for path in found}) > 1:  # the folders must agree too
                found = [path for path in found if path.parent.name == source.parent.name]
            if found:
                return result.replace(media=found[0])
        if self._media:
            raise FormatError(f"{source}: {self._media} holds no one recording called {name!r}")
        return result

    def _dumps(self, to: Target, results: Sequence[Timeline], source: Path, folder: Path) -> bytes:
        if to.format == "elan":
            results = [self._linked(result, source, folder) for result in results]
        elif self._media:
            raise OptionError(f"only an ELAN file links its media, and this is {to.format}")
        content = to.dumps(results, folder)
        from_json = to.format == formats.format_of(source) == "json"
        return with_other_fields(content, source) if from_json else content

    def as_one(self, source: Path, results: Sequence[Timeline], path: Path | None) -> bytes:
        to = choose_target(source, results, path, self._format)
        return self._dumps(to, results, source, path.parent if path else Path())

    def into(
        self, source: Path, results: Sequence[Timeline], folder: Path, stem: str | None
    ) -> Iterator[tuple[Path, bytes]]:
        """A file for each recording, named after it unless it is alone and has a `stem`."""
        to = choose_target(source, results, None, self._format)
        if self._media and len(results) > 1 and not self._media.is_dir():
            raise OptionError(f"{self._media}: is one recording; give the folder of them")
        stems = distinct((result.name for result in results), _relative_stem, str.casefold)
        for result in results:
            own = stem if stem and len(results) == 1 else stems[result.name]
            path = folder / f"{own}{to.suffix}"
            yield path, self._dumps(to, [result], source, path.parent)


def _relative_stem(name: str) -> str:
    """A recording's folders are kept, but none of them can lead out of the target."""
    return "/".join(map(file_stem, name.split("/")))


@public
def convert(
    source: PathLike,
    target: PathLike,
    *,
    format: str | None = None,
    media: PathLike | None = None,
    overwrite: bool = False,
    **options: Unpack[TierOptions],
) -> Batch[Timeline]:
    """Write turns or words in another format.

    Parameters
    ----------
    source
        A file, or a folder, which is mirrored. A folder's bad files are listed in what is
        returned; otherwise a failure is raised.
    target
        A file, or a folder for one file a recording.
    format
        A name or a suffix, where the target's does not say.
    media
        For ELAN, the recording to link, or a folder of them. Otherwise it is looked for by its
        name, beside the source and the target.
    """
    origin, place, converter = Path(source), Path(target), Converter(format, media)
    batch: Batch[Timeline] = Batch()
    to_folder = names_folder(target)
    with TierChoice(options.get("tiers")) as tiers:
        if origin.is_dir():
            if not to_folder and place.suffix.lower() in map(str.lower, _SUFFIXES):
                raise OptionError(f"{place}: a folder converts to a folder, as in {place.stem}/")
            if media is not None and not os.path.isdir(media):
                raise OptionError(f"{media}: is one recording; give the folder of them")
            held = _read_folder(origin, place, format, tiers, batch)
        else:
            held = {origin: read_file(origin, tiers)}
    batch.read = list(map(str, held))
    inputs, written = identities([*held, *batch.failures, media]), set[Path]()

    def write(path: Path, outputs: Iterable[tuple[Path, bytes]]) -> None:
        files = dict(outputs)
        for output in files:
            if output in written:
                raise FormatError(f"{path}: another file was converted to {output} too")
            check_output(output, overwrite=overwrite, inputs=inputs)
        for output, content in files.items():
            write_bytes(output, content, overwrite=overwrite)
            written.add(output)
            batch.written[str(path)] = str(output if len(files) == 1 else output.parent)

    for path, results in held.items():
        if path != origin:
            folder = place / path.parent.relative_to(origin)
            with batch.trying(str(path)):
                write(path, converter.into(path, results, folder, path.stem))
        elif to_folder:
            write(path, converter.into(path, results, place, None))
        else:
            write(path, [(place, converter.as_one(path, results, place))])
    return batch


def _read_folder(
    origin: Path, place: Path, format: str | None, tiers: TierChoice, batch: Batch[Timeline]
) -> dict[Path, list[Timeline]]:
    """What an earlier conversion wrote is not converted again."""
    made = choose_target(origin, [], None, format).suffix
    inside = place.resolve() != origin.resolve() and place.resolve().is_relative_to(
        origin.resolve()
    )

    def read(path: Path) -> list[tuple[str, list[Timeline]]]:
        if inside and path.resolve().is_relative_to(place.resolve()):
            return []
        return [(path.stem, read_file(path, tiers))]

    suffixes = sorted(_SUFFIXES, key=lambda suffix: suffix == made)
    held = {path: found for path, _, found in read_under(origin, read, suffixes, batch.fail)}
    if not held and not batch.failures:
        raise FormatError(f"{origin}: there are no results or transcripts in this folder")
    return held
