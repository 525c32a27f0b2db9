"""One vector for the voice in a clip."""

from __future__ import annotations

from typing import Unpack

from diarist.api.sources import open_recording
from diarist.audio import Source
from diarist.audio.recording import describe
from diarist.core.declarations import public, with_defaults
from diarist.core.errors import AudioError
from diarist.core.options import ClipOptions
from diarist.core.units import Floats
from diarist.models.library import Library
from diarist.pipeline.diarize import embedding_of
from diarist.pipeline.naming import describe_clip
from diarist.pipeline.scenes import detect_scenes
from diarist.runtime.workers import Workers


@public
def embed(source: Source, sample_rate: int | None = None, **options: Unpack[ClipOptions]) -> Floats:
    """A unit vector for a clip of one person, to compare with a result's `embeddings`.

    >>> linda = embed("examples/conversation.opus", end=4)
    >>> round(float(linda @ linda), 3)
    1.0
    """
    options = with_defaults(ClipOptions, options)
    voice = Library(options["voice_model"]).voice()

    def run() -> Floats:
        for scene in detect_scenes(open_recording(source, sample_rate, options), "mix"):
            if len(rows := describe_clip(scene, voice)):
                return embedding_of(rows[0])
        raise AudioError(f"{describe(source)}: there is too little speech in it to embed")

    return Workers(options["threads"]).run(run)
