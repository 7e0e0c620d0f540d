import threading

import numpy as np
import pytest
import torch

from sigsift.errors import SigSiftError
from sigsift.features import batches
from sigsift.features.batches import ahead, in_batches
from sigsift.features.devices import seeded
from sigsift.features.training import Plan, train
from sigsift.identify.pulse_network import taught
from sigsift.progress import Context

X = np.random.default_rng(0).normal(size=(50, 3)).astype(np.float32)


class Cramped(torch.nn.Linear):
    """Runs out of memory above `room` items."""

    def __init__(self, room):
        with seeded(0):
            super().__init__(3, 1)
        self.room = room

    def forward(self, rows):
        if len(rows) > self.room:
            raise torch.OutOfMemoryError
        return super().forward(rows)


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(batches, "_is_gpu", lambda device: True)


def trained(room):
    model = Cramped(room)
    history = train(
        model,
        [torch.optim.SGD(model.parameters(), 0.1)],
        lambda batch: (model(batch.inputs[0]) - batch.inputs[1]).square().mean(),
        len(X),
        Plan(3, 25, mixed=False, additive=True),
        Context(),
        prepare=lambda batch: (X[batch.rows], batch.rng.random((len(batch.rows), 1), np.float32)),
    )
    return model.weight.detach().numpy(), history


@pytest.mark.parametrize("room", [1, 5])
def test_inference_cuts_batches_until_they_fit(room, as_on_a_gpu):
    expected = Cramped(50)(torch.tensor(X)).detach()
    torch.testing.assert_close(in_batches(Cramped(room), X, 16), expected)


@pytest.mark.parametrize(("room", "parts"), [(13, 2), (3, 16)])
def test_a_batch_taken_in_parts_trains_as_the_whole_would(room, parts, as_on_a_gpu):
    (whole, expected), (weights, history) = trained(25), trained(room)
    assert (history.batch, history.parts) == (25, parts)
    assert weights == pytest.approx(whole, abs=1e-6)
    assert history.curve[-1] == pytest.approx(expected.curve[-1])


def test_a_network_that_never_fits_is_explained():
    with pytest.raises(SigSiftError, match="does not fit"):
        in_batches(Cramped(0), X, 16)
    with pytest.raises(SigSiftError, match="does not fit"):
        trained(1)


def test_the_next_batch_and_no_more_is_prepared_while_one_is_used(as_on_a_gpu):
    begun = [threading.Event() for _ in range(3)]
    prepared = ahead(threading.Event.set, begun, torch.device("cpu"))
    next(prepared)
    assert begun[1].wait(300) and not begun[2].is_set()
    assert len(list(prepared)) == 2


def test_preparing_ahead_changes_no_weight(request):
    windows = np.exp(1j * np.arange(256) * X[:, :1]).astype(np.complex64) + X[:, 1:2]

    def weights():
        return taught({}, windows, np.arange(50) % 2, 10, 20 * 130, Context())["head.weight"]

    in_turn = weights()
    request.getfixturevalue("as_on_a_gpu")
    np.testing.assert_array_equal(weights(), in_turn)
