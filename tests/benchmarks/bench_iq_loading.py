"""Loading a long IQ recording, and a whole run, beside reading and transforming it with sigmf and SciPy.

python -m tests.benchmarks.bench_iq_loading [--gb 4] [--folder DIR]

Needs the `sigmf` package. The alternative works in blocks, skips the checksum and keeps no result.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from sigsift.simulate.emitters import EMITTERS, SAMPLE_RATE_HZ, noise
from tests.benchmarks.processes import measure

BLOCK = 1 << 20
LOADING = """
import sys
from sigsift.pipeline.loading import Progress, Request, load
from sigsift.store.workspace import Store
load(Store(sys.argv[2]).create("long"), [sys.argv[1]], None, Request(), Progress())
"""
ALTERNATIVE = """
import sys, sigmf
from scipy import signal
recording = sigmf.fromfile(sys.argv[1], skip_checksum=True)
for at in range(0, recording.sample_count, 1 << 22):
    samples = recording.read_samples(at, min(1 << 22, recording.sample_count - at))
    signal.spectrogram(samples, return_onesided=False, detrend=False)
"""


def write_recording(folder, size):
    """Simulated cf32 samples, with a pulse at 3 dB in every million."""
    rng = np.random.default_rng(0)
    floor = noise((8 * BLOCK,), 3, rng)
    with (folder / "long.sigmf-data").open("wb") as file:
        for index in range(max(round(size / 8 / BLOCK), 1)):
            block = floor[rng.integers(7 * BLOCK) :][:BLOCK].copy()
            pulse = EMITTERS[index % len(EMITTERS)].pulse(rng)
            block[rng.integers(BLOCK - len(pulse)) :][: len(pulse)] += pulse
            block.tofile(file)
    head = {"core:datatype": "cf32_le", "core:sample_rate": SAMPLE_RATE_HZ, "core:version": "1.2.5"}
    meta = {"global": head, "captures": [{"core:sample_start": 0}], "annotations": []}
    (folder / "long.sigmf-meta").write_text(json.dumps(meta))
    return folder / "long.sigmf-meta"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gb", type=float, default=4)
    parser.add_argument("--folder", help="where to make the temporary recording")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        path = write_recording(Path(folder), args.gb * 1e9)
        os.sync()  # or writing the file out would slow whichever runs first
        loading = measure([sys.executable, "-c", LOADING, path, Path(folder, "loaded")])
        ours = measure(
            [Path(sys.executable).with_name("sigsift"), "run", "long", path, "-w", Path(folder, "work")]
        )
        theirs = measure([sys.executable, "-c", ALTERNATIVE, path])
    print(f"| {args.gb:g} GB of cf32 | Wall time (s) | Peak memory (MB) | Speed |\n|---|---|---|---|")
    for name, (wall, peak, _) in (
        ("SigSift, loading", loading),
        ("sigsift run, to clusters", ours),
        ("sigmf and scipy.signal.spectrogram", theirs),
    ):
        print(f"| {name} | {wall:.1f} | {peak:.0f} | {theirs[0] / wall:.1f}x |")


if __name__ == "__main__":
    main()
