import hashlib
import subprocess
from dataclasses import replace
from unittest import mock

import numpy as np
import onnx
import pytest
from scipy.signal import correlate2d

import diarist
from diarist.core.arrays import unit
from diarist.features.spectrum import fbank
from diarist.methods.neural import clustering
from diarist.models import campplus_graph, hub, specs
from diarist.models.embedding import EmbeddingNetwork
from diarist.models.graph import Graph
from diarist.models.integer_graph import IntegerGraph
from diarist.models.library import Library
from diarist.models.rebuilt import rebuilt_graphs
from diarist.models.recognition import sizes
from diarist.models.runtime import Network
from diarist.models.segmentation import WINDOW_SAMPLES, Segmentation
from diarist.speakers.people import match_threshold
from tests.support import COMMAND, EXAMPLE, der, needs_shared


def command(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)


def test_with_no_model_at_all_one_line_says_what_was_used(fake_hub, tmp_path, truth):
    for _ in range(2):
        done = command("diarize", EXAMPLE, "-o", tmp_path / "out.json", "--overwrite")
        assert done.returncode == 0
        (line,) = done.stderr.splitlines()
        assert "built-in speech detector and voice model" in line
        assert "diarist models download" in line
    assert der(truth, diarist.load(tmp_path / "out.json")) < 12
    insisting = command("diarize", EXAMPLE, "--voice-model", "campplus")
    assert (insisting.returncode, insisting.stdout, len(insisting.stderr.splitlines())) == (
        1,
        "",
        1,
    )


def test_a_file_placed_by_hand_is_trusted_until_it_fails(fake_hub, tmp_path, cli):
    (tmp_path / "model.onnx").write_bytes(b"not a model")
    assert "yours, trusted" in cli("models").out
    assert cli("models", "verify").status == 1
    cli("diarize", EXAMPLE).fails_with("model.onnx", "damaged")
    assert fake_hub.requests == []


def test_whisper_is_listed_and_fetched_only_by_name(fake_hub, cli):
    assert "whisper-small" in cli("models").out
    cli("models", "download")
    assert len(fake_hub.requests) == 2
    assert not any("whisper" in path for path, _ in fake_hub.requests)
    assert "403" in cli("models", "download", "whisper-tiny").err
    assert "whisper-tiny" in fake_hub.requests[-1][0]
    cli("models", "verify", "whisper-tiny").fails_with("not on this machine")
    cli("models", "download", "whisper").fails_with("no such model")


def test_a_damaged_whisper_is_replaced_only_if_it_is_ours(fake_hub, cli, tmp_path):
    (cached := sizes.converted_path("tiny")).mkdir(parents=True)
    (own := tmp_path / "whisper-base").mkdir()
    (own / "model.bin").write_bytes(b"rot")
    assert cli("models", "verify").out.count("not usable") == 2
    cli("models", "download", "whisper-tiny", "whisper-base")
    assert (cached.exists(), own.exists()) == (False, True)


def test_the_rebuilt_segmentation_agrees_with_the_published_one(speech):
    model = hub.obtain(hub.SEGMENTATION, insist=True)
    windows = np.stack([speech[s : s + WINDOW_SAMPLES] for s in (0, 81_000, 240_000)])
    published, rebuilt = Network(model.content, "")(windows[:, None]), Segmentation(model)(windows)
    assert np.mean(rebuilt.argmax(axis=2) == published.argmax(axis=2)) > 0.99
    assert abs(rebuilt - np.exp(published)).max() > 1e-4  # so it really is the rebuilt one


@pytest.fixture
def segments(speech):
    return fbank(speech)[:1600].reshape(8, 200, 80)


def as_published(model, segments):
    return unit(Network(model.content, "")(specs.CAMPPLUS.features(segments)))


@needs_shared
def test_campplus_is_rebuilt_whatever_its_layers_are_called(segments, tmp_path, monkeypatch):
    model = onnx.load(hub.find(hub.CAMPPLUS).path)
    names = {tensor.name: f"w{index}" for index, tensor in enumerate(model.graph.initializer)}
    for tensor in model.graph.initializer:
        tensor.name = names[tensor.name]
    for node in model.graph.node:
        node.name, node.input[:] = "", [names.get(name, name) for name in node.input]
    onnx.save(model, tmp_path / "renamed.onnx")
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path))
    renamed = hub.ModelFile.read(tmp_path / "renamed.onnx")
    cosines = np.sum(EmbeddingNetwork(renamed)(segments) * as_published(renamed, segments), axis=1)
    assert 0.95 < cosines.min() < 0.9999


@needs_shared
def test_a_rebuild_that_disagrees_is_not_used(segments, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path))
    monkeypatch.setattr(campplus_graph, "_DENSE_BLOCKS", ((12, 3), (24, 9), (16, 9)))
    model = hub.find(hub.CAMPPLUS)
    np.testing.assert_allclose(
        EmbeddingNetwork(model)(segments), as_published(model, segments), atol=1e-4
    )
    assert [(r.levelname, "cosine of only" in r.message) for r in caplog.records] == [
        ("WARNING", True)
    ]


def test_a_failure_to_read_the_probe_does_not_condemn_the_model(tmp_path, monkeypatch):
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path))
    model = hub.ModelFile(tmp_path / "model.onnx", "0" * 64)
    with mock.patch("av.open", side_effect=TypeError), pytest.raises(TypeError):
        rebuilt_graphs(model, lambda _: [b"faster"])
    assert rebuilt_graphs(model, lambda _: [b"faster"]) == [b"faster"]


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path))
    monkeypatch.setenv("DIARIST_MODELS", str(tmp_path))
    graph = Graph()
    spread = graph.op("ReduceMean", graph.op("Abs", "x"), axes=[1], keepdims=0)
    (tmp_path / "mine.onnx").write_bytes(graph.serialise("x", ["n", "t", 80], spread))
    return tmp_path / "mine.onnx"


def test_any_model_of_the_right_shape_can_be_the_voice_model(tiny_model, fake_hub, caplog):
    assert diarist.diarize(EXAMPLE, voice_model=tiny_model).models[-1] == "mine.onnx"
    assert "mine.onnx: could not be rebuilt for speed, and runs as it is: unfamiliar" in caplog.text


def test_a_new_model_is_a_new_row(tiny_model, fake_hub, monkeypatch):
    pin = replace(hub.CAMPPLUS, name="mine", path="mine.onnx")
    calibration = replace(specs.CAMPPLUS.calibration, threshold=0.9)
    features = mock.Mock(side_effect=specs.without_mean)
    row = specs.EmbeddingSpec("mine", pin, calibration, specs.MatchThreshold(0.5, 0), features)
    monkeypatch.setitem(specs.EMBEDDING_MODELS, "mine", row)
    with mock.patch.object(
        clustering, "cluster_speakers", wraps=clustering.cluster_speakers
    ) as spy:
        assert diarist.diarize(EXAMPLE, voice_model="mine").models == ("mine",)
    assert features.called
    assert spy.call_args.args[2] == calibration
    assert match_threshold(Library(row).voice()).among(1) == 0.5


def test_the_weights_in_use_are_known_by_their_hashes(tiny_model):
    def sha256(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()

    builtin = {path.name: sha256(path) for path in hub.WEIGHTS.iterdir()}
    library = Library(tiny_model)
    assert library.weights() == builtin
    library.voice()
    assert library.weights() == builtin | {"embedding": sha256(tiny_model)}
    assert Library("builtin").voice().identity == builtin["voice.onnx"]


@pytest.mark.parametrize(("size", "strides"), [(3, (1, 1)), (5, (2, 2))])
def test_a_convolution_of_one_channel_agrees_with_scipy(size, strides):
    rng, graph = np.random.default_rng(size), IntegerGraph()
    x = rng.uniform(-1, 1, (1, 30, 80, 1)).astype(np.float32)
    weights = rng.normal(size=(16, 1, size, size)).astype(np.float32)
    result = graph.convolve(graph.quantise("x", x), weights, strides=strides, relu=False)
    found = Network(graph.serialise("x", list(x.shape), graph.dequantise(result)), "")(x)[0]
    expected = np.dstack([correlate2d(x[0, ..., 0], w[0], "same") for w in weights])
    expected = expected[:: strides[0], :: strides[1]]
    np.testing.assert_allclose(found, expected, atol=0.03 * abs(expected).max())
