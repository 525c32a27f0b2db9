"""From a user's choice of model and device to a recogniser."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from diarist.core.errors import ModelError, OptionError, require_extra
from diarist.models.recognition.protocol import Recogniser
from diarist.models.recognition.sizes import SIZES, prepare
from diarist.runtime.files import PathLike, writable_name
from diarist.runtime.workers import usable_cores

DEFAULT_MODEL = "small"
_SAMPLED_BYTES = 1 << 20
_TRIMMED = ("tiny", "base", "small")  # the sizes that were checked on a shortened input
_GPU_WORKERS = 2  # each takes memory on the card


def load_recogniser(
    model: PathLike = DEFAULT_MODEL, device: str = "cpu", threads: int | None = None
) -> Recogniser:
    """`model` is a size of Whisper, downloaded at its first use, or a CTranslate2 Whisper folder.

    `device` is "cpu", "cuda" or "cuda:N". `threads` windows can be decoded at once.
    """
    require_extra("ctranslate2", "transcribe")
    from diarist.models.recognition.whisper import Whisper

    size = model.lower().removeprefix("whisper-") if isinstance(model, str) else None
    if size not in SIZES and not os.path.isfile(Path(model, "model.bin")):
        raise OptionError(
            f"{model}: the model must be {', '.join(SIZES)}, or a CTranslate2 Whisper folder,"
            " which holds model.bin"
        )
    gpu = _gpu_index(device)
    if size in SIZES:
        folder, name = prepare(size), f"whisper-{size}"
    else:
        folder = Path(model).resolve()
        name = writable_name(folder.name)
    identity = f"{name} {_digest(folder / 'model.bin')} {'cpu' if gpu is None else 'cuda'}"
    workers = min(threads or usable_cores(), usable_cores() if gpu is None else _GPU_WORKERS)
    return Whisper(folder, name, identity, gpu, workers, trim=size in _TRIMMED)


def _gpu_index(device: str) -> int | None:
    from ctranslate2 import get_cuda_device_count

    if not (match := re.fullmatch(r"cpu|cuda(?::(\d{1,3}))?", str(device).lower())):
        raise OptionError(f"the device must be cpu, cuda or cuda:N, not {device!r}")
    if match[0] == "cpu":
        return None
    if (index := int(match[1] or 0)) >= (count := get_cuda_device_count()):
        raise OptionError(
            f"the device {device} cannot be used: CUDA finds {count or 'no'} GPU here; use cpu"
        )
    return index


def _digest(weights: Path) -> str:
    """Of sixteen stretches of the file: hashing all of it would delay every start."""
    try:
        size = weights.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        with weights.open("rb") as file:
            for part in range(16):
                file.seek(size * part // 16)
                digest.update(file.read(_SAMPLED_BYTES))
    except OSError as error:
        raise ModelError(f"{weights}: {error.strerror}") from error
    return digest.hexdigest()[:16]
