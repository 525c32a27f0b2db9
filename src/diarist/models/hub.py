"""The pinned models: find them on this machine, or download and check them."""

from __future__ import annotations

import hashlib
import logging
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from diarist.core.errors import ModelError, ModelUnavailableError

logger = logging.getLogger(__name__)

WEIGHTS = Path(__file__).with_name("weights")
RETRY_SECONDS = 3600


def cache_folder() -> Path:
    return Path(os.environ.get("DIARIST_CACHE") or user_cache_path("diarist", appauthor=False))


@dataclass(frozen=True)
class Pin:
    name: str
    repository: str
    revision: str
    path: str
    sha256: str
    licence: str

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def url(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.path}"

    @property
    def cached_path(self) -> Path:
        return cache_folder() / "models" / f"{self.name}-{self.sha256[:12]}.onnx"

    def user_path(self) -> Path | None:
        """A file that the user placed by hand, which is trusted as it is."""
        folder = os.environ.get("DIARIST_MODELS")
        places = [Path(folder, name) for name in (self.file_name, self.path)] if folder else []
        return next((place for place in places if place.is_file()), None)


SEGMENTATION = Pin(
    "segmentation-3.0",
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    "onnx/model.onnx",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    "MIT",
)
CAMPPLUS = Pin(
    "campplus",
    "csukuangfj/speaker-embedding-models",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    "Apache-2.0",
)
PINS = (SEGMENTATION, CAMPPLUS)


@dataclass(frozen=True)
class ModelFile:
    path: Path
    content: bytes
    sha256: str

    @classmethod
    def read(cls, path: Path) -> ModelFile:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        return cls(path, content, hashlib.sha256(content).hexdigest())


def find(pin: Pin) -> ModelFile | None:
    """The model if it is on this machine."""
    if path := pin.user_path():
        return ModelFile.read(path)
    if not pin.cached_path.is_file():
        return None
    model = ModelFile.read(pin.cached_path)
    if model.sha256 != pin.sha256:
        raise ModelError(f"{model.path}: damaged; `diarist models download` replaces it")
    return model


def obtain(pin: Pin, *, insist: bool) -> ModelFile:
    """Find or download. Unless `insist`, a failed download is not repeated within an hour."""
    if model := find(pin):
        return model
    marker = pin.cached_path.with_suffix(".failed")
    if not insist and marker.exists() and 0 <= time.time() - marker.stat().st_mtime < RETRY_SECONDS:
        raise _unavailable(pin, "the last attempt failed less than an hour ago")
    return download(pin)


def download(pin: Pin) -> ModelFile:
    target = pin.cached_path
    marker = target.with_suffix(".failed")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            try:
                _fetch(pin, scratch).replace(target)
            except ModelUnavailableError:
                marker.touch()
                raise
        marker.unlink(missing_ok=True)
    except OSError as error:
        raise _unavailable(pin, f"{target.parent}: {error.strerror}") from error
    return ModelFile.read(target)


def _fetch(pin: Pin, folder: str) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    logger.info("downloading %s", pin.name)
    try:
        with disable_progress_bars():
            path = hf_hub_download(
                pin.repository,
                pin.path,
                revision=pin.revision,
                local_dir=folder,
                token=False,
                endpoint=os.environ.get("HF_ENDPOINT"),
            )
    except Exception as error:  # the client passes on its transports' errors as they are
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        cause = f"HTTP {response.status_code}" if response else "no connection"
        raise _unavailable(pin, getattr(error, "strerror", None) or cause) from error
    if ModelFile.read(Path(path)).sha256 != pin.sha256:
        raise _unavailable(pin, "what arrived does not match its pinned hash")
    return Path(path)


def _unavailable(pin: Pin, cause: str) -> ModelUnavailableError:
    return ModelUnavailableError(
        f"{pin.name} could not be downloaded ({cause}); run `diarist models download`, or put"
        f" {pin.file_name} in the folder that DIARIST_MODELS names"
    )
