"""From several predictors' scores to probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np

_WEIGHT_SPREAD = 1.0
_BIAS_SPREAD = 0.3
"""The standard deviations of the priors. A few labels barely move the blend, and hundreds decide it."""
_SHARPNESS_SPREAD = 0.6
"""The same for the logarithm of a factor common to all the weights."""


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray
    """One for each predictor."""
    bias: np.ndarray
    """One for each class."""
    doubt: float
    """The share of every probability that is spread evenly, because so few labels have checked it."""

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """float32 (items, classes) from scores (predictors, items, classes)."""
        logits = np.tensordot(self.weights.astype(np.float32), scores, 1) + self.bias.astype(np.float32)
        return softmax(logits) * np.float32(1 - self.doubt) + np.float32(self.doubt / len(self.bias))


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / (odds @ np.ones(odds.shape[1], odds.dtype))[:, None]


def fit_blend(scores: np.ndarray, codes: np.ndarray, usual: np.ndarray, surprises: float) -> Blend:
    """The likeliest blend, given held-out `scores` (predictors, items, classes) of items of class `codes`.

    With no items it has the `usual` weights. Its doubt allows for `surprises` that the items did not show.
    """
    from scipy.optimize import minimize

    predictors, count, classes = scores.shape
    doubt, rows = surprises / (count + 4 * surprises + 4), np.arange(count)
    centre = np.concatenate([[0], usual, np.zeros(classes)])
    spread = np.repeat([_SHARPNESS_SPREAD, _WEIGHT_SPREAD, _BIAS_SPREAD], [1, predictors, classes])

    def blend(values: np.ndarray) -> Blend:
        return Blend(np.exp(values[0]) * values[1 : 1 + predictors], values[1 + predictors :], doubt)

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        tried = blend(values)
        chances = softmax(np.tensordot(tried.weights, scores, 1) + tried.bias)
        sure = (1 - doubt) * chances[rows, codes]
        right = sure + doubt / classes
        chances[rows, codes] -= 1
        slope = chances * (sure / right)[:, None]
        by_weight = np.tensordot(scores, slope, 2)
        gradient = np.concatenate([[by_weight @ tried.weights], by_weight * np.exp(values[0]), slope.sum(0)])
        strayed = (values - centre) / spread
        return strayed @ strayed / 2 - np.log(right).sum(), gradient + strayed / spread

    bounds = [(-5, 3)] + [(0, None)] * predictors + [(None, None)] * classes
    return blend(minimize(cost, centre, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x)
