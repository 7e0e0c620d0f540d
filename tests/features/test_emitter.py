from dataclasses import replace

import numpy as np
import pytest

from sigsift.features.emitter import EmitterDescriptors
from sigsift.features.graph import neighbour_graph
from sigsift.progress import Context
from sigsift.signals import IQ
from sigsift.simulate.emitters import EMITTERS, Emitter, pulses


def vectors_of(signals, **settings):
    method = EmitterDescriptors(**settings)
    return method.combine(np.stack([method.describe(signal) for signal in signals]), Context()).vectors


def agreement(emitters, snr_db, **settings):
    """The share of each pulse's ten nearest that come from its own emitter."""
    stack, classes = pulses(25, snr_db, np.random.default_rng(0), emitters)
    graph = neighbour_graph(vectors_of(map(IQ, stack), **settings), 10)
    return np.mean(classes[graph.indices] == classes[:, None])


def test_nine_emitters_are_apart_below_the_noise():
    assert agreement(EMITTERS, -4) > 0.98


def test_symbol_rates_are_apart_whatever_the_data():
    assert agreement([Emitter("", "psk", 0.1, 960, code="?" * bits) for bits in (24, 40, 64)], 0) > 0.95


def test_the_carrier_parts_twins_unless_it_has_no_weight():
    twins = [EMITTERS[6], replace(EMITTERS[6], carrier=0.15)]
    assert agreement(twins, 0) > 0.98
    assert agreement(twins, 0, carrier_weight=0) < 0.65


def test_phase_start_gain_and_carrier_error_count_for_little():
    rng = np.random.default_rng(0)
    signals = [
        IQ(gain * np.pad(EMITTERS[index].pulse(rng), (start, 200 - start)))
        for index, start, gain in ((6, 10, 1e-4), (6, 180, 300), (7, 10, 1e-4))
    ]
    first, same, other = vectors_of(signals)
    assert np.linalg.norm(first - same) < 0.1 * np.linalg.norm(first - other)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_few_duplicates_give_finite_vectors(count):
    vectors = vectors_of([IQ(np.ones(50, np.complex64), 1e6, 2.4e9)] * count)
    assert len(vectors) == count
    assert np.isfinite(vectors).all()
