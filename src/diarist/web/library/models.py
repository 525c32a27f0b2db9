"""The models that the library's work needs, each loaded when it is first needed."""

from __future__ import annotations

from functools import cached_property
from importlib.util import find_spec

from diarist.api.diarizer import Diarizer
from diarist.audio import Recording
from diarist.models.recognition import DEFAULT_MODEL, Recogniser, load_recogniser
from diarist.models.recognition.sizes import SIZES, converted_path
from diarist.results.diarization import Diarization
from diarist.speakers.known import KnownFolder

NO_EXTRA = (
    "diarist was installed without its “transcribe” extra, so it finds who spoke but not the words."
)


class Models:
    def __init__(self, people: KnownFolder, model: str | None = None) -> None:
        self._people, self._model = people, model or DEFAULT_MODEL
        self._diarizers: dict[bool, Diarizer] = {}
        self.no_words = None if find_spec("ctranslate2") else NO_EXTRA
        """Why nothing can be transcribed, if that is so."""
        if model and (model not in SIZES or self.no_words):
            self.recogniser  # noqa: B018 - a model that cannot work is refused at the start

    def diarize(self, recording: Recording, speakers: int | None) -> Diarization:
        # A diarizer refuses an empty folder of known speakers.
        if (
            knows := self._people.path.exists() and bool(self._people.clips())
        ) not in self._diarizers:
            self._diarizers[knows] = Diarizer(known=self._people.path if knows else None)
        return self._diarizers[knows](recording, speakers=speakers)

    @cached_property
    def recogniser(self) -> Recogniser:
        return load_recogniser(self._model)

    @property
    def download_megabytes(self) -> int:
        """How much the first use of `recogniser` will fetch."""
        if self._model not in SIZES or converted_path(self._model).is_dir():
            return 0
        return sum(pin.megabytes for pin in SIZES[self._model])
