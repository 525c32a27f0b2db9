import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import diarist
from diarist import Diarization, Turn, formats
from diarist.core.errors import OptionError
from diarist.core.words import Segment, Word
from diarist.formats import transcripts
from diarist.results.transcript import Transcript, load_transcript

SAMPLE = Path(__file__).parents[1] / "samples/result-v1-words.json"
SCHEMA = json.loads(Path(formats.__file__).with_name("result.schema.json").read_text())
READY = Word("Ready,", 0.5, 1, "Zoë", confidence=0.9), Word(" 2?", speaker="Zoë")
CALL = Diarization(
    [Turn(0.5, 2, "Zoë"), Turn(3, 6, "Li")],
    name="call 8",
    method="neural",
    segments=[
        Segment(0.5, 2, READY, "Zoë"),
        Segment(3, 4, (Word("好。", 3, 4, "Li"),), "Li", language="zh"),
    ],
    language="en",
    embeddings={"Zoë": [3, 4], "Li": [1, 0], "nobody": [0, 1]},
)


def test_a_stored_result_with_words_opens_whole():
    stored = diarist.load(SAMPLE)
    assert stored == CALL == load_transcript(SAMPLE).diarization
    assert stored.embeddings["Zoë"] == pytest.approx([0.6, 0.8])
    assert formats.dumps([stored], "json", embeddings=True) == SAMPLE.read_text()
    jsonschema.validate(json.loads(SAMPLE.read_text()), SCHEMA)


def test_a_transcript_and_its_result_are_one_file():
    assert transcripts.dumps(Transcript.of(CALL), "json").decode() == formats.dumps([CALL], "json")


def test_embeddings_are_saved_only_on_request(tmp_path):
    for held in (diarist.load(SAMPLE), load_transcript(SAMPLE)):
        held.save(tmp_path / "a.json", overwrite=True)
        assert "embeddings" not in (tmp_path / "a.json").read_text()
        held.save(tmp_path / "a.json", overwrite=True, embeddings=True)
        assert list(diarist.load(tmp_path / "a.json").embeddings) == ["Zoë", "Li"]
        with pytest.raises(OptionError):
            held.save(tmp_path / "a.csv", embeddings=True)


def test_words_and_embeddings_follow_rename_and_crop():
    merged = CALL.rename({"Zoë": "Li"})
    assert {item.speaker for item in (*merged.words, *merged.segments)} == {"Li"}
    assert merged.embeddings["Li"] == pytest.approx([0.9558, 0.2941], abs=1e-4)
    assert [word.text for word in CALL.crop(1, 3).words] == [" 2?"]
    assert list(CALL.crop(1, 3).embeddings) == ["Zoë"]
    assert CALL.crop(0, 1.2).words + CALL.crop(1.2).words == CALL.words


def test_reading_needs_no_numpy():
    code = (
        "import diarist, sys; diarist.load(sys.argv[1]).crop(1); assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, SAMPLE], check=True)
