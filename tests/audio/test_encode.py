import errno
import io
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from diarist.audio import load_recording
from diarist.audio.encode import bits_needed, blocks_of, encoder, write_audio
from diarist.core.errors import OutputError


@pytest.mark.parametrize(
    ("name", "channels", "subtype"),
    [
        *(("out.wav", channels, "PCM_16") for channels in (1, 2, 6, 9, 33, 64)),
        *(("out.wav", 2, subtype) for subtype in ("PCM_24", "FLOAT")),
        ("OUT.WAV", 11, "PCM_24"),
        *(("out.flac", n, subtype) for n in (1, 7, 8) for subtype in ("PCM_16", "PCM_24")),
    ],
)
def test_a_copy_has_the_same_samples_and_depth(tmp_path, name, channels, subtype):
    samples = np.random.default_rng(channels).uniform(-1.1, 1.1, (70_001, channels))
    soundfile.write(tmp_path / "in.wav", samples, 44_101, subtype)
    recording, out = load_recording(tmp_path / "in.wav", keep_rate=True), tmp_path / name
    bits = bits_needed(recording)
    write_audio(out, blocks_of(recording), 44_101, channels, overwrite=False, bits=bits)
    assert (soundfile.info(out).subtype, soundfile.info(out).samplerate) == (subtype, 44_101)
    assert np.array_equal(soundfile.read(out)[0], soundfile.read(tmp_path / "in.wav")[0])


def test_flac_refuses_nine_channels(tmp_path):
    with pytest.raises(OutputError, match=r"out\.flac: FLAC holds at most 8 channels, not 9"):
        write_audio(tmp_path / "out.flac", [np.zeros((9, 9))], 8000, 9, overwrite=False)
    assert not any(tmp_path.iterdir())


class SmallDisk(io.BytesIO):
    def write(self, data):
        if self.tell() + len(data) > 2000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".webm"])
@pytest.mark.parametrize("seconds", [1, 30])
def test_a_full_disk_is_one_error_and_prints_nothing(capfd, suffix, seconds):
    noise = np.random.default_rng(0).uniform(-1, 1, seconds * 16_000)
    with pytest.raises(OSError, match="No space"), encoder(SmallDisk(), suffix, 16_000) as write:
        write(noise)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_file_that_cannot_grow_is_an_output_error_and_leaves_nothing(tmp_path):
    script = """
import pathlib, resource, sys, numpy
from diarist.audio.encode import OutputError, write_audio
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
try:
    write_audio(pathlib.Path(sys.argv[1]), [numpy.zeros(9999)] * 99, 8000, overwrite=False)
except OutputError as error:
    print(error)
"""
    out = tmp_path / "out.wav"
    run = subprocess.run([sys.executable, "-c", script, out], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == (f"{out}: cannot write: File too large\n", "")
    assert not any(tmp_path.iterdir())
