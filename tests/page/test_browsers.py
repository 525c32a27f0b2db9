"""One journey through `diarist app`, in each engine, with a token and behind a TLS proxy."""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.page.support import application, sample_library, tls_proxy
from tests.support import EXAMPLE, free_port, needs, running, wait_until

TOKEN = "sésame ouvre-toi"
# Where the mark is at each frame for some seconds, beside the time that the audio itself gives.
WATCH = """
const seen = (window.seen = []);
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
    const look = () => {
        seen.push([this.currentTime, document.querySelector(".spoken")?.textContent ?? null]);
        if (this.currentTime < 23) requestAnimationFrame(look);
        else document.title = "heard";
    };
    requestAnimationFrame(look);
    return play.call(this);
};
"""


def chromium(stack):
    options = webdriver.ChromeOptions()
    options.binary_location, options.accept_insecure_certs = shutil.which("chromium"), True
    for flag in "--headless", "--no-sandbox", "--disable-background-networking":
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def firefox(stack):
    """Under automation it turns its own background requests off."""
    options = webdriver.FirefoxOptions()
    options.binary_location, options.accept_insecure_certs = shutil.which("firefox-esr"), True
    options.add_argument("-headless")
    options.set_preference("network.proxy.type", 0)
    environment = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    service = webdriver.FirefoxService(shutil.which("geckodriver"), env=environment)
    return webdriver.Firefox(options, service)


def webkit(stack):
    screen = stack.enter_context(running(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE))
    environment = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
    environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"  # with no GPU it draws a frame a second
    # With no sound server, its clock often stands still.
    speaker = Path(stack.enter_context(TemporaryDirectory()), "socket")
    environment |= {"PULSE_SERVER": f"unix:{speaker}", "XDG_RUNTIME_DIR": str(speaker.parent)}
    modules = ["-L", "module-null-sink", "-L", f"module-native-protocol-unix socket={speaker}"]
    stack.enter_context(
        running(["pulseaudio", "-n", "--exit-idle-time=-1", *modules], env=environment)
    )
    wait_until(speaker.exists)
    options = webdriver.WebKitGTKOptions()
    options.accept_insecure_certs = True
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
    return webdriver.WebKitGTK(options, service)


class User:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return wait_until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def sees(self, text, selector="#page"):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        try:
            wait_until(lambda: text in self.driver.execute_script(script, selector), 60)
        except AssertionError:
            pytest.fail(f"{text!r} is not in {self.driver.execute_script(script, selector)!r}")

    def press(self, *keys, holding=None):
        for key in keys:
            chain = ActionChains(self.driver)
            if holding:
                chain.key_down(holding).send_keys(key).key_up(holding).perform()
            else:
                chain.send_keys(key).perform()
            time.sleep(0.05)  # a browser reports a moved caret a moment later


@needs("socat")
@pytest.mark.parametrize(
    "start",
    [
        pytest.param(chromium, marks=needs("chromedriver")),
        pytest.param(firefox, marks=[needs("firefox-esr"), needs("geckodriver")]),
        pytest.param(webkit, marks=[needs("WebKitWebDriver"), needs("Xvfb"), needs("pulseaudio")]),
    ],
)
def test_sign_in_search_listen_correct_and_upload(start, tmp_path):
    with ExitStack() as stack:
        port = free_port()
        stack.enter_context(application(sample_library(tmp_path), "--token", TOKEN, port=port))
        address = stack.enter_context(tls_proxy(port, tmp_path))
        user = User(driver := stack.enter_context(start(stack)))
        driver.set_window_size(1200, 1000)
        driver.get(address)
        user.find("[name=token]").send_keys("wrong", Keys.ENTER)
        user.sees("That token is not right.")
        # WebKit's driver cannot type an accent.
        driver.execute_script("arguments[0].value = arguments[1]", user.find("[name=token]"), TOKEN)
        user.find("[type=submit]").click()
        user.sees("Garden committee")
        assert [(c["secure"], c["httpOnly"]) for c in driver.get_cookies()] == [(True, True)]

        driver.execute_script(WATCH)
        user.find("[type=search]").send_keys("that leaves")
        user.sees("That leaves", "mark")
        user.find(".hit").click()
        user.sees("heard", "title")
        seen = driver.execute_script("return window.seen")
        user.press(Keys.ESCAPE)
        state = driver.execute_async_script(
            "fetch(`library/${location.hash.slice(2).split('?')[0]}/draft`)"
            ".then((answer) => answer.json()).then(arguments[0])"
        )["state"]
        words = [word for paragraph in state["paragraphs"] for word in paragraph["words"]]
        # On a busy machine the mark may be a frame behind, and a frame may be long.
        for (earlier, _), (now, marked) in zip(seen, seen[2:], strict=False):
            near = [w for w in words if w["start"] <= now + 0.05 and earlier < w["end"] + 0.45]
            assert marked is None or marked in [word["text"].strip() for word in near]
        assert len({marked for _, marked in seen}) >= 4

        user.find(".paragraph p").click()
        user.press(Keys.END, " Fine.", Keys.ARROW_DOWN, Keys.HOME, "Oh. ")
        user.sees("Oh. Yes, please.")
        user.press("1", holding=Keys.CONTROL)
        user.sees("roof? Fine. Oh. Yes, please.")
        user.sees("Saved", ".saving")
        driver.get(driver.current_url.split("?")[0])
        driver.refresh()
        user.sees("roof? Fine. Oh. Yes, please.")
        user.press("z", holding=Keys.CONTROL)
        user.sees("Fine.John0:04Oh. Yes, please.")
        user.sees("Saved", ".saving")

        user.find("header a").click()
        user.find("[type=checkbox]").click()
        driver.execute_script("document.querySelector('[multiple]').hidden = false")
        user.find("[multiple]").send_keys(str(EXAMPLE))
        user.sees("33 s · Linda, 2 others")
