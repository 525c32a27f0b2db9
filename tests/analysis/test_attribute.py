import json

import pysubs2
import pytest
import webvtt
from hypothesis import given
from hypothesis import strategies as st

import diarist
from diarist import Diarization, Turn
from diarist.core.words import Segment, split_words
from diarist.formats.transcripts import subtitles
from diarist.results.transcript import Transcript, load_transcript
from tests.support import DATA, EXAMPLE, needs_shared

TALK = Diarization([Turn(0, 2.3, "Ana"), Turn(2.3, 4, "<Ben> -->"), Turn(3.5, 4, "Ana")])
WORDS = [
    ("Shall", 0.1),
    ("we", 0.6),
    ("begin?", 1.4),
    ("Yes,", 2.05),
    ("in", 2.6),
    ("2027", None),
    ("--> <b>", 3.5),
]
TEXT = " ".join(word for word, _ in WORDS)


def whisper_json(path):
    words = [
        {"word": f" {w}", "probability": 0.9} | ({"start": t, "end": t + 0.4} if t else {})
        for w, t in WORDS
    ]
    segment = {"id": 7, "start": 0, "end": 4, "text": f" {TEXT}", "words": words}
    path.write_text(json.dumps({"segments": [segment], "language": "en", "extra": [1]}))
    return path


def lines(transcript):
    return [(segment.speaker, segment.text.strip()) for segment in transcript]


def test_a_segment_is_split_at_the_sentence_end_near_a_change(tmp_path):
    found = diarist.attribute(whisper_json(tmp_path / "words.json"), TALK)
    assert lines(found) == [("Ana", "Shall we begin?"), ("<Ben> -->", "Yes, in 2027 --> <b>")]


def test_every_output_keeps_the_words_and_the_names(cli, tmp_path):
    TALK.save(tmp_path / "talk.json")
    for suffix in ("json", "srt", "vtt", "md"):
        assert (
            cli(
                "attribute",
                whisper_json(tmp_path / "w.json"),
                tmp_path / "talk.json",
                "-o",
                tmp_path / f"out.{suffix}",
            ).status
            == 0
        )
    document = json.loads((tmp_path / "out.json").read_text())
    assert (document["language"], document["extra"], document["segments"][1]["id"]) == (
        "en",
        [1],
        7,
    )
    assert document["segments"][1]["words"][2] == {
        "word": " 2027",
        "probability": 0.9,
        "score": 0.9,
        "speaker": "<Ben> -->",
    }
    assert [cue.voice for cue in webvtt.read(tmp_path / "out.vtt")] == ["Ana", "<Ben> -->"]
    assert [cue.start for cue in pysubs2.load(tmp_path / "out.srt")] == [100, 2050]
    assert " ".join(segment.text for segment in load_transcript(tmp_path / "out.vtt")) == TEXT
    assert r"**\<Ben\> --\>** (0:02): Yes" in (tmp_path / "out.md").read_text()


@given(st.lists(st.text("aß李。 ,.-<>&😀กา1", min_size=1, max_size=25), min_size=1, max_size=4))
def test_no_word_is_lost_changed_or_reordered(texts):
    step = 4 / len(texts)
    given_words = Transcript(
        tuple(Segment(i * step, (i + 1) * step, split_words(t)) for i, t in enumerate(texts))
    )
    found = diarist.attribute(given_words, TALK)
    assert "".join(segment.text for segment in found) == "".join(text.rstrip() for text in texts)
    assert all(word.speaker for word in found.words)
    reread = subtitles.read_vtt(subtitles.write_vtt(found), "")
    assert "".join(word.text.strip() for word in reread.words) == "".join("".join(texts).split())


def test_whisper_cpp_and_faster_whisper(tmp_path):
    def span(text, first, last):
        return {"text": text, "offsets": {"from": first, "to": last}}

    tokens = [
        span("[_BEG_]", 0, 0),
        span(" Beg", 0, 900),
        span("in.", 900, 2000),
        span(" Yes", 2500, 3300),
    ]
    cpp = {"transcription": [span(" Begin. Yes", 0, 3300) | {"tokens": tokens}]}
    for document in (cpp, [{"start": 0, "end": 3.3, "text": " Begin. Yes", "words": None}]):
        (tmp_path / "words.json").write_text(json.dumps(document))
        assert lines(diarist.attribute(tmp_path / "words.json", TALK)) == [
            ("Ana", "Begin."),
            ("<Ben> -->", "Yes"),
        ]


@pytest.mark.parametrize("end", ["2500", "2.5", "2,500", "2.5E+03", "0:02.5"])
def test_a_table_counts_milliseconds_or_seconds(tmp_path, end):
    (tmp_path / "words.tsv").write_text(f'start\tend\ttext\n0\t{end}\t"Well, yes\n')
    assert [(s.end, s.text) for s in load_transcript(tmp_path / "words.tsv")] == [
        (2.5, '"Well, yes')
    ]


def test_a_long_run_of_spaces_is_written_as_one():
    """A find of the fuzzer: a pattern for line breaks took quadratic time over it."""
    text = "a" + " " * 300_000 + "b\n\nc"
    written = subtitles.write_srt(Transcript((Segment(0, 1, split_words(text)),)))
    assert written.splitlines()[2] == "a b c"


@needs_shared
def test_other_tools_transcripts():
    folder = DATA / "formats"
    same = [
        load_transcript(folder / f"whisper-jfk.{suffix}")
        for suffix in ("json", "srt", "tsv", "vtt")
    ]
    assert len({tuple((round(s.end, 2), s.text.strip()) for s in one) for one in same}) == 1
    for path in folder.glob("webvtt-*"):
        cues = webvtt.read(path) if path.suffix == ".vtt" else webvtt.from_srt(path)
        assert [s.text.split() for s in load_transcript(path)] == [cue.text.split() for cue in cues]
    for path in folder.glob("*.ctm"):
        rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
        words = load_transcript(path, rows[0][0]).words
        assert [word.text.strip() for word in words] == [
            row[4] for row in rows if row[0] == rows[0][0]
        ]


def test_a_transcript_of_another_recording_is_refused(cli, tmp_path):
    (tmp_path / "other.srt").write_text("1\n00:05:00,000 --> 00:05:09,000\nSome other day.\n")
    cli("attribute", tmp_path / "other.srt", EXAMPLE.with_suffix(".rttm")).fails_with(
        "other.srt", "another recording"
    )


def test_audio_and_known_speakers_give_a_named_transcript(cli, people):
    done = cli("attribute", EXAMPLE.with_suffix(".srt"), EXAMPLE, "--known", people)
    assert done.out.startswith("[0:00] Linda: Good morning")
    assert "John: I can be there" in done.out
