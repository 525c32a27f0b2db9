"""What many tests need: paths, outside programs, and small signals."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from diarist import Diarization, Turn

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
