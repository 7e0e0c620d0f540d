"""Simulated point sets in the manner of the classic clustering benchmarks. Label 0 is noise."""

import numpy as np

from sigsift.simulate.angles import arrivals


def join(*parts, noise=None):
    labels = [np.full(len(part), label) for label, part in enumerate(parts, 1)]
    if noise is None:
        return np.vstack(parts), np.concatenate(labels)
    return np.vstack([*parts, noise]), np.concatenate([*labels, np.zeros(len(noise), int)])


def _centres(rng, count, gap):
    """Random places no nearer than `gap`, about as crowded as they can be."""
    side, places = gap * np.sqrt(count) * 1.3, []
    while len(places) < count:
        place = rng.uniform(0, side, 2)
        if all(np.hypot(*(place - other)) > gap for other in places):
            places.append(place)
        side *= 1.00005
    return places


def _blobs(rng, count, size, gap, stretch=1.0):
    def blob():
        turn = np.linalg.qr(rng.normal(size=(2, 2)))[0]
        ratio = rng.uniform(1, stretch)
        return rng.normal(size=(size, 2)) * [ratio**0.5, ratio**-0.5] @ turn

    return join(*(centre + blob() for centre in _centres(rng, count, gap)))


def _arc(rng, count, radius, width, start=0.0, stop=2 * np.pi, centre=(0, 0)):
    angle, reach = rng.uniform(start, stop, count), rng.normal(radius, width, count)
    return np.c_[reach * np.cos(angle), reach * np.sin(angle)] + centre


def _lattice(rng, inside, jitter=0.25):
    """Evenly spread points, as someone draws them, where `inside(x, y)` holds."""
    points = np.mgrid[-40:41, -40:41].reshape(2, -1).T + rng.normal(0, jitter, (81 * 81, 2))
    return points[inside(*points.T)]


def _ball(rng, count, dimensions=3, inner=0.0):
    direction = rng.normal(size=(count, dimensions))
    reach = rng.uniform(inner**dimensions, 1, (count, 1)) ** (1 / dimensions)
    return direction / np.linalg.norm(direction, axis=1, keepdims=True) * reach


def _strokes(rng, paths, density, width, noise, box):
    """Bands of even density along polylines, in uniform noise."""
    from scipy.spatial import KDTree

    parts = []
    for path, share in zip(paths, np.broadcast_to(density, len(paths)), strict=True):
        steps = np.linspace(0, len(path) - 1, 400)
        spine = np.c_[*(np.interp(steps, range(len(path)), axis) for axis in np.transpose(path))]
        points = rng.uniform(0, box, (int(share * box[0] * box[1]), 2))
        parts.append(points[KDTree(spine).query(points)[0] < width])
    return parts, rng.uniform(0, box, (noise, 2))


def _letters(rng):
    glyphs = [
        [(60, 120), (0, 120), (0, 30), (60, 30), (60, 65)],
        [(60, 120), (0, 120), (0, 75), (45, 75), (0, 75), (0, 30), (60, 30)],
        [(0, 30), (0, 120), (60, 120), (60, 30), (0, 30)],
        [(0, 30), (0, 120), (60, 120), (60, 75), (10, 75), (60, 30)],
        [(0, 120), (30, 30), (60, 120)],
        [(0, 120), (60, 120), (0, 30), (60, 30)],
    ]
    paths = [np.add(glyph, (60 + 120 * at, 0)) for at, glyph in enumerate(glyphs)]
    parts, noise = _strokes(rng, paths, 0.17, 12, 800, (800, 150))
    return join(*parts, noise=np.vstack([noise, rng.uniform((20, 72), (780, 78), (250, 2))]))


def _bands(rng):
    paths = [
        [(40, 40), (300, 40), (300, 150)],
        [(40, 110), (230, 110)],
        [(40, 190), (130, 360), (220, 190)],
        [(240, 350), (450, 350)],
        [(380, 40), (380, 270)],
        [(450, 40), (600, 40), (600, 200)],
        [(460, 130), (520, 250)],
        [(530, 350), (610, 290)],
    ]
    parts, noise = _strokes(rng, paths, [0.09, 0.09, 0.08, 0.03, 0.09, 0.03, 0.08, 0.03], 25, 330, (650, 400))
    return join(*parts, noise=noise)


def _flame(rng):
    head = _lattice(rng, lambda x, y: np.hypot(x, y - 5.4) < 5.3)
    bowl = _lattice(rng, lambda x, y: (np.hypot(x / 1.15, y - 1.5) < 9.5) & (y < 0.25 * abs(x) - 0.9))
    return join(head, bowl)


def _unbalanced(rng):
    dense = [rng.normal(centre, 0.3, (2000, 2)) for centre in [(0, 0), (3, 3), (6, 0)]]
    sparse = [rng.normal(centre, 1.0, (100, 2)) for centre in [(30, 5), (30, -5), (40, 5), (40, -5), (35, 0)]]
    return join(*dense, *sparse)


def _wings(rng):
    def wing():
        x, y = np.meshgrid(0.15 + 2 * np.linspace(0, 1, 20) ** 1.4, 3 * np.linspace(0, 1, 25) ** 1.4 - 1.5)
        return np.c_[x.ravel(), y.ravel()] + rng.normal(0, 0.01, (500, 2))

    return join(wing(), -wing())


def _waves(rng):
    x = rng.uniform(0, 10, (3, 250))
    return join(*(np.c_[t, np.sin(t) + 1.8 * at + rng.normal(0, 0.1, 250)] for at, t in enumerate(x)))


def _parabolas(rng):
    x = rng.uniform(-2, 2, (2, 500))
    y = x**2 / 2 + rng.normal(0, 0.17, x.shape)
    return join(np.c_[x[0], y[0]], np.c_[x[1] + 2, 3.2 - y[1]])


def _diamond(rng, at):
    return _lattice(rng, lambda x, y: abs(x - at) + abs(y) < 14.2, 0.15)


def _four_emitters(rng):
    rows, sources = arrivals(rng)
    return np.c_[(rows[:, 1] + 180) % 360, rows[:, 2]], sources + 1


def _formation(rng):
    """Five aircraft in a wedge, 100 plots each: two angles, range and speed, in units of their errors."""
    wedge = 5 * np.array([(0, 0, 0, 0), (-1, 0, 1, 0), (1, 0, 1, 0), (-2, 1, 2, 1), (2, 1, 2, 1)])
    return join(*(rng.normal(place, 1, (100, 4)) for place in wedge), noise=rng.uniform(-25, 25, (1000, 4)))


def _rings_and_spirals(rng):
    turn = rng.random((2, 600)) ** 0.5
    arms = (0.5 + 3.5 * turn) * np.exp(2j * np.pi * (turn + np.array([[0], [0.5]])))
    return join(
        *(np.c_[arm.real - 5, arm.imag] + rng.normal(0, 0.09, (600, 2)) for arm in arms),
        *(_arc(rng, 250 * radius, radius, 0.09, centre=(5, 0)) for radius in (2, 4)),
        *(rng.normal((x, 7), width, (300, 2)) for x, width in ((-6, 0.3), (0, 0.55), (6, 0.8))),
        noise=rng.uniform((-10, -5), (10, 10), (900, 2)),
    )


EXPERIMENTS = {
    "four emitters": _four_emitters,
    "4-D formation": _formation,
    "rings, spirals and blobs": _rings_and_spirals,
}
"""The three experiments of Li and Liang (2017), as far as their text describes them."""

_TETRAHEDRON = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * 0.73

TUNING = {
    "15 blobs, apart": lambda rng: _blobs(rng, 15, 333, 6, 2),
    "15 blobs, overlapping": lambda rng: _blobs(rng, 15, 333, 3.5, 2),
    "31 touching blobs": lambda rng: _blobs(rng, 31, 100, 4.2),
    "flame": _flame,
    "unbalanced": _unbalanced,
    "core and shell": lambda rng: join(_ball(rng, 400) * 0.2, _ball(rng, 400, inner=0.95)),
    "two diamonds": lambda rng: join(_diamond(rng, -14.3), _diamond(rng, 14.3)),
    "letters in noise": _letters,
    "three rings": lambda rng: join(*(_arc(rng, 350, radius, 0.06) for radius in (1, 2, 3))),
    "waves": _waves,
    "two long bars": lambda rng: join(*(rng.normal((0, y), (4, 0.25), (200, 2)) for y in (0, 2))),
    "two overlapping": lambda rng: join(
        rng.normal(0, (1.1, 1.4), (2048, 2)), rng.multivariate_normal((2, 3), [[2, -1.6], [-1.6, 2]], 2048)
    ),
    "four touching balls": lambda rng: join(*(_ball(rng, 100) * 0.9 + at for at in _TETRAHEDRON)),
    "ring in noise": lambda rng: join(
        _arc(rng, 600, 3, 0.12), rng.normal((5, 5), 0.3, (150, 2)), noise=rng.uniform(-5, 7, (700, 2))
    ),
    "one blob": lambda rng: join(rng.normal(size=(1500, 2))),
}
"""Used, with seeds 0 to 2, to choose the grid's constants."""

HELD_OUT = {
    "15 blobs, near": lambda rng: _blobs(rng, 15, 333, 4.5, 2.5),
    "15 blobs, crowded": lambda rng: _blobs(rng, 15, 333, 3.0, 2.5),
    "50 blobs": lambda rng: _blobs(rng, 50, 150, 4.5),
    "15 small blobs": lambda rng: _blobs(rng, 15, 40, 5.5),
    "two blobs in an arc": lambda rng: join(
        _arc(rng, 110, 14, 0.5, -0.9, 4.0), *(rng.normal((x, 0), 2.1, (95, 2)) for x in (-5.5, 5.5))
    ),
    "bars and a blob": lambda rng: join(
        rng.uniform((0, 0), (4, 0.9), (200, 2)),
        rng.uniform((0.5, 1.6), (1.3, 5.3), (100, 2)),
        rng.normal((3.1, 2.6), 0.35, (100, 2)),
    ),
    "wings": _wings,
    "unequal bands in noise": _bands,
    "parabolas": _parabolas,
    "dense and sparse": lambda rng: join(rng.normal(0, 0.3, (100, 2)), rng.normal((5, 0), 1.4, (100, 2))),
    "smile": lambda rng: join(
        _arc(rng, 500, 5, 0.05),
        _arc(rng, 200, 3, 0.1, 3.6, 5.8),
        *(rng.normal((x, 1.8), 0.3, (100, 2)) for x in (-1.8, 1.8)),
    ),
    "4-D blobs in noise": lambda rng: join(
        *(rng.normal(rng.uniform(2, 18, 4), 0.6, (200, 4)) for _ in range(6)),
        noise=rng.uniform(0, 20, (1500, 4)),
    ),
    "1-D mixture": lambda rng: join(*(rng.normal(at, 1, (300, 1)) for at in (0, 5.5, 13))),
}
