"""Fits the formula that judges a ridge in grid clustering, on simulated shapes only, and writes its weights.

Basins are merged with the truth at hand, likeliest first, and every decision on the way is an example.
A second pass also lets the first formula merge unguided, to learn not to build on a mistake.
"""

import json
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from sigsift.clusters.grid import K
from sigsift.clusters.grid_cells import Cells, automatic_axes
from sigsift.clusters.grid_floor import noise_floor
from sigsift.clusters.grid_ridges import WEIGHTS, Crossings, each_others_best, merged, odds
from sigsift.clusters.grid_terrain import Terrain
from tests.benchmarks.random_shapes import drawn_at_random
from tests.benchmarks.shapes import TUNING

SEEDS = 1300
NETWORKS, UNITS = 3, 12


def prepared(points, truth, seed):
    """The crossings, the basins and each cell's true class. Some grids are coarse, as for large tables."""
    rng, ones = np.random.default_rng(seed), np.ones(points.shape[1])
    cells = Cells.of(points, automatic_axes(points, ones, 0 * ones))
    wanted = len(points) / rng.uniform(1.5, 10) if len(points) > 2500 and rng.random() < 0.25 else np.inf
    while len(cells.counts) > wanted:
        cells = Cells.of(points, cells.axes.with_step(cells.axes.step * 1.4))
    terrain = Terrain.of(cells, K)
    basins, classes = noise_floor(terrain).above(terrain, terrain.basins()), np.zeros(len(cells.counts), int)
    classes[cells.of_point] = truth
    return Crossings.of(terrain, basins), basins, classes


def examples(crossings, basins, classes, score, guided):
    """Measures, whether the pair is one cluster, and a weight that grows with what a mistake would cost."""
    found, counts = [], crossings.terrain.cells.counts
    all_pairs = (np.bincount(classes, counts)[1:] ** 2).sum() + 1

    def judge(regions, pairs, measures):
        table = np.zeros((regions.max() + 2, classes.max() + 2))
        np.add.at(table, (regions, classes), counts)
        sizes = table.sum(axis=1)[pairs]
        shares = table[pairs][:, :, 1:] / sizes[:, :, None]
        named = (shares.sum(axis=2) > 0.7).all(axis=1)
        clear = (shares.max(axis=2) > 0.7).all(axis=1)
        same, scores = shares.prod(axis=1).sum(axis=1) > 0.45, score(measures)
        if guided:
            scores = np.where(clear, np.where(same, scores + 1e3, -1), scores)
            apart = 0.04 if (scores > 0).any() else 1.4
            weight = clear * np.where(same, each_others_best(pairs, scores), apart)
        else:
            weight = (named & ~clear) * (each_others_best(pairs, scores) if (scores > 0).any() else 1.0)
        weight = weight * np.sqrt(sizes.prod(axis=1) / all_pairs)
        found.append((measures[weight > 0], same[weight > 0], weight[weight > 0]))
        return scores

    merged(crossings, basins, judge)
    return found


def fit(measures, same, weight, networks):
    """Several small networks, averaged into one."""
    chance = np.minimum(1, weight / 0.15)
    kept = np.random.default_rng(0).random(len(chance)) < chance
    measures, same, weight = measures[kept], same[kept], (weight / chance)[kept]
    low, high = np.quantile(measures, [0.002, 0.998], axis=0)
    mean, spread = measures.mean(axis=0), measures.std(axis=0)
    scaled = (measures.clip(low, high) - mean) / spread
    nets = [
        MLPClassifier([UNITS], "tanh", solver="lbfgs", alpha=1.5, max_iter=300, random_state=seed)
        for seed in range(networks)
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nets = [net.fit(scaled, same, sample_weight=weight) for net in nets]
    return {"low": low, "high": high, "mean": mean, "spread": spread} | {
        "inner": np.hstack([net.coefs_[0] for net in nets]),
        "inner_offset": np.hstack([net.intercepts_[0] for net in nets]),
        "outer": np.hstack([net.coefs_[1][:, 0] for net in nets]) / networks,
        "outer_offset": np.mean([net.intercepts_[1] for net in nets]),
    }


def main():
    sets = [drawn_at_random(seed) for seed in range(SEEDS)]
    sets += [shape(np.random.default_rng(seed)) for shape in TUNING.values() for seed in range(3)]
    cases = [prepared(*drawn, seed) for seed, drawn in enumerate(sets)]

    def one_pass(cases, score, ways, networks):
        found = [example for case in cases for way in ways for example in examples(*case, score, way)]
        return fit(*(np.concatenate(part) for part in zip(*found, strict=True)), networks)

    first = one_pass(cases[::3], lambda measures: -measures[:, 5], [True], 1)
    weights = one_pass(cases, lambda measures: odds(measures, first), [True, False], NETWORKS)
    lines = [f'"{name}": {json.dumps(values.round(3).tolist())}' for name, values in weights.items()]
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
