"""Simulated feature vectors in classes of very unequal size, and how well a map keeps their neighbours."""

import numpy as np


def sheets(count, seed, width=128, classes=14):
    """Curved sheets of 3 to 9 dimensions in noise. The rarest class has about one item in a thousand."""
    rng = np.random.default_rng(seed)
    shares = np.geomspace(1, 0.004, classes)
    truth = rng.choice(classes, count, p=shares / shares.sum())
    vectors = rng.standard_normal((count, width), np.float32)
    vectors *= 0.35
    for label in range(classes):
        rows, depth = np.flatnonzero(truth == label), rng.integers(3, 10)
        bend = rng.normal(0, 0.8 / np.sqrt(depth), (depth, 24))
        lift, centre = rng.normal(0, 0.25, (24, width)), rng.normal(0, 0.3, width)
        for block in np.array_split(rows, 1 + len(rows) // 50_000):
            vectors[block] += np.sin(rng.normal(size=(len(block), depth)) @ bend) @ lift + centre
    return vectors, truth


def digits(count, seed, side=16):
    """scikit-learn's handwritten digits, enlarged, and each copy warped at random."""
    from scipy.ndimage import map_coordinates
    from sklearn.datasets import load_digits

    rng, source = np.random.default_rng(seed), load_digits()
    weights = np.geomspace(1, 0.1, 10)[source.target]
    chosen = rng.choice(len(weights), count, p=weights / weights.sum())
    grid = np.stack(np.meshgrid(*[np.linspace(-4, 4, side)] * 2, indexing="ij")).reshape(2, -1)
    vectors = np.empty((count, side * side), np.float32)
    for rows in np.array_split(np.arange(count), 1 + count // 5000):
        warp = np.eye(2) + rng.normal(0, 0.1, (len(rows), 2, 2))
        at = warp @ grid + 3.5 + rng.normal(0, 0.3, (len(rows), 2, 1))
        which = np.broadcast_to(chosen[rows, None], at[:, 0].shape)
        vectors[rows] = map_coordinates(
            source.images, [which, at[:, 0], at[:, 1]], order=1, mode="grid-constant"
        )
    return vectors, source.target[chosen]


def map_quality(vectors, truth, xy, k=15, sample=2000):
    """The share of true neighbours that stay neighbours, and of map neighbours in the class, by class."""
    from sklearn.neighbors import NearestNeighbors

    def nearest(points, rows):
        return NearestNeighbors(n_neighbors=k + 1).fit(points).kneighbors(points[rows])[1][:, 1:]

    rng = np.random.default_rng(0)
    rows = rng.choice(len(xy), min(sample, len(xy)), replace=False)
    kept = np.mean(
        [np.isin(a, b).mean() for a, b in zip(nearest(vectors, rows), nearest(xy, rows), strict=True)]
    )
    members = [rng.permutation(np.flatnonzero(truth == label))[:300] for label in np.unique(truth)]
    rows = np.concatenate(members)
    same = (truth[nearest(xy, rows)] == truth[rows, None]).mean(axis=1)
    return kept, np.mean([same[truth[rows] == label].mean() for label in np.unique(truth)])
