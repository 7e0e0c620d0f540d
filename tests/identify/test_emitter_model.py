import numpy as np
import pytest
from scipy.signal import resample_poly

from sigsift.identify.emitter import EmitterModel
from sigsift.identify.learners import Examples
from sigsift.identify.scoring import held_out_folds
from sigsift.identify.templates import learn_templates
from sigsift.identify.windows import Windows, as_windows, snr_of, turning
from sigsift.progress import Context
from sigsift.signals import IQ
from sigsift.simulate.emitters import EMITTERS, Emitter, noise, pulses
from sigsift.views.channel import isolate

KNOWN = [EMITTERS[at] for at in (0, 3, 6, 7)]
RANDOM_DATA = [
    Emitter("slow", "fsk", 0.1, 800, 0.05, "?" * 16),
    Emitter("fast", "psk", 0.1, 800, code="?" * 40),
]


def rows_of(stack):
    return np.stack([Windows().describe(IQ(row)) for row in stack])


def drawn(per_class, snr_db, emitters, seed=1):
    stack, codes = pulses(per_class, snr_db, np.random.default_rng(seed), emitters)
    return rows_of(stack), codes


def fitted(rows, codes, draws=4000):
    return EmitterModel(draws).fit(Examples(rows, codes, held_out_folds(codes, 0 * codes)), Context())


@pytest.fixture(scope="module")
def weights():
    return fitted(*drawn(10, 10, KNOWN, seed=0)).weights


@pytest.mark.parametrize("snr_db", [30, -10])
def test_ten_pulses_a_class_identify_others_at_any_snr(weights, snr_db):
    rows, codes = drawn(8, snr_db, KNOWN)
    assert EmitterModel().judge(weights, rows).named.tolist() == codes.tolist()


def test_a_sibling_of_a_known_class_is_unknown_and_so_is_noise(weights):
    siblings = drawn(4, 0, [EMITTERS[at] for at in (1, 4, 8)])[0]
    empty = rows_of([*noise((6, 1024), 0, np.random.default_rng(0)), np.zeros(1024, np.complex64)])
    assert EmitterModel().judge(weights, np.concatenate([siblings, empty])).unknown.all()


def test_another_rate_and_tuning_are_adapted_to(weights):
    stack, codes = pulses(3, 0, np.random.default_rng(2), KNOWN)
    faster = [(resample_poly(row, 2, 1) * turning(-0.1, 2048)).astype(np.complex64) for row in stack]
    windows = Windows(1024, 1e6, 100e6)
    rows = np.stack(
        [
            windows.describe(IQ(row + noise((2048,), -3, np.random.default_rng(0)), 2e6, 100.2e6))
            for row in faster
        ]
    )
    assert EmitterModel().judge(weights, rows).named.tolist() == codes.tolist()


def test_a_window_has_the_same_snr_however_its_item_was_cut():
    pulse = EMITTERS[0].pulse(np.random.default_rng(0)) + noise((800,), 0, np.random.default_rng(0))
    cuts = [
        Windows().describe(burst) for burst in (isolate(IQ(pulse)), isolate(IQ(1e-4 * pulse), -0.3, -0.2))
    ]
    assert snr_of(as_windows(np.stack(cuts))) == pytest.approx([800 / 1024] * 2, rel=0.3)


def test_only_classes_that_repeat_get_templates_and_a_label_may_cover_two_waveforms():
    rows, codes = drawn(8, 10, [*KNOWN[:2], *RANDOM_DATA])
    assert learn_templates(as_windows(rows), np.maximum(codes - 1, 0)).codes.tolist() == [0, 0]


def test_the_network_names_random_data_beside_a_repeating_class_and_classes_of_one_or_two():
    table = [*RANDOM_DATA, EMITTERS[0], EMITTERS[6]]
    rows, codes = drawn(10, 10, table)
    kept = np.concatenate(
        [np.flatnonzero(codes == code)[:count] for code, count in enumerate((10, 10, 2, 1))]
    )
    weights = fitted(rows[kept], codes[kept]).weights
    rows, codes = drawn(8, 0, [*table, Emitter("new", "fsk", 0.1, 500, 0.15, "?" * 40)], seed=2)
    right = EmitterModel().judge(weights, rows).named == np.where(codes == 4, -1, codes)
    assert right.mean() >= 0.9
