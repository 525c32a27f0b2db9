import kaldi_native_fbank as knf
import numpy as np
import pytest

from diarist.features.whisper_mel import whisper_mel
from tests.support import RATE


@pytest.mark.parametrize("bands", [80, 128])
def test_it_agrees_with_another_implementation(speech, bands):
    samples = speech[RATE : 4 * RATE]
    options = knf.WhisperFeatureOptions()
    options.dim = bands
    other = knf.OnlineWhisperFbank(options)
    other.accept_waveform(RATE, samples.tolist())
    other.input_finished()
    decades = np.log10([other.get_frame(i) for i in range(other.num_frames_ready)]).T
    expected = (np.maximum(decades, decades.max() - 8) + 4) / 4
    # Its frames are centred half a hop later than Whisper's own.
    ours = whisper_mel(speech[RATE + 80 : 4 * RATE + 80], bands)
    assert ours.shape == (bands, 300)
    np.testing.assert_allclose(ours[:, 2:-2], expected[:, 2:-2], atol=2e-3)
