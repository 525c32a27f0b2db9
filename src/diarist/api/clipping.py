"""The audio files that a split makes of one recording."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

import numpy as np

from diarist.analysis.clips import ClipRules, Pauses, clean_clips
from diarist.analysis.split import Cutter, speaker_channels
from diarist.audio import Recording
from diarist.audio.channels import choose_tracks
from diarist.audio.encode import write_audio
from diarist.audio.recording import at_analysis_rate, resampled
from diarist.batch.own_files import OwnFiles
from diarist.core.declarations import Option, Time, seconds
from diarist.core.errors import DiaristError, OptionError
from diarist.core.records import Turn
from diarist.core.spans import MAX_SECONDS, Span, subtract
from diarist.core.units import Floats
from diarist.core.words import spoken
from diarist.detect.music_beds import find_music_beds
from diarist.formats.datasets import Clip, without_split_words
from diarist.formats.fields import distinct
from diarist.formats.rttm import as_field
from diarist.results.diarization import Diarization
from diarist.runtime.files import file_stem
from diarist.runtime.workers import advance

Mode = Literal["joined", "in-place", "turns"]

_SHORTEST_SECONDS = 1  # less says too little of a voice to be sure of it, and is seldom a phrase


class DatasetOptions(TypedDict, total=False):
    """Any of these also keeps the clips clear of other speakers, and cuts them at pauses."""

    min_seconds: Annotated[
        Time | None, Option(None, "Leave out shorter clips. In a dataset the default is 1.")
    ]
    max_seconds: Annotated[Time | None, Option(None, "Cut longer turns at their pauses.")]
    min_confidence: Annotated[
        float | None, Option(None, "Leave out turns that are less sure than this, from 0 to 1.")
    ]
    skip_music: Annotated[bool, Option(False, "Leave out speech that has music under it.")]


@dataclass(frozen=True)
class Piece:
    """One file to write."""

    file: str
    speaker: str
    spans: list[Span]


def _rules(options: DatasetOptions, mode: Mode) -> ClipRules | None:
    least, most, sure = options["min_seconds"], options["max_seconds"], options["min_confidence"]
    if (least, most, sure, options["skip_music"]) == (None, None, None, False):
        return None
    if mode != "turns" and (least, most) != (None, None):
        raise OptionError("min_seconds and max_seconds go only with the mode turns")
    if sure is not None and not 0 <= sure <= 1:
        raise OptionError(f"min_confidence must be from 0 to 1, not {sure:g}")
    longest = MAX_SECONDS if most is None else seconds(most)
    shortest = min(_SHORTEST_SECONDS, longest / 2) if least is None else seconds(least)
    if longest < max(shortest, 0.5):
        raise OptionError("max_seconds must be at least 0.5, and no less than min_seconds")
    return ClipRules(shortest, longest, sure or 0)


def _key(name: str) -> str:
    return as_field(name).casefold()


class Clipper:
    def __init__(
        self,
        mode: Mode,
        suffix: str,
        options: DatasetOptions,
        *,
        speakers: Collection[str] = (),
        skip_overlap: bool = False,
        rate_hz: int | None = None,
        mono: bool = False,
    ) -> None:
        """`options` is complete."""
        self._mode, self._suffix, self._rules = mode, suffix, _rules(options, mode)
        self._speakers, self._skip_music = speakers, options["skip_music"]
        self._skip_overlap, self._rate_hz, self._mono = skip_overlap, rate_hz, mono

    def check(self, result: Diarization) -> None:
        unrated = result.turns and all(turn.confidence is None for turn in result)
        if unrated and self._rules and self._rules.min_confidence:
            raise DiaristError(f"{result.name}: its turns have no confidence; our JSON keeps it")

    def stems(self, results: Iterable[Diarization], origin: object) -> dict[str, str]:
        """A file's name for each speaker who is wanted."""
        names = list(dict.fromkeys(name for result in results for name in result.speakers))
        stems, wanted = distinct(names, file_stem, str.casefold), set[str]()
        for name in self._speakers:
            if not (
                alike := [name] if name in stems else [n for n in names if _key(n) == _key(name)]
            ):
                raise OptionError(
                    f"{origin}: has no speaker {name!r}; it has {', '.join(names) or 'none'}"
                )
            wanted.update(alike)
        return {name: stem for name, stem in stems.items() if name in wanted or not wanted}

    def pieces(
        self, recording: Recording, result: Diarization, stems: Mapping[str, str], folder: str = ""
    ) -> Iterator[Piece]:
        for speaker, spans in self._spans(recording, result, stems):
            stem = without_split_words(folder + stems[speaker]) if folder else stems[speaker]
            if self._mode == "turns":
                yield from (
                    Piece(f"{stem}/{number:05d}{self._suffix}", speaker, [span])
                    for number, span in enumerate(spans, 1)
                )
            elif spans:
                yield Piece(stem + self._suffix, speaker, spans)

    def _spans(
        self, recording: Recording, result: Diarization, wanted: Collection[str]
    ) -> Iterator[tuple[str, list[Span]]]:
        spans = {name: own for name, own in result.spans().items() if name in wanted}
        if not (rules := self._rules) or not spans:
            overlaps = result.overlaps() if self._skip_overlap else []
            yield from ((name, subtract(own, overlaps)) for name, own in spans.items())
            return
        beds: list[Span] = []
        if self._skip_music:
            (track,) = choose_tracks(at_analysis_rate(recording), "mix")
            beds = find_music_beds(track, [(turn.start, turn.end) for turn in result])
        turns, segments = result.by_speaker(), list(spoken(result.segments))
        for name in spans:
            channels = speaker_channels(recording, turns[name])
            pauses = Pauses(recording, channels, [s for s in segments if s.speaker == name])
            yield name, list(clean_clips(result, name, rules, pauses, beds))

    def write(
        self, recording: Recording, result: Diarization, pieces: Sequence[Piece], target: OwnFiles
    ) -> list[Clip]:
        """What was written, in order of time."""
        if not pieces:
            return []
        cutter, rate_hz = Cutter(recording), self._rate_hz or recording.rate_hz
        cut = cutter.in_place if self._mode == "in-place" else cutter.joined
        channels = {n: speaker_channels(recording, own) for n, own in result.by_speaker().items()}
        pieces = sorted(pieces, key=lambda piece: piece.spans)
        turns = _as_turns(pieces, result)
        clips = []
        for piece, turn, text in zip(pieces, turns, result.texts(turns), strict=True):
            advance(1 / len(pieces))
            own, lengths = channels[piece.speaker], list[int]()
            blocks = self._converted(cut(piece.spans, own), recording.rate_hz, lengths)
            count = 1 if self._mono else len(own)
            with target.writing(piece.file) as path:
                write_audio(path, blocks, rate_hz, count, overwrite=True)
            sizes = rate_hz, count, sum(lengths)
            clips.append(Clip(piece.file, result.name, turn, text, result.language, *sizes))
        return clips

    def _converted(
        self, blocks: Iterable[Floats], rate_hz: int, lengths: list[int]
    ) -> Iterator[Floats]:
        """With the channels and the rate that were asked for. Each block's length is noted."""
        if self._mono:
            blocks = map(_as_mono, blocks)
        if self._rate_hz not in (None, rate_hz):
            blocks = (block.samples for block in resampled(blocks, rate_hz, self._rate_hz or 0))
        for block in blocks:
            lengths.append(len(block))
            yield block


def _as_mono(block: Floats) -> Floats:
    """A channel that was wired the wrong way round would cancel the others."""
    loudest = block[:, block.var(axis=0).argmax()]
    agreement = (loudest @ block) / (loudest @ loudest + 1e-20)
    mono: Floats = np.where(agreement < -0.3, -block, block).mean(axis=1, keepdims=True)
    return mono


def _as_turns(pieces: Sequence[Piece], result: Diarization) -> list[Turn]:
    """Each with the confidence of the turn that it begins in."""
    joined = result.bridge(0).by_speaker()
    turns = []
    for piece in pieces:
        own, start = joined[piece.speaker], piece.spans[0][0]
        whole = own[max(0, bisect_right(own, start, key=lambda turn: turn.start) - 1)]
        turns.append(whole.between(start, piece.spans[-1][1]))
    return turns
