"""k-means and Gaussian mixtures. Both are fitted on a sample of a large set, and then place every item."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import numpy as np

from sigsift.clusters.base import Clustering, Space
from sigsift.clusters.choose_k import candidates, elbow
from sigsift.clusters.sampling import thinned
from sigsift.features.reduce import principal_components
from sigsift.methods import Param
from sigsift.progress import Context

if TYPE_CHECKING:
    from sklearn import mixture

Count = Annotated[int, Param("Number of clusters; 0 chooses it.", 0, 500)]

_FIT_SAMPLE = 50_000
_CHOICE_SAMPLE = 2000
_MIXTURE_DIMENSIONS = 20


@dataclass(frozen=True)
class KMeans:
    """Round clusters of similar spread. Their number is chosen at the elbow of the cost."""

    uses_map: ClassVar[bool] = False
    k: Count = 0

    def cluster(self, space: Space, context: Context) -> Clustering:
        k = self.k or elbow(space.vectors, seed=context.seed).suggested
        return Clustering(k_means(space.vectors, k, context.seed))


@dataclass(frozen=True)
class GaussianMixture:
    """Elliptical clusters. Their number is chosen by the Bayesian information criterion."""

    uses_map: ClassVar[bool] = False
    k: Count = 0
    covariance: Annotated[
        Literal["full", "diag", "tied", "spherical"], Param("The form of each cluster's covariance.")
    ] = "full"

    def cluster(self, space: Space, context: Context) -> Clustering:
        vectors = principal_components(space.vectors, _MIXTURE_DIMENSIONS).astype(np.float64)
        points = thinned(vectors, _FIT_SAMPLE, context.seed)
        if not np.ptp(points, axis=0).any():
            return Clustering(np.zeros(len(vectors), np.int64))
        k = min(self.k, len(np.unique(points, axis=0)))
        if not k:
            few = thinned(points, _CHOICE_SAMPLE, context.seed)
            k = min(candidates(few), key=lambda k: self._fit(few, k, 1, context).bic(few))
        return Clustering(self._fit(points, k, 3, context).predict(vectors))

    def _fit(self, points: np.ndarray, k: int, starts: int, context: Context) -> "mixture.GaussianMixture":
        from sklearn import mixture

        context.progress.step("Clustering")
        return mixture.GaussianMixture(
            k,
            covariance_type=self.covariance,
            reg_covar=1e-3 * points.var(axis=0).mean() + 1e-30,
            max_iter=500,
            n_init=starts,
            random_state=context.seed,
        ).fit(points)


def k_means(vectors: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Labels for `k` clusters, or for as many as there are distinct rows."""
    from sklearn import cluster

    points = thinned(vectors, _FIT_SAMPLE, seed).astype(np.float32)
    model = cluster.KMeans(min(k, len(np.unique(points, axis=0))), n_init=5, random_state=seed)
    return model.fit(points).predict(np.asarray(vectors, np.float32))
