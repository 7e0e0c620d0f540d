"""The default method against Hogbom and multi-scale CLEAN at 256 x 256, on skies and arrays not tuned on."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sigsift.restore import RESTORERS
from sigsift.simulate.interferometer import Observing
from sigsift.simulate.skies import SHAPES, draw_sky
from tests.benchmarks.other_skies import IMAGING, KINDS, other_observation, other_sky
from tests.benchmarks.restoring import scored, table
from tests.benchmarks.rows import Result, Row, print_table

SIZE, SNR = 256, 300


def images():
    rng = np.random.default_rng(2025)
    for number, shape in enumerate([*SHAPES] * 3, 2000):
        sky, array = draw_sky(rng, SIZE, shape).pixels, Observing(snr=SNR).array(SIZE, number)
        yield (
            sky,
            array.observe(sky, rng),
            array.beam,
            {"simulator": "SigSift's", "sky": shape, "imaging": "VLA"},
        )
    for imaging in IMAGING:
        for kind in KINDS:
            sky = other_sky(kind, SIZE, rng)
            facts = {"simulator": "the second", "sky": kind, "imaging": imaging}
            yield sky, *other_observation(sky, imaging, 6, SNR, rng), facts


def main():
    methods = [RESTORERS[name]() for name in ("hogbom", "multiscale", "sparse")]
    rows = pd.DataFrame([row for *image, facts in images() for row in scored(*image, methods, facts)])
    print("\n### Restoration's quality\n\n```")
    for simulator, part in rows.groupby("simulator"):
        print(f"{simulator} simulator\n{table(part).to_string()}\n")
    for by in ("sky", "imaging"):
        print(f"PSNR in dB\n{rows.pivot_table('psnr', by, 'method', sort=False).round(1).to_string()}\n")
    print("```")
    means = rows.groupby("method")[["seconds", "psnr"]].mean()
    results = {name: Result(row.seconds, quality=f"PSNR {row.psnr:.1f} dB") for name, row in means.iterrows()}
    *cleans, ours = (method.title for method in methods)
    print_table(
        "Restoration, in processor time without laying out the beam",
        (Row(ours, f"{SIZE} x {SIZE}", results[ours], f"SigSift's {name}", results[name]) for name in cleans),
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
