import numpy as np
import pytest

from sigsift.simulate.emitters import EMITTERS, noise
from sigsift.views.bursts import BLOCK
from tests.iq_files import add_tone, cut, write_sigmf


@pytest.fixture
def samples():
    """Noise 10 dB below unit power."""
    return noise((200_000,), 10, np.random.default_rng(0))


@pytest.fixture
def spans(tmp_path):
    def detect(samples, captures=(), **settings):
        path = write_sigmf(tmp_path, samples.astype(np.complex64), captures=captures, sample_rate=1e6)
        return [span for span, _ in cut(path, **settings)]

    return detect


def ends(found):
    return np.array([span[:2] for span in found])


@pytest.mark.parametrize("level", [1e-6, 1, 1e4])
def test_a_coloured_floor_and_steady_lines_give_no_false_alarm(samples, spans, level):
    samples = np.convolve(samples, [1, 0.8], "same") + 3
    add_tone(samples, 0, len(samples), -0.2, 2)
    add_tone(samples, 50_000, 52_000, 0.45, 0.1)
    (found,) = spans(samples * level)
    assert np.allclose(found[:2], (50_000, 52_000), atol=200)
    assert found.low < 0.45 < found.high


def test_a_step_in_gain_gives_no_flood_of_bursts(spans):
    samples = noise((4 * BLOCK,), 10, np.random.default_rng(1))
    samples[2 * BLOCK :] *= 2
    add_tone(samples, BLOCK - 900, BLOCK + 900, 0.1)
    add_tone(samples, 3 * BLOCK + 5000, 3 * BLOCK + 7000, 0.1)
    assert np.allclose(
        ends(spans(samples)), [(BLOCK - 900, BLOCK + 900), (3 * BLOCK + 5000, 3 * BLOCK + 7000)], atol=40
    )


@pytest.mark.parametrize("second", [(20_000, 26_000), (22_000, 30_000), (25_000, 26_000)])
@pytest.mark.parametrize("amplitude", [1, 0.3])
def test_simultaneous_bursts_are_separate(samples, spans, second, amplitude):
    add_tone(samples, 20_000, 26_000, -0.1)
    add_tone(samples, *second, 0.15, amplitude)
    low, high = sorted(spans(samples), key=lambda span: span.low)
    assert low.low < -0.1 < low.high < high.low < 0.15 < high.high
    assert np.allclose(ends([low, high]), [(20_000, 26_000), second], atol=60)


@pytest.mark.parametrize("symbol", [16, 100, 1000])
@pytest.mark.parametrize("amplitude", [0.35, 10])
def test_both_tones_of_fsk_are_one_burst(samples, spans, symbol, amplitude):
    bits = np.random.default_rng(1).integers(0, 2, 12_000 // symbol).repeat(symbol)
    add_tone(samples, 30_000, 42_000, 0.3 * bits - 0.15, amplitude)
    (found,) = spans(samples)
    assert np.allclose(found[:2], (30_000, 42_000), atol=60)
    assert found.low < -0.15 < 0.15 < found.high


@pytest.mark.parametrize("pulse", [40, 130, 500])
@pytest.mark.parametrize("amplitude", [1, 30])
def test_on_off_keyed_packets_stay_whole(samples, spans, pulse, amplitude):
    offsets = np.cumsum(np.random.default_rng(1).choice([3, 6], 20)) * pulse
    for start in (*(10_000 + offsets), *(110_000 + offsets)):
        add_tone(samples, start, start + pulse, 0.2, amplitude * np.exp(1j * start))
    wanted = [(at + offsets[0], at + offsets[-1] + pulse) for at in (10_000, 110_000)]
    assert np.allclose(ends(spans(samples)), wanted, atol=60)


@pytest.mark.parametrize("amplitude", [0.32, 5])
def test_close_modulated_pulses_stay_apart_unless_a_gap_is_given(samples, spans, amplitude):
    rng = np.random.default_rng(2)
    starts = 3000 + 1500 * np.arange(120)
    for index, start in enumerate(starts):
        pulse = EMITTERS[3 + index // 20].pulse(rng)
        samples[start : start + len(pulse)] += amplitude * pulse
    assert np.allclose(ends(spans(samples))[:, 0], starts, atol=80)
    assert len(spans(samples, gap_s=0.001)) <= 2


def test_no_burst_crosses_a_retune(samples, spans):
    add_tone(samples, 98_000, 102_000, 0.1)
    captures = [{"sample_start": 0, "frequency": 1e8}, {"sample_start": 100_000, "frequency": 2e8}]
    before, after = spans(samples, captures)
    assert before.stop <= 100_000 <= after.start


def test_a_continuous_signal_is_windowed_beside_the_bursts(samples, spans):
    bits = np.random.default_rng(3).choice([-2, 2], len(samples) // 20).repeat(20)
    add_tone(samples, 0, len(samples), -0.25, bits)
    add_tone(samples, 60_000, 63_000, 0.3)
    found = spans(samples, window_s=0.05)
    assert [span[:2] for span in found if span.low < -0.25 < span.high] == [
        (at, at + 50_000) for at in range(0, 200_000, 50_000)
    ]
    assert len(found) == 5


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("danfoss_cfr_dfile001.cu8", 1),
        ("fineoffset_gfile001.cu8", 1),
        ("fsk.complex", 1),
        ("ask.complex", 1),
        ("esaver.complex16s", 3),
    ],
)
def test_real_packets_are_found_whole(real_data, name, count):
    assert len(cut(real_data / "iq" / name)) == count
