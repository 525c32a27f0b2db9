import csv
import datetime
import json

import numpy as np
import openpyxl
import pytest
from hypothesis import given

import diarist
from diarist import DiaristError, Diarization, Event, Segment, Turn, Word, report
from tests.support import EXAMPLE, results

CALL = Diarization(
    [
        Turn(1, 5, "agent"),
        Turn(6, 12, "customer"),
        Turn(11, 15, "agent"),
        Turn(50, 52, "agent"),
        Turn(59, 62, "customer"),
        Turn(64, 70, "agent 2"),
        Turn(69, 72, "customer"),
    ],
    [Event(16, 30, "music"), Event(32, 49, "music"), Event(73, 74, "music")],
    name="0001",
    duration=90,
    method="neural",
    segments=[Segment(1, 5, (Word(" word"),) * 32, "agent")],
)


def test_a_call_small_enough_to_check_by_eye():
    assert report([CALL]).calls == [
        {
            "call": "0001",
            "agent": None,
            "roles_from": "labels",
            "duration_seconds": 90,
            "agent_talk_share": round(16 / 28, 3),
            "holds": 1,
            "hold_seconds": 33,
            "longest_hold_seconds": 33,
            "longest_silence_seconds": 7,
            "interruptions": 2,
            "agent_interruptions_made": 1,
            "agent_interruptions_suffered": 1,
            "longest_monologue_seconds": 6,
            "agent_longest_monologue_seconds": 6,
            "agent_reply_latency_seconds": 2,
            "customer_reply_latency_seconds": 4,
            "transfers": 1,
            "agent_words_per_minute": 120,
            "customer_words_per_minute": None,
        }
    ]


def test_what_an_rttm_cannot_say_is_empty_and_stays_out_of_the_means(tmp_path):
    CALL.save(tmp_path / "a.rttm")
    quiet = CALL.replace(events=[])
    made = report([CALL, quiet, tmp_path / "a.rttm"])
    assert [row["hold_seconds"] for row in made.calls] == [33, 0, None]
    assert made.calls[2]["longest_silence_seconds"] is None
    assert made.total["hold_seconds_per_call"] == 16.5
    assert diarist.stats(diarist.load(tmp_path / "a.rttm")).music_seconds is None


def test_music_while_the_agent_talks_is_no_hold():
    assert report([CALL.replace(events=[Event(0.5, 6, "music")])]).total["holds"] == 0


def test_each_agent_answers_for_their_own_part_of_a_transferred_call():
    named = CALL.rename({"agent": "Ana", "agent 2": "Ben"})
    made = report([named.replace(match_scores={"Ana": 0.9, "Ben": 0.9})])
    assert made.calls[0]["agent"] == "Ana, Ben"
    columns = ("agent", "duration_seconds", "hold_seconds", "transfers")
    assert [[row[c] for c in columns] for row in made.agents] == [
        ["Ana", 64, 33, 1],
        ["Ben", 26, 0, 0],
    ]


def test_two_agents_who_alternate_are_no_transfer():
    order = ["agent", "customer", "agent 2", "customer"] * 4
    call = Diarization(Turn(5 * i, 5 * i + 4, who) for i, who in enumerate(order))
    assert report([call]).total["transfers"] == 0


@given(results(names=("agent", "customer"), min_turns=2))
def test_two_parties_get_the_figures_of_stats(result):
    row = report([result]).calls[0]
    if len(speakers := {s.speaker: s for s in diarist.stats(result).speakers}) == 2:
        assert row["agent_talk_share"] == pytest.approx(speakers["agent"].talk_share, abs=1e-3)
        assert row["agent_interruptions_made"] == speakers["agent"].interruptions_made
        assert row["agent_reply_latency_seconds"] == speakers["agent"].reply_latency_seconds


def call_of(*people):
    """People are numbers. Each has a voice of their own, a little different every time."""
    labels = [f"SPEAKER_{index:02d}" for index in range(len(people))]
    noise = np.random.default_rng(people).normal(0, 0.3, (len(people), 64))
    voices = [np.random.default_rng(person).normal(size=64) for person in people] + noise
    return Diarization(
        (Turn(10 * i, 10 * i + 4 + i, label) for i, label in enumerate(labels)),
        models=["campplus"],
        method="neural",
        embeddings=dict(zip(labels, voices, strict=True)),
    )


def test_the_agent_is_the_voice_that_recurs_whoever_speaks_first():
    week = [call_of(1, 100 + i) for i in range(9)] + [call_of(200 + i, 2) for i in range(9)]
    regular = [call_of(7, 1), call_of(7, 2), call_of(1, 7), call_of(2, 7)]
    twice = [call_of(8, 300), call_of(8, 301)]
    made = report([*week, *regular, *twice, call_of(1, 2)])
    one, two = "voice 1", "voice 2"
    assert [r["agent"] for r in made.calls] == [one] * 9 + [two] * 9 + [one, two] * 2 + [None] * 3
    assert [made.calls[i]["agent_talk_share"] for i in (0, 9, -1)] == [0.444, 0.556, None]


def test_a_recorded_greeting_is_no_agent():
    made = report([call_of(0, 1 + i % 2, 100 + i) for i in range(10)])
    assert {(row["transfers"], row["agent_talk_share"]) for row in made.calls} == {(0, 0.455)}
    assert [row["calls"] for row in made.agents] == [5, 5]


def test_agents_are_found_among_more_voices_than_are_compared_at_once():
    made = report([call_of(i % 30, 100 + i) for i in range(900)])
    assert [row["calls"] for row in made.agents] == [30] * 30


@pytest.mark.parametrize(
    ("labels", "share"),
    [
        (("SPEAKER_00", "SPEAKER_01"), None),
        (("spk0", "spk1"), None),
        (("SPEAKER_00", "Ana"), 0.556),
        (("Caller", "Agent"), 0.556),
        (("customer", "Ana"), 0.556),
        (("Ana", "SPEAKER_00", "SPEAKER_01"), None),
    ],
)
def test_labels_give_roles_only_where_they_say_so(labels, share):
    call = Diarization(Turn(10 * i, 10 * i + 4 + i, label) for i, label in enumerate(labels))
    assert report([call] * 6).total["agent_talk_share"] == share


def test_a_weak_match_makes_an_agent_only_if_it_is_the_best_in_several_calls():
    def shares(calls, **scores):
        labels = [*scores, "SPEAKER_00"][:2]
        call = Diarization([Turn(0, 6, labels[0]), Turn(7, 11, labels[1])], match_scores=scores)
        return report([call.replace(method="neural")] * calls).total["agent_talk_share"]

    assert [shares(1, Ana=0.9), shares(1, Ana=0.7), shares(4, Ana=0.7)] == [0.6, None, 0.6]
    assert [shares(1, Ana=0.65, Ben=0.9), shares(1, Ana=0.9, Ben=0.9)] == [0.4, None]


def test_channel_names_apply_to_saved_results_and_pass_over_mono_calls():
    stereo = Diarization([Turn(0, 4, "SPEAKER_00", None, 1), Turn(5, 11, "SPEAKER_01", None, 2)])
    made = report([stereo, call_of(1, 2)], channel_names="customer,agent")
    assert [row["agent_talk_share"] for row in made.calls] == [0.6, None]
    with pytest.raises(DiaristError, match="no call has its speakers on channels"):
        report([call_of(1, 2)], channel_names="agent,customer")
    with pytest.raises(DiaristError, match="must be agent"):
        report([stereo], channel_names="left,right")


FORMULA, MARKUP = '=HYPERLINK("a.exe")', "<img src=x onerror=alert(1)>"


@pytest.fixture
def week(tmp_path):
    lines = [["File", "Agent", "team", "phone", "score", "day", "holds"]]
    for index in range(10):
        call = CALL.replace(name=f"{index:04d}")
        if index == 3:
            call = call.replace(events=[*call.events, Event(80, 400, "music")])
        call.save(tmp_path / "in" / f"{call.name}.json")
        agent, team = (FORMULA, MARKUP) if index % 2 else ("Zoë", "http://a.example")
        lines.append([f"{call.name}.wav", agent, team, "0123", f"{index}.5", "2026-05-04", "x"])
    with (tmp_path / "in" / "calls.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(lines)
    return [tmp_path / "in", "--metadata", tmp_path / "in" / "calls.csv", "--by", "Team"]


def test_the_workbook_has_typed_cells_and_no_formula(cli, week, tmp_path):
    assert cli("report", *week, "-o", tmp_path / "week.xlsx") == (0, "", "")
    book = openpyxl.load_workbook(tmp_path / "week.xlsx")
    assert book.sheetnames == ["Calls", "Agents", "Groups", "Outliers", "Terms"]
    header, _, second, *_ = book["Calls"].values
    expected = {"call": "0001", "agent": FORMULA, "hold (s)": 33, "phone": "0123", "score": 1.5}
    expected |= {"day": datetime.datetime(2026, 5, 4), "holds": 1, "holds (metadata)": "x"}
    assert dict(zip(header, second, strict=True)).items() >= expected.items()
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert [row[:2] for row in book["Agents"].values if row[0]][1:] == [
        (FORMULA, 5),
        ("Zoë", 5),
        ("all calls", 10),
    ]
    assert {row[0] for row in book["Outliers"].values} == {"call", "0003"}


def test_the_page_shows_text_as_text_and_asks_for_nothing(cli, week, tmp_path, browser):
    assert cli("report", *week, "-o", tmp_path / "week.html").status == 0
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "week.html").as_uri())
    assert len(requests) == 1
    assert (page.locator("img, script").count(), page.locator("svg").count() > 10) == (0, True)
    assert MARKUP in page.inner_text("body")
    assert page.locator("table").first.locator("td").first.inner_text() == "0003"
    page.close()


def test_a_bad_file_is_listed_and_the_rest_is_reported(cli, week, tmp_path):
    (tmp_path / "in" / "0004.json").write_text("{")
    cli("report", *week, "-o", tmp_path / "week.xlsx").fails_with("0004.json")
    book = openpyxl.load_workbook(tmp_path / "week.xlsx")
    assert (book["Calls"].max_row, book["Left out"].max_row) == (10, 2)


def test_what_cannot_be_obeyed_is_refused(cli, week, tmp_path):
    cli("report", *week[:3], "--by", "site").fails_with("calls.csv", "'site'", "team")
    cli("report", week[0], "--by", "site").fails_with("no metadata")
    cli("report", *week, "-o", week[2], "--overwrite").fails_with("is an input")
    cli("report", *week, "-o", tmp_path / "week.pdf").fails_with("xlsx")


def joined(tmp_path, text, names=("may/0001", "june/0002")):
    (tmp_path / "m.csv").write_text(text, encoding="utf-8")
    made = report([CALL.replace(name=name) for name in names], metadata=tmp_path / "m.csv")
    return [row["score"] for row in made.calls]


@pytest.mark.parametrize(
    "text",
    [
        "file,score\n0001.wav,4.5\n0002.WAV,3\nother.wav,1\n",
        "\ufeffWeek 19;\n\nscore;Datei\n4,5;C:\\calls\\may\\0001.wav\n3;june/0002\n",
        "Exported\tMonday\nn\tcall\tscore\n7\t1\t4.5\n8\t2\t3\n",
        'file , score\n"0001" , 4.5\n0001, 4.5\nfile , score\n0002,3,,\n',
    ],
)
def test_metadata_as_people_save_it(tmp_path, text):
    assert joined(tmp_path, text) == [4.5, 3]


@pytest.mark.parametrize("cells", [("1,234", "2"), ("01/02/2026", "03/02/2026"), ("+441", "2")])
def test_an_ambiguous_column_stays_as_it_was_written(tmp_path, cells):
    assert joined(tmp_path, "file;score\n0001;{}\n0002;{}".format(*cells)) == list(cells)


def test_one_day_past_the_twelfth_settles_the_order_of_a_date(tmp_path):
    days = joined(tmp_path, "file,score\n0001,01/02/2026\n0002,13/02/2026")
    assert days == [datetime.date(2026, 2, 1), datetime.date(2026, 2, 13)]


def test_case_and_spacing_do_not_split_a_group(tmp_path):
    (tmp_path / "m.csv").write_text("file,agent\na,Ana Li\nb,ana\xa0li", encoding="utf-8")
    made = report([CALL.replace(name=name) for name in "ab"], metadata=tmp_path / "m.csv")
    assert [(row["agent"], row["calls"]) for row in made.agents] == [("Ana Li", 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,score\nmay/a,1\nmay/a,2", "lines 2 and 3 differ"),
        ("file,score\na.wav,1", "could be may/a or june/a"),
        ("file,score\nb.wav,1", "no column holds a call's name"),
        ("may/a.wav,1\njune/a.wav,2", "a header"),
        ('file,score\nmay/a,"1\njune/a,2', "line 3"),
        ("", "needs a header"),
    ],
)
def test_metadata_that_could_mislead_is_refused(tmp_path, text, cause):
    with pytest.raises(DiaristError, match=cause):
        joined(tmp_path, text, ["may/a", "june/a"])


def test_no_voice_is_on_disk_at_any_moment(tmp_path, people):
    (tmp_path / "calls").mkdir()
    for name in "ab":
        (tmp_path / "calls" / f"{name}.opus").symlink_to(EXAMPLE)
    kept = []

    def look(done):
        kept.extend(json.loads(p.read_text()) for p in (tmp_path / "out").rglob("[ab].json"))

    options = {"end": 12, "progress": look, "threads": 1, "overwrite": True}
    report(tmp_path / "calls", tmp_path / "out" / "week.csv", **options)
    assert not kept
    (people / "John.WAV").unlink()
    made = report(tmp_path / "calls", tmp_path / "out" / "week.csv", known=people, **options)
    assert [row["roles_from"] for row in made.calls] == ["known speakers"] * 2
    assert kept
    assert not any("embeddings" in document for document in kept)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["week.csv"]


def test_saved_words_are_counted_within_the_stretch(tmp_path):
    turns = [Turn(0, 30, "agent"), Turn(30, 60, "customer")]
    lines = (
        diarist.Segment(t.start, t.end, (diarist.Word(" word"),) * count, t.speaker)
        for t, count in zip(turns, (60, 30), strict=True)
    )
    Diarization(turns, segments=lines).save(tmp_path / "call.json")
    total = diarist.report(tmp_path, start=15).total
    assert (total["agent_words_per_minute"], total["customer_words_per_minute"]) == (120, 60)
