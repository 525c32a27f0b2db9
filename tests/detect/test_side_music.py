import numpy as np
import pytest

from diarist.detect.music import own_music


@pytest.mark.parametrize(
    ("level_db", "floor_db", "muted_frames", "kept_frames"),
    [
        pytest.param(-15, -50, [], 300, id="hold music"),
        pytest.param(-35, -60, [], 300, id="quiet hold music on a clean line"),
        pytest.param(-35, -36, [], 0, id="hum"),
        pytest.param(-30, -50, np.flatnonzero(np.arange(300) % 50), 0, id="echo"),
        pytest.param(-15, -50, np.arange(20, 150), 150, id="no scrap under 2 s is left"),
    ],
)
def test_a_side_keeps_only_its_own_music(level_db, floor_db, muted_frames, kept_frames):
    frames = np.arange(900)
    music, speech = frames < 300, frames >= 600
    levels_db = np.select([music, speech], [level_db, -10], floor_db)
    kept = own_music(music, np.isin(frames, muted_frames), levels_db, speech, frames < 0)
    assert kept.sum() == kept_frames
