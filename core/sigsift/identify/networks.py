"""Networks to and from a model's arrays. Importing this module imports torch."""

from collections.abc import Callable

import numpy as np
import torch

from sigsift.features.batches import in_batches
from sigsift.features.devices import fastest_device, seeded
from sigsift.features.weights import copy_weights
from sigsift.identify.learners import Weights

_BATCH = 64


def built(make: Callable[[], torch.nn.Module], weights: Weights, seed: int = 0) -> torch.nn.Module:
    """On the fastest device, with these `weights` or, if there are none, random ones."""
    with seeded(seed):
        network = make()
    if weights:
        state = network.state_dict()
        network.load_state_dict({k: torch.tensor(weights[k]).reshape(state[k].shape) for k in state})
    return network.to(fastest_device())


def arrays_of(network: torch.nn.Module) -> Weights:
    return {name: tensor.numpy() for name, tensor in copy_weights(network).items()}


def run_network(network: torch.nn.Module, inputs: np.ndarray) -> np.ndarray:
    return in_batches(network.eval(), inputs, _BATCH).numpy()
