import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter1d

from diarist.core.arrays import fill_gaps, long_runs, moving_mean, runs_touching


@given(st.integers(1, 40), st.integers(1, 60))
def test_the_moving_mean_is_scipys(length, width):
    values = np.random.default_rng(length).normal(size=(length, 3)).astype(np.float32)
    expected = uniform_filter1d(values, width, axis=0, mode="nearest")
    np.testing.assert_allclose(moving_mean(values, width), expected, atol=1e-6, strict=True)


@given(st.text("012", min_size=1))
def test_runs_without_a_seed_are_dropped(digits):
    levels = np.array(list(digits), int)
    expected = re.sub("(?<![12])1+(?![12])", lambda run: "0" * len(run[0]), digits)
    assert runs_touching(levels > 0, levels > 1).tolist() == [digit != "0" for digit in expected]


@given(st.text("01", max_size=30))
def test_mask_operations_agree_with_string_replacement(bits):
    def text(mask):
        return "".join("01"[int(bit)] for bit in mask)

    mask = np.array([bit == "1" for bit in bits], bool)
    assert text(long_runs(mask, 3)) == re.sub("(?<!1)1{1,2}(?!1)", lambda m: "0" * len(m[0]), bits)
    assert text(fill_gaps(mask, 3)) == re.sub("(?<=1)0{1,2}(?=1)", lambda m: "1" * len(m[0]), bits)
