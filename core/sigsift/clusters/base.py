"""What every clusterer is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

import numpy as np

from sigsift.features.graph import Graph, neighbour_graph
from sigsift.progress import Context


@dataclass(frozen=True)
class Space:
    """The items as the earlier stages left them."""

    vectors: np.ndarray
    graph: Graph
    xy: np.ndarray | None = None
    """The map, for clusterers whose `uses_map` is true."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The feature method's extras."""

    @classmethod
    def of(cls, vectors: np.ndarray) -> "Space":
        return cls(vectors, neighbour_graph(vectors))


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray
    """An integer for each item; -1 is noise."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Arrays that show how the result came about."""


class Clusterer(Protocol):
    """A dataclass of parameters. It copes with any number of items from one, and with duplicates."""

    uses_map: ClassVar[bool]

    def cluster(self, space: Space, context: Context) -> Clustering: ...
