"""The second stage: the few atoms become many, which draws out smooth what they had drawn as beads.

Every atom of the lattices gets a Gaussian prior as wide as the flux found near it, at like sizes. The fit
under that prior gives the next prior. Empty sky has none, and stays empty.
"""

import numpy as np

from sigsift.progress import Progress
from sigsift.restore.fitting import Fit

_ROUNDS = 4
_REACH = 0.8
"""How far an atom lends its flux, in its own sigmas."""
_OCTAVES = 0.5
"""And to sizes how unlike its own."""
_PRIOR = 0.4
"""A prior's width as a share of the flux lent."""
_LEAST = 0.3
"""The narrowest prior that is worth fitting, in units of the noise."""
_POINT_WIDTH = 0.35
_POOL = 600
_PER_ATOM = 3
"""How many atoms join: that many, or this many for each of the first stage."""


def relax(fit: Fit, most: int, progress: Progress) -> None:
    """Refit with at most `most` atoms."""
    found = len(fit.atoms)
    if not found:
        return
    scales = np.flatnonzero(np.isfinite(fit.costs)).tolist()
    priors = [_priors(fit, scale) for scale in scales]
    widths = np.concatenate([prior[prior > _LEAST] for prior in priors])
    room = min(max(_POOL, _PER_ATOM * found), most - found)
    least = np.sort(widths)[-room - 1] if len(widths) > room else _LEAST
    places = [np.nonzero(prior > least) for prior in priors]
    overlaps = fit.add(
        np.concatenate([fit.dictionary.at(s, *at) for s, at in zip(scales, places, strict=True)])
    )
    for done in range(_ROUNDS):
        progress.step("Refining sources", done, _ROUNDS)
        if done:
            priors = [_priors(fit, scale) for scale in scales]
        # An atom of the first stage stays whole where there was no room for those that would replace it.
        strength = fit.amounts[:found] / fit.sigma
        own = np.minimum(strength, (least - _LEAST) / _PRIOR)
        widths = np.concatenate([own, *(prior[at] for prior, at in zip(priors, places, strict=True))])
        fit.step(overlaps, 0, 1 / (widths + 0.01) ** 2)


def _priors(fit: Fit, scale: int) -> np.ndarray:
    """For each place of a scale's lattice, the width of its atom's prior in units of the noise."""
    widths = np.maximum(fit.dictionary.widths, _POINT_WIDTH)
    areas = np.maximum(2 * np.pi * widths**2, 1)
    kinship = np.exp(-0.5 * (np.log2(widths / widths[scale]) / _OCTAVES) ** 2)
    lends = (kinship[fit.atoms[:, 0]] > 1e-3) & (fit.flux > 0)
    atoms, unit = fit.atoms[lends], _PRIOR * areas[scale] * fit.misfit.overlaps.norms[scale] / fit.sigma
    lent = (unit * fit.flux[lends] * (kinship / areas)[atoms[:, 0]]).astype(np.float32)
    reach = (_REACH * np.sqrt((widths**2 + widths[scale] ** 2) / 2)).astype(np.float32)[atoms[:, :1]]
    down, across = (
        np.exp(-0.5 * np.minimum(((places - centres[:, None]).astype(np.float32) / reach) ** 2, 50))
        for places, centres in zip(fit.dictionary.lattices[scale], atoms.T[1:], strict=True)
    )
    return (down.T * lent) @ across
