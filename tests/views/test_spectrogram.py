from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import SigSiftError
from sigsift.readers import opened
from sigsift.signals import Item, Recording, Span, Spectrogram
from sigsift.views.spectrogram import SpectrogramViewer
from tests.readers.spectra_files import write_filterbank

pytestmark = pytest.mark.filterwarnings("error")


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def cut(folder, steps, step_s, **settings):
    with opened(write_filterbank(folder / "cut.fil", noise(steps, 2), tsamp=step_s)) as recording:
        return [item for item, _ in SpectrogramViewer(**settings).cut(recording)]


@given(st.integers(1, 400), st.integers(2, 120), st.sampled_from([0, 0.25, 0.5]))
def test_windows_are_equal_and_drop_nothing(tmp_path_factory, steps, size, overlap):
    items = cut(tmp_path_factory.getbasetemp(), steps, 0.5, window_s=size / 2, overlap_s=overlap * size / 2)
    spans = [item.span for item in items]
    assert {span.stop - span.start for span in spans} == {min(size, steps)}
    assert {step for span in spans for step in range(span.start, span.stop)} == set(range(steps))
    assert len(set(spans)) == len(spans)
    assert all(abs(span.start - at * size * (1 - overlap)) <= 0.5 for at, span in enumerate(spans[:-1]))


@pytest.mark.parametrize(
    ("steps", "step_s", "count"), [(3600, 0.25, 1), (12_000, 3.0, 40), (82_000, 1e-4, 10)]
)
def test_default_windows_suit_the_recording(tmp_path, steps, step_s, count):
    items = cut(tmp_path, steps, step_s)
    assert (len(items), items[-1].span.stop) == (count, steps)
    start_s = items[-1].span.start * step_s
    assert items[-1].facts["date"] == datetime(2023, 2, 25) + timedelta(seconds=start_s)
    assert items[-1].facts["time_s"] + items[-1].facts["duration_s"] == pytest.approx(steps * step_s)


@pytest.mark.parametrize(
    "settings", [{"window_s": 5, "overlap_s": 5}, {"window_s": 0.01}, {"overlap_s": 2000}]
)
def test_impossible_windows_are_refused(tmp_path, settings):
    with pytest.raises(SigSiftError, match="window_s"):
        cut(tmp_path, 8000, 0.5, **settings)


@pytest.mark.parametrize("rate", [-0.5, 4.0])
def test_a_drifting_burst_is_measured_through_the_bandpass(rate):
    freq, time = np.linspace(20, 90, 100), np.arange(400.0)
    burst = np.exp(-((time - 200 - (freq[:, None] - 55) / rate) ** 2) / 8 - ((freq[:, None] - 55) / 30) ** 2)
    power = ((noise(100, 400) + 20 * burst + 100) * freq[:, None]).astype(np.float32)
    power[40] = np.nan
    signal = Spectrogram(power, freq, time)
    found = SpectrogramViewer().views(signal).quantities
    assert found["drift_mhz_per_s"] == pytest.approx(rate, rel=0.05)
    assert found["peak_freq_mhz"] == pytest.approx(55, abs=10)
    assert found["peak_snr"] == pytest.approx(20, rel=0.2)
    np.testing.assert_array_equal(SpectrogramViewer().plane(signal), power[::-1])


def test_noise_has_unit_spread_and_no_drift():
    views = SpectrogramViewer().views(Spectrogram(7 * noise(64, 500), np.arange(64.0), np.arange(500.0)))
    assert views.pictures[0].values.std() == pytest.approx(1, abs=0.03)
    assert views.quantities["occupancy"] < 0.003
    assert "drift_mhz_per_s" not in views.quantities


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (600, 1300)])
@pytest.mark.parametrize("fill", [0.0, np.nan, None])
@pytest.mark.parametrize("axes", [True, False])
def test_any_item_can_be_viewed(shape, fill, axes):
    power = noise(*shape) if fill is None else np.full(shape, fill, np.float32)
    signal = Spectrogram(power, *(np.arange(float(size)) for size in shape if axes))
    viewer = SpectrogramViewer()
    recording = Recording("spectrogram", "test", shape, lambda span: signal, items=[Item()])
    assert [item for item, _ in viewer.cut(recording)] == [Item()]
    views = viewer.views(signal)
    assert tuple(each.name for each in views.pictures + views.curves) == viewer.pictures + viewer.curves
    assert np.isfinite(list(views.quantities.values())).all()
    for picture in views.pictures + viewer.detail(recording, Span()).pictures:
        assert picture.values.shape == (len(picture.y.values), len(picture.x.values))


def test_detail_is_finer_and_shows_the_window_in_its_place(tmp_path):
    samples = noise(9000, 4)
    with opened(write_filterbank(tmp_path / "a.fil", samples)) as recording:
        _, stored, around = SpectrogramViewer().detail(recording, Span(2000, 4000)).pictures
    np.testing.assert_array_equal(stored.values, samples[2000:4000].T[::-1])
    assert around.box == (1000, 1999.5, 1497, 1500)
    assert around.x.values[0] == 0
