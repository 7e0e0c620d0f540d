"""t-SNE on the shared graph. A large set starts from the map of a sample, and so needs few steps."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from sigsift.features.graph import FEW_NEIGHBOURS, MANY, NEIGHBOURS, Graph, neighbour_graph
from sigsift.maps.pca import flatten
from sigsift.maps.placing import placed
from sigsift.methods import Param
from sigsift.progress import Context

if TYPE_CHECKING:
    from openTSNE.affinity import Affinities

_TREE_UP_TO = 1500
"""Barnes-Hut is quicker for few items, and interpolation on a grid for more."""
_SAMPLE, _ONE_IN = 5000, 20
"""A large set's sample has this many items, or one in so many if that is more."""
_STEPS_AT_ONCE = 50
"""Between reports of progress, each of which costs a step and a half."""


class Style(NamedTuple):
    links: int
    """The neighbours that pull on each item."""
    perplexity: float
    exaggeration: float
    """It opens gaps between groups, where thumbnails fit, at some cost to their inner order."""


_FEW, _SOME, _MANY = Style(NEIGHBOURS, 20, 1.5), Style(25, 9, 1.15), Style(10, 7, 2)


class Phase(NamedTuple):
    steps: int
    exaggeration: float
    momentum: float = 0.8


@dataclass(frozen=True)
class Tsne:
    """t-SNE: keeps neighbours together and spreads groups evenly."""

    perplexity: Annotated[
        float | None,
        Param("About how many neighbours each item keeps near; by default fewer for more items", 2, 30),
    ] = None
    iterations: Annotated[
        int, Param("Steps of optimisation; a large set takes most of them on a sample", 50, 5000)
    ] = 300

    def map(self, vectors: np.ndarray, graph: Graph, context: Context) -> np.ndarray:
        rng, n = np.random.default_rng(context.seed), len(vectors)
        style = _FEW if n <= _SAMPLE else _SOME if n <= MANY else _MANY
        links = min(NEIGHBOURS, int(3 * self.perplexity)) if self.perplexity else style.links
        graph = graph.widened(links, vectors, context.seed) if self.perplexity else graph
        if n <= MANY:
            start = flatten(vectors).astype(np.float64)
            start = (start - start.mean(axis=0)) / (start[:, 0].std() or 1.0)
            start = 1e-4 * (start + rng.normal(0, 0.01, start.shape))
            early = self.iterations // 4
            phases = [Phase(early, 12), Phase(self.iterations - early, style.exaggeration)]
        else:
            rows = np.sort(rng.choice(n, max(_SAMPLE, n // _ONE_IN), replace=False))
            sample, quick = vectors[rows], Tsne(iterations=max(50, self.iterations * 2 // 3))
            rough = quick.map(sample, neighbour_graph(sample, FEW_NEIGHBOURS, context.seed), context)
            start = placed(vectors, graph, rows, rough) + rng.normal(0, 0.05, (n, 2))
            phases = [Phase(self.iterations // 15, style.exaggeration, momentum=0.6)]
        affinities = _affinities(graph, links, self.perplexity or style.perplexity)
        return _optimised(start, affinities, phases, context)


def _affinities(graph: Graph, links: int, perplexity: float) -> Affinities:
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    indices, distances = graph.indices[:, :links], graph.distances[:, :links]
    neighbours = PrecomputedNeighbors(indices, distances / np.float64(np.median(distances[:, -1]) or 1.0))
    perplexity = min(perplexity, 0.7 * indices.shape[1])
    return PerplexityBasedNN(knn_index=neighbours, perplexity=perplexity, n_jobs=-1)


def _optimised(
    start: np.ndarray, affinities: Affinities, phases: list[Phase], context: Context
) -> np.ndarray:
    from openTSNE import TSNEEmbedding

    few = len(start) <= _TREE_UP_TO
    embedding = TSNEEmbedding(
        start,
        affinities,
        negative_gradient_method="bh" if few else "fft",
        min_num_intervals=20,
        ints_in_interval=2,
        n_jobs=1 if few else -1,
        random_state=context.seed,
    )
    done, total = 0, sum(phase.steps for phase in phases)
    for steps, exaggeration, momentum in phases:
        for first in range(0, steps, _STEPS_AT_ONCE):
            context.progress.step("Drawing the map", done + first, total)
            embedding.optimize(
                min(_STEPS_AT_ONCE, steps - first), exaggeration=exaggeration, momentum=momentum, inplace=True
            )
        done += steps
    return np.array(embedding)
