"""The default method against Hogbom and multi-scale CLEAN at 256 x 256, on skies and arrays not tuned on."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sigsift.restore import RESTORERS
from sigsift.simulate.interferometer import Observing
from sigsift.simulate.skies import SHAPES, draw_sky
from tests.benchmarks.other_skies import IMAGING, KINDS, other_observation, other_sky
from tests.benchmarks.restoring import scored, table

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
    for simulator, part in rows.groupby("simulator"):
        print(f"\n{simulator} simulator\n{table(part).to_string()}")
    for by in ("sky", "imaging"):
        print(f"\nPSNR in dB\n{rows.pivot_table('psnr', by, 'method', sort=False).round(1).to_string()}")
    seconds = rows.groupby("method")["seconds"].sum()
    print(
        f"\nMulti-scale CLEAN takes {seconds['Multi-scale CLEAN'] / seconds['Sparse fit']:.2f} times as long."
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
