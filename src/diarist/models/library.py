"""The downloaded models of one diarizer, each loaded when it is first needed."""

from __future__ import annotations

import logging
import threading
from pathlib import Path

from diarist.errors import ModelUnavailableError, OptionError
from diarist.files import PathLike
from diarist.models import hub
from diarist.models.embedding import EmbeddingNetwork
from diarist.models.segmentation import Segmentation

logger = logging.getLogger(__name__)

BUILTIN = "builtin"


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
                raise OptionError(f"{self._choice}: the voice model must be campplus, builtin or an ONNX file")
        self._lock = threading.RLock()
        self._segmentation: Segmentation | None = None
        self._voice: tuple[str, EmbeddingNetwork | None] | None = None

    def segmentation(self) -> Segmentation:
        with self._lock:
            if self._segmentation is None:
                self._segmentation = Segmentation(hub.obtain(hub.SEGMENTATION, insist=True))
            return self._segmentation

    def voice(self) -> tuple[str, EmbeddingNetwork | None]:
        """The voice model's name, and its network unless it is the built-in one."""
        with self._lock:
            if self._voice is None:
                self._voice = self._load_voice()
            return self._voice

    def _load_voice(self) -> tuple[str, EmbeddingNetwork | None]:
        if self._file:
            return self._file.name, EmbeddingNetwork(hub.ModelFile.read(self._file))
        if self._choice == BUILTIN:
            return BUILTIN, None
        try:
            return hub.CAMPPLUS.name, EmbeddingNetwork(hub.obtain(hub.CAMPPLUS, insist=bool(self._choice)))
        except ModelUnavailableError as error:
            if self._choice:
                raise
            logger.warning("using the built-in voice model: %s", error)
            return BUILTIN, None
