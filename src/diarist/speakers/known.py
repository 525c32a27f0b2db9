"""A plain folder of known speakers: `NAME/` with clips in it, or `NAME.wav`."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from diarist.core.errors import KnownSpeakerError
from diarist.core.records import OTHER
from diarist.core.units import Floats
from diarist.runtime.files import PathLike, is_media, media_files, writable_name, write_bytes
from diarist.speakers.voiceprint_cache import VoiceprintCache, forget_all

MAX_NAME_BYTES = 120
_PATH_LIKE = re.compile(
    r'[/\\:*?"<>|\x00-\x1f\x7f\ud800-\udfff]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)$',
    re.IGNORECASE,
)
_RESERVED = re.compile(rf"{OTHER}|SPEAKER_\d+", re.IGNORECASE)


def check_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    if not name or _PATH_LIKE.search(name) or len(name.encode()) > MAX_NAME_BYTES:
        raise KnownSpeakerError(
            f"{name!r} cannot be a name: it must be short, not begin or end with a dot, and hold"
            ' none of / \\ : * ? " < > |'
        )
    if _RESERVED.fullmatch(name):
        raise KnownSpeakerError(f"{name!r} is reserved for people who are not known")
    return name


class KnownFolder:
    """The clips are the only stored truth; everything derived from them is a private cache."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise KnownSpeakerError(f"{error.filename or self.path}: {error.strerror}") from error

    def _entries(self) -> dict[str, list[Path]]:
        """Each person's folder and loose clips. Letter case does not make another person."""
        entries: dict[str, list[Path]] = {}
        spellings: dict[str, str] = {}
        with self._reporting():
            for entry in sorted(os.scandir(self.path), key=lambda entry: entry.name):
                if is_media(entry.name) or (
                    entry.is_dir() and not entry.name.startswith((".", "__MACOSX", "@eaDir"))
                ):
                    stem = entry.name if entry.is_dir() else os.path.splitext(entry.name)[0]
                    name = unicodedata.normalize("NFC", writable_name(stem))
                    entries.setdefault(spellings.setdefault(name.casefold(), name), []).append(
                        Path(entry)
                    )
        return entries

    def clips(self) -> dict[str, list[Path]]:
        people = {
            name: [
                clip for path in paths for clip in (media_files(path) if path.is_dir() else [path])
            ]
            for name, paths in self._entries().items()
        }
        for name, clips in people.items():
            if clips and _RESERVED.fullmatch(name):
                raise KnownSpeakerError(
                    f"{self.path}: the name {name!r} is reserved; rename that person"
                )
        return {name: clips for name, clips in people.items() if clips}

    def stamp(self) -> str:
        """Changes when anybody is added, renamed or removed. No clip is read."""
        digest = hashlib.sha256()
        for name, clips in self.clips().items():
            for clip in clips:
                with suppress(OSError):  # it has just been removed
                    status = clip.stat()
                    digest.update(f"{name, clip.name, status.st_size, status.st_mtime_ns}".encode())
        return digest.hexdigest()

    def find(self, name: str) -> str | None:
        """The folder's own spelling of a name."""
        wanted = unicodedata.normalize("NFC", name).casefold()
        entries = self._entries() if self.path.exists() else {}
        return next((known for known in entries if known.casefold() == wanted), None)

    def paths_of(self, name: str) -> list[Path]:
        if (known := self.find(name)) is None:
            raise KnownSpeakerError(f"{self.path}: nobody is called {name!r}")
        return self._entries()[known]

    def add(self, name: str, flac: bytes) -> Path:
        """The file is named by its content, so adding a clip twice stores it once."""
        name = check_name(name)
        folders = [path for path in self.paths_of(name) if path.is_dir()] if self.find(name) else []
        folder = folders[0] if folders else self.path / (self.find(name) or name)
        path = folder / f"{hashlib.sha256(flac).hexdigest()[:12]}.flac"
        if not path.exists():
            write_bytes(path, flac, overwrite=False)
        return path

    def rename(self, old: str, new: str) -> None:
        paths, new = self.paths_of(old), check_name(new)
        if self.find(new) not in (None, self.find(old)):
            raise KnownSpeakerError(f"{self.path}: somebody is already called {new!r}")
        targets = [path.with_name(new if path.is_dir() else new + path.suffix) for path in paths]
        for path, target in zip(paths, targets, strict=True):
            if targets.count(target) > 1 or (target.exists() and not target.samefile(path)):
                raise KnownSpeakerError(f"{target}: is in the way")
        with self._reporting():
            for path, target in zip(paths, targets, strict=True):
                path.rename(target)

    def remove(self, name: str) -> None:
        """Deletes the person's clips and every cached voiceprint. Their other files are left."""
        paths = self.paths_of(name)
        with self._reporting(), ExitStack() as afterwards:
            # A cache cannot know where its folder has been moved or copied to.
            afterwards.callback(forget_all)
            for path in paths:
                if path.is_symlink() or not path.is_dir():
                    path.unlink()
                    continue
                for clip in [*media_files(path), *path.rglob(".DS_Store"), *path.rglob("._*")]:
                    clip.unlink()
                for folder, _, _ in os.walk(path, topdown=False):
                    with suppress(OSError):
                        os.rmdir(folder)

    def describe(
        self, model: str, describe_clips: Callable[[list[Path]], list[Floats]]
    ) -> dict[str, Floats]:
        """Each person's rows, computed only for the clips that `model` has not described before."""
        stamp, people = self.stamp(), self.clips()
        with self._reporting():
            digests = {clip: _digest(clip) for clips in people.values() for clip in clips}
        cache = VoiceprintCache(self.path, model)
        cached = cache.read()
        dropped = cache.keep_only(set(digests.values()))
        if new := {digest: clip for clip, digest in digests.items() if digest not in cached}:
            cached |= zip(new, describe_clips(list(new.values())), strict=True)
        if digests and (new or dropped):
            cache.write({digest: cached[digest] for digest in digests.values()})
            if self.stamp() != stamp:  # another process may have removed somebody meanwhile
                cache.keep_only(set())
        joined = (
            (name, [cached[digests[clip]] for clip in clips]) for name, clips in people.items()
        )
        return {
            name: np.concatenate([r for r in rows if len(r)] or [np.zeros((0, 0))])
            for name, rows in joined
        }


def _digest(clip: Path) -> str:
    with clip.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
