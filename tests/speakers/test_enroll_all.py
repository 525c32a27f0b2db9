import diarist
from diarist import Turn
from tests.support import EXAMPLE


def test_everybody_named_is_enrolled_and_then_recognised(cli, tmp_path, truth):
    stranger = truth.speakers[2]
    labelled = truth.rename({stranger: "SPEAKER_07"})
    labelled.replace(turns=[*labelled, Turn(0, 0.1, "Cough")]).save(tmp_path / "talk.eaf")
    people = tmp_path / "people"
    outcome = cli("enroll", people, "--all", EXAMPLE, "--result", tmp_path / "talk.eaf")
    outcome.fails_with("Cough", "no speech")
    assert sorted(path.name for path in people.glob("[!.]*")) == sorted(truth.speakers[:2])
    assert diarist.diarize(EXAMPLE, known=people).speakers == (*truth.speakers[:2], "SPEAKER_00")


def test_what_cannot_be_obeyed_is_refused(cli, tmp_path, result):
    result.save(found := tmp_path / "talk.json")
    people = tmp_path / "people"
    cli("enroll", people, "--all", EXAMPLE, "--result", found).fails_with("rename")
    cli("enroll", people, "--all", EXAMPLE).fails_with("--result")
    cli("enroll", people, "Ana", EXAMPLE, "--all", "--result", found).fails_with("no name")
    cli("enroll", people, "Ana").fails_with("audio")
    cli("enroll", people, "Ana", EXAMPLE, "--tiers", "Ana").fails_with("tiers")
    assert not people.exists()
