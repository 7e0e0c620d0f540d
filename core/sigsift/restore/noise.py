"""The level of a residual."""

import numpy as np

from sigsift.views.fold_quantities import SIGMA_PER_MAD

FLOOR = 3e-6
"""The lowest noise that is believed, as a share of the peak: some tens of float32's rounding steps."""
_SAMPLE = 16384


def spread(values: np.ndarray) -> float:
    """The standard deviation of the bulk of some values, about their median."""
    sample = values.ravel()[:: 1 + 2 * (values.size // (2 * _SAMPLE))]
    return SIGMA_PER_MAD * float(np.median(np.abs(sample - np.median(sample))))
