"""The downloaded models of one diarizer, each loaded when it is first needed."""

from __future__ import annotations

import logging
import threading
from pathlib import Path
from typing import NamedTuple

from diarist.core.errors import ModelUnavailableError, OptionError
from diarist.models import hub
from diarist.models.embedding import EmbeddingNetwork
from diarist.models.segmentation import Segmentation
from diarist.runtime.files import PathLike

logger = logging.getLogger(__name__)

BUILTIN = "builtin"


class Voice(NamedTuple):
    name: str
    identity: str
    """Differs between any two models."""
    network: EmbeddingNetwork | None
    """None for the built-in model, which always runs."""


class Library:
    """`voice_model` is "campplus", "builtin", an ONNX file, or None for the best to be had."""

    def __init__(self, voice_model: PathLike | None = None) -> None:
        self._choice = None if voice_model is None else str(voice_model)
        self._file: Path | None = None
        if self._choice and self._choice.lower() in (BUILTIN, hub.CAMPPLUS.name):
            self._choice = self._choice.lower()
        elif self._choice is not None:
            self._file = Path(self._choice)
            if not self._file.is_file():
                raise OptionError(
                    f"{self._choice}: the voice model must be campplus, builtin or an ONNX file"
                )
        self._lock = threading.Lock()
        self._segmentation: tuple[Segmentation | None] | None = None
        self._voice: Voice | None = None

    def load(self, *, segmentation: bool = True) -> tuple[str, ...]:
        """Name the models in use, after one line about any that built-in parts stand in for."""
        missing: list[ModelUnavailableError] = []
        stand_ins = []
        with self._lock:
            if segmentation and self._segmentation is None:
                try:
                    self._segmentation = (Segmentation(hub.obtain(hub.SEGMENTATION, insist=False)),)
                except ModelUnavailableError as error:
                    self._segmentation = (None,)
                    missing.append(error)
                    stand_ins.append("speech detector")
            if self._voice is None:
                try:
                    self._voice = self._load_voice()
                except ModelUnavailableError as error:
                    if self._choice:
                        raise
                    self._voice = Voice(BUILTIN, BUILTIN, None)
                    missing.append(error)
                    stand_ins.append("voice model")
        if missing:
            logger.warning("using the built-in %s: %s", " and ".join(stand_ins), missing[0])
        found = [hub.SEGMENTATION.name] if segmentation and self._segmentation != (None,) else []
        return (*found, self._voice.name)

    def segmentation(self) -> Segmentation | None:
        self.load()
        return self._segmentation[0] if self._segmentation else None

    def voice(self) -> Voice:
        self.load(segmentation=False)
        assert self._voice is not None
        return self._voice

    def _load_voice(self) -> Voice:
        if self._choice == BUILTIN:
            return Voice(BUILTIN, BUILTIN, None)
        if self._file:
            name, model = self._file.name, hub.ModelFile.read(self._file)
        else:
            name, model = hub.CAMPPLUS.name, hub.obtain(hub.CAMPPLUS, insist=bool(self._choice))
        return Voice(name, model.sha256, EmbeddingNetwork(model))
