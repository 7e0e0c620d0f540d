"""SpectralNet's networks and their training (Shaham et al., 2018). Importing this module imports torch."""

import math

import numpy as np
import torch
from scipy import linalg, sparse
from torch import nn

from sigsift.features.devices import seeded
from sigsift.features.graph import Graph
from sigsift.features.training import Batch, Plan, train
from sigsift.progress import Context

_HIDDEN = 64
_LINKS = 2
"""How many of each item's links a batch draws."""
_NEAREST, _FALL = 4, 5.0
"""An item's weight on landmarks falls by e to this power from its nearest to its fourth nearest."""
_RIDGE = 1e-6
_BLOCK = 8192


class Network(nn.Module):
    """Closeness to landmarks, a hidden layer beside a direct path, and a layer that orthogonalises.

    Plain dense layers need thousands of steps to bend around a thin cluster. On landmarks a few dozen do.
    """

    landmarks: torch.Tensor
    orthogonaliser: torch.Tensor

    def __init__(self, landmarks: np.ndarray, outputs: int) -> None:
        super().__init__()
        count, dimensions = landmarks.shape
        self.register_buffer("landmarks", torch.tensor(landmarks, dtype=torch.float32))
        self.register_buffer("orthogonaliser", torch.eye(outputs))
        self.direct = nn.Parameter(torch.zeros(count, outputs))
        last = nn.Linear(_HIDDEN, outputs, bias=False)
        nn.init.zeros_(last.weight)
        self.hidden = nn.Sequential(nn.Linear(count + dimensions, _HIDDEN), nn.Tanh(), last)

    def inputs(self, points: torch.Tensor) -> torch.Tensor:
        """(items, landmarks + dimensions): weights that sum to 1, then the points. Not trained."""
        squares = torch.cdist(points, self.landmarks).square()
        nearest = squares.topk(min(_NEAREST, len(self.landmarks)), largest=False).values
        reach = (nearest[:, -1:] - nearest[:, :1]).clamp(min=1e-9)
        # The floor keeps out subnormal numbers, which are a hundred times slower to multiply.
        logits = (_FALL * (nearest[:, :1] - squares) / reach).clamp(min=-30)
        return torch.cat([logits.softmax(dim=1), points], dim=1)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """In training, the last layer is set from the batch's Cholesky factor, so that Y'Y / items = I."""
        raw = inputs[:, : len(self.direct)] @ self.direct + self.hidden(inputs)
        if not self.training:
            return raw @ self.orthogonaliser
        unit = torch.eye(raw.shape[1], dtype=torch.float64)
        gram = raw.double().T @ raw.double() / len(raw)
        factor = torch.linalg.cholesky(gram + _RIDGE * unit)
        weights = torch.linalg.solve_triangular(factor, unit, upper=False).T.float()
        self.orthogonaliser = weights.detach()
        return raw @ weights

    @torch.no_grad()
    def place(self, points: np.ndarray) -> np.ndarray:
        """float32 (items, outputs)."""
        blocks = torch.tensor(points, dtype=torch.float32).split(_BLOCK)
        return torch.cat([self(self.inputs(block)) for block in blocks]).numpy()


def fit_network(
    points: np.ndarray,
    landmarks: np.ndarray,
    affinity: sparse.csr_array,
    k: int,
    plan: Plan,
    context: Context,
) -> tuple[Network, np.ndarray]:
    """A network whose `k` outputs differ least between linked items, and its loss in each epoch."""
    with seeded(context.seed):
        network = Network(landmarks, k)
    inputs = network.inputs(torch.tensor(points, dtype=torch.float32))
    network.direct.data = _smoothest(inputs[:, : len(landmarks)].numpy(), affinity, k)
    first, links = affinity.indptr[:-1], np.diff(affinity.indptr)

    def step(batch: Batch) -> torch.Tensor:
        rows = batch.rows
        drawn = first[rows] + batch.rng.integers(links[rows], size=(_LINKS, len(rows)))
        outputs = network(inputs[np.concatenate([rows, *affinity.indices[drawn]])]).view(1 + _LINKS, -1, k)
        weights = torch.tensor(affinity.data[drawn] * links[rows], dtype=torch.float32)
        return (weights * (outputs[1:] - outputs[0]).square().sum(dim=2)).mean()

    curve = []
    if k > 1:
        optimiser = torch.optim.Adam(network.parameters(), 1e-3)
        curve = train(network, [optimiser], step, len(points), plan, context).curve
    with torch.no_grad():
        network.train()(inputs)
    return network.eval(), np.array([point["training"] for point in curve])


def _smoothest(weights: np.ndarray, affinity: sparse.csr_array, k: int) -> torch.Tensor:
    """(landmarks, k): the direct path that has the least loss on its own, from which training starts."""
    weights = sparse.csr_array(np.where(weights > 1e-6, weights, 0).astype(np.float64))
    rough = (weights.T @ (sparse.csgraph.laplacian(affinity) @ weights)).toarray()
    gram, ridge = (weights.T @ weights).toarray(), _RIDGE * np.eye(len(rough))
    # The ridge is far greater on the loss, so that a landmark which no item uses is not taken for smooth.
    vectors = linalg.eigh(rough + 100 * ridge, gram + ridge, subset_by_index=(0, k - 1))[1]
    return torch.tensor(vectors * math.sqrt(weights.shape[0]), dtype=torch.float32)


def siamese_embedding(points: np.ndarray, graph: Graph, plan: Plan, context: Context) -> np.ndarray:
    """Coordinates learnt so that an item's two nearest neighbours lie close, and random items 1 apart."""
    with seeded(context.seed):
        twin = nn.Sequential(
            nn.Linear(points.shape[1], 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 16)
        )
    inputs, nearest = torch.tensor(points, dtype=torch.float32), graph.indices[:, :2]

    def step(batch: Batch) -> torch.Tensor:
        rows, rng = batch.rows, batch.rng
        near = nearest[rows, rng.integers(nearest.shape[1], size=len(rows))]
        far = (rows + rng.integers(1, len(points), len(rows))) % len(points)
        own, alike, unlike = twin(inputs[np.concatenate([rows, near, far])]).chunk(3)
        apart = nn.functional.pairwise_distance(own, unlike)
        return ((own - alike).square().sum(dim=1) + (1 - apart).relu().square()).mean()

    train(twin, [torch.optim.Adam(twin.parameters(), 3e-3)], step, len(points), plan, context)
    return twin(inputs).detach().numpy()
