import hashlib
import os
import random
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from diarist.core.errors import ModelError, ModelUnavailableError
from diarist.models import hub, transfer
from tests.support import free_port

CONTENT = random.Random(0).randbytes(300_000)
PIN = hub.Pin("mine", "a/b", "0", "w.safetensors", hashlib.sha256(CONTENT).hexdigest(), "MIT", 1)


def whole(handler):
    handler.send(CONTENT)


def test_a_download_is_checked_and_anonymous(fake_hub, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password hf_secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    monkeypatch.setenv("HF_ENDPOINT", f"{fake_hub.url}/")
    fake_hub.answer = whole
    assert hub.obtain(PIN, insist=True).content == CONTENT
    ((path, headers),) = fake_hub.requests
    assert path == "/a/b/resolve/0/w.safetensors"
    assert set(headers) == {"Host", "Accept", "Accept-Encoding", "Connection", "User-Agent"}
    assert headers["User-Agent"] == "diarist"

    PIN.cached_path.write_bytes(b"rot")
    with pytest.raises(ModelError, match="damaged"):
        hub.obtain(PIN, insist=True)
    assert hub.download(PIN).content == CONTENT


def silent(handler):
    handler.server.closing.wait()


def stops_half_way(handler):
    handler.send(CONTENT[:150_000], length=len(CONTENT))
    silent(handler)


def drips(handler):
    handler.send(b"", length=len(CONTENT))
    while not handler.server.closing.wait(0.01):
        handler.wfile.write(b"0")


def endless(handler):
    handler.send(b"", length=10**15)
    while True:
        handler.wfile.write(CONTENT)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (silent, "stalled"),
        (stops_half_way, "stalled"),
        (drips, "stalled"),
        (endless, "pinned hash"),
        (lambda handler: handler.send(b"other"), "pinned hash"),
        (lambda handler: handler.send(b"", 429), "HTTP 429 Too Many Requests"),
        (lambda handler: handler.send(b"<p>", Content_Type="text/html"), "sign-in"),
        (lambda handler: handler.send(b"few", length=99), "broke off"),
        (lambda handler: handler.send(CONTENT[:99_000], length=len(CONTENT)), "broke off"),
        (lambda handler: handler.send(b"", 302, Location="/again"), "redirects"),
    ],
)
def test_a_failure_names_its_cause(fake_hub, monkeypatch, answer, cause):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "86400")
    if cause == "stalled":
        monkeypatch.setattr(transfer, "STALL_SECONDS", 0.2)
    fake_hub.answer = answer
    with pytest.raises(ModelUnavailableError, match=cause):
        hub.obtain(PIN, insist=True)
    assert hub.find(PIN) is None
    monkeypatch.setattr(transfer, "STALL_SECONDS", 30)
    fake_hub.answer = whole
    assert hub.obtain(PIN, insist=True).content == CONTENT


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("HF_ENDPOINT", "http://127.0.0.1:{port}", "no connection to 127.0.0.1"),
        ("HF_ENDPOINT", "127.0.0.1", "HF_ENDPOINT is not a web address"),
        ("HF_HUB_OFFLINE", "1", "HF_HUB_OFFLINE"),
        ("HTTP_PROXY", "gopher://127.0.0.1:{port}", "proxy"),
        ("DIARIST_CACHE", __file__, "Not a directory"),
    ],
)
def test_a_setting_that_prevents_it_is_named(fake_hub, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value.format(port=free_port()))
    with pytest.raises(ModelUnavailableError, match=cause):
        hub.obtain(PIN, insist=True)
    assert fake_hub.requests == []


def test_a_proxy_is_used(fake_hub, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", fake_hub.url)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    fake_hub.answer = whole
    hub.download(PIN)
    assert fake_hub.requests[0][0] == PIN.url


def test_a_broken_download_carries_on(fake_hub):
    def a_third_at_a_time(handler):
        first = int(handler.headers.get("Range", "bytes=0-")[6:-1])
        handler.send(CONTENT[first : first + 100_000], 206 if first else 200, len(CONTENT) - first)

    fake_hub.answer = a_third_at_a_time
    assert hub.download(PIN).content == CONTENT
    assert len(fake_hub.requests) == 3


def test_downloads_at_the_same_time_share_one(fake_hub):
    fake_hub.answer = whole
    with ThreadPoolExecutor(3) as pool:
        assert {model.content for model in pool.map(hub.download, [PIN] * 3)} == {CONTENT}
    assert len(fake_hub.requests) == 1


def test_a_large_file_is_announced_shown_and_never_held(fake_hub, caplog, capsys, monkeypatch):
    content = CONTENT * 200
    pin = replace(PIN, sha256=hashlib.sha256(content).hexdigest(), megabytes=60)
    said_before = []
    fake_hub.answer = lambda handler: (said_before.append(caplog.text), handler.send(content))
    monkeypatch.setattr(hub.logger, "handlers", [caplog.handler])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    tracemalloc.start()
    assert hub.download(pin) == hub.find(pin)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 3
    assert "mine (60 MB)" in said_before[0]
    assert "60.0/60.0 MB" in capsys.readouterr().err


def test_a_failed_download_is_tried_again_after_an_hour(fake_hub, capsys):
    for _ in range(2):
        with pytest.raises(ModelUnavailableError, match="403"):
            hub.obtain(PIN, insist=False)
    assert len(fake_hub.requests) == 1
    fake_hub.answer = whole
    marker = PIN.cached_path.with_suffix(".failed")
    os.utime(marker, (0, marker.stat().st_mtime - 3601))
    assert hub.obtain(PIN, insist=False).content == CONTENT
    assert capsys.readouterr().out == ""


def test_files_of_one_name_from_two_models_are_not_confused(fake_hub, tmp_path):
    (tmp_path / "mine").mkdir()
    for place in ("w.safetensors", "mine/w.safetensors"):
        (tmp_path / place).write_text(place)
    assert hub.find(PIN).content == b"mine/w.safetensors"
    assert hub.find(replace(PIN, name="another")) is None
