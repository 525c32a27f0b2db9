import os
from typing import NamedTuple

import pytest
from hypothesis import settings

import diarist
from diarist.audio import read_samples
from diarist.cli import run
from tests.support import EXAMPLE, SHARED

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
