"""What every feature method provides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from sigsift.progress import Context
from sigsift.signals import Kind


@dataclass(frozen=True)
class FeatureSet:
    vectors: np.ndarray
    """Finite float32 (items, features), scaled so that Euclidean distance means unlikeness."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Arrays for later stages and for display. A table gives `columns` (items, chosen columns) in their
    own units, `column_names`, and `column_periods` (a full turn for an angle, else 0)."""


@dataclass(frozen=True)
class Features:
    """Items to vectors in three steps. The first two are cached, so new files cost only their own work."""

    kinds: ClassVar[tuple[Kind, ...]] = ()
    on_pictures: ClassVar[bool] = False
    """Whether `describe` takes the item's prepared picture (rows, columns) rather than its signal."""
    version: ClassVar[int] = 1
    """Raised whenever the results change, which retires what is cached."""

    def describe(self, signal: Any) -> np.ndarray:
        """One item as an array, of the same shape for all. Runs in the reading processes: NumPy and SciPy."""
        raise NotImplementedError

    def embed(self, described: np.ndarray, context: Context) -> np.ndarray:
        """A stack of descriptions to a row each, whatever the other items are. Networks run here."""
        return described

    def combine(self, rows: Any, context: Context) -> FeatureSet:
        """All the rows (for tables, the `Table`) to vectors: scaling, reduction or training. Any n >= 1."""
        raise NotImplementedError

    def describing_values(self) -> Mapping[str, Any] | None:
        """The parameters that `describe` and `embed` depend on; None for all of them."""
        return None


class Unavailable(Exception):
    """A network's weights cannot be had, and why."""
