"""Files as other tools write them, each composed after its maker's own writer."""

import json
import subprocess
from collections import namedtuple
from dataclasses import make_dataclass

import numpy as np
import pytest
from openai.types.audio import TranscriptionDiarized, TranscriptionVerbose

import diarist
from diarist import Diarization, Turn
from diarist.analysis.attribute import assign_speakers
from diarist.core.errors import DiaristError, FormatError
from diarist.results.transcript import as_transcript, load_transcript
from tests.support import DATA, EXAMPLE, ffmpeg, needs, needs_shared, spans


@pytest.fixture
def saved(tmp_path):
    def save(suffix, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, ensure_ascii=False)
        path = tmp_path / f"talk.{suffix}"
        path.write_bytes(content.encode(errors="surrogateescape"))
        return path

    return save


def stamp(seconds):
    return f"00:00:{seconds:06.3f}"


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"{stamp(a)} --> {stamp(b)}\n{text}\n\n" for a, b, text in cues)


def texts(transcript):
    return [word.text.strip() for word in transcript.words]


def starts(transcript):
    return [(word.text.strip(), word.start) for word in transcript.words]


def rolling(*lines):
    cues, above = [], " "
    for index, line in enumerate(lines):
        first, *rest = line.split()
        timed = "".join(f"<{stamp(2 * index + i / 2)}><c> {w}</c>" for i, w in enumerate(rest, 1))
        cues.append((2 * index, 2 * index + 1.99, f"{above}\n{first}{timed}"))
        cues.append((2 * index + 1.99, 2 * index + 2, f"{line}\n "))
        above = line
    return vtt(*cues)


ROLLED = ("we can go", "no no", "no no", "yes", "yes", "then go")


def test_rolling_captions_give_each_word_once_with_its_time(saved):
    found = load_transcript(saved("vtt", rolling(*ROLLED)))
    assert texts(found) == " ".join(ROLLED).split()
    assert starts(found)[1:5] == [("can", 0.5), ("go", 1), ("no", 2), ("no", 2.5)]


@needs("ffmpeg")
def test_rolling_captions_converted_to_srt(saved, tmp_path):
    ffmpeg("-i", saved("vtt", rolling(*ROLLED)), tmp_path / "talk.srt")
    assert texts(load_transcript(tmp_path / "talk.srt")) == " ".join(ROLLED).split()


def test_what_is_said_twice_stays(saved):
    cues = vtt((0, 1, "No."), (1, 2, "No."), (2, 3, "I <u>said</u> no."), (3, 4, "I said no."))
    assert [segment.text for segment in load_transcript(saved("vtt", cues))] == [
        *["No."] * 2,
        *["I said no."] * 2,
    ]


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_highlighted_words(saved, suffix):
    lines = [
        *("In 2027, go.", "<u>In</u> 2027, go.", "In 2027, go.", "In 2027, <u>go.</u>"),
        *("<u>Go.</u>", "Go.", "<u>Go.</u>", "<u>你</u> 好", "你好", "你 <u>好</u>"),
    ]
    cues = vtt(*((i, i + 1, f"[SPEAKER_01]: {line}") for i, line in enumerate(lines)))
    found = load_transcript(saved(suffix, cues))
    assert texts(found) == ["In", "2027,", "go.", "Go.", "Go.", "你", "好"]
    assert [word.start for word in found.words] == [1, None, 3, 4, 6, 7, 9]
    assert found.segments[-1].text == "你好"


@pytest.mark.parametrize(
    ("lines", "speakers"),
    [
        (["Ana Lu: One thing: go.", "Ben: Yes.", "One thing: no."], ["Ana Lu", "Ben", None]),
        (
            ["Lu, Ana (she/her): Hi.", "ben's iPhone: at 10:30"],
            ["Lu, Ana (she/her)", "ben's iPhone"],
        ),
        (["ana lu: hi", "ben: hi", "李\uff1a好"], ["ana lu", "ben", "李"]),
        (["Ana: a", "b", "c", "Ben: d", "e", "f"] * 2, ["Ana", None, None, "Ben", None, None] * 2),
        (["Note: it rains.", "So we stay.", "Take coats.", "Look: Rain."], [None] * 4),
        (["One thing: it rains.", "And another: It is cold."], [None] * 2),
        (["Note: it rains."], [None]),
        (["<v Ana Lu>Note: Go.</v>", "<v.loud Ben>Note: No.</v>"], ["Ana Lu", "Ben"]),
    ],
)
def test_labels_are_not_words(saved, lines, speakers):
    found = load_transcript(saved("vtt", vtt(*((i, i + 1, t) for i, t in enumerate(lines)))))
    assert [segment.speaker for segment in found] == speakers
    for segment, line in zip(found, lines, strict=True):
        assert line.removesuffix("</v>").endswith(segment.text)
        assert (
            not segment.text.startswith(segment.speaker)
            if segment.speaker
            else segment.text == line
        )


@pytest.mark.parametrize("segmented", [False, True])
def test_openai_words_get_their_punctuation(saved, segmented):
    said = ["Well", "it's", "3", "5", "", "yes", "Yes", "please"]
    words = [{"word": word, "start": i / 2, "end": i / 2 + 0.4} for i, word in enumerate(said)]
    parts = [(0, 3.3, " Well, it's 3.5%, yes?"), (3.3, 4, ' "Yes, please."')]
    document = {"text": "".join(text for *_, text in parts).strip(), "words": words}
    if segmented:
        document["segments"] = [{"start": a, "end": b, "text": text} for a, b, text in parts]
    answer = TranscriptionVerbose.construct(**document, language="english", duration=4)
    for found in (load_transcript(saved("json", document)), as_transcript(answer)):
        assert texts(found) == ["Well,", "it's", "3.", "5%,", "yes?", '"Yes,', 'please."']
        assert [word.start for word in found.words] == [0, 0.5, 1, 1.5, 2.5, 3, 3.5]


def test_openai_diarized_json_is_a_transcript_and_a_result(saved):
    segment = {"id": "1", "type": "transcript.text.segment", "text": "Hi.", "speaker": "A"}
    answer = TranscriptionDiarized(
        duration=3, task="transcribe", text="Hi.", segments=[segment | {"start": 1, "end": 2}]
    )
    assert spans(diarist.load(saved("json", answer.model_dump()))) == [(1, 2, "A")]
    assert as_transcript(answer).words[0].speaker == "A"


def cpp(text, first, last, tokens=None):
    record = {"text": text, "offsets": {"from": first, "to": last}}
    return record | ({"tokens": [cpp(*token) for token in tokens]} if tokens else {"p": 0.5})


def test_whisper_cpp_with_vad_has_tokens_that_skip_the_silences(saved):
    first = [(" Shall", 0, 500), (" we", 500, 1000)]
    second = [(" so", 1000, 2800), (" absolutely", 2800, 3300), (" certainly", 3300, 3800)]
    segments = [
        cpp(" Shall we", 5000, 6000, first),
        cpp(" so absolutely certainly", 9000, 16000, second),
    ]
    result = Diarization([Turn(5, 6, "A"), Turn(9, 10.8, "B"), Turn(15, 16, "A")])
    found = assign_speakers(load_transcript(saved("json", {"transcription": segments})), result)
    assert [word.speaker for word in found.words] == list("AABAA")
    assert starts(found)[:2] == [("Shall", 5), ("we", 5.5)]


def test_whisper_cpp_splits_characters_across_tokens_and_segments(saved):
    def part(first, stop):
        return "你好。 čau".encode()[first:stop].decode(errors="surrogateescape")

    tokens = [(part(a, b), 100 * a, 100 * b) for a, b in [(0, 2), (2, 3), (3, 6), (6, 9), (9, 11)]]
    segments = [cpp(part(0, 11), 0, 1100, tokens), cpp(part(11, 14), 1100, 1400)]
    found = load_transcript(
        saved("json", {"result": {"language": "zh"}, "transcription": segments})
    )
    assert (texts(found), found.language) == (["你", "好。", "čau"], "zh")
    assert (found.words[1].start, found.words[1].confidence) == (0.3, 0.5)
    with pytest.raises(FormatError, match="UTF-8"):
        load_transcript(saved("json", {"segments": [{"text": "caf\udce9"}]}))


def test_ctm_with_channels_and_alternatives(saved):
    rows = [
        *("A 0 1 one", "A * * <ALT_BEGIN>", "A 2 1 that's", "A * * <ALT>", "A 2 .5 that"),
        *("A 2.5 .5 is", "A * * <ALT_END>", "A * * <ALT_BEGIN>", "A 3 1 @", "A * * <ALT>"),
        *("A 3 1 uh", "A * * <ALT_END>", "B 1 1 two 0.9", "B 4 1 all -6.7"),
    ]
    found = load_transcript(saved("ctm", "".join(f"talk {row}\n" for row in rows)))
    assert [(w.text.strip(), w.confidence) for w in found.words] == [
        *(("one", None), ("two", 0.9), ("that's", None), ("all", None))
    ]
    with pytest.raises(FormatError, match=r"line 2: .* no <ALT_END>"):
        load_transcript(saved("ctm", "".join(f"talk {row}\n" for row in rows[:5])))


@pytest.mark.parametrize(
    ("ends", "speakers"),
    [
        (["ana 1 <NA>", "ben 0 <NA>", "Aunt Bea 1 <NA>", "cy 1e-3 0"], "ana|ben|Aunt Bea|cy"),
        (["ana 1", "ben 0.5"], "ana|ben"),
        (["Guest 1 <NA> <NA>", "ana 1 <NA>"], "Guest 1|ana"),
        (["Guest 1 <NA>", "Guest 2 <NA>"], "Guest 1|Guest 2"),
        (["Guest 1 <NA>", "Host <NA>"], "Guest 1|Host"),
        (["Speaker 0 <NA>", "Speaker 1 <NA>"], "Speaker 0|Speaker 1"),
    ],
)
def test_a_whole_number_in_rttm_is_a_confidence_or_part_of_a_name(saved, ends, speakers):
    text = "".join(f"SPEAKER a 1 {i} 1 <NA> <NA> {end}\n" for i, end in enumerate(ends))
    assert "|".join(diarist.load(saved("rttm", text)).speakers) == speakers


def test_audacity_labels_of_any_text(saved):
    found = diarist.load(saved("txt", "0\t1\t\n1\t2\t#2\n2\t3\t; x\n"))
    assert found.speakers == ("unlabelled", "#2", "; x")
    with pytest.raises(FormatError, match="line 2"):
        diarist.load(saved("txt", "# note\n#DIV/0!\t1\tAna\n"))


@pytest.mark.parametrize("start", ["0.5", "5.0E-01", "0.500"])
def test_seconds_in_a_table_are_not_taken_for_milliseconds(saved, start):
    (segment,) = load_transcript(saved("csv", f"start,end,text\n{start},2.125,Hi\n"))
    assert (segment.start, segment.end) == (0.5, 2.125)


@needs("praat")
@pytest.mark.parametrize("form", ["text", "short text", "chronological text"])
@pytest.mark.parametrize("encoding", ["try ISO Latin-1, then UTF-16", "UTF-8", "UTF-16"])
def test_every_text_form_of_praat(saved, tmp_path, form, encoding):
    script = f"""Create TextGrid: 0, 3, "Zoë bell Ben", "bell"
        Insert boundary: 1, 1
        Set interval text: 1, 2, "é ""2"" ! 3"
        Insert point: 2, 0.5, "ding"
        Set interval text: 3, 1, "hi"
        Text writing preferences: "{encoding}"
        Save as {form} file: "talk.TextGrid"
    """
    subprocess.run(["praat", "--no-pref-files", "--run", saved("praat", script)], check=True)
    found = diarist.load(tmp_path / "talk.TextGrid", tiers="Zoë,Ben")
    assert spans(found) == [(0, 3, "Ben"), (1, 3, "Zoë")]
    assert (found.texts(found), found.notes[0].text) == (["hi", 'é "2" ! 3'], "ding")


def test_pyannoteai_identification_keeps_the_names(saved):
    turns = [{"start": i, "end": i + 1, "speaker": f"SPEAKER_0{i}"} for i in range(2)]
    named = [
        turn
        | {"diarizationSpeaker": turn["speaker"], "speaker": name or turn["speaker"], "match": name}
        for turn, name in zip(turns, ["Ana", None], strict=True)
    ]
    for output in ({"diarization": turns, "identification": named}, {"identification": named}):
        assert diarist.load(saved("json", {"output": output})).speakers == ("Ana", "SPEAKER_01")


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_a_line_end_in_a_name_stays_in_its_cell(tmp_path, suffix):
    result = Diarization([Turn(0, 1, "a\rb"), Turn(1, 2, "c\r\nd")])
    result.save(tmp_path / f"a.{suffix}")
    assert spans(diarist.load(tmp_path / f"a.{suffix}")) == spans(result)


@pytest.mark.parametrize("record", [make_dataclass, namedtuple])
def test_faster_whispers_segments(record):
    word = record("Word", ["start", "end", "word", "probability"])
    segment = record("Segment", ["id", "start", "end", "text", "words"])
    info = record("TranscriptionInfo", ["language", "duration"])("fr", 9)

    def segments():
        yield segment(1, 0, 1, " Oui", [word(np.float64(0.2), np.float32(1), " Oui", 0.5)])
        yield segment(2, 1, 2, " Non", None)

    for given, language in [
        (segments(), None),
        (tuple(segments()), None),
        ((segments(), info), "fr"),
    ]:
        found = as_transcript(given)
        assert (starts(found), found.language) == ([("Oui", 0.2), ("Non", None)], language)
        assert found.words[0].confidence == 0.5


@pytest.mark.parametrize(
    "given", [7, None, b"a", {"text": "a"}, [1], Diarization([Turn(0, 1, "A")])]
)
def test_what_is_no_transcript_is_refused(given):
    with pytest.raises(DiaristError, match="transcript"):
        as_transcript(given)


@needs_shared
def test_files_that_were_once_misread():
    folder = DATA / "faults/text"
    counts = {"rolling.vtt": 17, "highlighted.srt": 5, "words-only.json": 6, "named-cues.vtt": 27}
    turns = EXAMPLE.with_suffix(".rttm")
    assert {name: len(diarist.attribute(folder / name, turns).words) for name in counts} == counts
    assert diarist.load(folder / "whole-confidence.rttm").speakers == ("ana", "ben")
    assert len(diarist.load(folder / "labels.txt")) == 3
