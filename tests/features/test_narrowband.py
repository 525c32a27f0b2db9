import numpy as np
import pytest
from amfm_decompy import basic_tools, pYAAPT
from scipy.linalg import solve_toeplitz
from scipy.signal import resample_poly
from spafe.fbanks.bark_fbanks import bark_filter_banks
from spafe.features.mfcc import mfcc
from spafe.features.pncc import pncc
from spafe.utils.filters import rasta_filter
from spafe.utils.preprocessing import SlidingWindow

from diarist.detect.pitch import track_pitch
from diarist.features import narrowband

WINDOW = SlidingWindow(256.1 / 8000, 86.1 / 8000, "hamming")


@pytest.fixture(scope="module")
def samples(speech):
    return resample_poly(speech[: 9 * 16_000], 1, 2)


def correlations(ours, theirs):
    return [np.corrcoef(a, b)[0, 1] for a, b in zip(ours.T, theirs.T, strict=True)]


def test_mfcc_follows_spafe(samples):
    theirs = mfcc(samples, 8000, 14, window=WINDOW, nfilts=24, nfft=256)[:, 1:]
    assert min(correlations(narrowband.mfcc(narrowband.spectrum(samples)), theirs)) > 0.9


def test_pncc_follows_spafe(samples):
    filters = narrowband.gammatone_filters().T
    theirs = pncc(samples, 8000, 14, window=WINDOW, nfilts=40, nfft=256, fbanks=filters)[:, 1:]
    assert (
        min(correlations(narrowband.pncc(narrowband.spectrum(samples))[100:], theirs[100:])) > 0.9
    )


def test_the_stages_of_rasta_plp_follow_spafe(samples):
    """Its whole `rplp` is no reference: it filters across bands where RASTA filters along time."""
    weights, _ = narrowband.critical_bands()
    bands = np.log(narrowband.spectrum(samples) @ weights)
    assert min(correlations(narrowband.rasta(bands)[100:], rasta_filter(bands.T).T[100:])) > 0.999
    theirs = bark_filter_banks(17, 256, 8000, 0, 4000)[0]
    assert min(correlations(weights[:, 3:], theirs.T[:, 3:])) > 0.75


def test_all_pole_cepstra_agree_with_the_spectrum_of_scipys_predictor():
    autocorrelation = np.fft.irfft(np.random.default_rng(0).lognormal(size=17))[:14]
    predictor = solve_toeplitz(autocorrelation[:-1], autocorrelation[1:])
    expected = np.fft.irfft(-2 * np.log(abs(np.fft.rfft([1, *-predictor], 4096))))[1:14]
    np.testing.assert_allclose(
        narrowband.all_pole_cepstra(autocorrelation[None])[0], expected, atol=1e-6
    )


@pytest.mark.filterwarnings("ignore")
def test_pitch_follows_yaapt(samples):
    signal = basic_tools.SignalObj(samples.astype(float), 8000)
    theirs = pYAAPT.yaapt(signal, frame_length=32.01, frame_space=10.76).samp_values
    ours = track_pitch(samples)[: len(theirs)]
    voiced = (ours > 0) & (theirs > 0)
    assert np.mean((ours > 0) == (theirs > 0)) > 0.85
    assert np.mean(abs(np.log(ours[voiced] / theirs[voiced])) < 0.1) > 0.85
