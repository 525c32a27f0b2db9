"""What the tests of the pages share."""

import shutil
import ssl
import subprocess
from contextlib import contextmanager

import httpx
import trustme
from playwright.sync_api import expect

from tests.support import COMMAND, ROOT, free_port, running, wait_until

SAMPLE = ROOT / "tests" / "samples" / "library-v1"
AXE = ROOT / "editor" / "node_modules" / "axe-core" / "axe.min.js"
LOOPBACK = ["http://127.0.0.1:"]
NASTY = "</script><img src=x onerror=alert(1)>"


expect.set_options(timeout=60_000)


def sample_library(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "library")


@contextmanager
def application(library, *options, port=None):
    """`diarist app` on loopback: its process and its address."""
    port = port or free_port()
    options = ["--library", library, "--port", port, "--no-browser", "--model", "tiny", *options]
    with running([*COMMAND, "app", *options], stderr=subprocess.PIPE) as process:
        assert any(b"serving on" in line for line in process.stderr)
        yield process, f"http://127.0.0.1:{port}"


@contextmanager
def watched_page(browser, allowed=(), **options):
    """A Playwright page on which any script error, or request to another host, is a failure."""
    context = browser.new_context(**{"viewport": {"width": 1200, "height": 1100}, **options})
    context.set_default_timeout(30_000)
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on(
        "request",
        lambda request: (
            request.url.startswith(("file:", "blob:", "data:", *allowed))
            or faults.append(request.url)
        ),
    )
    try:
        yield context.new_page()
    finally:
        context.close()
    assert faults == []


def drop(page, *paths):
    """As from the desktop, on the page's margin."""
    page.wait_for_selector(".drop")
    data = {"files": list(map(str, paths)), "items": [], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for kind in "dragEnter", "dragOver", "drop":
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 9, "y": 900, "data": data})


def serious_faults(page):
    """What axe finds, in light and in dark."""
    page.evaluate(AXE.read_text())
    found = []
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        found += [
            (scheme, fault["id"], [node["html"] for node in fault["nodes"]])
            for fault in page.evaluate("axe.run()")["violations"]
            if fault["impact"] in ("serious", "critical")
        ]
    return found


def cut_off(page):
    """The elements that stick out of the window, or hide a part of their text."""
    return page.evaluate(
        """() => [...document.querySelectorAll("#page *:not(.unseen, .short, .logo *, option)")]
            .filter((e) => e.getBoundingClientRect().right > innerWidth + 1
                || e.matches("textarea") && e.scrollHeight > e.clientHeight + 1)
            .map((e) => e.outerHTML.slice(0, 80))"""
    )


@contextmanager
def tls_proxy(port, folder):
    """socat before a service's port, with a certificate made for the occasion: its address."""
    authority, outside = trustme.CA(), free_port()
    pem = folder / "proxy.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    listen = f"OPENSSL-LISTEN:{outside},bind=127.0.0.1,fork,reuseaddr,cert={pem},verify=0"
    authority.configure_trust(trust := ssl.create_default_context())
    address = f"https://127.0.0.1:{outside}"

    def answers():
        try:
            return httpx.get(address, verify=trust, trust_env=False).is_success
        except httpx.TransportError:
            return False

    with running(["socat", listen, f"TCP:127.0.0.1:{port}"], stderr=subprocess.DEVNULL):
        wait_until(answers)
        yield address
