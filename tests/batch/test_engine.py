"""Every task gets the same resuming, failure list and protection."""

import shutil
import threading

import pytest
import soundfile

import diarist
from diarist import DiaristError
from diarist.batch.ledger import FAILURES
from diarist.methods.hdm import Hdm
from diarist.models import builtin
from tests.support import RATE


@pytest.fixture
def calls(tmp_path, speech):
    (folder := tmp_path / "calls").mkdir()
    soundfile.write(folder / "a.wav", speech[: 4 * RATE], RATE)
    soundfile.write(folder / "b.wav", speech[5 * RATE : 9 * RATE], RATE)
    (folder / "c.wav").touch()
    return folder


@pytest.mark.parametrize(
    "command", ["diarize", "events", "changes", "link", "redact", "track", "transcribe"]
)
def test_every_command_resumes_and_lists_failures(cli, calls, people, tmp_path, command):
    more = {"track": ["--known", people], "transcribe": ["--model", "tiny"]}.get(command, [])
    arguments = [command, calls, "-o", out := tmp_path / "out", *more]
    cli(*arguments).fails_with("c.wav", "empty")
    assert "c.wav\tthe file is empty" in (out / FAILURES).read_text()
    (first,), (second,) = out.glob("a.*"), out.glob("b.*")
    expected = second.read_bytes()
    first.write_text("corrected")
    second.unlink()
    (calls / "c.wav").unlink()
    assert cli(*arguments) == (0, "", "")
    assert (first.read_text(), second.read_bytes()) == ("corrected", expected)
    assert not (out / FAILURES).exists()


def test_python_gets_progress_and_an_account(calls, tmp_path):
    seen, finder = [], diarist.EventFinder()
    batch = diarist.process(finder, calls, tmp_path / "out", progress=seen.append)
    assert batch.written == {str(calls / f"{n}.wav"): str(tmp_path / f"out/{n}.tsv") for n in "ab"}
    assert (batch.failures, seen[-1]) == ({str(calls / "c.wav"): "the file is empty"}, 1)
    assert diarist.process(finder, calls, tmp_path / "out").skipped == batch.written


def test_stats_resumes_and_then_leaves_only_its_table_and_failures(
    cli, calls, tmp_path, monkeypatch
):
    table, diarized, work = tmp_path / "out" / "week.csv", [], diarist.Diarizer.work

    def counted(self, source, name):
        diarized.append(name)
        return work(self, source, name)

    def interrupt(done):
        if done > 0.34 and list(table.parent.glob(".*/a.json")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        diarist.collect(calls, resume_beside=table, progress=interrupt, threads=1)
    monkeypatch.setattr(diarist.Diarizer, "work", counted)
    cli("stats", calls, "-o", table).fails_with("c.wav")
    assert "a" not in diarized
    assert [row.split(",")[0] for row in table.read_text().splitlines()] == ["recording", "a", "b"]
    assert {path.name for path in table.parent.iterdir()} == {"week.csv", f"week.{FAILURES}"}


def test_the_fingerprint_covers_parameters_and_weights(monkeypatch):
    def fingerprint(**options):
        return diarist.Diarizer(**options).fingerprint()

    usual = fingerprint(method="hdm")
    assert usual == fingerprint(method=Hdm(), threads=1, min_pause="0:00.6")
    assert usual != fingerprint(method=Hdm(regularisation=2))
    monkeypatch.setattr(builtin, "_hashes", lambda: [("sounds.onnx", "retrained")])
    assert usual != fingerprint(method="hdm")


def test_a_second_run_into_a_folder_is_refused(calls, tmp_path):
    out, inside, go_on = tmp_path / "out", threading.Event(), threading.Event()

    def hold(_):
        inside.set()
        go_on.wait(60)

    first = threading.Thread(
        target=diarist.process, args=(diarist.EventFinder(), calls, out), kwargs={"progress": hold}
    )
    first.start()
    assert inside.wait(60)
    with pytest.raises(DiaristError, match="another run"):
        diarist.process(diarist.EventFinder(), calls, out)
    go_on.set()
    first.join()
    assert len(diarist.process(diarist.EventFinder(), calls, out).skipped) == 2


def test_only_this_folders_own_leftovers_are_deleted(calls, tmp_path, monkeypatch):
    out = tmp_path / "out"
    with monkeypatch.context() as killed:  # as if killed before each rename
        killed.setattr("pathlib.Path.replace", lambda *_: None)
        killed.setattr("pathlib.Path.unlink", lambda *_, **__: None)
        for folder in (out, out / "inner"):
            diarist.process(diarist.EventFinder(), calls, f"{folder}/")
    (out / ".0123456789ab.partial").write_text("another command is writing this")
    others = {*out.glob("inner/**/*.partial"), out / ".0123456789ab.partial"}
    assert len(set(out.rglob("*.partial"))) > len(others) > 1
    diarist.process(diarist.EventFinder(), calls, out)
    assert set(out.rglob("*.partial")) == others


def test_file_urls_are_paths_and_their_folders_are_made(cli, calls, tmp_path):
    (calls / "c.wav").unlink()
    shutil.copytree(calls, tmp_path / "my calls" / "may")
    source, target = ((tmp_path / name).as_uri() for name in ("my calls", "new/out"))
    assert cli("events", source, "-o", f"{target}/").status == 0
    assert (tmp_path / "new/out/may/a.tsv").exists()


def test_redacting_into_a_subfolder_does_not_take_its_own_output(cli, calls):
    (calls / "c.wav").unlink()
    for _ in range(2):
        assert cli("redact", calls, "-o", calls / "safe").status == 0
    assert sorted(path.name for path in (calls / "safe").rglob("*.wav")) == ["a.wav", "b.wav"]
    assert "is an input" in cli("redact", calls, "-o", calls, "--overwrite").err
