import numpy as np
import pytest

from sigsift.progress import Context
from sigsift.readers import opened
from sigsift.simulate.emitters import EMITTERS, SAMPLES, Emitter, pulses, write_emitters
from sigsift.views.iq import IQViewer


def test_the_snr_is_over_the_whole_band():
    stack, _ = pulses(50, 3, np.random.default_rng(0), [Emitter("tone", "lfm", 0.25, SAMPLES)], 0)
    power = np.abs(np.fft.fft(stack)) ** 2
    assert power[:, 256].sum() / (power.sum() - power[:, 256].sum()) == pytest.approx(2, rel=0.03)


def test_every_class_has_its_share_of_a_stack():
    stack, classes = pulses(4, 0, np.random.default_rng(0))
    assert (stack.shape, stack.dtype, np.bincount(classes).tolist()) == ((36, SAMPLES), np.complex64, [4] * 9)


def test_the_demo_hides_its_classes_and_every_pulse_is_detected(tmp_path):
    planted = write_emitters(tmp_path, Context(seed=4), count=180, snr_db=0)
    with opened(tmp_path / planted[0].file) as recording:
        assert not recording.items
        spans = [item.span for item, _ in IQViewer().cut(recording)]
    assert len(spans) == len(planted) == 180
    assert all(span.start < truth.position < span.stop for span, truth in zip(spans, planted, strict=True))
    intervals = {np.gcd.reduce(np.diff([t.position for t in planted if t.label == e.name])) for e in EMITTERS}
    assert len(intervals) == 9
