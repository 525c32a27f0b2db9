"""The service's one recogniser. Only whoever starts the service can cause a download."""

from __future__ import annotations

import threading

from diarist.core.errors import DiaristError, OptionError, require_extra
from diarist.models.recognition import DEFAULT_MODEL, Recogniser, load_recogniser
from diarist.models.recognition.sizes import SIZES, converted_path
from diarist.runtime.files import PathLike


class Recognition:
    """A chosen `model` is loaded now. Otherwise the default one is, at its first use, if here."""

    def __init__(
        self, model: PathLike | None = None, device: str = "cpu", threads: int | None = None
    ) -> None:
        if model is None and device != "cpu":
            raise OptionError(f"--device needs --model, such as --model {DEFAULT_MODEL}")
        self._threads, self._lock = threads, threading.Lock()
        self._loaded = None if model is None else load_recogniser(model, device, threads)

    def name(self) -> str:
        """Refuses if there is no recogniser to be had. It loads nothing."""
        if self._loaded:
            return self._loaded.name
        try:
            require_extra("ctranslate2", "transcribe")
        except DiaristError as error:
            raise OptionError(f"the service cannot transcribe; {error}") from error
        pins = SIZES[DEFAULT_MODEL]
        if not (converted_path(DEFAULT_MODEL).is_dir() or all(pin.user_path() for pin in pins)):
            raise OptionError(
                "the service has no model to transcribe with; start it with"
                f" `diarist serve --model {DEFAULT_MODEL}`",
            )
        return pins[0].name

    def recogniser(self) -> Recogniser:
        with self._lock:
            if self._loaded is None:
                self.name()
                self._loaded = load_recogniser(DEFAULT_MODEL, "cpu", self._threads)
            return self._loaded
