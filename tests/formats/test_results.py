import json
import subprocess
from pathlib import Path

import jsonschema
import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from praatio.utilities.textgrid_io import parseTextgridStr
from pyannote.database.util import load_rttm

import diarist
from diarist import Diarization, Event, Turn, formats
from diarist.core.errors import FormatError
from diarist.formats.tier_roles import TierChoice
from diarist.results.diarization import load_all
from tests.support import DATA, needs, needs_shared, results, spans

AWKWARD = ("Zoë Lu", "=1+1", 'say "</script>" & -->', "../x;李,明", "'-1", "speakers")
TALK = Diarization(
    [Turn(1.5 * i, round(1.5 * i + 2.001, 3), name, 0.5, 2) for i, name in enumerate(AWKWARD)]
    + [Turn(1, 3, AWKWARD[0])],
    [Event(20, 21, "music")],
    name="a café",
    duration=30,
)
SCHEMA = json.loads(Path(formats.__file__).with_name("result.schema.json").read_text())
SAMPLES = Path(__file__).parents[1] / "samples"


def read(format, text):
    return formats.FORMATS[format].read(text.removeprefix("\ufeff"), "talk")


@pytest.mark.parametrize("format", formats.WRITABLE)
@given(result=results(names=AWKWARD))
def test_round_trips_keep_every_turn(format, result):
    if format == "rttm":
        result = result.rename({name: formats.rttm.as_field(name) for name in result.speakers})
    assert spans(read(format, formats.dumps([result], format))[0]) == spans(result)


def test_json_keeps_everything_and_fits_its_schema():
    text = formats.dumps([TALK], "json")
    assert list(map(Diarization.of, read("json", text))) == [TALK]
    jsonschema.validate(json.loads(text), SCHEMA)


def test_a_stored_result_of_version_1_opens_whole():
    assert diarist.load(SAMPLES / "result-v1.json") == Diarization(
        [Turn(10.5, 14, "Zoë", 0.97, 1), Turn(13.25, 15, "SPEAKER_00")],
        [Event(16, 19, "music"), Event(19.5, 19.6, "dtmf")],
        name="call 7",
        start=10,
        duration=10,
        method="neural",
        models=["segmentation-3.0", "campplus"],
        match_scores={"Zoë": 0.81},
    )
    with pytest.raises(FormatError, match="newer"):
        read(
            "json", (SAMPLES / "result-v1.json").read_text().replace('"version": 1', '"version": 2')
        )


def test_other_readers_accept_what_is_written(tmp_path):
    for suffix in ("rttm", "TextGrid", "eaf"):
        TALK.save(tmp_path / f"talk.{suffix}")
    times = sorted((round(t.start * 1000), round(t.end * 1000)) for t in TALK)
    grid = textgrid.openTextgrid(tmp_path / "talk.TextGrid", includeEmptyIntervals=False)
    assert (
        sorted(
            (round(e.start * 1000), round(e.end * 1000)) for t in grid.tiers[:-1] for e in t.entries
        )
        == times
    )
    elan = pympi.Eaf(str(tmp_path / "talk.eaf"))
    assert (
        sorted(a[:2] for t in list(elan.tiers)[:-1] for a in elan.get_annotation_data_for_tier(t))
        == times
    )
    assert len(load_rttm(tmp_path / "talk.rttm")["a_café"].labels()) == len(AWKWARD)


@needs("praat")
def test_praat_reads_ours_and_we_read_its(tmp_path):
    TALK.save(tmp_path / "ours.TextGrid")
    script = 'Read from file: "ours.TextGrid"\nSave as short text file: "theirs.TextGrid"\n'
    (tmp_path / "resave.praat").write_text(script)
    subprocess.run(["praat", "--no-pref-files", "--run", tmp_path / "resave.praat"], check=True)
    theirs = diarist.load(tmp_path / "theirs.TextGrid")
    assert (spans(theirs), theirs.events) == (spans(TALK), TALK.events)


@needs("sctk")
def test_nist_accepts_our_rttm(tmp_path, result):
    result.rename({"SPEAKER_00": "Zoë Lu"}).replace(name="a b").save(tmp_path / "talk.rttm")
    subprocess.run(
        ["sctk", "rttmValidator", "-p", "-f", "-i", "talk.rttm"], cwd=tmp_path, check=True
    )


def test_names_do_not_run_in_a_spreadsheet_or_collide_in_rttm():
    assert ",'=1+1," in formats.dumps([TALK], "csv")
    alike = Diarization([Turn(0, 1, "A B"), Turn(1, 2, "A_B")])
    assert len(read("rttm", formats.dumps([alike], "rttm"))[0].speakers) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Meeting of 3 May\r\n\r\nSpeaker;START;End\r\nAna Lu;1,5;62,25\r\n;;\r\n"),
        ("a.csv", '\ufeff"Start (s)", "End Time", "Name"\n0:01.5, 1:02.25, Ana Lu\n'),
        ("a.tsv", "onset_ms\tduration_ms\tspeaker\n1500\t60750\tAna Lu\n"),
        ("a.txt", "1,500000\t62,250000\tAna Lu\n\\\t100\t200\n"),
        (
            "a.RTTM",
            ";; note\r\nSPKR-INFO a 1 <NA> <NA> <NA> unknown x <NA>\r\n"
            "speaker\ta 1 1,5 60,75 <NA> <NA> Ana Lu 0.9 <NA>",
        ),
        (
            "a.json",
            '{"output": {"diarization": [{"speaker": "Ana Lu", "start": 1.5, "end": 62.25}]}}',
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_files_as_people_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(
        (text if encoding == "utf-8" else text.lstrip("\ufeff")).encode(encoding)
    )
    assert spans(diarist.load(tmp_path / name)) == [(1.5, 62.25, "Ana Lu")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "start,end,speaker\n1,2,A\n5,4,B\n", "line 3"),
        ("a.csv", "start,end,speaker\n1,5,2,5,A\n", "line 2: more cells"),
        ("a.csv", 'start,end,speaker\n1.5,"1,234",A\n', "ambiguous"),
        ("a.csv", "1,2,A\n", "no header"),
        ("a.TextGrid", '"ooTextFile" "TextGrid" 0 1 <exists>\n1\n"IntervalTier" 7', "line 3"),
        (
            "a.eaf",
            '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT>&b;</ANNOTATION_DOCUMENT>',
            "entities",
        ),
        ("a.json", '{"version": 1, "turns": [{"start": NaN, "end": 1, "speaker": "A"}]}', "turn 1"),
        ("a.json", "[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_wrong_is_named(cli, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    cli("convert", tmp_path / name, tmp_path / "out.rttm").fails_with(name, cause)
    assert not (tmp_path / "out.rttm").exists()


@needs_shared
def test_other_tools_files():
    def load(name):
        return load_all(DATA / "formats" / name, TierChoice("*"))

    assert load("made-nine-fields-names-with-spaces.rttm")[0].speakers == (
        "Ana",
        "Aunt Bea",
        "Aunt Cora",
    )
    assert spans(load("meeteval-ref.stm")[0])[1:3] == [(1, 2, "Bob"), (2, 3, "Alice")]
    for path in (DATA / "formats").glob("*.TextGrid"):
        text = path.read_bytes().decode("utf-16" if path.read_bytes()[0] > 250 else "utf-8")
        tiers = parseTextgridStr(text.replace("\r", ""), includeEmptyIntervals=False)["tiers"]
        expected = [e for tier in tiers if tier["class"] == "IntervalTier" for e in tier["entries"]]
        assert [(t.start, t.end) for t in load(path.name)[0]] == sorted(
            (float(e[0]), float(e[1])) for e in expected
        )
    for path in (DATA / "formats").glob("*.eaf"):
        elan = pympi.Eaf(str(path))
        tiers = [name for name, tier in elan.tiers.items() if not tier[2].get("PARENT_REF")]
        expected = sorted(a[:2] for name in tiers for a in elan.get_annotation_data_for_tier(name))
        assert [
            (round(t.start * 1000), round(t.end * 1000)) for t in load(path.name)[0]
        ] == expected


def test_many_recordings_convert_to_a_folder(cli, tmp_path):
    formats.save([TALK.replace(name="../up"), TALK], tmp_path / "two.csv", None, overwrite=False)
    cli("convert", tmp_path / "two.csv", tmp_path / "one.eaf").fails_with("2 recordings")
    assert cli("convert", tmp_path / "two.csv", f"{tmp_path}/out/", "--format", "elan").status == 0
    written = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.eaf"))
    assert written == ["out/_/up.eaf", "out/a café.eaf"]


@pytest.mark.parametrize("format", formats.WRITABLE)
@given(data=st.data())
def test_damaged_text_is_read_or_refused_cleanly(format, data):
    text = formats.dumps([TALK], format)
    first = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.text('0123456789.,-e"\n\t <>[]{}:', max_size=6))
    try:
        found = read(format, text[:first] + damage + text[first + data.draw(st.integers(0, 9)) :])
    except (FormatError, ValueError):
        return
    assert all(
        read("json", formats.dumps([one], "json"))[0].speakers == one.speakers for one in found
    )
