import io
import os
import struct
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from diarist.audio import live_sources, load_recording, read_samples, resample
from diarist.core.errors import AudioError, OptionError, TooLongError
from tests.support import RATE, ffmpeg, needs, sine

PITCHES_HZ = 300, 500, 700


def three_streams(folder, options, suffix=".mka"):
    inputs = (f"-f lavfi -i sine={hz}:d=2:r={RATE}" for hz in PITCHES_HZ)
    ffmpeg(*f"{' '.join(inputs)} -map 0 -map 1 -map 2 {options}".split(), folder / f"film{suffix}")
    return folder / f"film{suffix}"


def pitches(samples):
    spectrum = abs(np.fft.rfft(np.atleast_2d(samples).sum(axis=0)[RATE // 2 :][:RATE]))
    return [hz for hz in PITCHES_HZ if spectrum[hz] > 0.1 * spectrum.max()]


@needs("ffmpeg")
@pytest.mark.parametrize(
    ("options", "wanted", "heard", "said"),
    [
        ("", None, [300, 500, 700], None),
        ("-disposition:1 dub -disposition:2 comment", None, [300], "2 (a dub), 3 (a commentary)"),
        ("-disposition:0 visual_impaired", None, [500, 700], "1 (an audio description)"),
        (
            "-metadata:s:0 language=fra -metadata:s:1 language=eng -disposition:0 0"
            " -disposition:1 default",
            None,
            [500, 700],
            "1 (another language)",
        ),
        ("-disposition:a dub", None, [300], "2 (a dub), 3 (a dub)"),
        ("-disposition:1 dub", [3, 2], [500, 700], None),
    ],
)
def test_files_and_live_input_choose_the_same_streams(
    tmp_path, caplog, options, wanted, heard, said
):
    path = three_streams(tmp_path, f"-c flac {options}")
    assert pitches(load_recording(path, streams=wanted).read(0, 2 * RATE)) == heard
    assert [said in line for line in caplog.messages] == ([True] if said else [])
    with path.open("rb") as file:
        live = np.concatenate(list(live_sources.container(file, wanted)))
    assert (pitches(live.T), len(live)) == (heard, 2 * RATE)


@needs("ffmpeg")
@pytest.mark.parametrize("number", [0, 4])
def test_a_stream_that_is_not_there_is_named(tmp_path, number):
    with pytest.raises(AudioError, match=f"film.mp4.*no audio stream {number}; it has 3"):
        load_recording(three_streams(tmp_path, "", ".mp4"), streams=[number])
    with pytest.raises(AudioError, match="it has 1"):
        load_recording(sine(300, 1), RATE, streams=[number])


class Tensor:
    """As PyTorch's with a gradient, which must be detached first."""

    def __init__(self, values):
        self.detach = lambda: SimpleNamespace(cpu=lambda: values)

    def __array__(self, *_, **__):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")


def test_bytes_waveforms_and_recordings_are_sources():
    samples, file = sine(300, 1), io.BytesIO()
    soundfile.write(file, samples, RATE, format="wav")
    for source in (
        file.getvalue(),
        {"waveform": Tensor(samples[None]), "sample_rate": RATE},
        {"waveform": [samples.tolist()], "sample_rate": RATE},
        {"waveform": np.stack([-samples, samples]), "sample_rate": RATE, "channel": 1},
    ):
        np.testing.assert_allclose(read_samples(source), samples, atol=1e-4)
    recording = load_recording(samples, RATE)
    assert load_recording(recording) is recording
    with pytest.raises(OptionError, match="sample_rate"):
        load_recording({"waveform": samples})


def test_a_pipe_that_claims_to_be_seekable_is_read():
    class WindowsPipe(io.FileIO):
        def seekable(self):
            return True

    file = io.BytesIO()
    soundfile.write(file, sine(300, 0.1), RATE, format="wav")
    reader, writer = os.pipe()
    os.write(writer, file.getvalue())
    os.close(writer)
    with WindowsPipe(reader) as pipe:
        np.testing.assert_allclose(read_samples(pipe), sine(300, 0.1), atol=1e-4)


@pytest.mark.parametrize("format", ["WAV", "RF64", "W64", "AU", "NIST", "AIFF", "CAF"])
def test_too_long_is_refused_before_any_decoding(tmp_path, monkeypatch, format):
    soundfile.write(tmp_path / "long", sine(300, 30), RATE, "PCM_16", format=format)
    assert load_recording(tmp_path / "long", start=15, max_seconds=20).end == 30
    monkeypatch.delattr(resample.Resampler, "feed")
    with pytest.raises(TooLongError):
        load_recording(tmp_path / "long", max_seconds=20)


def test_a_header_left_open_is_judged_by_the_size_of_the_file(tmp_path, monkeypatch):
    soundfile.write(path := tmp_path / "open.wav", sine(300, 30), RATE)
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"data") + 4, 0x7FFFF000)
    assert load_recording(bytes(data), max_seconds=40).end == 30
    monkeypatch.delattr(resample.Resampler, "feed")
    with pytest.raises(TooLongError):
        load_recording(bytes(data), max_seconds=20)


@needs("ffmpeg")
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-id3v2_version 0",
        "-write_id3v1 1 -metadata title=One -ac 2 -ar 44100",
        "-i cover.jpg -map 0 -map 1 -c:v copy",
    ],
)
def test_joined_vbr_mp3s_are_read_whole_unless_cut(tmp_path, speech, options):
    ffmpeg("-f", "lavfi", "-i", "mandelbrot", "-frames", 1, "-q", 1, tmp_path / "cover.jpg")
    parts = []
    for samples in (np.append(np.zeros(2 * RATE), speech[: 4 * RATE]), speech[: 9 * RATE]):
        soundfile.write(tmp_path / "part.wav", samples, RATE)
        ffmpeg("-i", "part.wav", *options.split(), "-q:a", 2, "part.mp3", cwd=tmp_path)
        parts.append((tmp_path / "part.mp3").read_bytes())
    for joined in (parts[0] + parts[1], parts[1] + parts[0]):
        assert load_recording(joined).end == pytest.approx(15, abs=0.25)
        with pytest.raises(AudioError, match="truncated"):
            load_recording(joined[:-9000])


def test_the_microphone_keeps_its_own_rate(monkeypatch):
    def open_at(rate, **_):
        raise OSError(f"opened at {rate}")

    fake = SimpleNamespace(InputStream=open_at, PortAudioError=OSError, __spec__=True)
    fake.query_devices = lambda kind: {"default_samplerate": 44_100.0}
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    for asked, expected in [(None, 44_100), (8000, 8000)]:
        rate_hz, blocks = live_sources.microphone(asked)
        assert rate_hz == expected
        with pytest.raises(AudioError, match=f"microphone: opened at {expected}$"):
            next(blocks)
