"""An option is declared once, and works or is refused."""

import inspect
import subprocess
import sys

import numpy as np
import pytest

import diarist
from diarist import DiaristError, Diarization, Turn
from diarist.core.declarations import declared
from diarist.core.options import DiarizeOptions
from tests.support import EXAMPLE, ROOT, spans

RESULT = EXAMPLE.with_suffix(".rttm")
FUNCTIONS = [f for f in map(diarist.__getattr__, diarist.__all__) if inspect.isfunction(f)]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_no_function_hides_its_options(function):
    kinds = {parameter.kind for parameter in inspect.signature(function).parameters.values()}
    assert inspect.Parameter.VAR_KEYWORD not in kinds
    assert inspect.getdoc(function)


def test_python_and_the_command_explain_every_option_alike(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    shown, explained = cli("diarize", "--help").out, inspect.getdoc(diarist.diarize)
    for name, option in declared(DiarizeOptions).items():
        assert f"{name}\n    {option.help}" in explained
        assert any(
            f"--{name.replace('_', '-')} " in line and option.help in line
            for line in shown.splitlines()
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"speaker": 2}, "did you mean speakers"),
        ({"speakers": "2"}, "speakers must be a whole number"),
        ({"speakers": True}, "speakers must be a whole number"),
        ({"exclusive": "no"}, "exclusive must be True or False"),
        ({"min_pause": None}, "min_pause must be a number or text"),
        ({"start": "soon"}, "start: 'soon' is not a time"),
        ({"channels": "left"}, "channels must be auto or mix or split"),
        ({"remove": "music"}, "remove must be a list"),
        ({"known": 5}, "known must be text or a path"),
        ({"method": 5}, "method must be text"),
        ({"threads": 0}, "threads must be from 1"),
        ({"progress": 5}, "progress must be"),
    ],
)
def test_a_wrong_option_is_our_error(options, cause):
    with pytest.raises(DiaristError, match=cause):
        diarist.diarize(EXAMPLE, **options)


def test_other_functions_check_their_arguments_too(tmp_path):
    for call in (
        lambda: diarist.stats("result.json"),
        lambda: diarist.score(5, RESULT),
        lambda: diarist.attribute(EXAMPLE.with_suffix(".srt"), RESULT, speekers=2),
        lambda: diarist.split(EXAMPLE, tmp_path, mode="each"),
        lambda: diarist.known_speakers(tmp_path, threads="2"),
        lambda: diarist.Stream(speakers=2),
    ):
        with pytest.raises(DiaristError):
            call()


def test_numpy_numbers_are_numbers(diarizer):
    found = diarizer(EXAMPLE, speakers=np.int64(1), end=np.float32(4))
    assert (found.speakers, found.duration) == (("SPEAKER_00",), 4)


def test_mypy_catches_a_wrong_option(tmp_path):
    (tmp_path / "use.py").write_text(
        "import diarist\n"
        "diarist.diarize('a.wav', speakers=2, start='1:30')\n"
        "diarist.diarize('a.wav', speekers=2)\n"
        "diarist.diarize('a.wav', channels='left')\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "use.py"]
    found = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert {line.split(":")[1] for line in found.splitlines() if ": error:" in line} == {"3", "4"}


@pytest.mark.parametrize("time", ["90", "1:30", "0:01:30"])
def test_a_stretch_applies_to_a_result(cli, tmp_path, time):
    Diarization([Turn(0, 100, "Ana"), Turn(100, 200, "Ben")]).save(tmp_path / "r.rttm")
    done = cli("stats", tmp_path / "r.rttm", "--start", time, "--end", "2:00", "--format", "csv")
    assert [row.split(",")[1:3] for row in done.out.splitlines()[1:]] == [
        ["Ana", "10.0"],
        ["Ben", "20.0"],
    ]


def test_every_time_option_takes_minutes(cli):
    assert cli("score", RESULT, RESULT, "--collar", "0:00.25").status == 0
    found = [diarist.changes(EXAMPLE, window=time, threshold=0) for time in (1, "0:01", None)]
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize("option", ["--speakers 2", "--min-pause 1", "--method hdm", "--show-keys"])
def test_what_only_diarizing_obeys_is_refused_on_a_result(cli, tmp_path, option):
    name = option.split()[0].strip("-").replace("-", "_")
    for command in (
        ["stats", RESULT],
        ["attribute", EXAMPLE.with_suffix(".srt"), RESULT],
        ["split", EXAMPLE, RESULT, "-o", tmp_path],
        ["review", EXAMPLE, RESULT, "-o", tmp_path / "page.html"],
    ):
        cli(*command, *option.split()).fails_with(name, "result")
    assert list(tmp_path.iterdir()) == []


def test_progress_rises_and_is_whole_only_at_the_end(diarizer, speech, result):
    seen = []
    found = diarizer(np.tile(speech, 6), 16_000, progress=seen.append)
    assert spans(found)[0] == pytest.approx(spans(result)[0], abs=0.1)
    assert (seen == sorted(seen), seen[-1], max(seen[:-1], default=0) < 1) == (True, 1, True)
