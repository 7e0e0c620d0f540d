"""What a person sees of an item, and what each kind of item provides."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from sigsift.signals import Facts, Item, Recording, Span


@dataclass(frozen=True)
class Axis:
    """A title with its unit, such as "Frequency (MHz)", and the coordinate of each cell's centre."""

    title: str
    values: np.ndarray

    def resampled(self, cells: int) -> "Axis":
        """The same extent in another number of cells."""
        centres = (np.arange(cells) + 0.5) * len(self.values) / cells - 0.5
        return Axis(self.title, np.interp(centres, np.arange(len(self.values)), self.values))


@dataclass(frozen=True)
class Picture:
    """A plane of values (len(y), len(x)). Row 0 is drawn at the bottom."""

    name: str
    values: np.ndarray
    x: Axis
    y: Axis
    unit: str = ""
    limits: tuple[float, float] | None = None
    """The ends of the colour scale; by default the bulk of the values."""
    box: tuple[float, float, float, float] | None = None
    """x0, x1, y0, y1 of an outline that marks the item within its surroundings."""


@dataclass(frozen=True)
class Curve:
    name: str
    values: np.ndarray
    x: Axis
    unit: str = ""


@dataclass(frozen=True)
class Views:
    pictures: tuple[Picture, ...]
    curves: tuple[Curve, ...]
    quantities: Facts = field(default_factory=dict)
    """Measured numbers, named with their units. They become metadata, and describe clusters."""


@dataclass(frozen=True)
class Viewer:
    """Cuts one kind of recording into items and shows them. Its fields are the cutting settings."""

    pictures: ClassVar[tuple[str, ...]] = ()
    curves: ClassVar[tuple[str, ...]] = ()
    """The names, in order, of what `views` gives. These are kept small for every item."""
    telling: ClassVar[int] = 0
    """Which of `pictures` best tells one sort of item from another."""

    def cut(self, recording: Recording) -> Iterator[tuple[Item, Any]]:
        """Each item with its signal, one at a time."""
        for item in recording.items:
            yield item, self.load(recording, item.span)

    def load(self, recording: Recording, span: Span) -> Any:
        """The same signal that `cut` gave for this span."""
        return recording.read(span)

    def views(self, signal: Any) -> Views:
        """The pictures and curves named above, and the measured quantities. Runs for every item."""
        raise NotImplementedError

    def detail(self, recording: Recording, span: Span) -> Views:
        """Everything worth seeing of one item: `views` and more. Runs when a person asks."""
        return self.views(self.load(recording, span))

    def plane(self, signal: Any) -> np.ndarray:
        """The picture that vision networks and preparation steps start from, with row 0 at the top."""
        return self.views(signal).pictures[0].values[::-1]
