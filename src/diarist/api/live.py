"""Diarize audio as it arrives."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from diarist.api.diarizer import Diarizer
from diarist.audio import Recording
from diarist.audio.channels import choose_tracks
from diarist.audio.live_sources import with_channels
from diarist.audio.recording import RATES_HZ, as_floats
from diarist.audio.resample import MAX_CHANNELS, Resampler
from diarist.core.declarations import (
    Option,
    Time,
    declared,
    picked,
    public,
    refuse,
    seconds,
    with_defaults,
)
from diarist.core.errors import AudioError, OptionError
from diarist.core.options import (
    Count,
    DiarizeOptions,
    EventOptions,
    NamingOptions,
    RecordingOptions,
    TurnOptions,
)
from diarist.core.records import Event, Turn
from diarist.core.spans import join_spans
from diarist.core.units import FRAME_RATE_HZ, FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats, Seconds
from diarist.detect.local_speakers import WINDOW_FRAMES
from diarist.detect.scene import detect_scene
from diarist.methods.neural.online import OnlineDiarizer
from diarist.pipeline.scenes import events_of
from diarist.pipeline.turns import turns_of
from diarist.results.diarization import Diarization
from diarist.runtime.spool import Spool

LATENCIES = (0.5, 10)
_STEP_SHARE = 0.6  # of the latency; the rest is what every frame gets to see of its future
_MAX_LOOK_AHEAD_FRAMES = 100
_RESAMPLED_BLOCKS_HZ = 25
_MAX_UNTAKEN_EVENTS = 10_000


class LiveOptions(TurnOptions, EventOptions, NamingOptions, total=False):
    latency: Annotated[
        Time, Option(2, "The most seconds, from 0.5 to 10, between a sound and its turn.")
    ]


class Stream:
    """Takes blocks of any size, and gives each turn, in parts, within `latency` of audio."""

    @public
    def __init__(
        self,
        sample_rate: int = SAMPLE_RATE_HZ,
        *,
        diarizer: Diarizer | None = None,
        **options: Unpack[LiveOptions],
    ) -> None:
        """Many streams can share one `diarizer`, which then settles the models and the people."""
        if diarizer:
            refuse(NamingOptions, options, "beside a diarizer; give it to that")
        self._diarizer = diarizer or Diarizer(**picked(DiarizeOptions, options))
        refuse(DiarizeOptions, self._diarizer.options, "for a stream", unless=declared(LiveOptions))
        self._options = with_defaults(LiveOptions, self._diarizer.options, options)
        latency = seconds(self._options["latency"])
        if not LATENCIES[0] <= latency <= LATENCIES[1]:
            raise OptionError(
                f"the latency must be from {LATENCIES[0]} to {LATENCIES[1]} s, not {latency:g}"
            )
        if sample_rate not in RATES_HZ:
            raise OptionError(
                f"the sample rate must be from 1,000 to 768,000 Hz, not {sample_rate}"
            )
        self._models = self._diarizer.load()
        self._online = OnlineDiarizer(
            self._diarizer.library, Count.of(picked(RecordingOptions, self._options))
        )
        self._rate_hz, self._resampler = int(sample_rate), Resampler(SAMPLE_RATE_HZ)

        budget = int(latency * FRAME_RATE_HZ) - 3 * (sample_rate != SAMPLE_RATE_HZ)
        self._look_ahead = min(budget - int(budget * _STEP_SHARE), _MAX_LOOK_AHEAD_FRAMES)
        self._step = budget - self._look_ahead
        self._window = max(WINDOW_FRAMES, budget + _MAX_LOOK_AHEAD_FRAMES)
        self._unresampled: Floats = np.zeros((0, 0), np.float32)  # [sample, channel]
        self._samples = self._unresampled
        self._first_frame = 0  # of `_samples`
        self._told_until = 0
        self._closed = False
        self._events: deque[Event] = deque(maxlen=_MAX_UNTAKEN_EVENTS)

    def feed(self, block: NDArray[Any]) -> list[Turn]:
        """The parts of turns that this block settles. A block is [sample] or [sample, channel]."""
        if self._closed:
            raise OptionError("the stream is closed")
        samples = as_floats(np.asarray(block))
        samples = samples[:, None] if samples.ndim == 1 else samples
        if not (
            samples.ndim == 2
            and 0 < samples.shape[1] <= MAX_CHANNELS
            and np.isfinite(samples).all()
        ):
            raise AudioError("a block must be finite samples, or samples by channels")
        if not self._sample_count and not len(self._unresampled):
            self._unresampled = self._samples = samples[:0]
        samples = with_channels(samples, self._samples.shape[1])
        self._samples = np.concatenate([self._samples, *self._resampled(samples)])
        turns = []
        while (
            stop := self._told_until + self._step + self._look_ahead
        ) * FRAME_SAMPLES <= self._sample_count:
            turns += self._advance(stop * FRAME_SAMPLES, self._told_until + self._step)
        return turns

    def close(self) -> list[Turn]:
        """The last parts."""
        self._closed = True
        if len(self._unresampled):
            last = (
                self._resampler.feed_array(self._unresampled, self._rate_hz)
                + self._resampler.flush()
            )
            self._samples = np.concatenate([self._samples, *last])
            self._unresampled = self._unresampled[:0]
        stop = -(-self._sample_count // FRAME_SAMPLES)
        return self._advance(self._sample_count, stop) if stop > self._told_until else []

    def run(self, blocks: Iterable[NDArray[Any]]) -> Iterator[Turn]:
        for block in blocks:
            yield from self.feed(block)
        yield from self.close()

    def take_events(self) -> list[Event]:
        """The parts of events since the last call."""
        taken = list(self._events)
        self._events.clear()
        return taken

    def joined(self, turns: Iterable[Turn], events: Iterable[Event] = ()) -> Diarization:
        """The parts that this stream gave, as one result. The stream itself keeps none of them."""
        by_kind: dict[str, list[tuple[float, float]]] = {}
        for event in events:
            by_kind.setdefault(event.kind, []).append((event.start, event.end))
        whole = (
            Event(*span, kind) for kind, spans in by_kind.items() for span in join_spans(spans)
        )
        return Diarization(
            turns, whole, name="live", duration=self.seconds, method="live", models=self._models
        ).bridge(0)

    @property
    def seconds(self) -> Seconds:
        """How much of the audio has been settled."""
        return min(self._told_until / FRAME_RATE_HZ, self._sample_count / SAMPLE_RATE_HZ)

    @property
    def _sample_count(self) -> int:
        return self._first_frame * FRAME_SAMPLES + len(self._samples)

    def _resampled(self, samples: Floats) -> Iterator[Floats]:
        """In blocks of one size, so that nothing can depend on the size of the caller's."""
        if self._rate_hz == SAMPLE_RATE_HZ:
            yield samples
            return
        waiting, size = (
            np.concatenate([self._unresampled, samples]),
            self._rate_hz // _RESAMPLED_BLOCKS_HZ,
        )
        whole = (
            max(0, len(waiting) - 1) // size * size
        )  # one sample stays, for `close` to flush with
        for block in waiting[:whole].reshape(-1, size, samples.shape[1]):
            yield from self._resampler.feed_array(block, self._rate_hz)
        self._unresampled = waiting[whole:]

    def _advance(self, stop_sample: int, tell_until: int) -> list[Turn]:
        offset = max(self._first_frame, -(-stop_sample // FRAME_SAMPLES) - self._window)
        self._samples, self._first_frame = (
            self._samples[(offset - self._first_frame) * FRAME_SAMPLES :],
            offset,
        )
        channels = [Spool() for _ in self._samples.T]
        for channel, samples in zip(channels, self._samples.T, strict=True):
            channel.write(0, samples[: stop_sample - offset * FRAME_SAMPLES])
        recording = Recording("live", channels, offset / FRAME_RATE_HZ)
        span = round(self._told_until / FRAME_RATE_HZ, 3), round(tell_until / FRAME_RATE_HZ, 3)
        self._online.recognise(self._diarizer.people)
        turns = self._diarizer.workers.run(lambda: self._tell(recording, offset, span))
        self._told_until = tell_until
        return turns

    def _tell(self, recording: Recording, offset: int, span: tuple[float, float]) -> list[Turn]:
        # A late copy keeps its delay, since what would fill the window's end has not arrived.
        track = replace(choose_tracks(recording, "mix")[0], delay_samples=0)
        scene = detect_scene(track, self._options["remove"])
        labels, names = self._online.step(scene, offset)
        found = (turn for own in turns_of(labels, scene, self._options).values() for turn in own)
        told = Diarization(found, events_of([scene], show_keys=self._options["show_keys"])).crop(
            *span
        )
        self._events += told.events
        for speaker in map(int, told.speakers):
            names[speaker] = names[speaker] or self._online.new_label(speaker)
        return [replace(turn, speaker=names[int(turn.speaker)] or "") for turn in told]
