import json

import docx
import pympi
import pysubs2
import pytest

import diarist
from diarist import Diarization, Transcript, Turn
from diarist.core.words import Segment, split_words
from diarist.formats import conversion
from tests.formats.test_tiers import NOTES, SPEECH, annotated
from tests.support import spans

LINES = [("Ana", "Ben"), ("Ben", "Yes, Ana: here."), ("Cy", "And me."), ("Ana", "Good.")]
TALK = Diarization(
    [Turn(2 * i, 2 * i + 2, name, 0.5) for i, (name, _) in enumerate(LINES)],
    name="Ana",
    segments=[
        Segment(2 * i, 2 * i + 2, split_words(text, name), name)
        for i, (name, text) in enumerate(LINES)
    ],
    embeddings={"Ana": [1, 0], "Ben": [0, 1], "Cy": [1, 0]},
)


def content(path):
    if path.suffix == ".docx":
        return [(p.style.name, p.text) for p in docx.Document(path).paragraphs]
    return path.read_bytes()


def save(talk, path):
    with_words = path.suffix not in (".rttm", ".tsv") and path.stem != "labels"
    (Transcript.of(talk) if with_words else talk).save(path)
    return path


@pytest.mark.parametrize(
    "file",
    [
        "labels.txt",
        *(
            f"a.{s}"
            for s in [
                "json",
                "rttm",
                "csv",
                "tsv",
                "stm",
                "TextGrid",
                "srt",
                "vtt",
                "txt",
                "md",
                "html",
                "docx",
            ]
        ),
    ],
)
@pytest.mark.parametrize("names", [{"Ana": "Ben", "Ben": "Ana"}, {"Cy": '=Z, "&" <i>'}])
def test_the_file_is_as_if_it_had_been_written_with_the_new_names(tmp_path, file, names):
    source = save(TALK, tmp_path / "old" / file)
    expected = save(TALK.rename(names), tmp_path / "expected" / file)
    diarist.rename(source, names, tmp_path / file)
    assert content(tmp_path / file) == content(expected)


@pytest.mark.parametrize("suffix", ["json", "rttm", "csv", "TextGrid", "eaf", "srt", "vtt"])
@pytest.mark.parametrize("names", [{"Ana": "Ben", "Ben": "Ana"}, {"Cy": "Ana"}, {"Cy": "Zoë"}])
def test_swapping_and_merging(tmp_path, suffix, names):
    source = save(TALK, tmp_path / f"a.{suffix}")
    diarist.rename(source, names, tmp_path / f"b.{suffix}")
    (before,), (after,) = map(conversion.read_file, (source, tmp_path / f"b.{suffix}"))
    assert spans(after) == [(a, b, names.get(name, name)) for a, b, name in spans(before)]
    assert [(word.text, word.speaker) for word in after.words] == [
        (word.text, names.get(word.speaker, word.speaker)) for word in before.words
    ]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (
            "a.srt",
            "7\r\n00:00:01,000 --> 00:00:02,000 X1:4\r\n{{\\an8}}<i>{0}: SPEAKER_00</i>\r\nis\r\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE SPEAKER_00: no\n\nc1\n00:01.000 --> 00:02.000 line:0\n<v.loud {0}>Hi\n",
        ),
        ("a.csv", "Title\r\n\r\nWho;Start;End;Mood\r\n{0};1,5;2;glad\r\n;;;\r\nB;2;3;SPEAKER_00"),
        (
            "a.rttm",
            ";; SPEAKER_00\nSPKR-INFO a 1 <NA> <NA> <NA> adult_male {0} <NA>\n"
            "SPEAKER a b  2 1.23456 2 <NA> <NA> {0} 0.9 <NA>\n",
        ),
        ("a.stm", ";; note\na 2 {0} 1 2 <o,f0,male> {{ yes / yeah }}\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_what_we_do_not_read_is_kept(tmp_path, file, text, encoding):
    (tmp_path / file).write_bytes(text.format("SPEAKER_00").encode(encoding))
    diarist.rename(tmp_path / file, {"SPEAKER_00": "Ana"}, tmp_path / f"new-{file}")
    assert (tmp_path / f"new-{file}").read_bytes() == text.format("Ana").encode(encoding)
    if file == "a.srt":
        assert pysubs2.load(str(tmp_path / "new-a.srt"), encoding)[0].plaintext.startswith("Ana:")


def test_json_keeps_voices_and_unknown_fields(tmp_path):
    TALK.save(tmp_path / "a.json", embeddings=True)
    document = json.loads((tmp_path / "a.json").read_text()) | {"study": {"site": "Ana"}}
    (tmp_path / "a.json").write_text(json.dumps(document))
    diarist.rename(tmp_path / "a.json", {"Ben": "Cy"}, tmp_path / "b.json")
    written = json.loads((tmp_path / "b.json").read_text())
    assert (written["study"], written["speakers"]) == ({"site": "Ana"}, ["Ana", "Cy"])
    assert written["embeddings"]["Cy"] == pytest.approx([0.5**0.5] * 2)


def test_elan_keeps_its_other_tiers(tmp_path):
    document = pympi.Eaf(str(annotated(tmp_path / "a.eaf", SPEECH | {"notes": NOTES})))
    document.add_linguistic_type("free", "Symbolic_Association", timealignable=False)
    document.add_tier("Polish", "free", parent="Ben", part="Ben")
    document.add_ref_annotation("Polish", "Ben", 11_000, "Tak?")
    document.to_file(str(tmp_path / "b.eaf"))
    diarist.rename(tmp_path / "b.eaf", {"Ben": "P01"}, tmp_path / "c.eaf")
    renamed = pympi.Eaf(str(tmp_path / "c.eaf"))
    assert renamed.get_child_tiers_for("P01") == ["Polish"]
    assert renamed.get_parameters_for_tier("Polish")["PARTICIPANT"] == "P01"
    for old, new in [("Ana", "Ana"), ("Ben", "P01"), ("notes", "notes"), ("Polish", "Polish")]:
        assert renamed.get_annotation_data_for_tier(new) == document.get_annotation_data_for_tier(
            old
        )


def test_the_command_never_replaces_its_input(cli, tmp_path):
    path = save(TALK, tmp_path / "a.rttm")
    before = path.read_bytes()
    assert " Ana_Lu " in cli("rename", path, "Ana=Ana Lu").out
    cli("rename", path, "Ana=B", "-o", path, "--overwrite").fails_with("is an input")
    cli("rename", path, "Anna=B").fails_with("'Anna'", "Ana, Ben, Cy")
    cli("rename", path, "Ana").fails_with("OLD=NEW")
    cli("rename", path, "Ana=B", "-o", tmp_path / "b.json").fails_with(".rttm")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    assert cli("rename", path, "Ana=B", "-o", f"{tmp_path}/out/").status == 0
    assert diarist.load(tmp_path / "out/a.rttm").speakers == ("B", "Ben", "Cy")
