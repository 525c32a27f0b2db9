"""Who said what, from a recording and who spoke when."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from diarist.audio import Recording
from diarist.core.errors import OptionError
from diarist.core.options import ChannelMode
from diarist.core.units import FRAME_RATE_HZ, seconds_to_frames
from diarist.core.words import Segment
from diarist.models.recognition import Recogniser, check_language
from diarist.pipeline.transcribe.decoding import Decoder
from diarist.pipeline.transcribe.languages import detect_languages
from diarist.pipeline.transcribe.lines import InOrder, to_lines
from diarist.pipeline.transcribe.speech import Side, Utterance, find_speech
from diarist.pipeline.transcribe.windows import Window, pack
from diarist.results.diarization import Diarization
from diarist.results.transcript import Transcript
from diarist.runtime.memory import release_freed_memory
from diarist.runtime.workers import parallel_map, stage


def transcribe_recording(
    recording: Recording,
    result: Diarization,
    recogniser: Recogniser,
    *,
    channels: ChannelMode = "auto",
    language: str | None = None,
    vocabulary: str = "",
    on_segment: Callable[[Segment], None] | None = None,
) -> Transcript:
    """`on_segment` gets each line in order of time, on a worker's thread, one call at a time."""
    language = check_request(recogniser, language, vocabulary)
    with stage(0.03):
        sides = find_speech(recording, result, channels)
    release_freed_memory()
    with stage(0.03):
        if language:
            languages = [dict.fromkeys(side.utterances, language) for side in sides]
        else:
            languages = detect_languages(sides, recogniser)
    windows = _windows(sides, languages, seconds_to_frames(recogniser.window_seconds))
    starts = [recording.time(int(window.frames[0]) / FRAME_RATE_HZ) for window, _ in windows]
    in_order = InOrder(starts, on_segment)

    def transcribe_window(index: int) -> None:
        window, spoken = windows[index]
        words = Decoder(recogniser, spoken, vocabulary).words(window)
        in_order.add(index, to_lines(words, spoken))

    parallel_map(transcribe_window, range(len(windows)), share=0.94)
    models = tuple(dict.fromkeys((*result.models, recogniser.name)))
    return Transcript(
        tuple(in_order.lines),
        result.name,
        language=language or _most_spoken(in_order.lines),
        diarization=result.replace(models=models),
    )


def check_request(recogniser: Recogniser, language: str | None, vocabulary: str) -> str | None:
    """The language's code, if this recogniser can do what is asked."""
    recogniser.check_vocabulary(vocabulary)
    if language is None:
        return None
    if (code := check_language(language)) not in recogniser.languages:
        raise OptionError(
            f"{recogniser.name} does not know the language {language!r}; large-v3-turbo does"
        )
    return code


def _windows(
    sides: list[Side], languages: list[dict[Utterance, str]], max_frames: int
) -> list[tuple[Window, str]]:
    """Each holds one language of one side. They are in order of their beginnings."""
    windows = [
        (window, language)
        for side, spoken in zip(sides, languages, strict=True)
        for language in sorted(set(spoken.values()))
        for window in pack(side, [u for u in side.utterances if spoken[u] == language], max_frames)
    ]
    return sorted(windows, key=lambda item: item[0].frames[0])


def _most_spoken(lines: list[Segment]) -> str | None:
    counts = Counter(line.language for line in lines for _ in line.words)
    return max(counts, key=counts.__getitem__, default=None)
