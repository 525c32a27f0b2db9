"""Put a speaker on every word of a transcript."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from diarist.cluster.viterbi import viterbi
from diarist.core.errors import FormatError
from diarist.core.spans import Span, join_spans
from diarist.core.times import clock
from diarist.core.units import Floats
from diarist.core.words import Segment, Word, ends_sentence
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript

# Costs are in seconds of speech given to somebody who was not talking.
_CHANGE_COST = 0.3
_TIMED_WEIGHT, _GUESSED_WEIGHT = 1.0, 0.35
_AT_SENTENCE_END = 0.1
_STRAY_SECONDS = 2
_LETTERS_A_SECOND = 15  # ordinary talk


class _Speech:
    """A set of spans that can say how much of it lies before any time."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._edges = np.ravel(spans)
        self._before = np.cumsum(
            np.diff(self._edges, prepend=self._edges[0]) * (np.arange(len(self._edges)) % 2)
        )

    def before(self, times: Floats) -> Floats:
        return np.interp(times, self._edges, self._before)

    def distance(self, times: Floats) -> Floats:
        after = np.searchsorted(self._edges, times)
        edges = np.concatenate([[-np.inf], self._edges, [np.inf]])
        return np.where(after % 2, 0, np.minimum(times - edges[after], edges[after + 1] - times))

    def talk_clock(self, end: float) -> tuple[Floats, Floats]:
        """Real times, and a clock that all but stops in the pauses."""
        times = np.concatenate([[-1], self._edges, [max(end, self._edges[-1]) + 1]])
        return times, self.before(times) + 0.02 * times


def _word_times(transcript: Transcript, speech: _Speech) -> tuple[Floats, Floats]:
    """[word, (start, end)], and the weight of each word's evidence.

    Words without times share the speech between their timed neighbours by their length.
    """
    real, talk = speech.talk_clock(max(segment.end for segment in transcript))
    letters, anchors, position = [], [], 0.0
    for segment in transcript:
        anchors.append((position, segment.start))
        for word in segment.words:
            span = position + 1e-3, position + _length(word)
            letters.append(span)
            if word.start is not None and word.end is not None:
                anchors += (span[0], word.start), (span[1], max(word.start, word.end))
            position = span[1]
        anchors.append((position + 1e-3, segment.end))
        position += 1
    places, times = np.transpose(anchors)
    spans = np.interp(np.interp(letters, places, np.interp(times, real, talk)), talk, real)
    guessed = [word.start is None or word.end is None for word in transcript.words]
    return spans, np.where(guessed, _GUESSED_WEIGHT, _TIMED_WEIGHT)


def _length(word: Word) -> float:
    """In letters. A word that has lost its place in time may still know how long it took."""
    seconds = word.fields.get("duration") if word.fields else None
    if isinstance(seconds, float) and 0 <= seconds < 30:
        return max(0.1, seconds * _LETTERS_A_SECOND)
    return len(word.text) + 1


def _check_same_recording(
    transcript: Transcript, result: Diarization, speech: _Speech, times: Floats
) -> None:
    stray = np.mean(speech.distance(times.mean(axis=1)) > _STRAY_SECONDS)
    beyond = np.mean(times[:, 0] > result.end + _STRAY_SECONDS)
    end = max(times.max(), *(segment.end for segment in transcript))
    covered, total = speech.before(np.array([end, np.inf]))
    if stray > 0.5 or beyond > 0.15 or (covered < total / 4 and total - covered > 20):
        raise FormatError(
            f"{transcript.name}: seems to belong to another recording: its words run to"
            f" {clock(times.max())} and {stray:.0%} fall where nobody speaks, while"
            f" {result.name} runs to"
            f" {clock(result.end)}"
        )


def assign_speakers(transcript: Transcript, result: Diarization) -> Transcript:
    """Segments are split where the speaker changes; no word is lost, changed or moved."""
    if not (words := transcript.words):
        return replace(transcript, diarization=result)
    if not len(result):
        raise FormatError(f"{transcript.name}: has words, but nobody speaks in {result.name}")
    anyone = _Speech(join_spans((turn.start, turn.end) for turn in result))
    times, weights = _word_times(transcript, anyone)
    _check_same_recording(transcript, result, anyone, times)

    def cost(speech: _Speech) -> Floats:
        spoken = np.diff(anyone.before(times) - speech.before(times), axis=1)[:, 0]
        return weights * (spoken + 0.15 * np.minimum(speech.distance(times.mean(axis=1)), 1))

    spans = result.spans()
    last_words = [
        index == len(segment.words) or ends_sentence(word.text)
        for segment in transcript
        for index, word in enumerate(segment.words, 1)
    ]
    path = viterbi(
        np.stack([cost(_Speech(own)) for own in spans.values()], axis=1),
        _CHANGE_COST,
        switch_weights=np.where(np.roll(last_words, 1), _AT_SENTENCE_END, 1),
    )
    names = list(spans)
    placed = iter(zip(words, path.tolist(), times.round(3).tolist(), strict=True))
    segments = (part for segment in transcript for part in _split(segment, placed, names))
    return replace(transcript, segments=tuple(segments), diarization=result)


def _split(
    segment: Segment, placed: Iterator[tuple[Word, int, list[float]]], names: list[str]
) -> Iterator[Segment]:
    own = [next(placed) for _ in segment.words]
    groups = [
        (names[speaker], list(group)) for speaker, group in groupby(own, lambda item: item[1])
    ]
    if not groups:
        yield segment
    for index, (name, group) in enumerate(groups):
        start = segment.start if index == 0 else group[0][2][0]
        end = segment.end if index == len(groups) - 1 else group[-1][2][1]
        words = tuple(word.spoken_by(name) for word, _, _ in group)
        yield Segment(
            max(0, start), max(0, start, end), words, name, segment.fields, segment.language
        )
