"""Nine-class tables drawn at random, to check the descriptors on emitters that they were not made for."""

import numpy as np

from sigsift.simulate.emitters import Emitter

BARKER = ("1110010", "11100010010", "1111100110101")
STYLES = ("Barker codes", "codes of one length", "random data")


def random_table(style: str, rng: np.random.Generator) -> list[Emitter]:
    """Three emitters to a family, which shares a carrier. Half of the tables give all nine one length."""
    carriers = rng.uniform(-0.25, 0.25, 3) if rng.random() < 0.5 else np.full(3, rng.uniform(-0.25, 0.25))
    lengths = rng.integers(500, 1025, 9 if rng.random() < 0.5 else 1) * np.ones(9, int)
    steps = rng.uniform(1.35, 2) ** np.arange(3)
    sweeps = rng.uniform(0.03, 0.08) * steps * rng.choice([1, 1, -1], 3)
    shifts = rng.uniform(0.03, 0.06) * (steps if rng.random() < 0.5 else np.ones(3))
    if style == "Barker codes":
        codes = [*BARKER, *BARKER]
    elif style == "codes of one length":
        chips = rng.integers(12, 33)
        codes = ["".join(rng.choice(["0", "1"], chips)) for _ in range(6)]
    else:
        codes = ["?" * int(16 * step) for step in [*steps, *steps]]
    spreads = [*sweeps, *shifts, 0, 0, 0]
    return [
        Emitter(
            f"{family} {i}", family, carriers[i // 3], int(lengths[i]), spreads[i], (["?"] * 3 + codes)[i]
        )
        for i, family in enumerate(["lfm"] * 3 + ["fsk"] * 3 + ["psk"] * 3)
    ]
