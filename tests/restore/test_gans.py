import numpy as np
import pytest
import torch

from sigsift.progress import Context
from sigsift.restore import gans
from sigsift.restore.designs import Design
from sigsift.restore.layers import SelfAttention, patch_discriminator


def test_fused_attention_is_the_softmax_over_all_places():
    torch.manual_seed(0)
    layer, x = SelfAttention(16), torch.randn(2, 16, 4, 5)
    assert torch.equal(layer(x), x)
    torch.nn.init.ones_(layer.gain)
    query, key, value = layer.query_key_value(x).flatten(2).chunk(3, dim=1)
    mixed = value @ (query.mT @ key / 8**0.5).softmax(-1).mT
    torch.testing.assert_close(layer(x), x + layer.output(mixed.unflatten(2, (4, 5))))


def test_the_papers_discriminator_sees_patches():
    assert patch_discriminator(1, 4, 3)(torch.zeros(1, 1, 256, 256)).shape == (1, 1, 30, 30)


@pytest.mark.parametrize(
    "design", [Design("sacgan", "paper", 1), Design("cyclegan", epochs=1), Design("pix2pix", epochs=1)]
)
def test_a_step_moves_the_biases_from_zero(design):
    images = gans.as_tensor(
        np.random.default_rng(0).random((2, 64, 64))[:, :32, : 32 if design.size == "paper" else 64]
    )
    pair = images[:1], images[1:]
    network, history = gans.fit(design, pair, pair, Context())
    assert set(history.curve[0]) == {"epoch", "generator", "discriminator", "validation"}
    assert list(network.parameters())[-1].abs().sum() > 0
    assert design.uses_pairs == (design.size == "laptop")
