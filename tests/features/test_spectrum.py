import re

import kaldi_native_fbank
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct

from diarist.arrays import fill_gaps, long_runs
from diarist.features.cepstra import dct_basis
from diarist.features.spectrum import fbank
from tests.support import RATE


def test_fbank_agrees_with_kaldi(speech):
    samples = speech[: 4 * RATE] + np.float32(0.01)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    kaldi = kaldi_native_fbank.OnlineFbank(options)
    kaldi.accept_waveform(RATE, samples.tolist())
    expected = [kaldi.get_frame(index) for index in range(kaldi.num_frames_ready)]
    np.testing.assert_allclose(fbank(samples), expected, atol=5e-3)


def test_the_cosine_basis_agrees_with_scipy():
    np.testing.assert_allclose(
        dct_basis(24, 0, 13), dct(np.eye(24), norm="ortho")[:, :13], atol=1e-6
    )


@given(st.text("01", max_size=30))
def test_mask_operations_agree_with_string_replacement(bits):
    def text(mask):
        return "".join("01"[int(bit)] for bit in mask)

    mask = np.array([bit == "1" for bit in bits], bool)
    assert text(long_runs(mask, 3)) == re.sub("(?<!1)1{1,2}(?!1)", lambda m: "0" * len(m[0]), bits)
    assert text(fill_gaps(mask, 3)) == re.sub("(?<=1)0{1,2}(?=1)", lambda m: "1" * len(m[0]), bits)
