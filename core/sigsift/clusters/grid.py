"""Adaptive grid clustering (Li and Liang, 2017): regions of a density terrain, in one to four dimensions."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from sigsift.clusters import grid_paper
from sigsift.clusters.base import Clustering, Space
from sigsift.clusters.grid_cells import Axes, Cells, automatic_axes, too_fine
from sigsift.clusters.grid_floor import Floor, noise_floor
from sigsift.clusters.grid_picture import picture
from sigsift.clusters.grid_ridges import Crossings, merged
from sigsift.clusters.grid_terrain import Terrain
from sigsift.clusters.levels import by_size
from sigsift.clusters.timing import split_groups
from sigsift.errors import SigSiftError
from sigsift.methods import Param, build, values_of
from sigsift.progress import Context

MOST_DIMENSIONS = 4
K = 15
_SMALLEST = 5
_MAP_AXES = ["map x", "map y"]
_LONGEST_AXIS = 1_000_000


@dataclass
class AdaptiveGrid:
    """Clusters of any shape and density among noise. Also an estimator in scikit-learn's style."""

    uses_map: ClassVar[bool] = True
    on: Annotated[
        Literal["auto", "columns", "map"],
        Param("Cluster a table's columns or the 2-D map; auto takes the columns of a table."),
    ] = "auto"
    resolution: Annotated[
        str | None,
        Param("A cell's size along each axis, between commas, in the axes' units; empty chooses it."),
    ] = None
    rules: Annotated[
        Literal["default", "paper"],
        Param("The paper's noise floor and fixed merging ratio, or the mended ones."),
    ] = "default"
    neighbours: Annotated[
        int, Param("K, the points that measure density; 0 takes 15, or the paper's 5.", 0, 60)
    ] = 0
    min_cluster_size: Annotated[int, Param("Smaller regions are noise; 0 takes 5, or the paper's 1.", 0)] = 0
    timing: Annotated[
        bool, Param("Split each group of a table into pulse trains, by their repetition intervals.")
    ] = False

    def cluster(self, space: Space, context: Context) -> Clustering:
        points, names, scales, periods = self._coordinates(space)
        if self.on == "auto" and names == _MAP_AXES:
            context.progress.note(
                f"The grid lies on the 2-D map, as it takes up to {MOST_DIMENSIONS} columns."
            )
        labels, axes, floor = self._find(points, scales, periods)
        if self.timing:
            if "times" not in space.extras:
                raise SigSiftError("'timing' needs a table with times of arrival. Name that column 'toa'.")
            labels = by_size(split_groups(labels, space.extras["times"]))
        return Clustering(
            labels, picture(points, labels, axes, floor, self._k) | {"axis_names": np.array(names)}
        )

    def fit(self, points: ArrayLike, y: None = None, periods: ArrayLike = 0) -> "AdaptiveGrid":
        """Set `labels_` (-1 is noise) and `resolution_` for points (items, 1 to 4).

        `periods` has a full turn for each axis that wraps around, and 0 for the others.
        """
        points = np.asarray(points, np.float64)
        if points.ndim != 2 or not points.size or not np.isfinite(points).all():
            raise SigSiftError(f"Give finite points, shaped (items, axes). These are shaped {points.shape}.")
        if points.shape[1] > MOST_DIMENSIONS:
            raise SigSiftError(
                _too_many(f"{points.shape[1]} axes", "Choose four, or reduce them to a map first.")
            )
        ones = np.ones(points.shape[1])
        self.labels_, axes, _ = self._checked()._find(points, ones, ones * np.asarray(periods, float))
        self.resolution_ = axes.step
        return self

    def fit_predict(self, points: ArrayLike, y: None = None, periods: ArrayLike = 0) -> np.ndarray:
        return self.fit(points, periods=periods).labels_

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return values_of(self)

    def set_params(self, **values: Any) -> "AdaptiveGrid":
        vars(self).update(values_of(build(type(self), self.get_params() | values)))
        return self

    def _checked(self) -> "AdaptiveGrid":
        return build(type(self), self.get_params())

    @property
    def _k(self) -> int:
        return self.neighbours or (grid_paper.K if self.rules == "paper" else K)

    def _coordinates(self, space: Space) -> tuple[np.ndarray, list[str], np.ndarray, np.ndarray]:
        """The points, and each axis's name, scale and period."""
        extras, width = space.extras, space.vectors.shape[1]
        if self.on != "map" and "columns" in extras:
            names = [str(name) for name in extras["column_names"]]
            if len(names) > MOST_DIMENSIONS:
                advice = (
                    "Choose up to four (--set columns=A,B,C), or cluster the map (--set clusters.on=map)."
                )
                raise SigSiftError(_too_many(f"{len(names)} columns", advice))
            return (
                np.asarray(extras["columns"], float),
                names,
                extras["column_scales"],
                extras["column_periods"],
            )
        on_map = self.on != "columns" and space.xy is not None
        if not on_map and width > MOST_DIMENSIONS:
            raise SigSiftError(
                _too_many(f"{width} features", "Cluster the map instead (--set clusters.on=map).")
            )
        points = np.asarray(space.xy if on_map else space.vectors, float)
        names = _MAP_AXES if on_map else [f"feature {at + 1}" for at in range(width)]
        return points, names, np.ones(len(names)), np.zeros(len(names))

    def _axes(self, points: np.ndarray, scales: np.ndarray, periods: np.ndarray) -> Axes:
        if not self.resolution:
            axes = automatic_axes(points, scales, periods)
            return grid_paper.full_axes(axes) if self.rules == "paper" else axes
        try:
            step = np.broadcast_to(np.array(self.resolution.strip("()[],").split(","), float), scales.shape)
        except ValueError:
            step = np.zeros(1)
        if not (np.isfinite(step) & (step > 0)).all():
            raise SigSiftError(
                f"'resolution' must be one size above 0, or {len(scales)} between commas; "
                f"got {self.resolution!r}."
            )
        axes = Axes.around(points, step, periods)
        if axes.extent.max() > _LONGEST_AXIS:
            raise too_fine(f"An axis would have {axes.extent.max():,.0f} cells", _LONGEST_AXIS)
        return axes

    def _find(
        self, points: np.ndarray, scales: np.ndarray, periods: np.ndarray
    ) -> tuple[np.ndarray, Axes, Floor]:
        axes = self._axes(points, scales, periods)
        if self.rules == "paper":
            labels, floor = grid_paper.paper_regions(points, axes, self._k)
        else:
            labels, floor = _regions(Terrain.of(Cells.of(points, axes), self._k))
        smallest = self.min_cluster_size or (1 if self.rules == "paper" else min(_SMALLEST, len(points) // 3))
        return by_size(np.where(np.bincount(labels + 1)[labels + 1] < smallest, -1, labels)), axes, floor


def _regions(terrain: Terrain) -> tuple[np.ndarray, Floor]:
    """Each point's region, or -1."""
    floor = noise_floor(terrain)
    basins = floor.above(terrain, terrain.basins())
    regions = terrain.evened(merged(Crossings.of(terrain, basins), basins))
    return floor.trimmed(terrain, regions)[terrain.cells.of_point], floor


def _too_many(what: str, advice: str) -> str:
    return f"Grid clustering works in 1 to {MOST_DIMENSIONS} dimensions, and was given {what}. {advice}"
