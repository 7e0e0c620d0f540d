from datetime import datetime

import numpy as np
import pytest

from sigsift.errors import MissingSetting, SigSiftError
from sigsift.features.emitter import EmitterDescriptors
from sigsift.readers import opened
from sigsift.signals import IQ, Item, Recording, Span
from sigsift.simulate.emitters import noise
from sigsift.views.iq import IQViewer
from tests.iq_files import add_tone, cut, write_sigmf

CAPTURE = {"sample_start": 0, "frequency": 100e6, "datetime": "2024-05-01T12:00:00Z"}


def chirp_in_noise(length):
    """0.1 to 0.2 cycles per sample from sample 100,000, at 20 dB within that band."""
    samples = noise((400_000,), 10, np.random.default_rng(0))
    add_tone(samples, 100_000, 100_000 + length, np.linspace(0.1, 0.2, length))
    return samples


@pytest.mark.parametrize("length", [2000, 60_000])
def test_a_burst_is_measured_in_physical_units(tmp_path, length):
    ((_, facts),) = cut(write_sigmf(tmp_path, chirp_in_noise(length), captures=[CAPTURE], sample_rate=1e6))
    names = ("freq_min_mhz", "centre_freq_mhz", "freq_max_mhz", "bandwidth_mhz")
    assert [facts[name] for name in names] == pytest.approx([100.1, 100.15, 100.2, 0.1], abs=0.006)
    assert (facts["time_s"], facts["duration_s"]) == pytest.approx((0.1, length / 1e6), abs=3e-5)
    assert facts["snr_db"] == pytest.approx(20, abs=1.5)
    assert (facts["date"] - datetime(2024, 5, 1, 12)).total_seconds() == pytest.approx(0.1, abs=3e-5)


def test_without_a_rate_units_are_samples_and_seconds_are_refused(tmp_path):
    path = write_sigmf(tmp_path, chirp_in_noise(60_000))
    ((_, facts),) = cut(path)
    assert (facts["centre_freq_cycles"], facts["duration_samples"]) == pytest.approx((0.15, 60_000), rel=0.02)
    with pytest.raises(MissingSetting, match="sample_rate_hz"):
        cut(path, cut_into="windows", window_s=1)


def test_a_real_signal_has_only_positive_frequencies(tmp_path):
    ((span, facts),) = cut(
        write_sigmf(tmp_path, chirp_in_noise(2000).real.copy(), "rf32_le", sample_rate=1e6)
    )
    assert span.low > 0
    assert facts["freq_offset_mhz"] == pytest.approx(0.15, abs=0.005)


def test_noise_alone_is_cut_into_windows(tmp_path):
    path = write_sigmf(tmp_path, noise((50_000,), 0, np.random.default_rng(0)), sample_rate=1e3)
    found = [span[:2] for span, _ in cut(path, window_s=20, overlap_s=5)]
    assert found == [(0, 20_000), (15_000, 35_000), (30_000, 50_000)]
    with pytest.raises(SigSiftError, match="No burst"):
        cut(path, cut_into="bursts")
    with pytest.raises(SigSiftError, match="overlap_s"):
        cut(path, window_s=1, overlap_s=1)


def test_an_annotation_is_filtered_from_its_neighbour_and_shown_in_place(tmp_path):
    samples = chirp_in_noise(2000)
    add_tone(samples, 90_000, 110_000, -0.2, 5)
    marked = {
        "sample_start": 100_000,
        "sample_count": 2000,
        "freq_lower_edge": 100.1e6,
        "freq_upper_edge": 100.2e6,
    }
    viewer = IQViewer()
    with opened(write_sigmf(tmp_path, samples, "cf32_le", [CAPTURE], [marked], sample_rate=1e6)) as recording:
        ((item, burst),) = viewer.cut(recording)
        *pictures, place = viewer.detail(recording, item.span).pictures
    assert np.mean(np.abs(burst.samples) ** 2) == pytest.approx(1, abs=0.1)
    assert tuple(picture.name for picture in pictures) == viewer.pictures
    assert (place.name, place.box) == ("In the recording", pytest.approx((0.1, 0.102, 100.1, 100.2)))
    for picture in pictures[:2]:
        ridge = picture.y.values[picture.values.argmax(axis=0)]
        assert np.median(np.abs(ridge - 100.1 - picture.x.values / 20)) < 0.004


def test_a_row_of_a_stack_is_shown_whole():
    stack = noise((2, 300), 0, np.random.default_rng(0))
    recording = Recording("iq", "stack", (300,), lambda span: IQ(stack[span.start]), items=[Item(Span(1, 2))])
    ((item, burst),) = IQViewer(cut_into="windows").cut(recording)
    assert np.array_equal(burst.samples, stack[1])
    assert IQViewer().detail(recording, item.span).quantities["duration_samples"] == 300


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [1, 2, 5, 100, 20_000])
@pytest.mark.parametrize("value", [0, 1, np.nan, np.inf, 1e-25, 1e11])
@pytest.mark.parametrize("datatype", ["cf32_le", "rf32_le"])
def test_degenerate_samples_give_finite_results(tmp_path, length, value, datatype):
    samples = np.full(length, value, np.complex64 if datatype[0] == "c" else np.float32)
    with opened(write_sigmf(tmp_path, samples, datatype)) as recording:
        item, burst = next(IQViewer().cut(recording))
        views = IQViewer().detail(recording, item.span)
    for picture in views.pictures:
        assert picture.values.shape == (len(picture.y.values), len(picture.x.values))
    arrays = [view.values for view in (*views.pictures, *views.curves)]
    for values in (*arrays, list(views.quantities.values()), EmitterDescriptors().describe(burst)):
        assert np.isfinite(values).all()
