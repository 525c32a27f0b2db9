"""The editor, driven in Chromium as the page that `diarist review` writes."""

import base64
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import diarist
from diarist import Diarization, Turn
from diarist.audio import read_samples
from tests.page.support import AXE, NASTY, cut_off, serious_faults, watched_page
from tests.support import EXAMPLE, RATE, hiss, key_tones, spans

SECONDS = 33.48
TURNS = [(0.5, 4.3, "Ana"), (4.7, 10.7, NASTY), (11, 14.9, "Ana"), (15, 15.13, NASTY)]
TALK = Diarization([Turn(*turn) for turn in [*TURNS, (15.2, 33, "Ana")]], name="talk")


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    path = tmp_path_factory.mktemp("review") / "talk.html"
    diarist.review(EXAMPLE, path, TALK, transcript=EXAMPLE.with_suffix(".srt"))
    return path


@pytest.fixture
def page(browser, review):
    with watched_page(browser, offline=True) as page:
        page.goto(review.as_uri())
        page.wait_for_selector(".paragraph")
        yield page


def exported(page, path):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name=path.suffix).click()
    download.value.save_as(path)
    return path


@pytest.fixture
def turns(page, tmp_path):
    def saved(suffix="json"):
        result = diarist.load(exported(page, tmp_path / f"saved.{suffix}"))
        return [(round(a), round(b), who) for a, b, who in spans(result)]

    return saved


def point(page, seconds, lane):
    box = page.locator("canvas").bounding_box()
    return box["x"] + box["width"] * seconds / SECONDS, box["y"] + 76 + 31 * lane


def drag(page, start, end):
    page.mouse.move(*point(page, *start))
    page.mouse.down()
    page.mouse.move(*point(page, *end), steps=3)
    page.mouse.up()


def click_word(page, word, count=1):
    place = """(word) => {
        const walker = document.createTreeWalker(document.querySelector(".ProseMirror"), 4);
        while (!walker.nextNode().data.includes(word));
        const [range, at] = [new Range(), walker.currentNode.data.indexOf(word)];
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + word.length);
        const box = range.getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 2];
    }"""
    page.mouse.click(*page.evaluate(place, word), click_count=count)
    if count == 2:
        page.wait_for_selector(".popup")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def names(page):
    return page.locator(".who").all_inner_texts()


def test_a_corrected_word_keeps_its_times(page, tmp_path):
    before = diarist.load(exported(page, tmp_path / "before.json")).words
    click_word(page, "glazier", 2)
    page.keyboard.type("<b>roofer")
    after = diarist.load(exported(page, tmp_path / "after.json")).words
    assert [(w.start, w.end) for w in after] == [(w.start, w.end) for w in before]
    assert [b.text for a, b in zip(before, after, strict=True) if a != b] == [" <b>roofer"]
    assert "Ana: I rang the <b>roofer" in exported(page, tmp_path / "talk.txt").read_text()


def test_the_caret_keeps_a_move_made_just_as_the_marked_word_changes(page):
    page.add_init_script("Audio = class extends Audio { constructor() { self.heard = super(); } }")
    page.reload()
    page.locator(".paragraph p").first.click()
    page.evaluate("""() => {
        getSelection().collapse(document.querySelectorAll(".paragraph p")[1], 0);
        heard.currentTime = 0.3;
        heard.dispatchEvent(new Event("timeupdate"));
        heard.currentTime = 25;
        heard.dispatchEvent(new Event("timeupdate"));
    }""")
    page.keyboard.type("Oh. ")
    expect(page.locator(".paragraph p").nth(1)).to_contain_text("Oh. ")


def test_selected_words_change_speaker_and_the_turns_follow(page, turns):
    click_word(page, "Thursday", 2)
    page.locator(".popup").get_by_role("button", name="Someone new").click()
    assert page.locator(".paragraph", has_text="Speaker 3").locator("p").inner_text() == "Thursday,"
    assert [who for *_, who in turns()][2:5] == ["Ana", "Speaker 3", "Ana"]


def test_paragraphs_are_broken_joined_and_deleted_across(page):
    count = len(names(page))
    click_word(page, "Shall")
    press(page, "Control+ArrowLeft")
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
    press(page, "Enter")
    assert page.locator(".paragraph p").nth(1).inner_text().startswith("Shall we")
    press(page, "Backspace")
    assert len(names(page)) == count
    press(page, "Shift+ArrowDown")
    page.wait_for_selector(".popup")
    page.keyboard.type("!")
    assert page.locator(".paragraph p").first.inner_text() == "Good morning, both of you.!"
    assert names(page)[:2] == ["Ana", NASTY]
    press(page, "Control+a")
    page.wait_for_selector(".popup")
    press(page, "Delete")
    assert page.locator(".paragraph p").all_inner_texts() == ["\n"]
    press(page, "Control+z", "Control+z")
    assert len(names(page)) == count


def test_find_and_replace(page):
    press(page, "Control+f")
    page.get_by_label("Find", exact=True).fill("six")
    expect(page.locator(".match")).to_have_text(["Six", "six"])
    page.get_by_label("Replace with").fill("sixty")
    press(page, "Enter")
    expect(page.locator(".match.current")).to_have_text("six")
    page.get_by_label("Whole words").check()
    page.get_by_role("button", name="Replace all").click()
    assert page.inner_text(".ProseMirror").count("sixty ") == 2


def test_names_are_typed_one_after_another_and_everything_follows(page, turns):
    page.get_by_label("Name of speaker 1").click()
    press(page, *"Sasha", "Tab", *"Dan")
    page.get_by_label("Name of speaker 1").click()
    press(page, *"Asa", "Enter")
    assert turns() == [
        (round(a), round(b), "Asa" if w == "Ana" else "Dan") for a, b, w in spans(TALK)
    ]
    page.get_by_role("button", name="More", exact=True).click()
    page.get_by_role("menuitem", name="Turn-taking").click()
    expect(page.locator("dialog h3")).to_have_text(["Asa", "Dan"])


def test_one_name_twice_merges(page, turns):
    assert NASTY in names(page)
    page.get_by_label("Name of speaker 2").fill("Ana")
    press(page, "Enter")
    assert {who for *_, who in turns()} == set(names(page)) == {"Ana"}


def test_undo_goes_one_step_at_a_time_after_a_reload(page, turns):
    drag(page, (4.27, 0), (3, 0))
    drag(page, (25, 0), (25, 1))
    page.reload()
    assert turns("rttm")[-1][:2] == (15, 33)
    assert turns()[-1][2] == NASTY
    press(page, "Control+z")
    assert (turns()[0], turns()[-1]) == ((0, 3, "Ana"), (15, 33, "Ana"))


def test_two_tabs_keep_each_other_s_edits(page, review):
    second = page.context.new_page()
    second.goto(review.as_uri())
    for tab, number, name in (page, 1, "Zoe"), (second, 2, "Max"):
        tab.get_by_label(f"Name of speaker {number}").fill(name)
        press(tab, "Enter")
        expect(second.get_by_label(f"Name of speaker {number}")).to_have_value(name)
    expect(page.get_by_label("Name of speaker 2")).to_have_value("Max")
    page.reload()
    expect(page.get_by_label("Name of speaker 1")).to_have_value("Zoe")


def test_keys_act_on_what_was_clicked_last(page, turns):
    page.mouse.click(*point(page, 2, 0))
    page.locator(".who").last.click()
    press(page, "2")
    assert (turns()[0][2], turns()[-1][2]) == ("Ana", NASTY)
    page.mouse.click(*point(page, 2, 0))
    click_word(page, "panes")
    press(page, "Control+1")
    assert [who for *_, who in turns()][:1] == names(page)[:1] == ["Ana"]
    assert "panes" in page.locator(".paragraph", has_text="Ana").first.inner_text()


def test_keys_work_after_picking_a_speaker(page, turns):
    page.mouse.click(*point(page, 7, 1))
    page.locator(".timeline").get_by_role("button", name="Ana").click()
    press(page, "Control+z", "ArrowDown")
    expect(page.locator(".timeline [role=status]")).to_contain_text("Ana, 0:11")
    press(page, " ")
    expect(page.get_by_label("Pause")).to_be_visible()
    assert turns() == [(round(a), round(b), who) for a, b, who in spans(TALK)]


def test_words_follow_half_of_a_split_turn(page):
    page.mouse.click(*point(page, 2.2, 0))
    press(page, "s", "2")
    assert names(page)[:2] == ["Ana", NASTY]
    assert "greenhouse" in page.locator(".paragraph p").nth(1).inner_text()


def test_a_five_pixel_turn_moves_into_the_speaker_around_it(page, turns):
    drag(page, (15.01, 1), (15.01, 0))
    assert turns()[2:] == [(11, 33, "Ana")]


def test_a_new_speaker_gets_the_new_turn_and_can_be_removed(page, turns):
    page.get_by_role("button", name="Add speaker").click()
    press(page, *"Sam")
    page.get_by_role("button", name="Add turn").click()
    assert turns()[0] == (0, 1, "Sam")
    page.get_by_label("More for Sam").click()
    page.get_by_role("menuitem", name="Remove").click()
    assert {who for *_, who in turns()} == {"Ana", NASTY}


def test_least_confident_says_why_it_cannot_work(page):
    button = page.get_by_role("button", name="Least confident")
    expect(button).to_be_disabled()
    button.click(force=True)
    expect(page.locator(".toast")).to_contain_text("no confidence scores")


def test_a_copy_of_the_page_has_the_edits_and_not_what_was_taken_out(page, tmp_path):
    click_word(page, "glazier", 2)
    page.keyboard.type(NASTY)
    page.get_by_label("Name of speaker 1").fill("A source")
    copy = exported(page, tmp_path / "copy.html")
    assert "glazier" not in copy.read_text()
    assert '"Ana"' not in copy.read_text()
    page.goto(copy.as_uri())
    expect(page.locator(".ProseMirror")).to_contain_text(f"I rang the {NASTY} yesterday")
    page.locator(".when").nth(1).click()
    expect(page.locator(".spoken")).to_have_text("please.")


@pytest.mark.skipif(not AXE.exists(), reason="needs `npm ci` in editor/")
@pytest.mark.parametrize("width", [375, 800, 1200])
def test_everything_is_whole_and_accessible(page, width):
    page.get_by_label("Name of speaker 1").fill("Christopher Featherstonehaugh-Cholmondeley III")
    page.mouse.click(*point(page, 2, 0))
    press(page, "Control+f")
    page.set_viewport_size({"width": width, "height": 800})
    assert cut_off(page) == serious_faults(page) == []


def test_the_page_holds_no_key_tones(tmp_path, speech):
    samples = np.concatenate(
        [speech[: 4 * RATE], hiss(0.3), key_tones("4111", seconds=0.2), hiss(1)]
    )
    diarist.review(samples, tmp_path / "a.html", Diarization([Turn(0, 6, "A")]), sample_rate=RATE)
    audio = re.search(r'id="audio"[^>]*>([^<]+)', (tmp_path / "a.html").read_text())[1]
    heard = read_samples(io.BytesIO(base64.b64decode(audio)))
    assert abs(heard[round(4.35 * RATE) :]).max() < 0.02 < abs(heard[: 4 * RATE]).max()
