import json
import subprocess

import numpy as np
import pytest
import soundfile

import diarist
from diarist import Diarization, Event, Segment, Transcript, Turn, Word
from diarist.core.spans import subtract
from diarist.pipeline.numbers import masked, number_spans
from tests.support import RATE, hiss, needs


def said(*lines, language="en"):
    """Each line is a start, a speaker and a text, at half a second a word."""
    segments = []
    for start, speaker, text in lines:
        words = tuple(
            Word(f" {word}", start + i / 2, start + i / 2 + 0.4, speaker)
            for i, word in enumerate(text.split())
        )
        segments.append(Segment(start, words[-1].end, words, speaker))
    return Transcript(tuple(segments), language=language)


def text_of(transcript):
    return "".join(segment.text for segment in transcript).strip()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "It is 4111-1111, thanks.", "It is ###, thanks."),
        ("en", "It is oh double five.", "It is ### ### ###."),
        ("en", "Code: triple seven", "Code: ### ###"),
        ("en", "Four, um, two, sorry, nine", "###, um, ###, ###, ###"),
        ("en", "forty-two seventeen then", "### ### then"),
        ("en", "so 4 to 7 ate here", "so ### ### ### ### here"),
        ("de", "Die Nummer ist null zwo einundzwanzig.", "Die Nummer ist ### ### ###."),
        ("es", "Es cuatro cero dieciséis", "Es ### ### ###"),
        ("fr", "Le quatre-vingt-douze, zéro", "Le ###, ###"),
        ("zh", "卡号 四 幺 零 八", "卡号 ### ### ### ###"),
        ("ar", "هو ٤٢٨٩", "هو ###"),
        (None, "um I want to go to one", None),
        ("en", "Oh, one second, I have to pay for 25 of them", None),
        ("en", "One of them is late and two of them are lost, at 5", None),
    ],
)
def test_runs_are_masked_and_other_numbers_stay(language, text, expected):
    assert text_of(masked(said((0, "A", text), language=language))) == (expected or text)


def test_a_run_goes_on_over_pauses_and_the_other_party():
    call = said((0, "A", "four"), (2, "B", "mhm got it"), (4, "A", "two"), (8, "A", "six. Bye"))
    assert text_of(masked(call)) == "### mhm got it ### ###. Bye"
    assert subtract([(0, 8.4)], number_spans(call)) == []
    assert number_spans(said((0, "A", "four"), (20, "A", "two"), (40, "A", "six"))) == []


def test_speech_beside_a_run_that_gave_no_words_is_silenced_too():
    words = said((0, "A", "here it is"), (5, "A", "4111"), (14, "A", "thanks a lot"))
    turns = Diarization([Turn(0, 1.4, "A"), Turn(2, 6, "A"), Turn(8, 11, "A"), Turn(14, 16, "A")])
    spans = number_spans(Transcript(words.segments, language="en", diarization=turns))
    assert subtract([(2, 11)], spans) == []
    assert subtract([(0, 0.5), (14.4, 16)], spans) == [(0, 0.5), (14.4, 16)]


def test_a_misheard_group_goes_and_a_question_between_numbers_stays():
    call = said(
        (0, "A", "4111"), (1, "B", "and the code on it?"), (4, "A", "357"), (6, "A", "I know")
    )
    spans = number_spans(call)
    assert subtract([(0, 0.4), (4, 4.4), (6, 6.9), (1.5, 3)], spans) == [(1.5, 3)]


def test_no_field_of_a_transcript_keeps_the_number(cli, tmp_path):
    words = [
        {"word": " It's", "start": 0, "end": 1},
        {"word": " 4929.", "text": "4929", "start": 1, "end": 2, "tokens": [16513]},
    ]
    segment = {"id": 0, "start": 0, "end": 2, "text": " It's 4929.", "tokens": [16513]}
    document = {
        "text": " It's 4929.",
        "raw": {"a": "4929"},
        "segments": [segment | {"words": words}],
    }
    (tmp_path / "in" / "may").mkdir(parents=True)
    (tmp_path / "in" / "may" / "a.json").write_text(json.dumps(document))
    (tmp_path / "in" / "b.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nIt's 4929.\n")
    keyed = Diarization([Turn(0, 2, "A")], [Event(3, 4, "dtmf:7")])
    Transcript(said((0, "A", "It's 4929.")).segments, diarization=keyed).save(
        tmp_path / "in/c.json"
    )
    assert cli("redact", tmp_path / "in", "-o", tmp_path / "out", "--numbers").status == 0
    for name in ("may/a.json", "b.srt", "c.json"):
        text = (tmp_path / "out" / name).read_text()
        assert "It's ###." in text
        assert not any(secret in text for secret in ("4929", "16513", "dtmf:7"))


@pytest.mark.parametrize("prepare", [lambda words: words, masked], ids=["plain", "masked"])
def test_the_words_of_a_result_silence_every_channel(tmp_path, prepare):
    sound = np.stack([hiss(8, 0.01, seed) for seed in (0, 1)], axis=1)
    soundfile.write(tmp_path / "call.wav", sound, RATE)
    result = prepare(said((1, "A", "the code is 3 5 7 and that is all"))).timeline()
    diarist.redact(tmp_path / "call.wav", tmp_path / "safe.wav", numbers=True, result=result)
    safe, before = (soundfile.read(tmp_path / name)[0] for name in ("safe.wav", "call.wav"))
    assert not safe[int(2.5 * RATE) : 4 * RATE].any()
    assert np.array_equal(safe[3 * RATE // 2 : 2 * RATE], before[3 * RATE // 2 : 2 * RATE])
    assert np.array_equal(safe[5 * RATE :], before[5 * RATE :])


@needs("espeak-ng")
def test_a_number_is_heard_and_removed(cli, tmp_path):
    text = "Good morning, I would like to pay my bill. My card number is four, nine, two, six."
    subprocess.run(
        ["espeak-ng", "-v", "en-us", "-s", "140", "-w", tmp_path / "a.wav", text], check=True
    )
    options = ("--numbers", "--model", "tiny", "--language", "en")
    for name in ("safe.wav", "safe.txt"):
        assert cli("redact", tmp_path / "a.wav", "-o", tmp_path / name, *options).status == 0
    safe, rate = soundfile.read(tmp_path / "safe.wav")
    assert safe[:rate].any()
    assert not safe[-2 * rate : -rate // 2].any()
    assert "###" in (tmp_path / "safe.txt").read_text()


def test_options_that_could_not_be_obeyed_are_refused(cli, tmp_path):
    said((0, "A", "4929")).save(words := tmp_path / "a.json")
    cli("redact", words, "-o", tmp_path / "b.json").fails_with("numbers")
    cli("redact", words, "-o", words, "--numbers", "--overwrite").fails_with("is an input")
    cli("redact", words, "-o", tmp_path / "b.json", "--numbers", "--span", "1-2").fails_with("span")
    cli("redact", "a.wav", "-o", tmp_path / "b.wav", "--model", "tiny").fails_with("numbers")
