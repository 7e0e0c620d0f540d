import numpy as np

from sigsift.progress import Context
from sigsift.simulate.solar import BURSTS, solar_spectrogram, write_solar
from sigsift.views.spectrogram import SpectrogramViewer
from tests.readers.spectra_files import read_span


def test_files_are_e_callisto_and_say_that_they_are_simulated(tmp_path):
    truths = write_solar(tmp_path, Context(seed=3), 8)
    assert sorted(truth.label for truth in truths) == sorted([*BURSTS] * 2)
    recording, signal = read_span(tmp_path / truths[5].file)
    assert (recording.format, recording.facts["telescope"]) == ("e-callisto", "simulated")
    planted = solar_spectrogram(np.random.default_rng([3, 5, 1]), truths[5].label)
    np.testing.assert_array_equal(signal.power, planted.power)


def test_classes_drift_and_fill_the_picture_as_real_bursts_do():
    def typical(label, quantity):
        signals = (
            solar_spectrogram(np.random.default_rng(seed), label, strength_db=10) for seed in range(12)
        )
        found = [SpectrogramViewer().views(signal).quantities for signal in signals]
        return np.median([each[quantity] for each in found if quantity in each])

    assert typical("type III", "drift_mhz_per_s") < -3 < -1 < typical("type II", "drift_mhz_per_s") < -0.03
    assert typical("other", "occupancy") < typical("type III", "occupancy") < typical("type IV", "occupancy")
