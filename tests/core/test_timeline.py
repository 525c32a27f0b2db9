import dataclasses
import pickle
import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given

from diarist import DiaristError, Diarization, Event, Turn
from diarist.core.spans import join_spans
from tests.support import results, spans

TALK = Diarization(
    [Turn(3, 6, "B", 0.5), Turn(0, 4, "A", 0.9, 1), Turn(6.25, 8, "B")],
    [Event(8, 9, "music")],
    duration=10,
)


def test_a_result_is_frozen_ordered_and_picklable():
    assert TALK.speakers == ("A", "B")
    assert pickle.loads(pickle.dumps(TALK)) == TALK
    assert hash(TALK) == hash(TALK.replace())
    with pytest.raises(dataclasses.FrozenInstanceError):
        TALK.name = "other"


def test_crop_keeps_the_times_of_the_file():
    part = TALK.crop(5, 8.5)
    assert spans(part) == [(5, 6, "B"), (6.25, 8, "B")]
    assert (part.start, part.duration, part.events) == (5, 3.5, (Event(8, 8.5, "music"),))


def test_renaming_can_swap_and_merge():
    assert TALK.rename({"A": "B", "B": "A"}).speakers == ("B", "A")
    assert spans(TALK.rename({"B": "A"})) == [(0, 6, "A"), (6.25, 8, "A")]
    with pytest.raises(DiaristError, match="no speaker 'C'"):
        TALK.rename({"C": "D"})


def test_overlaps_and_bridging():
    assert TALK.overlaps() == [(3, 4)]
    assert spans(TALK.bridge(0.25)) == [(0, 4, "A"), (3, 8, "B")]


@given(results())
def test_exclusive_covers_the_same_time_once(result):
    single = result.exclusive()
    assert all(a.end <= b.start for a, b in pairwise(single))
    assert join_spans((t.start, t.end) for t in single) == join_spans(
        (t.start, t.end) for t in result
    )


def test_pandas_and_pyannote_round_trips():
    assert Diarization.from_pandas(TALK.to_pandas()).turns == TALK.turns
    assert spans(Diarization.from_pyannote(TALK.to_pyannote())) == spans(TALK)


def test_names_stay_text_in_the_notebook_picture():
    picture = ElementTree.fromstring(TALK.rename({"A": "<b>&"})._repr_svg_())
    assert {"<b>&", "B", "music"} <= {element.text for element in picture}


def test_importing_the_package_loads_no_library():
    code = "import diarist, sys; print({'numpy', 'av', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
