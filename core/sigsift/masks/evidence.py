"""How far profiles depart from white noise of variance 1. Each answer is in Gaussian sigmas."""

import numpy as np
from scipy import fft, special

from sigsift.features.levels import middle, spread


def loudness(variance: np.ndarray, count: np.ndarray | float) -> np.ndarray:
    """Of a variance measured on `count` values, by Wilson and Hilferty's cube root."""
    scatter = 2 / (9 * np.maximum(count, 1))
    return (np.cbrt(variance) - 1 + scatter) / np.sqrt(scatter)


def harmonic_power(profiles: np.ndarray) -> np.ndarray:
    """From the first harmonic up."""
    return np.abs(fft.rfft(profiles)[..., 1 : (profiles.shape[-1] + 1) // 2]) ** 2


def structure(profiles: np.ndarray) -> np.ndarray:
    """Of the best spike, hump or tone in each profile (..., bins), allowing for how many were tried."""
    bins = profiles.shape[-1]
    sums, width, best = profiles, 1, np.abs(profiles).max(axis=-1)
    while 8 * width <= bins:
        sums, width = sums + np.roll(sums, width, axis=-1), 2 * width
        best = np.maximum(best, np.abs(sums).max(axis=-1) / np.float32(np.sqrt(width * (1 - width / bins))))
    spike = special.log_ndtr(-best.astype(np.float64)) + np.log(7 * bins)
    power = harmonic_power(profiles).max(axis=-1, initial=0) / bins
    chance = np.minimum(spike, np.log(bins / 2) - power) + np.log(2)
    # The chance that any trial does so well, from the expected number that do.
    return -special.ndtri_exp(np.minimum(chance - np.log1p(np.exp(chance)), -1e-9))


def calibrated(sigmas: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Rescaled where the values `among` show the noise to be less ideal than white and Gaussian."""
    if among.sum() < 8:
        return sigmas
    centre = middle(sigmas[among])
    lower = sigmas[among] - centre
    doubt = 2 / np.sqrt(among.sum())
    return (sigmas - max(centre - doubt, 0)) / max(spread(lower[lower < 0]) - doubt, 1)


def likeness(profiles: np.ndarray, models: np.ndarray) -> np.ndarray:
    """Of each profile's match to a noisy model of its own, which must not include that profile."""
    squares = models**2
    scale = np.maximum(np.median(squares, axis=-1, keepdims=True) / 0.455, 1e-12)
    models = models * (squares / (squares + 9 * np.minimum(scale, 1)))
    models = models - models.mean(axis=-1, keepdims=True)
    return np.vecdot(profiles, models) / np.maximum(np.linalg.norm(models, axis=-1), 1e-12)
