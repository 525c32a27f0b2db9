"""A researcher's own Praat and ELAN files, made and read back with those tools' libraries."""

import csv
import json
import shutil

import pympi
import pytest
from praatio import textgrid

import diarist
from diarist import Diarization, Turn
from tests.support import EXAMPLE, spans

SPEECH = {
    "Ana": [(0, 4, "Where did you grow up?"), (9, 10, "Ben"), (12, 13, "I see.")],
    "Ben": [(4.5, 9, 'By the sea, in "Łeba".'), (10, 12, "Yes?")],
}
NOTES = [(1, 8, "leans forward")]
TURNS = sorted((a, b, name) for name, own in SPEECH.items() for a, b, _ in own)


def annotated(path, tiers):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".eaf":
        document = pympi.Eaf()
        for name, intervals in tiers.items():
            document.add_tier(name)
            for start, end, text in intervals:
                document.add_annotation(name, round(start * 1000), round(end * 1000), text)
        document.to_file(str(path))
    else:
        grid = textgrid.Textgrid()
        for name, intervals in tiers.items():
            grid.addTier(textgrid.IntervalTier(name, intervals, 0, 20))
        grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
    return path


@pytest.mark.parametrize("suffix", ["TextGrid", "eaf"])
@pytest.mark.parametrize("title", ["notes", "Field Notes", "Ana_gestures", "SectionMarker"])
def test_a_tier_of_notes_is_no_speaker(tmp_path, suffix, title, caplog):
    found = diarist.load(annotated(tmp_path / f"a.{suffix}", SPEECH | {title: NOTES}))
    assert spans(found) == TURNS
    assert [(note.tier, note.text) for note in found.notes] == [(title, "leans forward")]
    assert title in caplog.text


@pytest.mark.parametrize(
    "tiers",
    [
        SPEECH | {"Sonstiges": NOTES},
        {"Ana": [(0, 4, "Ana")], "Sonstiges": [(5, 6, "a door slams")]},
        {"words": [(0, 1, "so")], "phones": [(0, 1, "s")]},
    ],
)
def test_a_doubt_is_named_and_not_guessed(cli, tmp_path, tiers):
    path = annotated(tmp_path / "a.TextGrid", tiers)
    cli("convert", path, "-").fails_with(path, "--tiers", list(tiers)[-1])
    assert cli("convert", path, "-", "--tiers", next(iter(tiers))).status == 0


def test_typing_a_name_among_marks_reassigns_a_turn(tmp_path):
    tiers = {"Ana": [(0, 1, "speech"), (2, 3, "Ben"), (4, 5, "speech")], "Ben": [(6, 7, "speech")]}
    found = diarist.load(annotated(tmp_path / "a.TextGrid", tiers))
    assert [turn.speaker for turn in found] == ["Ana", "Ben", "Ana", "Ben"]


def test_choosing_tiers(cli, tmp_path):
    path = annotated(tmp_path / "a.eaf", SPEECH | {"Sonstiges": NOTES})
    for tiers in ("Ana,Ben", " ana, BEN", ["Ana", "B*"]):
        assert spans(diarist.load(path, tiers=tiers)) == TURNS
    cli("convert", path, "-", "--tiers", "Ana,Bne").fails_with("'Bne'", "'Ben'")
    cli("convert", EXAMPLE.with_suffix(".rttm"), "-", "--tiers", "Ana").fails_with("no file")


@pytest.mark.parametrize(
    "command",
    [
        "score {0} {0}",
        "score {0} {0} --metric changes",
        "attribute {0} {0}",
        "split {1} {0} -o {2}",
        "review {1} {0} -o {2}.html",
    ],
)
def test_tiers_are_chosen_wherever_a_result_is_read(cli, tmp_path, command):
    path = annotated(tmp_path / "a.eaf", SPEECH | {"Sonstiges": NOTES})
    words = [word.format(path, EXAMPLE, tmp_path / "out") for word in command.split()]
    cli(*words).fails_with("--tiers")
    assert cli(*words, "--tiers", "Ana,Ben").status == 0


def test_every_text_survives_a_chain_of_conversions(cli, tmp_path):
    source = annotated(tmp_path / "a.TextGrid", SPEECH | {"Sonstiges": NOTES})
    cli("convert", source, tmp_path / "b.json", "--tiers", "Ana,Ben")
    for old, new in [("b.json", "c.eaf"), ("c.eaf", "d.TextGrid"), ("d.TextGrid", "e.csv")]:
        assert cli("convert", tmp_path / old, tmp_path / new) == (0, "", "")
    with (tmp_path / "e.csv").open(encoding="utf-8-sig") as file:
        rows = [(float(r["start"]), r["speaker"], r["text"]) for r in csv.DictReader(file)]
    assert rows == sorted((a, name, text) for name, own in SPEECH.items() for a, _, text in own)
    grid = textgrid.openTextgrid(tmp_path / "d.TextGrid", includeEmptyIntervals=False)
    assert list(map(tuple, grid.getTier("Sonstiges [notes]").entries)) == NOTES


def test_a_transcription_stays_on_its_speakers_tier(tmp_path):
    tiers = {"Ana": SPEECH["Ana"][::2], "Ben": SPEECH["Ben"]}
    diarist.convert(annotated(tmp_path / "a.eaf", tiers), tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=False)
    assert {tier.name: list(map(tuple, tier.entries)) for tier in grid.tiers} == tiers


def test_dependent_tiers_are_kept_as_notes(tmp_path):
    document = pympi.Eaf(str(annotated(tmp_path / "a.eaf", SPEECH)))
    document.add_linguistic_type("free", "Symbolic_Association", timealignable=False)
    document.add_tier("Polish", "free", parent="Ben")
    document.add_ref_annotation("Polish", "Ben", 11_000, "Tak?")
    document.to_file(str(tmp_path / "b.eaf"))
    (note,) = diarist.load(tmp_path / "b.eaf").notes
    assert (note.start, note.end, note.tier, note.text) == (10, 12, "Polish", "Tak?")


def test_a_folder_is_mirrored_and_a_bad_file_stops_no_other(cli, tmp_path):
    for name in ("2024/a.TextGrid", "2025/a.eaf"):
        annotated(tmp_path / name, SPEECH)
    (tmp_path / "bad.TextGrid").write_text("no")
    for _ in range(2):
        outcome = cli("convert", tmp_path, tmp_path / "out", "--format", ".JSON", "--overwrite")
        outcome.fails_with("bad.TextGrid")
    written = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.json"))
    assert written == ["out/2024/a.json", "out/2025/a.json"]
    assert spans(diarist.load(tmp_path / written[0])) == TURNS


@pytest.mark.parametrize(
    ("format", "name"), [("eaf", "a.eaf"), (".TextGrid", "a.TextGrid"), ("txt", "a.txt")]
)
def test_a_suffix_names_a_format(cli, tmp_path, format, name):
    Diarization([Turn(0, 1, "Ana")], name="a").save(tmp_path / "a.rttm")
    assert cli("convert", tmp_path / "a.rttm", tmp_path, "--format", format).status == 0
    assert diarist.load(tmp_path / name).speakers == ("Ana",)


def test_unknown_fields_go_from_json_to_json(tmp_path):
    Diarization([Turn(0, 1, "Ana")]).save(tmp_path / "a.json")
    document = json.loads((tmp_path / "a.json").read_text()) | {"notes": {"consent": True}}
    (tmp_path / "a.json").write_text(json.dumps(document))
    diarist.convert(tmp_path / "a.json", tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text()) == document


def test_an_elan_file_links_its_media(tmp_path, result):
    def link(name):
        (media,) = pympi.Eaf(str(tmp_path / name)).get_linked_files()
        return media["MEDIA_URL"], media["RELATIVE_MEDIA_URL"]

    result.save(tmp_path / "found.eaf")
    assert link("found.eaf")[0] == EXAMPLE.as_uri()
    audio = shutil.copy(EXAMPLE, tmp_path / "a & b.opus")
    diarist.convert(annotated(tmp_path / "a & b.TextGrid", SPEECH), tmp_path / "out/one.eaf")
    diarist.convert(tmp_path / "out/one.eaf", tmp_path / "two.eaf")
    assert link("out/one.eaf") == (f"file://{audio}", "../a & b.opus")
    assert link("two.eaf") == (f"file://{audio}", "./a & b.opus")
    moved = shutil.copytree(tmp_path, tmp_path / "moved", ignore=shutil.ignore_patterns("moved"))
    diarist.convert(moved / "out/one.eaf", moved / "again.eaf")
    assert link("moved/again.eaf")[1] == "./a & b.opus"
    diarist.convert(tmp_path / "two.eaf", tmp_path / "three.eaf", media=EXAMPLE)
    assert link("three.eaf")[0] == EXAMPLE.as_uri()
