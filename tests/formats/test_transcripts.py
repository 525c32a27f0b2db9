import io
import subprocess
import time
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path

import docx
import pympi
import pysubs2
import pytest
import webvtt
from hypothesis import given
from hypothesis import strategies as st
from meeteval.io import STM
from praatio import textgrid

import diarist
from diarist import Diarization, Turn
from diarist.core.errors import FormatError
from diarist.core.words import Segment, Word, split_words
from diarist.formats import conversion, transcripts
from diarist.formats.transcripts import subtitles
from diarist.formats.transcripts.cues import make_cues
from diarist.results.transcript import Transcript, load_transcript
from tests.support import needs, spans


def said(speaker, start, text, step=0.25):
    words = tuple(
        Word(word.text, start + i * step, start + (i + 1) * step, speaker)
        for i, word in enumerate(split_words(text))
    )
    return Segment(start, words[-1].end, words, speaker)


def transcript(*segments):
    turns = [Turn(s.start, s.end, s.speaker) for s in segments]
    return Transcript.of(Diarization(turns, name="a talk", segments=segments))


def lines(found):
    return [(segment.speaker, segment.text.strip()) for segment in found]


TALK = transcript(
    said("Zoë", 1, '=1+1, she said: "<b>" --> &amp; 7'),
    said("the:chair", 2, "<unk> 你好。"),
    said("Zoë", 6, "Note: 42"),
)


@pytest.mark.parametrize("suffix", ["json", "srt", "vtt", "csv", "stm", "TextGrid", "eaf"])
def test_our_own_files_read_back(tmp_path, suffix):
    TALK.save(path := tmp_path / f"talk.{suffix}")
    assert lines(load_transcript(path)) == lines(TALK)
    if suffix not in ("srt", "vtt"):
        assert spans(diarist.load(path)) == spans(TALK.diarization)
        assert lines(diarist.load(path).segments) == lines(TALK)
    if suffix in ("json", "TextGrid", "eaf"):
        assert diarist.load(path).words == TALK.words


def test_other_readers_find_the_words(tmp_path):
    for suffix in ("stm", "TextGrid", "eaf"):
        TALK.save(tmp_path / f"talk.{suffix}")
    own = [word.text.strip() for word in TALK.words if word.speaker == "Zoë"]
    grid = textgrid.openTextgrid(tmp_path / "talk.TextGrid", includeEmptyIntervals=False)
    assert [entry.label for entry in grid.getTier("Zoë [words]").entries] == own
    elan = pympi.Eaf(str(tmp_path / "talk.eaf"))
    assert [a[2] for a in elan.get_annotation_data_for_tier("Zoë [words]")] == own
    assert STM.load(tmp_path / "talk.stm").lines[2].transcript == "Note: 42"


@needs("praat")
def test_words_without_length_survive_praat(tmp_path):
    ours = transcript(said("A", 0, "a b"), said("A", 0.5, "c d e", step=0))
    ours.save(tmp_path / "ours.TextGrid")
    script = 'Read from file: "ours.TextGrid"\nSave as short text file: "theirs.TextGrid"\n'
    (tmp_path / "resave.praat").write_text(script)
    subprocess.run(["praat", "--no-pref-files", "--run", tmp_path / "resave.praat"], check=True)
    assert lines(load_transcript(tmp_path / "theirs.TextGrid")) == lines(ours)


def test_word_document(monkeypatch):
    odd = transcript(said("A\x0bB", 61, "one\x00two \ufffe<w:p>"), said("C", 70, "שלום"))
    data = transcripts.dumps(odd, "docx")
    paragraphs = docx.Document(io.BytesIO(data)).paragraphs
    assert [p.text.split() for p in paragraphs[2:4]] == [
        ["A", "B", "1:01"],
        ["one", "two", "<w:p>"],
    ]
    assert (paragraphs[2].style.name, paragraphs[-1].runs[0].font.rtl) == ("Speaker", True)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert transcripts.dumps(odd, "docx") == data


def test_text_stays_text_in_a_page():
    page, tags, texts = HTMLParser(), [], []
    page.handle_starttag, page.handle_data = lambda tag, _: tags.append(tag), texts.append
    odd = transcript(said("<img>", 0, "</p><script>&lt;")).diarization.replace(name="</title><i>")
    page.feed(transcripts.dumps(Transcript.of(odd), "html").decode())
    assert not {"img", "script", "i"} & set(tags)
    assert {"<img>", "</p><script>&lt;", "</title><i>"} <= set(texts)


@pytest.mark.parametrize("format", transcripts.SUFFIXES)
def test_silence_and_words_without_speakers_can_be_written(format):
    transcripts.dumps(transcript(), format)
    data = transcripts.dumps(Transcript((Segment(0, 1, split_words("Hello")),)), format)
    assert b"None" not in data
    assert b"Hello" in data or format == "docx"


def test_cues_break_where_a_reader_would():
    text = (
        "Yes, please. Two panes cracked in the storm, and the rain is getting at the seedlings."
        " I rang Mr. Glass yesterday."
    )
    assert [cue.lines for cue in make_cues([said("Ana", 0, text)])] == [
        ["Yes, please.", "Two panes cracked in the storm,"],
        ["and the rain is getting", "at the seedlings."],
        ["I rang Mr. Glass yesterday."],
    ]


def test_cues_overlap_only_where_speech_does():
    talk = [
        said("A", 0, "Shall we start with the roof?", step=0.5),
        said("B", 1, "Mm."),
        said("B", 3, "Yes."),
        said("A", 3.25, "Good."),
    ]
    times = [(cue.start, round(cue.end, 3)) for cue in make_cues(talk)]
    assert times == [(0, 3), (1, 2), (3, 3.7), (3.7, 4.7)]


WORDS = st.sampled_from(
    ["a", "the", "seedlings,", "done.", "?", "7", "你好", "。", "กำลังที่", "x" * 90]
)
NAMES = st.sampled_from(["Ana", "SPEAKER_01", "the chair", "李" * 30, "Wolfeschlegelstein " * 3])
TURNS = st.tuples(
    NAMES, st.lists(WORDS, min_size=1, max_size=30), st.sampled_from([0, 0.1, 0.4, 3])
)


@given(st.lists(TURNS, min_size=1, max_size=5), st.sampled_from(["", " "]))
def test_every_cue_can_be_read(turns, space):
    segments, now = [], 0
    for name, words, step in turns:
        segments.append(said(name, now, space.join(words), step))
        now = segments[-1].end + 0.01
    talk = transcript(*segments)
    srt, vtt = (transcripts.dumps(talk, format).decode() for format in ("srt", "vtt"))
    cues = pysubs2.SSAFile.from_string(srt)
    for shown in [*(c.plaintext for c in cues), *(c.text for c in webvtt.from_string(vtt))]:
        assert len(shown.splitlines()) <= 2
        assert max(map(len, shown.splitlines())) <= 42
    assert all(0 < cue.duration <= 7000 for cue in cues)
    assert all(a.end <= b.start for a, b in pairwise(cues))
    letters = [(w.speaker.split()[0][:9], c) for w in talk.words for c in w.text.strip()]
    for found in (subtitles.read_vtt(vtt, ""), subtitles.read_srt(srt, ""))[: len(cues)]:
        assert [
            (w.speaker.split()[0][:9], c) for w in found.words for c in w.text.strip()
        ] == letters


@pytest.mark.parametrize(
    ("source", "target", "format", "begins"),
    [
        ("json", "txt", None, "[0:01] Zoë: =1+1"),
        ("json", "txt", "audacity", "1.000000\t"),
        ("json", "csv", None, "\ufeffrecording,start,end,speaker,text"),
        ("json", "rttm", None, "SPEAKER a_talk"),
        ("stm", "txt", None, "1.000000\t"),
        ("stm", "txt", "txt", "[0:01] Zoë: =1+1"),
        ("srt", "vtt", None, "WEBVTT"),
        ("vtt", "rttm", None, "SPEAKER talk"),
    ],
)
def test_conversion(tmp_path, source, target, format, begins):
    TALK.save(path := tmp_path / f"talk.{source}")
    results = conversion.read_file(path)
    chosen = conversion.choose_target(path, results, Path(f"out.{target}"), format)
    assert chosen.dumps(results).decode().startswith(begins)


def test_conversion_refuses_to_write_nothing():
    for result, target, cause in [
        (TALK.diarization.replace(segments=()), "a.srt", "no words"),
        (TALK.diarization.replace(turns=()), "a.rttm", "no speakers"),
    ]:
        with pytest.raises(FormatError, match=cause):
            conversion.choose_target(Path("a.json"), [result], Path(target), None)
