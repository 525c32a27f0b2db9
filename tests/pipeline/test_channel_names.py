import numpy as np
import pytest

from diarist import DiaristError, Diarization, Turn
from diarist.pipeline.channel_names import named_after_sides
from tests.support import EXAMPLE, RATE, hiss, said_by


def test_a_second_person_on_a_side_is_numbered_and_known_people_keep_their_names():
    turns = [Turn(i, i + 1, f"S{i}", None, channel) for i, channel in enumerate([2, 1, 1, 1])]
    names = ["agent", "customer"]
    plain = named_after_sides(Diarization(turns), names)
    assert plain.speakers == ("customer", "agent", "agent 2", "agent 3")
    known = named_after_sides(Diarization(turns, match_scores={"S1": 0.8}), names)
    assert known.speakers == ("customer", "S1", "agent 2", "agent 3")


def test_names_follow_the_channels_and_not_the_order_of_speaking(diarizer, speech, truth):
    first, second = (said_by(name, speech, truth)[0] for name in ("John", "Linda"))
    call = np.stack([hiss((len(first) + len(second)) / RATE, seed=seed) for seed in (1, 2)])
    call[1, : len(first)] += first
    alone = diarizer(call, RATE, channel_names=["agent", "customer"])
    call[0, len(first) :] += second
    assert diarizer(call, RATE, channel_names="agent, customer").speakers == ("customer", "agent")
    assert alone.speakers == ("customer",)
    with pytest.raises(DiaristError, match="not on separate channels"):
        diarizer(np.stack([call.sum(axis=0)] * 2), RATE, channel_names="agent,customer")


def test_names_that_cannot_apply_are_refused(cli):
    cli("diarize", EXAMPLE, "--channel-names", "a,b").fails_with("has 1 channel")
    cli("diarize", EXAMPLE, "--channel-names", "a,a").fails_with("a different name")
    cli("diarize", EXAMPLE, "--channel-names", "a,b", "--channels", "mix").fails_with("mixed")
