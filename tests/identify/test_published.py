import numpy as np
import pytest
import torch

from sigsift.identify.learners import Examples
from sigsift.identify.published import EmitterCnn, SolarCnn
from sigsift.identify.scoring import held_out_folds
from sigsift.identify.windows import Windows
from sigsift.progress import Context
from sigsift.signals import IQ
from sigsift.simulate.emitters import EMITTERS, pulses


def convolutions(network):
    return [layer for layer in network.modules() if isinstance(layer, torch.nn.Conv1d | torch.nn.Conv2d)]


def test_the_emitter_network_learns_two_classes_and_represents_them_by_50_features():
    stack, codes = pulses(60, 10, np.random.default_rng(0), [EMITTERS[0], EMITTERS[3]])
    rows, learner = np.stack([Windows().describe(IQ(row)) for row in stack]), EmitterCnn(epochs=12)
    fitted = learner.fit(Examples(rows, codes, held_out_folds(codes, 0 * codes)), Context())
    verdicts = learner.judge(fitted.weights, rows[fitted.held])
    assert verdicts.named.tolist() == fitted.named.tolist() == codes[fitted.held].tolist()
    assert learner.represent(verdicts, Context()).shape == (24, 50)
    assert [layer.out_channels for layer in convolutions(learner.network((2048,), 2))] == [8, 16, 32, 64]


@pytest.mark.parametrize("shape", [(120, 120), (150, 300)])
@pytest.mark.parametrize("blocks", [4, 5, 6])
def test_solar_blocks_are_unpadded_unless_there_are_six(shape, blocks):
    network = SolarCnn(blocks=blocks).network(shape, 3)
    assert network(torch.zeros(1, *shape)).shape == (1, 3 + 128)
    assert [layer.out_channels for layer in convolutions(network)] == [32, 32, 64, 64, 128, 128][:blocks]
    assert any(layer.padding[0] for layer in convolutions(network)) == (blocks == 6)


@pytest.mark.parametrize("flips", [False, True])
def test_augmentation_reverses_a_drift_only_if_flips_are_asked_for(flips):
    plates = np.tile(200 * np.eye(8, dtype=np.uint8), (20, 1, 1))
    varied = SolarCnn(flips=flips).augmented(plates, np.random.default_rng(0))
    assert len(np.unique(varied.max(axis=(1, 2)))) > 1
    assert (varied[:, 0, -1] > varied[:, 0, 0]).any() == flips
