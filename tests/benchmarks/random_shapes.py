"""Simulated point sets drawn at random from a few families, to fit the grid's weights. Label 0 is noise."""

import numpy as np
from scipy.spatial import KDTree

from tests.benchmarks.shapes import join


def _spread(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def _with_noise(rng, parts, chance=0.25):
    if rng.random() > chance:
        return join(*parts)
    points = np.vstack(parts)
    margin, count = 0.1 * np.ptp(points, axis=0), int(len(points) * _spread(rng, 0.05, 0.5))
    return join(
        *parts, noise=rng.uniform(points.min(0) - margin, points.max(0) + margin, (count, points.shape[1]))
    )


def _lumpy(rng, points):
    """Perhaps thinned unevenly along their length, as shapes drawn by hand or with a mouse are."""
    waves = rng.normal(0, 8, (points.shape[1], 4)) / np.ptp(points, axis=0).max()
    swell = np.sin(points @ waves + rng.uniform(0, 7, 4)).sum(axis=1) * rng.choice([0, 0, 0.15, 0.3])
    return points[rng.random(len(points)) < np.exp(swell - np.quantile(swell, 0.8))]


def blobs(rng):
    """Normal clouds of unequal sizes and shapes, from overlapping to well apart, in 1 to 4 dimensions."""
    d, count = rng.choice([1, 2, 2, 2, 2, 2, 3, 4]), int(_spread(rng, 1.6, 30))
    size, gap, uneven = _spread(rng, 30, min(4000, 8000 / count)), _spread(rng, 3, 8), rng.uniform(0, 0.6)
    centres, widths, parts, stretch = [np.zeros(d)], [1.0], [], rng.uniform(0, 0.45)
    while len(centres) < count:
        width, beside, way = np.exp(rng.normal(0, uneven)), rng.integers(len(centres)), rng.normal(size=d)
        place = centres[beside] + way / np.linalg.norm(way) * gap * (
            width + widths[beside]
        ) / 2 * rng.uniform(1, 1.4)
        if (np.linalg.norm(centres - place, axis=1) >= gap * (width + np.array(widths)) / 2).all():
            centres.append(place)
            widths.append(width)
    for centre, width in zip(centres, widths, strict=True):
        shape = np.exp(rng.normal(0, stretch, (d, 1))) * np.linalg.qr(rng.normal(size=(d, d)))[0]
        parts.append(centre + width * rng.normal(size=(int(size * np.exp(rng.normal(0, uneven))), d)) @ shape)
    return _with_noise(rng, parts)


def _spines(rng, widths, gap, longest, d=2):
    """Curves that are packed closely, with `gap` between their edges."""
    spines = []
    while len(spines) < len(widths):
        turns = rng.uniform(0, 7) + np.cumsum(np.repeat(rng.normal(0, 0.06, 4), 20))
        steps = np.c_[np.cos(turns), np.sin(turns), np.sin(turns / 2 + rng.uniform(0, 7))][:, :d]
        spine = np.cumsum(steps, axis=0) * widths[len(spines)] * _spread(rng, 0.3, longest) / 80
        spine, way = spine - spine.mean(axis=0), rng.normal(size=d)
        trees = [KDTree(other) for other in spines]
        for _ in range(500):
            room = [
                t.query(spine[::2])[0].min() - w - widths[len(trees)]
                for t, w in zip(trees, widths, strict=False)
            ]
            if (short := gap - min(room, default=gap)) <= 0:
                spines.append(spine)
                break
            spine = spine + way / np.linalg.norm(way) * max(short, 0.1 * min(widths))
    return spines


def slabs(rng):
    """Discs and bands of even density, filled at random or as if drawn by hand, some joined by necks."""
    drawn, count = rng.random() < 0.45, rng.integers(2, 9)
    widths = (_spread(rng, 2, 5) if drawn else _spread(rng, 2.5, 9)) * _spread(rng, 0.6, 1.5, count)
    spacings = _spread(rng, 1, rng.choice([1.01, 1.3, 2.2]), count)
    gap = _spread(rng, 1.5, 5) * spacings.max() if drawn else _spread(rng, 2, 7) * spacings.max()
    spines, parts = _spines(rng, widths * spacings, gap, 7 if drawn else 22), []
    for spine, width, step in zip(spines, widths * spacings, spacings, strict=True):
        low, high = spine.min(axis=0) - width, spine.max(axis=0) + width
        points = np.mgrid[low[0] : high[0] : step, low[1] : high[1] : step].reshape(2, -1).T
        jitter = rng.normal(0, step * rng.uniform(0.1, 0.35), points.shape)
        points = points + jitter if drawn else rng.uniform(low, high, points.shape)
        points = points[KDTree(spine).query(points, distance_upper_bound=width)[0] < width]
        parts.append(points if drawn or len(points) < 150 else _lumpy(rng, points))
    for at in np.flatnonzero(rng.random(count - 1) < 0.35):
        apart, nearest = KDTree(parts[at]).query(parts[at + 1])
        if apart.min() < 2 * gap:
            ends = parts[at][nearest[apart.argmin()]], parts[at + 1][apart.argmin()]
            neck = np.linspace(*ends, 2 + int(apart.min() / spacings[at] * rng.uniform(1, 2)))[1:-1]
            parts[at] = np.vstack([parts[at], neck + rng.normal(0, 0.4, neck.shape)])
    return _with_noise(rng, parts, 0 if drawn else 0.6)


def threads(rng):
    """Long thin curves, whose density may change along them, in 2 or 3 dimensions."""
    count, size, even = rng.integers(2, 6), int(_spread(rng, 80, 900)), rng.random() < 0.3
    spines = _spines(rng, np.ones(count), _spread(rng, 0.1, 2), 40, rng.choice([2, 2, 2, 3]))
    parts = []
    for spine in spines:
        along = 79 * (np.linspace(0, 1, size) if even else rng.random(size)) ** rng.uniform(1, 1.5)
        points = np.column_stack([np.interp(along, range(80), values) for values in spine.T])
        points += rng.normal(0, _spread(rng, 0.04, 0.45), points.shape)
        parts.append(points if even else _lumpy(rng, points))
    return _with_noise(rng, parts, 0.15)


def rings(rng):
    """Rings or spiral arms, one inside another, flat or as tubes."""
    count, wound, even = rng.integers(2, 5), rng.random() < 0.5, rng.random() < 0.4
    size, d = int(_spread(rng, 70, 300) if even else _spread(rng, 200, 1000)), rng.choice([2, 2, 3])
    parts, width = [], _spread(rng, 0.003, 0.06) if even else _spread(rng, 0.02, 0.14)
    for at in range(count):
        turn = np.linspace(0, 1, size) if even else rng.random(size)
        radius = 0.7 + count * turn if wound else at + rng.uniform(0.8, 1)
        place = radius * np.exp(2j * np.pi * (turn + at / count))
        points = np.c_[place.real, place.imag, np.zeros(size)][:, :d] + rng.normal(0, width, (size, d))
        parts.append(points if even else _lumpy(rng, points))
    return join(*parts)


def emitters(rng):
    """Tight, flattened or drifting groups of very unequal sizes, far apart, as pulse descriptors are."""
    d, parts = rng.integers(2, 5), []
    widths = _spread(rng, 0.001, 0.04, d)
    for _ in range(rng.integers(2, 12)):
        size = int(_spread(rng, 8, 1200))
        drift = rng.random((size, 1)) * rng.normal(0, 0.1, d) * (rng.random(d) < 0.15)
        parts.append(rng.random(d) + drift + rng.normal(0, widths * _spread(rng, 0.5, 2, d), (size, d)))
    return _with_noise(rng, parts)


FAMILIES = (blobs, slabs, blobs, slabs, threads, blobs, slabs, rings, emitters, rings)


def drawn_at_random(seed):
    return FAMILIES[seed % len(FAMILIES)](np.random.default_rng(seed))
