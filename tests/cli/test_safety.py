"""Nothing that is not ours is deleted or replaced, and nothing heard is lost."""

import json
import shutil
import signal
import subprocess

import numpy as np
import pytest
import soundfile

import diarist
from diarist.methods.labels import NOBODY, Labels
from tests.support import COMMAND, EXAMPLE, RATE, running, wait_until


def test_the_file_behind_standard_input_is_an_input(tmp_path):
    shutil.copy(EXAMPLE, victim := tmp_path / "call.tsv")
    with victim.open("rb") as file:
        command = [*COMMAND, "events", "-", "-o", victim, "--overwrite"]
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert (done.returncode, "is an input" in done.stderr) == (1, True)
    assert victim.read_bytes() == EXAMPLE.read_bytes()


def test_an_open_file_is_an_input(tmp_path):
    shutil.copy(EXAMPLE, victim := tmp_path / "call.wav")
    with victim.open("rb") as file, pytest.raises(diarist.DiaristError, match="is an input"):
        diarist.redact(file, victim, overwrite=True)


def test_an_enrolled_clip_is_an_input(cli, people, tmp_path):
    clip = people / "John.WAV"
    before = clip.read_bytes()
    (tmp_path / "out.json").symlink_to(clip)
    for command in (
        ["split", EXAMPLE, "-o", people],
        ["redact", EXAMPLE, "-o", clip, "--speaker", "John"],
        *([name, EXAMPLE, "-o", tmp_path / "out.json"] for name in ("diarize", "track", "stats")),
    ):
        cli(*command, "--known", people, "--overwrite").fails_with("is an input")
    assert clip.read_bytes() == before


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_live_keeps_what_it_heard(tmp_path, speech, ending):
    target = tmp_path / "live.json"
    command = [*COMMAND, "live", "--sample-rate", RATE, "--latency", 4, "-o", target]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write((speech[: 9 * RATE] * 32767).astype(np.int16).tobytes())
        process.stdin.flush()
        told = json.loads(process.stdout.readline())
        if ending == signal.SIGKILL:
            wait_until(lambda: target.exists() and len(diarist.load(target)))
        process.send_signal(ending)
        process.wait(60)
    first = diarist.load(target).turns[0]
    assert (first.start, first.speaker) == (told["start"], told["speaker"])


@pytest.mark.parametrize(
    "name", ["file/live.json", f"{'long' * 99}.json"], ids=["below a file", "long"]
)
def test_live_refuses_a_bad_path_before_it_listens(tmp_path, name):
    (tmp_path / "file").touch()
    command = [*COMMAND, "live", "--sample-rate", RATE, "-o", tmp_path / name]
    with running(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 1  # with its input still open
        assert len(process.stderr.readlines()) == 1


def test_a_removed_or_renamed_person_is_never_named_again(people, speech):
    tools = diarist.Diarizer(known=people), diarist.Tracker(known=people, method="gmm-ubm")
    soundfile.write(clip := people.parent / "clip.wav", speech[: 11 * RATE], RATE)

    def names():
        found = (diarist.process(tool, clip).results[0].speakers for tool in tools)
        return [set(speakers) & {"Linda", "Lin", "John"} for speakers in found]

    assert names() == [{"Linda", "John"}] * 2
    diarist.rename_speaker(people, "Linda", "Lin")
    diarist.remove_speaker(people, "John")
    assert names() == [{"Lin"}] * 2


class OneInsideTheOther:
    """The second side talks only while the first holds the floor."""

    name, default_speakers = "nested", None

    def models(self, library):
        return ()

    def __call__(self, scene, count, library):
        speakers = np.full(scene.frame_count, NOBODY)
        speakers[slice(None) if scene.track.channel == 1 else slice(50, 150)] = 0
        return Labels.single(speakers, 1)


def test_known_and_exclusive_when_a_side_loses_every_turn(people, speech):
    john, linda = speech[5 * RATE : 10 * RATE], np.zeros(5 * RATE)
    linda[RATE : 3 * RATE] = speech[RATE : 3 * RATE]
    both = np.stack([john, linda], axis=1)
    diarizer = diarist.Diarizer(known=people, channels="split", method=OneInsideTheOther())
    assert diarizer(both, RATE).speakers == ("John", "Linda")
    assert diarizer(both, RATE, exclusive=True).speakers == ("John",)
