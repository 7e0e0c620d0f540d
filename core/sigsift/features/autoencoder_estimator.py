"""The autoencoders in scikit-learn's style. Importing this module imports torch and scikit-learn."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sigsift.errors import SigSiftError
from sigsift.features import autoencoder_training as training
from sigsift.features.autoencoder import Autoencoder
from sigsift.methods import build
from sigsift.progress import Context


class AutoencoderTransformer(TransformerMixin, BaseEstimator):
    """Takes (items, rows, columns) pictures, or a list of pictures or signals such as `Fold`s.

    The parameters are those of `Autoencoder`. Fitting sets `losses_`: (epochs, 2), training and validation.
    """

    def __init__(
        self,
        network: str = Autoencoder.network,
        *,
        views: str = Autoencoder.views,
        epochs: int | None = None,
        batch: int | None = None,
        rate: float | None = None,
        patience: int = Autoencoder.patience,
        encoder: str | Path | None = None,
        random_state: int = 0,
    ) -> None:
        self.network, self.views, self.encoder = network, views, encoder
        self.epochs, self.batch, self.rate, self.patience = epochs, batch, rate, patience
        self.random_state = random_state

    def fit(self, X: Iterable[Any], y: None = None) -> "AutoencoderTransformer":
        values = self.get_params()
        context = Context(values.pop("random_state"))
        design = build(Autoencoder, values).design
        rows = _described(design, X)
        self.model_, self.losses_ = training.fitted(design, rows, context)
        self.design_, self.shape_ = design, rows.shape[1:]
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """float32 (items, features)."""
        rows = self._rows(X)
        return training.encode(self.model_, rows, Context())

    def reconstruct(self, X: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
        """What the network sees and what it makes of that, each (items, views, layers, side, side)."""
        rows = self._rows(X)
        return training.reconstruct(self.model_, rows)

    def save(self, path: str | Path) -> None:
        """Write a file for the parameter or setting `encoder`."""
        check_is_fitted(self)
        training.save(self.model_, self.design_, Path(path))

    def _rows(self, items: Iterable[Any]) -> np.ndarray:
        check_is_fitted(self)
        rows = _described(self.design_, items)
        if rows.shape[1:] != self.shape_:
            raise SigSiftError("The autoencoder was fitted on another kind of item. Fit it on these.")
        return rows


def _described(design: Autoencoder, items: Iterable[Any]) -> np.ndarray:
    rows = [design.describe(item) for item in items]
    if len({row.shape for row in rows}) != 1:
        raise SigSiftError("Give at least one item, and only folds or only pictures.")
    return np.array(rows)
