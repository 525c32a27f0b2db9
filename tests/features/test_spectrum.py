import kaldi_native_fbank
import numpy as np
from scipy.fft import dct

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
