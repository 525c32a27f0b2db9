import base64
import io
import re

import numpy as np
import pytest

import diarist
from diarist import Diarization, Turn
from tests.support import EXAMPLE, RATE, hiss, key_tones, spans

NASTY = "</script><img src=x onerror=alert(1)>"
TALK = Diarization(
    [Turn(1, 10, "Ana", 0.9), Turn(11, 18, NASTY, 0.2), Turn(19, 32, "Ana", 0.6)], name="talk"
)


@pytest.fixture
def page(browser, tmp_path):
    diarist.review(EXAMPLE, tmp_path / "talk.html", TALK, transcript=EXAMPLE.with_suffix(".srt"))
    context = browser.new_context(viewport={"width": 1200, "height": 800}, offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith("http") and faults.append(request.url)
    )
    page.goto((tmp_path / "talk.html").as_uri())
    page.wait_for_selector("body[data-ready]")
    yield page
    context.close()
    assert faults == []


def saved(page, tmp_path, format="json"):
    with page.expect_download() as download:
        page.click(f"#save-{format}")
    download.value.save_as(tmp_path / f"saved.{format}")
    return [
        (round(a), round(b), who) for a, b, who in spans(diarist.load(tmp_path / f"saved.{format}"))
    ]


def point(page, seconds, lane):
    box = page.locator("#lanes").bounding_box()
    return box["x"] + box["width"] * seconds / 33.48, box["y"] + 39 + 34 * lane


def drag(page, start, end):
    page.mouse.move(*point(page, *start))
    page.mouse.down()
    page.mouse.move(*point(page, *end), steps=3)
    page.mouse.up()


def test_the_mouse_moves_reassigns_and_adds_turns_which_survive_a_reload(page, tmp_path):
    drag(page, (9.97, 0), (8, 0))
    drag(page, (25, 0), (25, 1))
    drag(page, (12, 0), (14, 0))
    page.reload()
    expected = [(1, 8, "Ana"), (11, 18, NASTY), (12, 14, "Ana"), (19, 32, NASTY)]
    assert saved(page, tmp_path) == expected
    assert [turn[:2] for turn in saved(page, tmp_path, "rttm")] == [turn[:2] for turn in expected]


def test_the_keyboard_does_it_all(page, tmp_path):
    for key in ["c", *["ArrowRight"] * 3, "s", "1", "c", "Delete", "Control+z", "Control+y"]:
        page.keyboard.press(key)
    assert saved(page, tmp_path) == [(1, 10, "Ana"), (14, 18, "Ana"), (19, 32, "Ana")]
    for key in ["ArrowDown", "r", *"Zoe", "Enter"]:
        page.keyboard.press(key)
    assert {who for *_, who in saved(page, tmp_path)} == {"Zoe"}


def test_one_name_twice_merges_and_the_panels_follow(page, tmp_path):
    assert NASTY in page.inner_text("#transcript")
    page.locator("#names input").nth(1).fill("Ana")
    page.keyboard.press("Enter")
    assert page.inner_text("#talk").split()[-3:] == ["Ana", "0:29", "100%"]
    assert NASTY not in page.inner_text("#transcript")
    page.click("#undo")
    assert saved(page, tmp_path) == spans(TALK)


def test_playback_runs_and_the_view_follows(page):
    for _ in range(4):
        page.click("#zoom-in")
    page.locator("#transcript p").last.click()
    page.keyboard.press(" ")
    page.wait_for_selector("#time:has-text('0:30.')")
    assert "Then six it is" in page.inner_text("#transcript .current")
    assert page.locator("#waveform .scroll").evaluate("view => view.scrollLeft") > 5000


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator("html").evaluate("root => root.scrollWidth") <= 360


def test_the_page_holds_no_key_tones(tmp_path, speech):
    samples = np.concatenate(
        [speech[: 4 * RATE], hiss(0.3), key_tones("4111", seconds=0.2), hiss(1)]
    )
    diarist.review(
        samples, tmp_path / "call.html", Diarization([Turn(0, 6, "A")]), sample_rate=RATE
    )
    audio = re.search(r'id="audio"[^>]*>([^<]+)', (tmp_path / "call.html").read_text())[1]
    assert (
        abs(
            diarist.audio.read_samples(io.BytesIO(base64.b64decode(audio)))[round(4.35 * RATE) :]
        ).max()
        < 0.02
    )
