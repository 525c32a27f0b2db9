"""What many tests need: paths, outside programs, and small signals."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import diarist
from diarist import Diarization, Turn
from diarist.core.spans import subtract

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "conversation.opus"
SHARED = Path(os.environ.get("DIARIST_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
RATE = 16_000
COMMAND = [sys.executable, "-m", "diarist"]

needs_shared = pytest.mark.skipif(not DATA.is_dir(), reason="needs the shared data")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def ffmpeg(*arguments, **options):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def sine(hz, seconds, rate=RATE, amplitude=0.2):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def hiss(seconds, level=1e-3, seed=0, rate=RATE):
    return np.random.default_rng(seed).normal(0, level, round(seconds * rate))


def spans(result):
    return [(round(t.start, 3), round(t.end, 3), t.speaker) for t in result]


@st.composite
def results(draw, names=("A", "B", "C"), min_turns=0):
    """Turns on a millisecond grid, overlapping freely."""
    turn = st.tuples(st.integers(0, 60_000), st.integers(1, 9_000), st.sampled_from(names))
    turns = draw(st.lists(turn, min_size=min_turns, max_size=14))
    return Diarization((Turn(a / 1000, (a + n) / 1000, who) for a, n, who in turns), name="talk")


def key_tones(keys, seconds=0.08, pause=0.06, rate=RATE, off=0.0, twist_db=0):
    """Key presses as ITU-T Q.23 defines them."""
    parts = []
    for key in keys:
        row, column = divmod("123A456B789C*0#D".index(key), 4)
        low, high = (697, 770, 852, 941)[row], (1209, 1336, 1477, 1633)[column]
        tone = sine(low * (1 + off), seconds, rate, 0.15)
        tone += sine(high * (1 - off), seconds, rate, 0.15 * 10 ** (twist_db / 20))
        parts += [tone, np.zeros(round(pause * rate))]
    return np.concatenate(parts)


def said_by(name, speech, truth):
    """One person's turns from the example, without overlap, each followed by a pause."""
    spans = subtract(truth.spans()[name], truth.overlaps())
    return [np.append(speech[round(a * RATE) : round(b * RATE)], hiss(0.4)) for a, b in spans]


def der(reference, hypothesis, **options):
    return diarist.score(reference, hypothesis, **options).pooled.der


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


@contextmanager
def running(command, **options):
    """A process that is killed, with its children, at the end."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def service(state, *options):
    """A real server on loopback: its process and its address."""
    port = free_port()
    with running(
        [*COMMAND, "serve", "--port", port, "--state", state, *options], stderr=subprocess.PIPE
    ) as process:
        assert any(b"serving on" in line for line in process.stderr)
        yield process, f"http://127.0.0.1:{port}"
