"""`diarist app` in Chromium: the library, and edits that outlive tabs and servers."""

import shutil
import signal

import pytest
from playwright.sync_api import expect

from tests.page.support import (
    AXE,
    LOOPBACK,
    application,
    cut_off,
    drop,
    sample_library,
    serious_faults,
    watched_page,
)
from tests.support import EXAMPLE, free_port


@pytest.fixture
def library(tmp_path):
    return sample_library(tmp_path)


@pytest.fixture
def page(browser, library):
    with application(library) as (_, address), watched_page(browser, LOOPBACK) as page:
        page.goto(address)
        yield page


def append(page, paragraph, text):
    page.locator(".paragraph p").nth(paragraph).click()
    page.keyboard.press("End")
    page.keyboard.type(text)


def test_a_folder_becomes_named_transcripts_and_a_document(page, tmp_path):
    (folder := tmp_path / "interviews" / "may").mkdir(parents=True)
    shutil.copy(EXAMPLE, folder / "<b>first.opus")
    (folder / "broken.mp3").write_text("not audio")
    (folder / "notes.txt").write_text("not a recording")
    expect(page.get_by_label("Language")).to_contain_text("Bashkir")  # not every browser names it
    page.get_by_label("Language").select_option(label="English")
    drop(page, folder.parent)
    expect(page.locator(".row .name")).to_have_text(["broken", "<b>first", "Garden committee"])
    page.reload()
    page.get_by_role("link", name="<b>first").click()
    page.get_by_label("Name of speaker 2").fill("Jon")
    page.keyboard.press("Enter")
    expect(page.locator(".paragraph").first).to_contain_text("Linda0:00Good morning")
    page.get_by_role("button", name="Remember this voice").click()
    expect(page.get_by_text("Voice remembered")).to_have_count(2)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Plain text").click()
    assert "Jon: Yes, please." in download.value.path().read_text()

    page.get_by_role("link", name="Library").click()
    expect(page.locator(".row").first).to_contain_text("Not audio or video")
    page.get_by_label("More for broken").click()
    page.get_by_role("menuitem", name="Delete").click()
    page.locator("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".row")).to_have_count(2)
    page.get_by_role("link", name="People").click()
    page.get_by_label("Forget Jon").click()
    page.locator("dialog").get_by_role("button", name="Forget").click()
    expect(page.locator(".row .name")).to_have_text(["Linda"])


def test_finding_the_speakers_again_is_one_step_to_undo(page):
    page.get_by_role("link", name="Garden committee").click()
    page.get_by_role("button", name="Wrong number of people?").click()
    page.get_by_label("People", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".speakers li")).to_have_count(2)
    expect(page.locator(".ProseMirror")).to_contain_text("Two panes")
    page.get_by_label("Undo finding the speakers again").click()
    expect(page.locator(".speakers li")).to_have_count(3)
    expect(page.locator(".saving")).to_have_text("Saved")


def test_a_second_tab_sees_edits_and_cannot_overwrite_them(page):
    page.get_by_role("link", name="Garden committee").click()
    second = page.context.new_page()
    second.goto(page.url)
    append(page, 0, " First.")
    expect(second.locator(".ProseMirror")).to_contain_text("First.")
    second.route("**/library/**", lambda route: route.fulfill(status=502, content_type="text/html"))
    append(second, 0, " Mine.")
    expect(second.get_by_role("alert")).to_contain_text("answered with error 502")
    append(page, 0, " Theirs.")
    expect(page.locator(".saving")).to_have_text("Saved")
    second.unroute_all()
    expect(second.locator("blockquote")).to_contain_text("First. Mine.")
    expect(second.locator(".paragraph").first).to_contain_text("First. Theirs.")


def test_a_killed_server_loses_no_edit(browser, library):
    port = free_port()
    with watched_page(browser, LOOPBACK) as page:
        with application(library, port=port) as (process, address):
            page.goto(address)
            page.get_by_role("link", name="Garden committee").click()
            append(page, 0, " Shown as saved.")
            expect(page.locator(".saving")).to_have_text("Saved")
            process.send_signal(signal.SIGKILL)
        append(page, 3, " Typed meanwhile.")
        expect(page.locator(".saving")).to_have_text("Not saved")
        with application(library, port=port):
            expect(page.locator(".saving")).to_have_text("Saved")
            page.reload()
            for text in "Shown as saved.", "Typed meanwhile.":
                expect(page.locator(".ProseMirror")).to_contain_text(text)


def test_a_page_of_another_origin_can_neither_hear_nor_delete(page, tmp_path):
    path = page.get_by_role("link", name="Garden committee").get_attribute("href")[1:]
    url = f"{page.url}library{path}"
    (other := tmp_path / "other.html").write_text("<p>Another site")
    page.goto(other.as_uri())
    attempts = """async (url) => {
        const audio = new Audio(`${url}/audio`);
        const heard = new Promise((done) => (audio.onerror = audio.onloadeddata = done));
        const fetched = [fetch(`${url}/draft`), fetch(url, {method: "DELETE"})];
        const outcomes = await Promise.allSettled(fetched);
        return [...outcomes.map((one) => one.status), (await heard).type];
    }"""
    assert page.evaluate(attempts, url) == ["rejected", "rejected", "error"]
    assert page.request.get(url).ok


@pytest.mark.skipif(not AXE.exists(), reason="needs `npm ci` in editor/")
def test_every_page_is_whole_and_accessible_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})

    def check(selector):
        page.wait_for_selector(selector)
        assert cut_off(page) == serious_faults(page) == [], selector

    check("a.name")
    page.get_by_label("Search").fill("john")
    check(".hit")
    page.locator(".hit").first.click()
    page.get_by_role("button", name="Export").click()
    check("[role=menu]")
    page.goto(page.url.split("#")[0] + "#/people")
    page.get_by_label("Forget Linda").click()
    check("dialog")
    page.goto(page.url.split("#")[0] + "#/recordings/deleted")
    check("text=Back to the library")
    page.goto(page.url.split("#")[0] + "nowhere/at/all")
    page.get_by_role("link", name="Back to the front page").click()
    page.wait_for_selector("a.name")
