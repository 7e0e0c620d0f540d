"""SpectralNet in scikit-learn's style. Importing this module imports torch and scikit-learn."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sigsift.clusters import spectralnet_fitting
from sigsift.clusters.base import Space
from sigsift.clusters.spectralnet import SpectralNet
from sigsift.features.graph import neighbour_graph
from sigsift.methods import build
from sigsift.progress import Context


class SpectralNetClustering(ClusterMixin, TransformerMixin, BaseEstimator):
    """Takes (items, features). The parameters are those of `SpectralNet`.

    Fitting sets `labels_` and `losses_`. `predict` and `transform` place new items without training again.
    """

    def __init__(
        self,
        k: int = SpectralNet.k,
        *,
        choose: str = SpectralNet.choose,
        neighbours: int = SpectralNet.neighbours,
        width: float | None = None,
        siamese: bool = SpectralNet.siamese,
        steps: int = SpectralNet.steps,
        batch: int = SpectralNet.batch,
        random_state: int = 0,
    ) -> None:
        self.k, self.choose = k, choose
        self.neighbours, self.width, self.siamese = neighbours, width, siamese
        self.steps, self.batch, self.random_state = steps, batch, random_state

    def fit(self, X: ArrayLike, y: None = None) -> "SpectralNetClustering":
        values = self.get_params()
        context = Context(values.pop("random_state"))
        settings, points = build(SpectralNet, values), validate_data(self, X, dtype=np.float64)
        space = Space(points, neighbour_graph(points, SpectralNet.neighbours, context.seed))
        self.model_ = spectralnet_fitting.fit(settings, space, context)
        self.labels_, self.losses_ = self.model_.labels(self.model_.outputs(points)), self.model_.losses
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The network's outputs (items, k). Over the fitted items they are orthonormal: Y'Y / items = I."""
        check_is_fitted(self)
        return self.model_.outputs(validate_data(self, X, dtype=np.float64, reset=False))

    def predict(self, X: ArrayLike) -> np.ndarray:
        outputs = self.transform(X)
        return self.model_.labels(outputs)
