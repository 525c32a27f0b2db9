import io
import os
import socket
import struct

import numpy as np
import pytest
import soundfile
from scipy.io import wavfile
from scipy.signal import correlate, resample_poly

from diarist.audio import load_recording, read_samples
from diarist.core.errors import AudioError, OptionError
from tests.support import DATA, RATE, ffmpeg, needs, needs_shared, sine

MEDIA_SUFFIXES = {".wav", ".opus", ".aac", ".amr", ".mp4", ".sph", ".webm", ".m4a"}
MEDIA = sorted(path for path in DATA.glob("formats/*") if path.suffix in MEDIA_SUFFIXES)
UNDECODABLE = {
    "audiofile-video.mp4": "no audio stream",
    "scipy-test-44100Hz-2ch-32bit-float-be.wav": "variant",
    "scipy-test-44100Hz-be-1ch-4bytes.wav": "variant",
}


@pytest.fixture
def wav(tmp_path, speech):
    path = tmp_path / "talk.wav"
    soundfile.write(path, speech[: 12 * RATE], RATE)
    return path


def converted(wav, suffix, *options):
    path = wav.with_name(f"converted{suffix}")
    ffmpeg("-i", wav, *options, path)
    return path


@needs_shared
@needs("ffmpeg")
@pytest.mark.parametrize("path", MEDIA, ids=lambda path: path.name)
def test_other_tools_files_give_their_samples_or_one_cause(path):
    if path.name in UNDECODABLE:
        with pytest.raises(AudioError, match=UNDECODABLE[path.name]):
            load_recording(path)
        return
    if path.read_bytes()[:4] == b"RIFX":  # FFmpeg is no witness here
        samples, rate = soundfile.read(path, always_2d=True)
        found, expected = (
            read_samples(path),
            read_samples(samples, rate) if len(samples) > 9 else None,
        )
        if expected is None:
            assert len(found) <= 2 * len(samples)
            return
    else:
        recording = load_recording(path)
        found = recording.read(0, recording.sample_count)[0]
        raw = ffmpeg(
            "-i", path, "-af", "pan=mono|c0=c0,aformat=flt", "-ar", RATE, "-f", "f32le", "-"
        )
        expected = np.frombuffer(raw, np.float32)
    assert abs(len(found) - len(expected)) <= 0.03 * RATE
    if len(expected) > RATE // 20:
        length = min(len(found), len(expected))
        assert correlate(found[:length], expected[:length]).max() >= 0.97 * np.sum(
            expected[:length] ** 2
        )


@needs("ffmpeg")
@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".opus", ".ogg", ".flac", ".webm", ".aiff"])
def test_encoder_delay_does_not_move_the_times(wav, suffix):
    original, found = read_samples(wav), read_samples(converted(wav, suffix, "-ar", 48_000))
    assert abs(correlate(found, original).argmax() - len(original) + 1) <= 0.008 * RATE
    assert abs(len(found) - len(original)) < 0.03 * RATE


@needs("ffmpeg")
@pytest.mark.parametrize(
    "suffix", [".wav", ".flac", ".mp3", ".m4a", ".opus", ".mka", ".aiff", ".caf"]
)
def test_a_truncated_file_is_not_passed_off_as_whole(wav, suffix):
    path = converted(wav, suffix, "-movflags", "+faststart")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(AudioError, match=f"{path.name}.*(truncated|damaged)"):
        load_recording(path)


@needs("ffmpeg")
@pytest.mark.parametrize("suffix", [".flac", ".mp3", ".m4a", ".opus"])
def test_damage_in_the_middle_is_reported(wav, suffix):
    path = converted(wav, suffix)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) * 6 // 10] = bytes(len(data) * 6 // 10 - len(data) // 2)
    path.write_bytes(data)
    with pytest.raises(AudioError, match=r"truncated|damaged"):
        load_recording(path)


@pytest.mark.parametrize("declared", [0, 32_000, 0x7FFFF000, 0xFFFFFFFF])
def test_an_unfinished_header_is_read_whole(wav, declared):
    whole, data = read_samples(wav), bytearray(wav.read_bytes())
    struct.pack_into("<I", data, 4, min(declared + 36, 0xFFFFFFFF))
    struct.pack_into("<I", data, data.index(b"data") + 4, declared)
    wav.write_bytes(data)
    np.testing.assert_array_equal(read_samples(wav), whole)


def test_a_chunk_after_the_audio_is_not_audio(wav):
    whole = read_samples(wav)
    wav.write_bytes(wav.read_bytes() + b"LIST" + struct.pack("<I", 4000) + b"x" * 4000)
    np.testing.assert_array_equal(read_samples(wav), whole)


@needs("ffmpeg")
@pytest.mark.parametrize("format", ["wav", "flac", "matroska", "mp3", "ogg"])
def test_what_was_written_to_a_pipe_is_read_whole(wav, format):
    assert len(read_samples(io.BytesIO(ffmpeg("-i", wav, "-f", format, "-")))) >= 11.99 * RATE


@needs("ffmpeg")
def test_joined_mp3s_of_different_rates_are_read_whole(wav):
    parts = [converted(wav, ".mp3", "-ar", rate).read_bytes() for rate in (44_100, 32_000)]
    assert len(read_samples(io.BytesIO(b"".join(parts)))) == pytest.approx(24 * RATE, rel=0.02)


@needs("ffmpeg")
def test_audio_that_starts_after_the_picture_keeps_its_time(wav):
    video = wav.with_suffix(".mkv")
    ffmpeg(
        "-f", "lavfi", "-i", "color=s=16x16:d=16", "-itsoffset", 3, "-i", wav, "-c:a", "flac", video
    )
    np.testing.assert_allclose(read_samples(video)[3 * RATE :], read_samples(wav), atol=1e-4)


@needs("ffmpeg")
@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".opus", ".m4a"])
def test_a_stretch_holds_the_samples_of_the_whole(wav, suffix):
    path = converted(wav, suffix)
    part = load_recording(path, start=6.5, end=8)
    assert (part.start, part.end) == (6.5, 8)
    np.testing.assert_allclose(
        part.read(0, 24_000)[0], read_samples(path)[104_000:128_000], atol=0.02
    )


def test_a_start_past_the_end_says_so(wav):
    with pytest.raises(AudioError, match="ends before"):
        load_recording(wav, start=100)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"minutes\n" * 99, "not audio")]
)
def test_what_is_not_a_recording_is_named(tmp_path, content, cause):
    path = tmp_path / "talk.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(AudioError, match=f"talk.wav.*{cause}"):
        load_recording(path)


def test_nan_samples_are_refused(tmp_path):
    samples = sine(300, 1).astype(np.float32)
    samples[999] = np.nan
    wavfile.write(tmp_path / "nan.wav", RATE, samples)
    for source in [(tmp_path / "nan.wav",), (samples, RATE)]:
        with pytest.raises(AudioError, match="NaN"):
            load_recording(*source)


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\n{}\n#EXT-X-ENDLIST\n"),
        ("list.wav", "ffconcat version 1.0\nfile {}\n"),
    ],
)
def test_a_playlist_opens_neither_a_socket_nor_a_file(wav, name, template, monkeypatch):
    monkeypatch.chdir(wav.parent)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/talk.wav"
        for entry in (url, wav.name, wav):
            wav.with_name(name).write_text(template.format(entry))
            with pytest.raises(AudioError):
                load_recording(wav.with_name(name))
        with pytest.raises(AudioError, match="URL"):
            load_recording(url)
        with pytest.raises(BlockingIOError):
            server.accept()


@needs("ffmpeg")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", [".wav", ".flac", ".m4a"])
def test_a_title_that_is_not_utf8_draws_no_error_or_warning(wav, suffix):
    path = converted(wav, suffix, "-metadata", "title=Reunion")
    expected = read_samples(path)
    assert b"Reunion" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Reunion", "Réunion".encode("latin-1")))
    np.testing.assert_array_equal(read_samples(path), expected)


def test_a_pipe_is_read(tmp_path):
    soundfile.write(tmp_path / "tone.wav", sine(300, 0.1), RATE)
    reader, writer = os.pipe()
    os.write(writer, (tmp_path / "tone.wav").read_bytes())
    os.close(writer)
    with open(reader, "rb") as pipe:
        np.testing.assert_allclose(read_samples(pipe), sine(300, 0.1), atol=1e-4)


def test_arrays_of_any_type_and_orientation_agree():
    mono = sine(300, 9, rate=22_050)
    expected = resample_poly(mono, 320, 441)
    stereo = np.stack([mono, mono])
    for array in (
        mono,
        stereo,
        stereo.T,
        (mono * 2**15).astype("i2"),
        (mono * 128 + 128.5).astype("u1"),
    ):
        np.testing.assert_allclose(read_samples(array, 22_050)[99:-99], expected[99:-99], atol=0.01)
    with pytest.raises(OptionError, match="sample_rate"):
        load_recording(mono)


def test_many_channels_are_all_kept(tmp_path):
    samples = np.stack([sine(200 + 50 * index, 0.5) for index in range(12)])
    soundfile.write(tmp_path / "array.wav", samples.T, RATE)
    np.testing.assert_allclose(
        load_recording(tmp_path / "array.wav").read(0, 8000), samples, atol=1e-4
    )
