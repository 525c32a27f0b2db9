"""The turns of a recording, for what needs both: from a result that is given, or by diarizing."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Mapping
from typing import Any

from diarist import formats
from diarist.api.diarizer import Diarizer
from diarist.api.results import (
    Results,
    TierOptions,
    check_usable_on_result,
    gather,
    narrowed,
    one_named,
)
from diarist.audio import Recording
from diarist.audio.recording import at_analysis_rate
from diarist.core.declarations import picked, refuse, with_defaults
from diarist.core.errors import FormatError, OptionError
from diarist.core.options import DiarizeOptions, RecordingOptions, check_together
from diarist.formats.tier_roles import TierChoice
from diarist.results.diarization import Diarization

_LENGTH_SLACK_SECONDS = 2  # other tools round, and pad their last turn


class TurnSource:
    """`also` names the options that the caller itself obeys when a result is given."""

    def __init__(
        self,
        result: Results | None,
        options: Mapping[str, Any],
        also: Iterable[str] = (),
        *,
        with_voices: bool = False,
    ) -> None:
        self._origin, self._also = result, ("stream", *also)
        self.options = with_defaults(DiarizeOptions, options)
        check_together(self.options)
        self._diarizer = None
        if result is None:
            refuse(TierOptions, options, "without a result that has tiers")
            self._diarizer = Diarizer(save_embeddings=with_voices, **self.options)
        else:
            if with_voices:
                raise OptionError("embeddings come from diarizing, so give only the audio")
            check_usable_on_result(options, self._also)
            with TierChoice(options.get("tiers")) as tiers:
                self.given = gather(result, tiers)

    def load(self) -> None:
        if self._diarizer:
            self._diarizer.load()

    def dependencies(self) -> object:
        if self._diarizer:
            return self._diarizer.dependencies()
        text = "".join(formats.dumps([result], "json") for result in self.given.values())
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()

    def check_count(self, recordings: int) -> None:
        in_folder = isinstance(self._origin, str | os.PathLike) and os.path.isdir(self._origin)
        if not self._diarizer and not in_folder and len(self.given) == 1 < recordings:
            raise OptionError(f"{self._origin}: describes one recording; give a folder of results")

    def __call__(
        self, recording: Recording, overrides: Mapping[str, Any] | None = None
    ) -> Diarization:
        if self._diarizer:
            return self._diarizer(
                at_analysis_rate(recording), **picked(RecordingOptions, overrides or {})
            )
        options = with_defaults(DiarizeOptions, self.options, overrides or {})
        check_usable_on_result(options, self._also)
        found = one_named(self.given, recording.name, self._origin)
        last = max((turn.end for turn in found), default=0)
        if options["end"] is None and last > recording.end + _LENGTH_SLACK_SECONDS:
            raise FormatError(
                f"{found.name}: its turns run to {last:.0f} s, but the audio of"
                f" {recording.name} ends at {recording.end:.0f} s"
            )
        return narrowed(found, options).replace(media=recording.path or found.media)
