"""The models of one diarizer, each loaded from its spec when it is first needed."""

from __future__ import annotations

import logging
import threading
from pathlib import Path
from typing import NamedTuple

from diarist.core.errors import ModelUnavailableError, OptionError
from diarist.models import hub
from diarist.models.builtin import builtin_weights
from diarist.models.embedding import EmbeddingNetwork
from diarist.models.segmentation import Segmentation
from diarist.models.specs import (
    BUILTIN,
    CAMPPLUS,
    EMBEDDING_MODELS,
    SEGMENTATION_3,
    EmbeddingSpec,
    SegmentationSpec,
)
from diarist.runtime.files import PathLike

logger = logging.getLogger(__name__)


class Voice(NamedTuple):
    """A speaker embedding model, loaded."""

    name: str
    identity: str
    """The hash of its weights."""
    network: EmbeddingNetwork | None
    """None for the built-in model, which always runs."""
    spec: EmbeddingSpec


class Library:
    """`voice_model` is a spec, its name, an ONNX file, or None for the best to be had."""

    def __init__(
        self,
        voice_model: EmbeddingSpec | PathLike | None = None,
        segmentation: SegmentationSpec = SEGMENTATION_3,
    ) -> None:
        self._segmentation_spec, self._voice_spec = segmentation, CAMPPLUS
        self._chosen = voice_model is not None
        self._file: Path | None = None
        if isinstance(voice_model, EmbeddingSpec):
            self._voice_spec = voice_model
        elif str(voice_model).lower() in EMBEDDING_MODELS:
            self._voice_spec = EMBEDDING_MODELS[str(voice_model).lower()]
        elif voice_model is not None:
            self._file = Path(voice_model)
            if not self._file.is_file():
                raise OptionError(
                    f"{voice_model}: the voice model must be {', '.join(EMBEDDING_MODELS)} or an"
                    " ONNX file"
                )
        self._lock = threading.Lock()
        self._segmentation_sought = False
        self._segmentation: Segmentation | None = None
        self._voice: Voice | None = None

    def load(self, *, segmentation: bool = True) -> tuple[str, ...]:
        """Name the models in use, after one line about any that built-in parts stand in for."""
        missing: dict[str, ModelUnavailableError] = {}
        spec = self._segmentation_spec
        with self._lock:
            if segmentation and not self._segmentation_sought:
                try:
                    self._segmentation = Segmentation(hub.obtain(spec.source, insist=False), spec)
                except ModelUnavailableError as error:
                    missing["speech detector"] = error
                self._segmentation_sought = True
            if self._voice is None:
                try:
                    self._voice = self._load_voice(self._voice_spec)
                except ModelUnavailableError as error:
                    if self._chosen:
                        raise
                    self._voice, missing["voice model"] = self._load_voice(BUILTIN), error
        if missing:
            cause = next(iter(missing.values()))
            logger.warning("using the built-in %s: %s", " and ".join(missing), cause)
        found = [spec.name] if segmentation and self._segmentation else []
        return (*found, self._voice.name)

    def segmentation(self) -> Segmentation | None:
        self.load()
        return self._segmentation

    def voice(self) -> Voice:
        self.load(segmentation=False)
        assert self._voice is not None
        return self._voice

    def weights(self) -> dict[str, str]:
        """The hash of each model loaded so far and of every built-in one, for a fingerprint."""
        hashes = builtin_weights()
        if self._segmentation:
            hashes["segmentation"] = self._segmentation.identity
        if self._voice:
            hashes["embedding"] = self._voice.identity
        return hashes

    def _load_voice(self, spec: EmbeddingSpec) -> Voice:
        if spec.source is None:
            return Voice(spec.name, builtin_weights()["voice.onnx"], None, spec)
        if self._file:
            name, model = self._file.name, hub.ModelFile.read(self._file)
        else:
            name, model = spec.name, hub.obtain(spec.source, insist=self._chosen)
        return Voice(name, model.sha256, EmbeddingNetwork(model, spec), spec)
