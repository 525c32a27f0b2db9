"""The pinned sizes of Whisper: where each comes from, and where it lies once converted."""

from __future__ import annotations

import hashlib
import logging
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from diarist.core.errors import ModelError, require_extra
from diarist.models import hub

logger = logging.getLogger(__name__)

_FILES = ("model.safetensors", "tokenizer.json", "config.json", "generation_config.json")


def _pins(size: str, megabytes: int, revision: str, *hashes: str) -> tuple[hub.Pin, ...]:
    name = f"whisper-{size}"
    licence = "MIT" if size.endswith("turbo") else "Apache-2.0"
    return tuple(
        hub.Pin(name, f"openai/{name}", revision, path, sha256, licence, file_megabytes)
        for path, sha256, file_megabytes in zip(_FILES, hashes, (megabytes, 3, 1, 1), strict=True)
    )


# The revision, then the hash of each of the files.
SIZES = {
    "tiny": _pins(
        "tiny",
        152,
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
        "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
        "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
    ),
    "base": _pins(
        "base",
        291,
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
        "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
        "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
    ),
    "small": _pins(
        "small",
        967,
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
        "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
        "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
    ),
    "large-v3-turbo": _pins(
        "large-v3-turbo",
        1618,
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
        "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd",
        "c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a",
        "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c",
    ),
}


def converted_path(size: str) -> Path:
    """The folder that `prepare` gives, which may not be there yet."""
    weights = SIZES[size][0]
    if ready := replace(weights, path="model.bin").user_path():
        return ready.parent
    key = weights.sha256
    if own := weights.user_path():  # too large to hash at every start
        status = own.stat()
        key = hashlib.sha256(f"{status.st_size} {status.st_mtime_ns}".encode()).hexdigest()
    return hub.cache_folder() / "models" / f"{weights.name}-{key[:12]}-int8"


def prepare(size: str) -> Path:
    """Download and convert, unless that has been done. Only the converted model is kept."""
    if (target := converted_path(size)).is_dir():
        return target
    for module in "ctranslate2", "safetensors":
        require_extra(module, "transcribe")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):  # other processes wait, then find it there
            if not target.is_dir():
                _build(SIZES[size], target)
    except OSError as error:
        raise ModelError(
            f"{target}: cannot write: {error.strerror}; DIARIST_CACHE can name another folder"
        ) from error
    return target


def _build(pins: tuple[hub.Pin, ...], target: Path) -> None:
    from safetensors import SafetensorError

    from diarist.models.recognition.convert import convert

    sources = {pin.path: hub.obtain(pin, insist=True).path for pin in pins}
    logger.info("converting %s", pins[0].name)
    partial = Path(f"{target}.partial")
    partial.mkdir(exist_ok=True)  # a killed process may have left it
    try:
        convert(sources, partial)
        partial.rename(target)
    except (LookupError, SafetensorError, TypeError, ValueError) as error:
        raise ModelError(
            f"{sources[_FILES[0]].parent}: is not {pins[0].repository} whole; copy it again"
        ) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    for pin in pins:
        with suppress(OSError):
            pin.cached_path.unlink()
