"""How near an estimate is to the true sky. Both are in flux per pixel."""

import numpy as np
from scipy import ndimage

_SMOOTHING = 1.5
"""Sigma in pixels, so that a source may be a pixel out, or a little too sharp."""
_FAINTEST = 0.02
"""Of a source, as a share of the true sky's smoothed peak."""


def psnr(estimate: np.ndarray, truth: np.ndarray) -> float:
    """In dB, against the true sky's peak."""
    from skimage.metrics import peak_signal_noise_ratio

    return float(peak_signal_noise_ratio(truth.astype(float), estimate.astype(float), data_range=truth.max()))


def ssim(estimate: np.ndarray, truth: np.ndarray) -> float:
    from skimage.metrics import structural_similarity

    return float(structural_similarity(truth / truth.max(), estimate / truth.max(), data_range=1))


def ms_ssim(estimate: np.ndarray, truth: np.ndarray) -> float:
    """Five scales. The window of 11 pixels narrows to fit a small image; NaN at 32 pixels or fewer."""
    import pytorch_msssim
    import torch

    window = min(11, 1 + 2 * ((min(truth.shape) - 1) // 32))
    if window < 3:
        return np.nan
    pair = (torch.tensor(image / truth.max(), dtype=torch.float64)[None, None] for image in (estimate, truth))
    return float(pytorch_msssim.ms_ssim(*pair, data_range=1, win_size=window))


def sources(estimate: np.ndarray, truth: np.ndarray) -> dict[str, int]:
    """Sources are peaks of the smoothed images.

    A true one is `recovered` where the estimate is within a factor of two. One of the estimate's is
    `invented` where the true sky is under a quarter as bright.
    """
    found, real = (ndimage.gaussian_filter(image, _SMOOTHING) for image in (estimate, truth))
    claimed, present = (_peaks(image, _FAINTEST * real.max()) for image in (found, real))
    recovered, invented = present[(found > real / 2) & (found < 2 * real)], claimed[real < found / 4]
    counted = {"sources": present, "recovered": recovered, "invented": invented}
    return {name: len(np.unique(numbers[numbers > 0])) for name, numbers in counted.items()}


def _peaks(image: np.ndarray, least: float) -> np.ndarray:
    """Local peaks numbered from 1. A flat top is one peak."""
    return ndimage.label((image == ndimage.maximum_filter(image, 5)) & (image > least))[0]


def scores(estimate: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Every measure. `flux_error` is that of the total, as a share of the true total."""
    similarity = {measure.__name__: measure(estimate, truth) for measure in (psnr, ssim, ms_ssim)}
    return {
        **similarity,
        **sources(estimate, truth),
        "flux_error": float(abs(estimate.sum() / truth.sum() - 1)),
    }


def baselines(dirty: np.ndarray, truth: np.ndarray) -> dict[str, np.ndarray]:
    """Two estimates that any method should beat. The dirty image is given the scale that suits it best."""
    dirty = np.nan_to_num(dirty).astype(float)
    scale = np.vdot(dirty, truth) / (np.vdot(dirty, dirty) or 1)
    return {"All black": np.zeros_like(truth), "Dirty image": scale * dirty}
