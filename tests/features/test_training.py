import numpy as np
import pytest
import torch

from sigsift.errors import Cancelled, SigSiftError
from sigsift.features.devices import seeded
from sigsift.features.training import Plan, train
from sigsift.features.weights import copy_weights, load_weights, save_weights
from sigsift.progress import Context, Progress

X = torch.tensor(np.random.default_rng(0).normal(size=(50, 3)), dtype=torch.float32)
Y = X @ torch.tensor([[1.0], [-2.0], [0.5]])


class Recorder(Progress):
    def __init__(self, cancel_at=None):
        self.steps, self.points, self.notes, self.cancel_at = 0, [], [], cancel_at

    def step(self, stage, done=0, total=0):
        self.steps += 1
        if self.steps == self.cancel_at:
            raise Cancelled("Stopped.")

    def curve(self, **values):
        self.points.append(values)

    def note(self, text):
        self.notes.append(text)


def regression():
    with seeded(0):
        model = torch.nn.Linear(3, 1)

    def step(batch):
        noisy = X[batch.rows] + 0.01 * torch.randn(len(batch.rows), 3)
        return (model(noisy) - Y[batch.rows]).square().mean()

    return model, [torch.optim.Adam(model.parameters(), 0.2)], step


def test_it_learns_and_draws_a_point_for_each_epoch():
    model, optimisers, step = regression()
    progress = Recorder()
    history = train(model, optimisers, step, 50, Plan(20, 16), Context(progress=progress))
    assert model.weight.detach().numpy()[0] == pytest.approx([1, -2, 0.5], abs=0.05)
    assert [point["epoch"] for point in progress.points] == list(range(1, 21))
    assert history.curve == progress.points and not model.training


def test_a_cancelled_training_resumes_to_the_same_weights(tmp_path):
    whole = regression()
    expected = train(*whole, 50, Plan(5, 16), Context())
    with pytest.raises(Cancelled):
        train(*regression(), 50, Plan(5, 16), Context(0, Recorder(cancel_at=11), tmp_path))
    resumed, progress = regression(), Recorder()
    train(*resumed, 50, Plan(5, 16), Context(0, progress, tmp_path))
    assert torch.equal(resumed[0].weight, whole[0].weight)
    assert progress.points == expected.curve and progress.steps == 10
    assert not list(tmp_path.iterdir())


def test_a_damaged_checkpoint_starts_afresh(tmp_path):
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut short")
    assert len(train(*regression(), 50, Plan(2), Context(folder=tmp_path)).curve) == 2


def test_early_stopping_keeps_the_best_weights():
    model, optimisers, step = regression()
    losses, seen = iter([3, 1, 2, 2, 0]), []

    def validate():
        seen.append(copy_weights(model))
        return next(losses)

    history = train(model, optimisers, step, 50, Plan(9, patience=2), Context(), validate)
    assert (len(history.curve), history.best_epoch) == (4, 2)
    assert torch.equal(model.weight, seen[1]["weight"])


def test_a_time_limit_ends_training_after_at_least_one_step():
    assert len(train(*regression(), 50, Plan(1000, 4, seconds=1e-9), Context()).curve) == 1


def test_batches_shrink_until_they_fit_and_no_item_is_lost():
    model, optimisers, step = regression()
    trained = []

    def limited(batch):
        if len(batch.rows) > 13:
            raise torch.OutOfMemoryError
        trained.extend(batch.rows)
        return step(batch)

    assert train(model, optimisers, limited, 50, Plan(1), Context()).batch == 12
    assert sorted(trained) == list(range(50))


def test_rival_networks_step_their_own_optimisers():
    model = torch.nn.ModuleDict({name: torch.nn.Linear(3, 1) for name in "ab"})
    a, b = (torch.optim.SGD(part.parameters(), 0.2) for part in model.values())

    def step(batch):
        return {
            "a": batch.update((model["a"](X) - Y).square().mean(), a),
            "b": batch.update((model["b"](X) + model["a"](X)).square().mean(), b),
        }

    last = train(model, [a, b], step, 50, Plan(60), Context()).curve[-1]
    assert last["a"] < 0.01 and last["b"] < 0.01


def test_divergence_is_reported():
    model, optimisers, step = regression()
    with pytest.raises(SigSiftError, match="diverged"):
        train(model, optimisers, lambda batch: step(batch) * np.nan, 50, Plan(1), Context())


def test_weights_load_only_into_their_own_network(tmp_path):
    saved, loaded = torch.nn.Linear(3, 1), torch.nn.Linear(3, 1)
    save_weights(saved, tmp_path / "w.safetensors")
    load_weights(loaded, tmp_path / "w.safetensors")
    assert torch.equal(saved.weight, loaded.weight)
    with pytest.raises(SigSiftError, match="another network"):
        load_weights(torch.nn.Linear(4, 1), tmp_path / "w.safetensors")
