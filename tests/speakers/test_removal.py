import shutil

import numpy as np
import pytest

from diarist.speakers.known import KnownFolder

ANA, BO = 1.0, 2.0


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path))
    folder = KnownFolder(tmp_path / "people")
    folder.add("Ana", str(ANA).encode())
    folder.add("Bo", str(BO).encode())
    folder.describe("model", describe)
    assert cached(tmp_path) == {ANA, BO}
    return folder


def describe(clips):
    return [np.array([[float(clip.read_text())]]) for clip in clips]


def cached(root):
    return {value for path in root.rglob("*.npz") for value in np.load(path)["rows"].ravel()}


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_a_removal_reaches_the_caches_of_other_places(folder, tmp_path, relocate):
    (mine := tmp_path / "known" / "mine.wav").touch()
    elsewhere = KnownFolder(relocate(folder.path, tmp_path / "elsewhere"))
    elsewhere.rename("Ana", "Anna")
    elsewhere.remove("Anna")
    assert ANA not in cached(tmp_path)
    assert mine.exists()


@pytest.mark.parametrize("moved", [False, True])
def test_a_clip_deleted_by_hand_leaves_every_models_cache(folder, tmp_path, moved):
    if moved:
        folder = KnownFolder(shutil.move(folder.path, tmp_path / "elsewhere"))
    shutil.rmtree(folder.path / "Ana")
    folder.describe("another model", describe)
    assert cached(tmp_path) == {BO}


def test_a_removal_while_another_process_describes_the_clips(folder, tmp_path):
    def overtaken(clips):
        rows = describe(clips)
        KnownFolder(folder.path).remove("Ana")
        return rows

    folder.describe("another model", overtaken)
    assert ANA not in cached(tmp_path)


def test_the_stamp_changes_with_the_people_and_not_otherwise(folder):
    stamps = [folder.stamp()]
    (folder.path / "notes.txt").touch()
    assert folder.stamp() == stamps[0]
    for change in (
        lambda: folder.rename("Ana", "Anna"),
        lambda: folder.add("Bo", b"3"),
        lambda: folder.clips()["Bo"][0].write_bytes(b"44"),
        lambda: folder.remove("Bo"),
    ):
        change()
        stamps.append(folder.stamp())
    assert len(set(stamps)) == 5
