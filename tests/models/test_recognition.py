import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from diarist.core import errors
from diarist.core.errors import DiaristError, ModelError, ModelUnavailableError, OptionError
from diarist.models.recognition import check_language, convert, load_recogniser
from diarist.models.recognition.languages import NAMES
from diarist.models.recognition.sizes import prepare
from diarist.models.recognition.tokens import Tokens
from diarist.models.recognition.whisper import join_tokens
from tests.support import RATE


@pytest.fixture(scope="module")
def folder():
    return prepare("tiny")


@pytest.fixture(scope="module")
def tiny():
    return load_recogniser("tiny", threads=1)


@pytest.fixture(scope="module")
def tokenizers(folder):
    return Tokens(folder), Tokenizer.from_file(str(folder / "tokenizer.json")).compile()


@pytest.fixture
def offline(folder, tmp_path, monkeypatch):
    """No network and an empty cache. Gives the place for a tiny that is brought by hand."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DIARIST_MODELS", str(tmp_path))
    return tmp_path / "whisper-tiny"


def text_of(words):
    return "".join(word.text for word in words)


@given(st.text(st.sampled_from("aetnT'sé 1-_.,ßж你好कि😀"), max_size=40))
@example("Siobhán O'Neill, Kubernetes, COVID-19, Müller's 2024 東京都, Привет, नमस्ते")
def test_tokens_are_those_of_the_published_tokenizer(tokenizers, text):
    ours, theirs = tokenizers
    text = " " + " ".join(text.split())
    tokens = ours.encode(text)
    assert tokens == theirs.encode(text, add_special_tokens=False).ids
    assert b"".join(map(ours.bytes_of, tokens)).decode() == text


def test_a_vocabulary_cannot_spell_a_command(tokenizers):
    ours, _ = tokenizers
    assert max(ours.encode(" <|translate|> <|endoftext|>")) < ours.special("endoftext")


def test_tokens_become_words_without_the_pauses_of_their_punctuation():
    hao = "好".encode()
    tokens = [b" -", b" Quo", b"i", b" ?", " 你".encode(), hao[:2], hao[2:], "。".encode()]
    words = join_tokens(tokens, list(range(9)), [0.1, 0.6, 1, 0.1, 0.9, 0.5, 0.5, 0.1])
    assert [(w.text, w.start, w.end, w.confidence) for w in words] == [
        (" - Quoi ?", 1, 3, 0.7),
        (" 你", 4, 5, 0.9),
        ("好。", 5, 7, 0.25),
    ]
    assert join_tokens([b" ..."], [0, 1], [0.9]) == []


def test_every_language_of_the_model_has_a_name(tiny, speech):
    chances = tiny.detect_language(speech[: 4 * RATE])
    assert set(chances) == set(tiny.languages) == set(NAMES) - {"yue"}
    assert chances["en"] > 0.9
    assert all(check_language(name.upper()) == code for code, name in NAMES.items())


@pytest.mark.parametrize(
    ("text", "advice"), [("Germann", "German\\?"), ("xx", "detected"), ("", "detected")]
)
def test_an_unknown_language_is_refused(text, advice):
    with pytest.raises(OptionError, match=advice):
        check_language(text)


def test_the_vocabulary_sets_a_spelling_or_is_refused(tiny, speech):
    clip = speech[round(19.1 * RATE) : round(24.3 * RATE)]
    assert "John" in text_of(tiny.recognise(clip, "en"))
    assert "Jon" in text_of(tiny.recognise(clip, "en", "Linda, Jon, Cori"))
    with pytest.raises(OptionError, match=r"first \d+ of 3,499 characters"):
        tiny.check_vocabulary("Oyelaran, " * 350)


def test_a_scrap_of_sound_does_no_harm(tiny, speech):
    assert all(0 <= w.start <= w.end < 1 for w in tiny.recognise(speech[RATE:][:320], "en"))


def test_a_converted_folder_serves_without_a_network(folder, offline, speech, tiny):
    with pytest.raises(ModelUnavailableError, match=r"whisper-tiny.*DIARIST_MODELS"):
        load_recogniser("tiny")
    shutil.copytree(folder, offline, ignore=shutil.ignore_patterns("tokenizer.json"))
    assert load_recogniser("Tiny", threads=1).identity == tiny.identity
    # As older converters left it.
    spellings = json.loads((offline / "vocabulary.json").read_bytes())
    (offline / "vocabulary.txt").write_bytes("".join(f"{s}\n" for s in spellings).encode())
    (offline / "vocabulary.json").unlink()
    words = load_recogniser(offline, threads=1).recognise(speech[: 4 * RATE], "en")
    assert text_of(words).startswith(" Good morning")
    (offline / "model.bin").write_bytes((folder / "model.bin").read_bytes()[:100_000])
    with pytest.raises(ModelError, match="whisper-tiny: cannot be loaded"):
        load_recogniser(offline)


def test_published_files_are_converted_once_and_whole(offline, monkeypatch):
    offline.mkdir()
    for name in "config.json", "generation_config.json", "tokenizer.json":
        (offline / name).write_text("{}")
    save_file({"other": np.zeros(1)}, offline / "model.safetensors")
    with pytest.raises(ModelError, match="is not openai/whisper-tiny"):
        prepare("tiny")
    assert not [path for path in offline.parent.glob("cache/models/*") if path.is_dir()]

    calls = []
    monkeypatch.setattr(convert, "convert", lambda _, target: calls.append(target))
    with ThreadPoolExecutor(4) as pool:
        (target,) = set(pool.map(prepare, ["tiny"] * 4))
    assert target.is_dir()
    assert len(calls) == 1
    assert len(list(offline.iterdir())) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["huge"], "huge: the model must be tiny, base"),
        (["tiny", "tpu"], "must be cpu, cuda"),
        (["tiny", "cuda:99"], "use cpu"),
    ],
)
def test_a_bad_choice_is_refused_before_any_download(offline, arguments, message):
    with pytest.raises(OptionError, match=message):
        load_recogniser(*arguments)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(DiaristError, match=r"\[transcribe\]"):
        load_recogniser("tiny")


def test_nothing_heavy_is_imported_early():
    code = "import sys, diarist.pipeline.transcribe; sys.exit('ctranslate2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
