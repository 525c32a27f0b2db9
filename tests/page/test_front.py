"""The front page of `diarist serve`, in Chromium."""

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.page.support import LOOPBACK, drop, watched_page
from tests.support import EXAMPLE, RATE, service


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    options = ["--token", "sesame", "--max-hours", "0.002"]
    with service(tmp_path_factory.mktemp("state"), *options) as (_, address):
        yield address


def sign_in(page):
    page.get_by_label("Token").fill("sesame")
    page.keyboard.press("Enter")


@pytest.fixture
def page(browser, address):
    with watched_page(browser, LOOPBACK) as page:
        page.goto(address)
        sign_in(page)
        yield page


@pytest.fixture
def short(tmp_path, speech):
    soundfile.write(tmp_path / "short.wav", speech[: 4 * RATE], RATE)
    return tmp_path / "short.wav"


def test_dropped_files_each_get_a_row_that_outlasts_the_network_and_a_reload(page, short, tmp_path):
    soundfile.write(silence := tmp_path / "zeros.wav", np.zeros(RATE), RATE)
    page.get_by_label("Speakers").select_option("20")
    page.route("**/v1/jobs/*", lambda route: route.abort())
    drop(page, EXAMPLE, silence, short)
    expect(page.get_by_text("cannot be reached")).to_have_count(3)
    page.reload()
    page.unroute_all()
    expect(page.locator(".row")).to_contain_text(
        ["You asked for 20 speakers", "No speech was found.", "than the limit of 0.002 hours."]
    )


def test_a_result_has_an_address_that_lasts_until_it_is_deleted(page, short):
    page.set_input_files("[multiple]", short)
    page.get_by_role("link", name="short.wav").click()
    page.wait_for_selector(".paragraph")
    result = page.url
    page.context.clear_cookies()
    page.reload()
    sign_in(page)
    page.wait_for_selector(".paragraph")
    page.go_back()
    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".row")).to_have_count(0)
    page.goto(result)
    page.get_by_role("link", name="Back to the front page").click()
    expect(page.get_by_text("Drop recordings here")).to_be_visible()


def test_a_file_that_a_proxy_refused_can_be_chosen_again(page, short):
    page.route("**/v1/jobs?*", lambda route: route.fulfill(status=413, body="<h1>nginx"), times=1)
    page.set_input_files("[multiple]", short)
    expect(page.locator(".row")).to_contain_text("The server refused a file this large.")
    assert page.locator("[multiple]").input_value() == ""
    page.set_input_files("[multiple]", short)
    expect(page.get_by_role("link", name="short.wav")).to_be_visible()
