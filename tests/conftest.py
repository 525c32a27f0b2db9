import os
import shutil
import signal
from typing import NamedTuple

import pytest
import soundfile
from hypothesis import settings

import diarist
from diarist.audio import read_samples
from diarist.cli import run
from tests.support import EXAMPLE, RATE, SHARED, said_by

# A background shell hands down an ignored Ctrl-C, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
os.environ.setdefault("DIARIST_MODELS", str(SHARED / "models"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped in CI: {report.longrepr}"
    return report


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def fails_with(self, *words):
        """A non-zero exit, and one line that has all the words."""
        assert self.status != 0
        assert len(self.err.splitlines()) == 1, self.err
        assert all(str(word) in self.err for word in words), self.err


@pytest.fixture
def cli(capfd):
    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def speech():
    samples = read_samples(EXAMPLE)
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def truth():
    return diarist.load(EXAMPLE.with_suffix(".rttm"))


@pytest.fixture(scope="session")
def diarizer():
    return diarist.Diarizer()


@pytest.fixture(scope="session")
def result(diarizer):
    return diarizer(EXAMPLE)


@pytest.fixture
def people(tmp_path, speech, truth):
    """A folder in which Linda and John are known, each in one of the two layouts."""
    folder = tmp_path / "people"
    (folder / "Linda").mkdir(parents=True)
    (folder / "Linda" / ".DS_Store").write_bytes(b"\0")
    for index, clip in enumerate(said_by("Linda", speech, truth)[:2]):
        soundfile.write(folder / "Linda" / f"{index}.flac", clip, RATE)
    soundfile.write(folder / "John.WAV", said_by("John", speech, truth)[0], RATE)
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
