import json
import os
import pty
import resource
import shutil
import signal
import subprocess

import pytest

import diarist
from diarist.cli import COMMANDS
from tests.support import COMMAND, EXAMPLE, ffmpeg, needs, running, spans


def copy(folder, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(EXAMPLE, folder / name)


def test_a_pipe_gets_rttm_and_nothing_else(cli, result):
    done = cli("diarize", EXAMPLE, "--voice-model", result.models[-1])
    assert (done.status, done.err) == (0, "")
    assert [line.split()[:3] for line in done.out.splitlines()] == [
        ["SPEAKER", "conversation", "1"]
    ] * len(result)


def test_a_terminal_gets_a_timeline():
    ours, theirs = pty.openpty()
    subprocess.run(
        [*COMMAND, "diarize", EXAMPLE],
        stdout=theirs,
        check=True,
        env=os.environ | {"TERM": "xterm-256color"},
    )
    shown = os.read(ours, 100_000).decode()
    assert all(part in shown for part in ("3 speakers", "SPEAKER_02", "█", "\x1b[38"))


@needs("ffmpeg")
def test_standard_input_may_be_a_format_that_needs_seeking(tmp_path):
    ffmpeg("-i", EXAMPLE, tmp_path / "talk.m4a")
    audio = (tmp_path / "talk.m4a").read_bytes()
    done = subprocess.run(
        [*COMMAND, "diarize", "-", "--format", "json"], input=audio, capture_output=True
    )
    assert len(json.loads(done.stdout)["speakers"]) == 3


def test_the_suffix_picks_the_format_and_nothing_is_replaced_unasked(cli, tmp_path, result):
    target = tmp_path / "out.JSON"
    assert cli("diarize", EXAMPLE, "-o", target).status == 0
    assert diarist.load(target) == result
    target.write_text("corrections")
    cli("diarize", EXAMPLE, "-o", target).fails_with("out.JSON", "--overwrite")
    assert target.read_text() == "corrections"
    assert cli("diarize", EXAMPLE, "-o", target, "--overwrite").status == 0
    cli("diarize", EXAMPLE, "-o", tmp_path / "out.doc").fails_with("out.doc", "suffix")


def test_an_input_is_never_replaced(cli, tmp_path):
    (tmp_path / "link.rttm").symlink_to(audio := copy(tmp_path, "a.opus"))
    cli("diarize", audio, "-o", tmp_path / "link.rttm", "--overwrite").fails_with("is an input")


def test_one_stem_twice_and_one_bad_file(cli, tmp_path, result):
    inputs = [
        copy(tmp_path, name) for name in ("x/talk.opus", "y/talk.opus", "y/Talk.ogg", "café 1.opus")
    ]
    done = cli("diarize", inputs[0], tmp_path / "gone.wav", *inputs[1:], "-o", tmp_path / "out")
    assert done.status == 1
    assert "gone.wav" in done.err
    written = [diarist.load(path) for path in (tmp_path / "out").iterdir()]
    assert len({found.name for found in written}) == 4
    assert all(spans(found) == spans(result) for found in written)


@pytest.mark.parametrize(
    "options",
    [
        "--speakers 0",
        "--speakers 2 --min-speakers 3",
        "--start 9 --end 3",
        "--min-pause nan",
        "--threads 0",
        "--method x",
        "--voice-model x",
        "--nope",
    ],
)
def test_a_bad_option_gets_one_line(cli, options):
    cli("diarize", EXAMPLE, *options.split()).fails_with()


def test_a_full_disk_leaves_no_partial_output(tmp_path, result):
    done = subprocess.run(
        [
            *COMMAND,
            "diarize",
            EXAMPLE,
            "-o",
            tmp_path / "out.json",
            "--voice-model",
            result.models[-1],
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, len(done.stderr.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])
    assert "out.json: cannot write" in done.stderr


def test_ctrl_c_gets_one_line_and_leaves_nothing(tmp_path):
    command = [*COMMAND, "diarize", "-", "--method", "hdm", "-o", tmp_path / "out.rttm"]
    with running(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(bytes(1 << 20))  # returns only once the command is reading
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"diarist: interrupted\n")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_shows_an_example(cli, name):
    assert f"Example: diarist {name}" in " ".join(cli(name, "--help").out.split())


@needs("bash")
def test_shell_completion_completes(cli, tmp_path):
    (tmp_path / "completion").write_text(cli("completion", "bash").out)
    typed = "COMP_WORDS=(diarist diarize --min-sp); COMP_CWORD=2; _diarist; echo $COMPREPLY"
    completed = subprocess.check_output(["bash", "-c", f"source completion; {typed}"], cwd=tmp_path)
    assert completed == b"--min-speakers\n"
