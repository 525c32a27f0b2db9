"""Diarize recordings, naming whoever is known."""

from __future__ import annotations

from typing import Unpack, cast

from diarist.api.people import Current, people_in, require_people
from diarist.api.sources import DECODING_SHARE, open_recording
from diarist.api.turns_task import TurnsTask, parameters_of
from diarist.audio import Recording, Source
from diarist.core.declarations import public, with_defaults
from diarist.core.errors import OptionError
from diarist.core.options import DiarizeOptions, RecordingOptions, channel_names, check_together
from diarist.methods import METHODS, Method, method_named
from diarist.models.library import Library
from diarist.pipeline.channel_names import check_channel_count, named_after_sides
from diarist.pipeline.diarize import Diarized, diarize_recording
from diarist.results.diarization import Diarization
from diarist.runtime.workers import OnProgress, Workers, stage
from diarist.speakers.known import KnownFolder
from diarist.speakers.people import People


@public
def diarize(
    source: Source,
    sample_rate: int | None = None,
    *,
    progress: OnProgress | None = None,
    **options: Unpack[DiarizeOptions],
) -> Diarization:
    """Find who spoke when. For many recordings a `Diarizer` is the better choice.

    >>> diarize("examples/conversation.opus").speakers
    ('SPEAKER_00', 'SPEAKER_01', 'SPEAKER_02')

    Parameters
    ----------
    source
        A path, bytes, a binary file object, an array, or `{"waveform": ..., "sample_rate": ...}`.
    sample_rate
        Of an array, in hertz.
    progress
        Called now and then, on the calling thread, with the share that is done.
    """
    return Diarizer(**options)(source, sample_rate, progress=progress)


class Diarizer(TurnsTask):
    """Holds the models and threads for any number of recordings. Many threads may call it."""

    @public
    def __init__(self, *, save_embeddings: bool = False, **options: Unpack[DiarizeOptions]) -> None:
        """With `save_embeddings`, the JSON that `process` writes holds each speaker's embedding."""
        self.options = options = with_defaults(DiarizeOptions, options)
        check_together(options)
        super().__init__({**options, "save_embeddings": save_embeddings})
        if isinstance(method := options["method"], str):
            method = method_named(method, METHODS)
        elif not (callable(method) and hasattr(method, "models")):
            raise OptionError(f"{method.name} is not a method of diarizing")
        self.method = cast(Method, method)
        self.library = Library(options["voice_model"])
        self._known: Current[People] | None = None
        if options["known"] is not None:
            folder = KnownFolder(options["known"])
            # On threads of its own, since all of the diarizer's may be waiting for the answer.
            self._known = Current(
                folder, lambda: people_in(folder, self.library, Workers(options["threads"]))
            )
        self._loaded = False

    @public
    def __call__(
        self,
        source: Source,
        sample_rate: int | None = None,
        *,
        name: str | None = None,
        progress: OnProgress | None = None,
        **options: Unpack[RecordingOptions],
    ) -> Diarization:
        """As `diarize`. `name` is the result's, and the options override the diarizer's own."""
        options = with_defaults(RecordingOptions, self.options, options)
        check_together(options)
        self.load()

        def run() -> Diarization:
            recording = open_recording(source, sample_rate, options, name)
            if not (sides := channel_names(options)):
                return self._named(recording, options)
            check_channel_count(recording, sides)
            return named_after_sides(self._named(recording, options), sides)

        return self.workers.run(run, progress)

    def _named(self, recording: Recording, options: RecordingOptions) -> Diarization:
        diarized, people = self.diarized(recording, options), self.people
        return diarized.named(people, one_each=True) if people else diarized.result

    def diarized(self, recording: Recording, options: RecordingOptions) -> Diarized:
        """The speakers and their voices, before any is named."""
        with stage(1 - DECODING_SHARE):
            return diarize_recording(
                recording, self.method, self.library, options, with_voices=self.needs_voices
            )

    @property
    def needs_voices(self) -> bool:
        return bool(self._known or self.arguments["save_embeddings"])

    def load(self) -> tuple[str, ...]:
        """Load the models and the known speakers now, not at the first call. Names the models."""
        models = self.method.models(self.library)
        if self._known and not self._loaded:  # later, everybody may have been removed on purpose
            require_people(self._known.folder, self._known().rows)
            self._loaded = True
        return models

    @property
    def people(self) -> People | None:
        """Those in the known folder at this moment."""
        return self._known() if self._known else None

    def dependencies(self) -> object:
        self.load()
        if self.needs_voices:
            self.library.voice()
        known = self._known.folder.stamp() if self._known else None
        return parameters_of(self.method), self.library.weights(), known

    def work(self, source: Source, name: str) -> Diarization:
        return self(source, name=name)


class CallDiarizer(Diarizer):
    """Leaves `channel_names` to a report, where a folder may hold calls with and without sides."""

    def work(self, source: Source, name: str) -> Diarization:
        result = self._named(open_recording(source, None, self.options, name), self.options)
        # With known speakers a run resumes from files, which hold no voices; all runs must agree.
        return result.replace(embeddings={}) if self._known else result
