"""Pinned files on the Hugging Face hub: find them on this machine, or download and check them."""

from __future__ import annotations

import hashlib
import logging
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from diarist.core.errors import ModelError, ModelUnavailableError

logger = logging.getLogger(__name__)

WEIGHTS = Path(__file__).with_name("weights")
RETRY_SECONDS = 3600
LARGE_MEGABYTES = 50
"""A download that may matter on a metered line. The diarization models are smaller."""


def cache_folder() -> Path:
    return Path(os.environ.get("DIARIST_CACHE") or user_cache_path("diarist", appauthor=False))


@dataclass(frozen=True)
class Pin:
    name: str
    """Of the model. The files of one model share it."""
    repository: str
    revision: str
    path: str
    sha256: str
    licence: str
    megabytes: int
    """Rounded up."""

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def url(self) -> str:
        endpoint = os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or "https://huggingface.co"
        return f"{endpoint}/{self.repository}/resolve/{self.revision}/{self.path}"

    @property
    def cached_path(self) -> Path:
        suffix = PurePosixPath(self.path).suffix
        return cache_folder() / "models" / f"{self.name}-{self.sha256[:12]}{suffix}"

    @property
    def user_names(self) -> tuple[str, ...]:
        """Its places under `DIARIST_MODELS`. Only an ONNX file is a whole model by itself."""
        alone = (self.file_name, self.path) if self.path.endswith(".onnx") else ()
        return (*alone, f"{self.name}/{self.file_name}")

    def user_path(self) -> Path | None:
        """A file that the user placed by hand, which is trusted as it is."""
        folder = os.environ.get("DIARIST_MODELS")
        places = [Path(folder, name) for name in self.user_names] if folder else []
        return next((place for place in places if place.is_file()), None)


SEGMENTATION = Pin(
    "segmentation-3.0",
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    "onnx/model.onnx",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    "MIT",
    megabytes=6,
)
CAMPPLUS = Pin(
    "campplus",
    "csukuangfj/speaker-embedding-models",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    "Apache-2.0",
    megabytes=29,
)


@dataclass(frozen=True)
class ModelFile:
    path: Path
    sha256: str

    @classmethod
    def read(cls, path: Path) -> ModelFile:
        """Hash a file of any size, a block at a time."""
        try:
            with path.open("rb") as file:
                return cls(path, hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error

    @property
    def content(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise ModelError(f"{self.path}: {error.strerror}") from error


def find(pin: Pin) -> ModelFile | None:
    """The file if it is on this machine."""
    if path := pin.user_path():
        return ModelFile.read(path)
    if not pin.cached_path.is_file():
        return None
    model = ModelFile.read(pin.cached_path)
    if model.sha256 != pin.sha256:
        raise ModelError(f"{model.path}: damaged; `diarist models download {pin.name}` replaces it")
    return model


def obtain(pin: Pin, *, insist: bool) -> ModelFile:
    """Find or download. Unless `insist`, a failed download is not repeated within an hour."""
    if model := find(pin):
        return model
    marker = pin.cached_path.with_suffix(".failed")
    if not insist and marker.exists() and 0 <= time.time() - marker.stat().st_mtime < RETRY_SECONDS:
        cause = marker.read_text(errors="replace") or "it failed"
        raise _unavailable(pin, f"less than an hour ago: {cause}")
    return download(pin)


def download(pin: Pin) -> ModelFile:
    """Into the cache, unless it is whole there. An interrupted download carries on."""
    from filelock import FileLock  # slow to import, and most runs download nothing

    from diarist.models.transfer import TransferError

    target = pin.cached_path
    marker = target.with_suffix(".failed")
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        raise _unavailable(pin, "HF_HUB_OFFLINE is set")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):  # other processes wait, then find it there
            if not (target.is_file() and ModelFile.read(target).sha256 == pin.sha256):
                _fetch(pin).replace(target)
        marker.unlink(missing_ok=True)
    except TransferError as error:
        with suppress(OSError):
            marker.write_text(str(error), errors="replace")
        raise _unavailable(pin, str(error)) from error
    except OSError as error:
        raise _unavailable(pin, f"{target.parent}: {error.strerror}") from error
    return ModelFile(target, pin.sha256)


def _fetch(pin: Pin) -> Path:
    from diarist.models.transfer import TransferError, transfer

    partial = pin.cached_path.with_suffix(".partial")
    level = logging.WARNING if pin.megabytes >= LARGE_MEGABYTES else logging.INFO
    logger.log(level, "downloading %s (%d MB) to %s", pin.name, pin.megabytes, partial.parent)
    # Twice the size leaves room for rounding, and still stops an endless reply.
    transfer(pin.url, partial, label=pin.name, max_bytes=2 * pin.megabytes * 10**6)
    if ModelFile.read(partial).sha256 != pin.sha256:
        partial.unlink()
        raise TransferError("what arrived does not match its pinned hash")
    return partial


def _unavailable(pin: Pin, cause: str) -> ModelUnavailableError:
    return ModelUnavailableError(
        f"{pin.name} could not be downloaded ({cause}); run `diarist models download {pin.name}`,"
        f" or put {pin.user_names[0]} in the folder that DIARIST_MODELS names"
    )
