import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.readers import spectra
from sigsift.signals import Span


def groups(size):
    length = -(-size // spectra.MAX_SIDE)
    return [slice(min(at, size - length), at + length) for at in range(0, size, length)]


@given(
    st.integers(1, 90),
    st.integers(1, 90),
    st.sampled_from([3, 50, 10_000]),
    st.sampled_from(["u1", "i1", ">u2", "f4"]),
    st.sampled_from([2, 7]),
)
def test_every_sample_is_averaged_however_the_span_is_tiled(steps, channels, tile, dtype, side):
    rng = np.random.default_rng(steps * channels)
    data = rng.integers(100, 256, (steps, channels)).astype(dtype)
    if dtype == "f4":
        data[rng.random(data.shape) < 0.3] = np.nan
    sizes = []

    def block(rows, band):
        sizes.append(data[rows, band].size)
        return data[rows, band]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spectra, "MAX_SIDE", side)
        patch.setattr(spectra, "TILE_VALUES", tile)
        signal = spectra.tabulated(block, np.arange(1.0, channels + 1), np.arange(steps), "").read(
            Span(0, steps)
        )
        cells = [[data[rows, band].astype(float) for rows in groups(steps)] for band in groups(channels)]
    expected = [[c[c == c].mean() if (c == c).any() else np.nan for c in row] for row in cells]
    np.testing.assert_allclose(signal.power, expected, rtol=1e-5)
    assert max(sizes) <= tile


def test_a_gap_or_a_step_back_in_time_starts_a_segment():
    time_s = np.array([0, 1, 2, 4, 5, 60, 61, 30, 31.0])
    stored = spectra.tabulated(lambda rows, band: np.ones((9, 1))[rows], np.ones(1), time_s, "")
    segments = stored.recording("test", {}).segments
    assert [segment.span[:2] for segment in segments] == [(0, 5), (5, 7), (7, 9)]
    assert segments[1].facts == {"time_s": 60, "duration_s": 2}
