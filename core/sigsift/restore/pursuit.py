"""The first stage: the fewest atoms that explain the image down to its noise.

Each round offers new atoms, and fits them together with the old under a reweighted L1 penalty (sparse
Bayesian learning, in the form of Wipf and Nagarajan). The penalty falls by rounds to a few times the noise.
"""

import itertools

import numpy as np
from scipy import fft, linalg, ndimage

from sigsift.progress import Progress
from sigsift.restore.fitting import Fit

_MOVES = np.array([move for move in itertools.product((-1, 0, 1), repeat=3) if 0 < np.abs(move).sum() < 3])
ROUNDS = 40
_SETTLED_ROUNDS = 5
_STEADY = 0.87
"""Sources not yet found pass for noise, so rounds go on until it stays above this share for that many."""
_PEAKS = 60
_FIRST_TOLL, _TOLL_FALL = 0.4, 0.4
_NEIGHBOURS = 3
_STRAYS = 100
_DOUBT = 1.5
"""The most that extrapolated sidelobes are out by, as a multiple of their own spread."""


def pursue(fit: Fit, threshold: float, most: int, progress: Progress, rounds: int = ROUNDS) -> None:
    """Leaves in `fit` at most `most` atoms, each of which stands `threshold` times above the noise."""
    rng, ceiling, settled = np.random.default_rng(0), np.inf, 0
    novelty, steady = np.zeros(0), fit.sigma
    for done in range(rounds):
        progress.step("Finding sources", done, rounds)
        peaks, highest = _peaks(fit, max(_PEAKS, len(fit.atoms) // 2), done)
        lowest = threshold * fit.sigma
        toll = max(min(ceiling, _FIRST_TOLL * highest), lowest)
        offered = np.concatenate([peaks, _neighbours(fit, rng), _strays(fit, rng)])
        overlaps = fit.add(_unheld(fit, offered)[: most - len(fit.atoms)])
        if not len(fit.atoms):
            return
        tolls = toll * fit.costs[fit.atoms[:, 0]]
        held = slice(len(novelty))
        novelty = _novelty(overlaps, tolls[held] * novelty / fit.amounts[held] + fit.damping)
        fit.step(overlaps, tolls * novelty + _doubt(fit), 0)
        kept = fit.amounts > 1e-3 * fit.sigma
        fit.keep(kept)
        novelty, misfit = novelty[kept], fit.misfit
        fit.measure_noise()
        ceiling = _TOLL_FALL * toll if misfit is fit.misfit else np.inf
        settled += toll <= lowest
        if fit.sigma < _STEADY * steady or misfit is not fit.misfit:
            settled, steady = 0, fit.sigma
        if settled >= _SETTLED_ROUNDS:
            return


def _peaks(fit: Fit, count: int, turn: int) -> tuple[np.ndarray, float]:
    """The atoms at the highest local peaks of the pull, and the highest's pull for its cost.

    Odd and even scales take turns, as neighbouring ones peak together.
    """
    atoms, heights = [fit.atoms[:0]], [np.zeros(0)]
    for scale in np.flatnonzero(np.isfinite(fit.costs))[turn % 2 :: 2]:
        pulls, unit = (
            fit.dictionary.correlate(fit.pull, scale),
            fit.misfit.overlaps.norms[scale] * fit.costs[scale],
        )
        least = float(max(2 * fit.sigma * unit, 0.3 * pulls.max()))
        rows, columns = np.divmod(np.flatnonzero(pulls > least), pulls.shape[1])
        for down, right in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            beside = pulls.take((rows + down) * pulls.shape[1] + columns + right, mode="clip")
            higher = pulls[rows, columns] >= beside
            rows, columns = rows[higher], columns[higher]
        atoms.append(fit.dictionary.at(scale, rows, columns))
        heights.append(pulls[rows, columns] / unit)
    height = np.concatenate(heights)
    return np.concatenate(atoms)[np.argsort(-height)[:count]], height.max(initial=0)


def _neighbours(fit: Fit, rng: np.random.Generator) -> np.ndarray:
    """Held atoms, each a little moved or resized."""
    atoms = np.tile(fit.atoms, (_NEIGHBOURS, 1))
    moves = _MOVES[rng.integers(len(_MOVES), size=len(atoms))]
    moves[:, 1:] *= np.maximum(fit.dictionary.widths / 2, 1).astype(int)[atoms[:, :1]]
    return (atoms + moves)[np.isin(atoms[:, 0] + moves[:, 0], np.arange(len(fit.costs)))]


def _strays(fit: Fit, rng: np.random.Generator) -> np.ndarray:
    """Atoms of any narrower size within the emission found so far, which can part what a wide one blends."""
    if not len(fit.atoms):
        return fit.atoms
    parents = fit.atoms[rng.choice(len(fit.atoms), _STRAYS, p=fit.flux / fit.flux.sum())]
    offsets = rng.normal(size=(_STRAYS, 2)) * fit.dictionary.widths[parents[:, :1]]
    return np.c_[rng.integers(parents[:, 0] + 1), parents[:, 1:] + np.rint(offsets).astype(int)]


def _unheld(fit: Fit, atoms: np.ndarray) -> np.ndarray:
    """In their order, those that are usable, and neither held nor repeated."""
    both = np.concatenate(
        [fit.atoms, atoms[fit.dictionary.fits(atoms) & np.isfinite(fit.costs)[atoms[:, 0]]]]
    )
    _, first = np.unique(both @ [1 << 40, 1 << 20, 1], return_index=True)
    return both[np.sort(first[first >= len(fit.atoms)])]


def _novelty(overlaps: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """How much of each atom the first few, which are held this loosely, cannot stand in for: 0 to 1."""
    held = len(ridge)
    try:
        root = linalg.cholesky(overlaps[:held, :held] + np.diag(ridge), lower=True, check_finite=False)
    except np.linalg.LinAlgError:
        return np.ones(len(overlaps))
    shared = linalg.solve_triangular(root, overlaps[:held], lower=True, check_finite=False)
    return np.sqrt(np.maximum(1 - (shared**2).sum(axis=0), 1e-5))


def _doubt(fit: Fit) -> np.ndarray | float:
    """For each atom, the pull that may be no more than the error of a bright source's guessed sidelobes."""
    beam = fit.misfit.beam
    if beam.guessed is None:
        return 0
    cast = fit.misfit.pull(beam.image(beam.transform(fit.sky) * fft.rfft2(beam.guessed)))
    level = np.sqrt(np.abs(ndimage.uniform_filter(cast**2, len(cast) // 8)))
    down, across = fit.dictionary.factors(fit.atoms)
    return _DOUBT * np.vecdot(down @ level, across) / fit.norms
