"""Every `sh` and `python` block in the README and the docs runs, in the order of its page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from tests.support import EXAMPLE, RATE, ROOT, ffmpeg, free_port, needs, running

BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def folder(tmp_path, speech):
    """The files that the examples speak of."""
    shutil.copytree(EXAMPLE.parent, tmp_path / "examples")
    ffmpeg("-i", EXAMPLE, tmp_path / "meeting.m4a")
    shutil.copy(EXAMPLE.with_suffix(".srt"), tmp_path / "meeting.srt")
    for name in ("calls/may/0001.wav", "calls/june/0002.wav", "interviews/first.wav", "call.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / name, speech[: 11 * RATE], RATE)
    soundfile.write(tmp_path / "linda.wav", speech[19 * RATE : round(24.4 * RATE)], RATE)
    return tmp_path


@needs("ffmpeg")
@needs("curl")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_examples_run(page, folder):
    steps = []
    for index, (language, code) in enumerate(BLOCK.findall(page.read_text())):
        if language == "python":
            (folder / f"example{index}.py").write_text(code)
            steps.append(f"python example{index}.py")
        elif "pip install" not in code:  # `.ci/run` does the installing
            steps.append(code)
    script = "\n".join(steps)
    for port in ("8000", "8786"):
        script = script.replace(port, str(free_port()))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_STATE_HOME": str(folder)}
    with (
        (folder / "log").open("w") as log,
        running(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        ) as shell,
    ):
        assert shell.wait(200) == 0, (folder / "log").read_text()[-2000:]
