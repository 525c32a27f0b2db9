from concurrent.futures import CancelledError
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarist import Diarization, Turn
from diarist.analysis.word_errors import score_words
from diarist.audio import load_recording, read_samples
from diarist.core.errors import OptionError
from diarist.core.words import Segment, Word, split_words
from diarist.models.recognition import load_recogniser
from diarist.pipeline.transcribe import transcribe_recording
from diarist.pipeline.transcribe.lines import InOrder
from diarist.pipeline.transcribe.loops import without_loops
from diarist.pipeline.transcribe.speech import Side, Utterance
from diarist.pipeline.transcribe.windows import pack
from diarist.results.transcript import load_transcript
from diarist.runtime.workers import Job, Workers
from tests.support import DATA, EXAMPLE, RATE, hiss, key_tones, needs_shared, sine


@pytest.fixture(scope="module")
def tiny():
    return load_recogniser("tiny", threads=2)


class Scripted:
    """Answers each window with the next of its functions, which take the window's seconds."""

    name = identity = "scripted"
    languages = ("en", "fr")
    window_seconds = 29

    def __init__(self, *answers):
        self.answers, self.given_seconds = list(answers), []

    def check_vocabulary(self, vocabulary):
        pass

    def detect_language(self, samples):
        return {"en": 1.0}

    def recognise(self, samples, language, vocabulary=""):
        self.given_seconds.append(len(samples) / RATE)
        return self.answers.pop(0)(self.given_seconds[-1]) if self.answers else []


def spread(text, start, end, confidence=0.9):
    words = split_words(text)
    spans = pairwise(np.linspace(start, end, len(words) + 1).tolist())
    return [
        Word(w.text, *span, confidence=confidence) for w, span in zip(words, spans, strict=True)
    ]


def prose(start, end, name="w"):
    return spread(
        "".join(f" {name}{chr(97 + i % 26) * (1 + i // 26)}" for i in range(40)), start, end
    )


def transcribe(samples, turns, recogniser, **options):
    result = Diarization(Turn(*turn) for turn in turns)
    return transcribe_recording(load_recording(samples, RATE), result, recogniser, **options)


def said(transcript, speaker):
    return "".join(word.text for word in transcript.words if word.speaker == speaker).lower()


def between(speech, start, end):
    return speech[round(start * RATE) : round(end * RATE)]


def test_the_example_is_written_down_the_same_on_any_threads(tiny, truth):
    recording, shown, progress = load_recording(EXAMPLE), [], []
    found = Workers(2).run(
        lambda: transcribe_recording(recording, truth, tiny, on_segment=shown.append),
        progress.append,
    )
    assert found == Workers(1).run(lambda: transcribe_recording(recording, truth, tiny))
    assert shown == sorted(found, key=lambda line: line.start)
    assert (found.language, found.diarization.models) == ("en", ("whisper-tiny",))
    assert (
        score_words(load_transcript(EXAMPLE.with_suffix(".srt")).timeline(), found.timeline()).wer
        < 15
    )
    assert "greenhouse" in said(found, "Linda")
    assert "tomatoes" in said(found, "Cori")
    for word in found.words:
        assert 0 <= word.confidence <= 1
        own = truth.spans()[word.speaker]
        assert any(a - 0.3 <= word.start < word.end <= b + 0.3 for a, b in own)
    for text, start in {" Good": 0.5, " Yes": 4.69, " Thank": 19.24, " Then": 29.3}.items():
        first = next(word for word in found.words if word.text.startswith(text))
        assert first.start == pytest.approx(start, abs=0.25)


def test_times_are_those_of_the_file(tiny, truth):
    found = transcribe_recording(load_recording(EXAMPLE, start=19, end=24.4), truth, tiny)
    assert {line.speaker for line in found} == {"Linda"}
    assert found.words[0].start == pytest.approx(19.24, abs=0.25)


@pytest.mark.parametrize("channels", [(1, 2), (None, None)])
def test_both_sides_are_decoded_where_they_overlap(tiny, speech, channels):
    left = np.concatenate([between(speech, 19.2, 24.2), hiss(3)])
    right = np.concatenate([hiss(3.8), between(speech, 24.6, 28.8)])
    turns = [(0, 5, "Linda", None, channels[0]), (3.8, 8, "Cori", None, channels[1])]
    found = transcribe(np.stack([left, right]), turns, tiny, language="English")
    assert "need this year" in said(found, "Linda")
    assert "very least" in said(found, "Cori")


def test_one_speaker_on_both_sides_loses_neither(speech):
    left = np.concatenate([between(speech, 19.2, 24.2), hiss(4.2)])
    right = np.concatenate([hiss(5), between(speech, 24.6, 28.8)])
    given = []
    recogniser = Scripted()
    recogniser.recognise = lambda samples, *_: given.append(samples) or []
    transcribe(np.stack([left, right]), [(0, 9.2, "Ana")], recogniser)
    assert min(given[0][: 4 * RATE].std(), given[0][-4 * RATE :].std()) > 0.03


@pytest.mark.parametrize(
    "sound",
    [np.zeros(6 * RATE), hiss(6), sine(425, 6), key_tones("1234567890" * 4, 0.1, 0.05)],
    ids=["zeros", "hiss", "tone", "keys"],
)
def test_what_is_not_speech_is_not_decoded_even_within_a_turn(speech, sound):
    recogniser = Scripted()
    assert not transcribe(sound, [(0, 6, "Ana")], recogniser).words
    assert not recogniser.given_seconds
    transcribe(np.append(between(speech, 0.4, 4.4), sound), [(0, 10, "Ana")], recogniser)
    assert 3.5 < sum(recogniser.given_seconds) < 4.8


@needs_shared
def test_a_jingle_is_not_decoded_and_each_turn_keeps_its_language(tiny, speech):
    music = read_samples(sorted((DATA / "train" / "music").iterdir())[0])[10 * RATE : 20 * RATE]
    french = read_samples(DATA / "train" / "voices" / "asterisk-june.opus")
    parts = [
        ("Host", np.append(music, between(speech, 0.4, 4.4))),
        ("Interpreter", between(french, 0, 6)),
        ("Guest", between(french, 6, 12)),
        ("Interpreter", between(speech, 24.5, 28.9)),
    ]
    edges = pairwise(np.cumsum([0, *(len(samples) / RATE for _, samples in parts)]).tolist())
    turns = [(*span, name) for span, (name, _) in zip(edges, parts, strict=True)]
    found = transcribe(np.concatenate([samples for _, samples in parts]), turns, tiny)
    assert found.words[0].start > 9.5
    assert list(dict.fromkeys((line.speaker, line.language) for line in found)) == [
        ("Host", "en"),
        ("Interpreter", "fr"),
        ("Guest", "fr"),
        ("Interpreter", "en"),
    ]


def test_a_few_words_do_not_bring_in_a_language(speech):
    recogniser = Scripted(lambda seconds: prose(0, seconds))
    recogniser.detect_language = lambda samples: (
        {"en": 0.9, "fr": 0.1} if len(samples) > 2 * RATE else {"en": 0.01, "fr": 0.99}
    )
    found = transcribe(speech, [(0.5, 4.3, "Ana"), (4.7, 5.7, "Ben")], recogniser)
    assert {(line.speaker, line.language) for line in found} == {("Ana", "en"), ("Ben", "en")}


def test_a_language_that_the_model_lacks_is_refused(speech):
    with pytest.raises(OptionError, match="scripted does not know"):
        transcribe(speech, [], Scripted(), language="Cantonese")


def test_a_short_answer_keeps_its_speaker_and_a_late_edge_steals_no_word(speech):
    words = [
        *spread(" Shall we begin now?", 0, 2),
        *spread(" Yes.", 2, 2.3),
        *spread(" Then I will start with the roof.", 2.3, 4.4),
        *spread(" Please do go on.", 4.4, 6),
    ]
    turns = [(4.6, 6.6, "Ana"), (6.6, 6.9, "Ben"), (6.9, 9.2, "Ana"), (9.2, 10.6, "Ben")]
    found = transcribe(
        between(speech, 0, 10.6),
        turns,
        Scripted(
            lambda _: [Word(w.text, w.start + 0.24, w.end + 0.24, confidence=1) for w in words]
        ),
    )
    assert said(found, "Ben") == " yes. please do go on."


@pytest.mark.parametrize(("confidence", "kept"), [(0.9, True), (0.2, False)])
def test_what_was_passed_over_is_decoded_again(speech, confidence, kept):
    recogniser = Scripted(
        lambda _: prose(0, 4.2), lambda seconds: spread(" found it now.", 0.3, seconds, confidence)
    )
    found = transcribe(speech, [(0.5, 4.3, "Ana"), (4.7, 10.7, "Ben")], recogniser)
    assert recogniser.given_seconds[1] == pytest.approx(6.4, abs=0.3)
    assert said(found, "Ben") == " found it now." * kept


def test_a_looping_window_is_decoded_again_in_halves(speech):
    recogniser = Scripted(
        lambda seconds: spread(" Thank you very much." * 30, 0, seconds),
        lambda seconds: prose(0, seconds, "x"),
        lambda seconds: prose(0, seconds, "y"),
    )
    found = transcribe(speech, [(0.5, 15, "Ana")], recogniser)
    assert "".join(word.text[1] for word in found.words) == "x" * 40 + "y" * 40


@pytest.mark.parametrize(
    ("text", "seconds", "expected"),
    [
        (" So" + " I don't know." * 20 + " I don", 9, " So I don't know."),
        (" Well," + " thank you all." * 3 + " Bye", 0.6, " Well, thank you all. Bye"),
        (" Ha" + "ha" * 40 + " yes", 5, " Ha yes"),
        ("好的" + "谢谢大家" * 9, 8, "好的谢谢大家"),
        (" Mind the gap." * 3, 4, None),
        (" No, no, no, no, no, no.", 1, None),
        (" 1,000,000,000", 1, None),
    ],
)
def test_loops_are_cut_and_real_repeats_stay(text, seconds, expected):
    assert "".join(w.text for w in without_loops(spread(text, 0, seconds))) == (expected or text)


@given(
    st.lists(
        st.tuples(st.integers(0, 3000), st.integers(1, 2000), st.sampled_from("AB")), min_size=1
    ),
    st.integers(100, 1500),
)
def test_windows_hold_each_frame_of_speech_once(turns, max_frames):
    utterances = sorted(Utterance(first, first + n, who) for first, n, who in turns)
    noise = np.random.default_rng(0).normal(size=5000)
    side = Side(None, utterances, noise, noise, np.zeros(5000, bool))
    windows = pack(side, utterances, max_frames)
    frames = np.concatenate([window.frames for window in windows])
    assert (np.diff(frames) > 0).all()
    assert all(np.isin(np.arange(first, stop), frames).all() for first, stop, _ in utterances)
    assert all(len(w.frames) <= max_frames and w.activity()[1].any(axis=0).all() for w in windows)


def test_a_window_is_cut_at_a_pause():
    utterances = [Utterance(0, 1200, "A"), Utterance(1230, 3600, "A")]
    side = Side(None, utterances, np.ones(3600), np.ones(3600), np.zeros(3600, bool))
    assert pack(side, utterances, 1450)[0].frames[-1] == 1211


def test_lines_are_handed_on_as_soon_as_nothing_can_precede_them():
    shown = []
    in_order = InOrder([0, 5, 40], lambda line: shown.append(line.start))
    in_order.add(0, [Segment(1, 2, ()), Segment(8, 9, ())])
    assert shown == [1]
    in_order.add(2, [Segment(41, 42, ())])
    assert shown == [1]
    in_order.add(1, [Segment(6, 7, ())])
    assert shown == [1, 6, 8, 41]


def test_a_cancelled_job_decodes_no_more(speech):
    job = Job(Workers(1))
    recogniser = Scripted(lambda _: job.cancel() or [])
    with pytest.raises(CancelledError):
        job.start(lambda: transcribe(speech, [(0, 33, "Ana")], recogniser)).result()
    assert len(recogniser.given_seconds) == 1
