"""OpenAI's own client, against our service on loopback."""

import base64
import io
import shutil

import httpx
import numpy as np
import openai
import pysubs2
import pytest
import soundfile
import webvtt
from openai.types import Model, audio

from diarist import formats
from diarist.core.errors import OptionError
from diarist.formats import transcripts
from diarist.web import recognition
from tests.support import EXAMPLE, RATE, said_by, service, wait_until
from tests.web.clients import finished

TOKEN = "sesame"


def wav(samples):
    soundfile.write(buffer := io.BytesIO(), samples, RATE, format="WAV")
    return buffer.getvalue()


def data_url(data):
    return f"data:audio/wav;base64,{base64.b64encode(data).decode()}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, speech, truth):
    (folder := tmp_path_factory.mktemp("openai")).joinpath("people").mkdir()
    (folder / "people" / "Linda.wav").write_bytes(wav(said_by("Linda", speech, truth)[0]))
    return folder


@pytest.fixture(scope="module")
def http(folder):
    options = ["--model", "tiny", "--token", TOKEN, "--known", folder / "people"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(folder))
        with (
            service(folder / "state", *options) as (_, address),
            httpx.Client(
                base_url=address, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=200
            ) as client,
        ):
            yield client


@pytest.fixture(scope="module")
def client(http):
    return openai.OpenAI(base_url=str(http.base_url.join("/v1")), api_key=TOKEN, max_retries=0)


@pytest.fixture(scope="module")
def ask(client, speech):
    def call(file=wav(speech[: 4 * RATE]), **options):
        options = {"model": "whisper-1", "language": "en", **options}
        return client.audio.transcriptions.create(file=("a.wav", file), **options)

    return call


def strictly(kind, answer):
    """The client itself checks nothing."""
    return kind.model_validate(answer.to_dict())


def test_every_format_holds_the_same_words(ask):
    plain = ask(temperature=0, chunking_strategy="auto", timestamp_granularities=["segment"])
    words = strictly(audio.Transcription, plain).text.split()
    assert len(words) > 5
    assert ask(response_format="text", chunking_strategy={"type": "server_vad"}).split() == words
    cues = pysubs2.SSAFile.from_string(ask(response_format="srt"), "srt")
    assert " ".join(cue.plaintext for cue in cues).split() == words
    cues = webvtt.from_string(ask(response_format="vtt"))
    assert " ".join(cue.raw_text for cue in cues).split() == words
    verbose = ask(response_format="verbose_json", timestamp_granularities=["word", "segment"])
    verbose = strictly(audio.TranscriptionVerbose, verbose)
    assert (verbose.language, verbose.duration) == ("english", 4)
    assert [word.word for word in verbose.words] == words
    assert "".join(segment.text for segment in verbose.segments).split() == words
    assert all(0 <= word.start <= word.end <= 4 for word in verbose.words)
    assert all(-1 < segment.avg_logprob < 0 for segment in verbose.segments)


def test_a_prompt_reaches_the_recogniser_and_a_long_one_keeps_its_end(ask):
    def heard(**options):
        return ask(response_format="verbose_json", **options).segments

    long = "and so on " * 500
    assert heard(prompt=f"One. {long}") == heard(prompt=f"Two. {long}")
    assert heard(prompt=f"{long} Good morning, both of you.") != heard(prompt=long)
    assert heard(keywords=["greenhouse"]) != heard()


def test_references_name_speakers_whole_or_streamed_and_are_not_kept(ask, folder, speech, truth):
    before = set(folder.rglob("*"))
    options = {
        "file": EXAMPLE.read_bytes(),
        "model": "gpt-4o-transcribe-diarize",
        "response_format": "diarized_json",
        "known_speaker_names": ["A"],
        "known_speaker_references": [data_url(wav(said_by("John", speech, truth)[0]))],
    }
    whole = strictly(audio.TranscriptionDiarized, ask(**options))
    assert {segment.speaker for segment in whole.segments} == {"A", "B", "C"}
    for line in whole.segments:
        talk = truth.crop(line.start, line.end).talk_time()
        assert line.end - line.start < 2 or (max(talk, key=talk.get) == "John") == (
            line.speaker == "A"
        )
    *events, done = ask(stream=True, **options)
    lines = [strictly(audio.TranscriptionTextSegmentEvent, event) for event in events[1::2]]
    assert [line.to_dict() for line in lines] == [line.to_dict() for line in whole.segments]
    deltas = [strictly(audio.TranscriptionTextDeltaEvent, event).delta for event in events[::2]]
    assert "".join(deltas) == strictly(audio.TranscriptionTextDoneEvent, done).text == whole.text
    assert set(folder.rglob("*")) == before


def test_bad_requests_raise_the_clients_own_errors(ask, client):
    named = {"response_format": "diarized_json", "known_speaker_names": ["ana"]}
    for options, cause in [
        ({"temperature": 0.7}, "temperature"),
        ({"include": ["logprobs"]}, "include"),
        ({"language": "Klingon"}, "unknown language"),
        ({"languages": ["de"]}, "one language"),
        ({"keywords": ["word " * 999]}, "too long"),
        ({"response_format": "xml"}, "response_format"),
        ({"timestamp_granularities": ["word"]}, "verbose_json"),
        ({"chunking_strategy": {"type": "server_vad", "threshold": 0.1}}, "threshold"),
        ({"stream": True, "response_format": "srt"}, "stream"),
        ({"stream": True, "file": b"minutes" * 99}, "not audio"),
        (named, "one entry for each"),
        ({**named, "known_speaker_references": [str(EXAMPLE)]}, "data URL"),
        ({**named, "known_speaker_references": [data_url(b"x" * 99)]}, "'ana': not audio"),
        ({**named, "known_speaker_references": [data_url(wav(np.zeros(RATE)))]}, "little speech"),
    ]:
        with pytest.raises(openai.BadRequestError) as refusal:
            ask(**options)
        assert cause in refusal.value.body["message"]
    with pytest.raises(openai.NotFoundError, match="whisper-tiny") as refusal:
        ask(model="large-v3-turbo")
    assert (refusal.value.param, refusal.value.code) == ("model", "model_not_found")
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()
    assert [strictly(Model, m).id for m in client.models.list()] == ["whisper-tiny", "whisper-1"]
    assert client.models.retrieve("whisper-1").id == "whisper-1"


@pytest.mark.parametrize("stream", [True, False])
def test_a_client_that_leaves_stops_the_work(ask, http, speech, stream):
    def metric(name):
        return next(n for n in http.get("/metrics").text.splitlines() if n.startswith(name))

    before, long = metric("diarist_audio_seconds_total"), wav(np.tile(speech, 5))
    if stream:
        with ask(long, stream=True) as events:
            assert next(events).delta  # lines come while the work goes on
    else:
        with pytest.raises(openai.APITimeoutError):
            ask(long, timeout=0.5)
    wait_until(lambda: metric("diarist_requests ") == "diarist_requests 0.0")
    assert metric("diarist_audio_seconds_total") == before


def test_a_job_transcribes_into_any_format_and_forgets_who_is_removed(http, ask, folder):
    options = {"transcribe": "true", "language": "en", "end": "0:10", "review": "true"}
    job = http.post("/v1/jobs", data=options, files={"file": EXAMPLE.read_bytes()}).json()["id"]
    assert finished(http, job)["state"] == "done"
    for format in {*formats.WRITABLE, *transcripts.SUFFIXES}:
        assert http.get(f"/v1/jobs/{job}/result", params={"format": format}).status_code == 200
    assert (
        http.get(f"/v1/jobs/{job}/result").json()["segments"][0]["words"][0]["speaker"] == "Linda"
    )
    assert ask(response_format="diarized_json").segments[0].speaker == "Linda"
    shutil.move(folder / "people" / "Linda.wav", folder)
    assert "Linda" not in http.get(f"/v1/jobs/{job}/result").text
    assert ask(response_format="diarized_json").segments[0].speaker == "A"


def test_without_a_chosen_model_only_one_that_is_here_is_loaded(monkeypatch, tmp_path):
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path))
    monkeypatch.setenv("DIARIST_MODELS", str(tmp_path))
    loads = []
    monkeypatch.setattr(recognition, "load_recogniser", lambda model, *_: loads.append(model))
    lazy = recognition.Recognition()
    with pytest.raises(OptionError, match="serve --model small"):
        lazy.recogniser()
    recognition.converted_path("small").mkdir(parents=True)
    assert (lazy.name(), loads) == ("whisper-small", [])
    lazy.recogniser()
    assert loads == ["small"]
    monkeypatch.setattr("diarist.core.errors.find_spec", lambda _: None)
    with pytest.raises(OptionError, match=r"\[transcribe\]"):
        lazy.name()
