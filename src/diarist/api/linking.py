"""Follow unknown people across recordings."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, Unpack

from diarist.api.diarizer import Diarizer
from diarist.api.sources import open_recording
from diarist.audio import Source
from diarist.core.declarations import public, refuse
from diarist.core.errors import OptionError
from diarist.core.options import DiarizeOptions, SideOptions
from diarist.core.records import is_anonymous, speaker_label
from diarist.pipeline.diarize import Diarized
from diarist.results.diarization import Diarization
from diarist.runtime.files import PathLike
from diarist.runtime.workers import OnProgress, parallel_map
from diarist.speakers.people import LINK_CAUTION, People, match_threshold


class Linker(Diarizer):
    """For `process`: gives each voice the label that it had in the recordings before."""

    needs_voices = True

    @public
    def __init__(self, *, save_embeddings: bool = False, **options: Unpack[DiarizeOptions]) -> None:
        refuse(SideOptions, options, "when linking")
        super().__init__(save_embeddings=save_embeddings, **options)

    def work(self, source: Source, name: str | None) -> Any:
        return self.diarized(open_recording(source, None, self.options, name), self.options)

    def sequence(self) -> Callable[[Diarized], Diarization]:
        met = People({}, match_threshold(self.library.voice()).raised(LINK_CAUTION))
        fresh_labels = map(speaker_label, count())

        def relabel(diarized: Diarized) -> Diarization:
            known, speakers = self.people, diarized.result.speakers
            voices = {label: row for label, row in diarized.voices.items() if is_anonymous(label)}
            named = known.match(voices, one_each=True) if known else {}
            strangers = {speaker: row for speaker, row in voices.items() if speaker not in named}
            matches = named | met.match(strangers, one_each=True)
            labels = {
                speaker: matches[speaker][0] if speaker in matches else next(fresh_labels)
                for speaker in filter(is_anonymous, speakers)
            }
            for speaker, row in strangers.items():
                met.rows[labels[speaker]] = met.rows.get(labels[speaker], 0) + row
            return diarized.result.rename(labels).replace(match_scores=dict(matches.values()))

        return relabel


@public
def link(
    sources: Iterable[Source],
    *,
    progress: OnProgress | None = None,
    **options: Unpack[DiarizeOptions],
) -> list[Diarization]:
    """Diarize each recording so that one person has one label in them all."""
    if isinstance(sources, PathLike | bytes):
        raise OptionError("sources must be a list of recordings")
    linker = Linker(**options)
    linker.load()
    diarized = linker.workers.run(
        lambda: parallel_map(lambda source: linker.work(source, None), sources, share=1), progress
    )
    return list(map(linker.sequence(), diarized))
