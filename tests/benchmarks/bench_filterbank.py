"""Load a large filterbank with SigSift and with `your`, each in a process of its own.

    python -m venv ../your && ../your/bin/pip install your
    python -m tests.benchmarks.bench_filterbank --megabytes 4096 --your-python ../your/bin/python

Both average the same windows to 512 x 512 and normalise each channel; SigSift also draws its curves and
measures its quantities. `your` is timed twice: with NumPy's usual calls, and with calls chosen for speed.
Loading leaves out imports. The file is simulated noise with pulses, and is in the page cache for all.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.processes import measure
from tests.readers.spectra_files import filterbank_header

CHANNELS, WINDOW, STEP_S = 1024, 8192, 64e-6

OURS = """
import sys, time, pathlib, scipy.ndimage
from sigsift.readers import opened
from sigsift.views.spectrogram import SpectrogramViewer
start, viewer = time.perf_counter(), SpectrogramViewer(window_s={window_s})
with opened(pathlib.Path(sys.argv[1])) as recording:
    total = sum(float(viewer.views(signal).curves[1].values.mean()) for _, signal in viewer.cut(recording))
print(time.perf_counter() - start, total)
"""
YOUR = """
import sys, time, numpy as np, your
start, file, total = time.perf_counter(), your.Your(sys.argv[1]), 0.0
for first in range(0, file.your_header.nspectra, {window}):
    data = file.get_data(first, {window})
    power = {average}
    picture = (power - np.median(power, axis=0)) / power.std(axis=0)
    light_curve, spectrum = picture.mean(axis=1), power.mean(axis=0)
    total += float(spectrum.mean())
print(time.perf_counter() - start, total)
"""
AVERAGES = {
    "your, usual NumPy": "data.reshape(512, -1, 512, 2).mean(axis=(1, 3))",
    "your, tuned NumPy": "((p := data.reshape(512, -1, 1024).mean(1, 'f4'))[:, ::2] + p[:, 1::2]) / 2",
}


def write(path, windows):
    rng = np.random.default_rng(0)
    noise = (
        rng.normal(np.linspace(60, 140, CHANNELS), 12, (2 * WINDOW, CHANNELS)).clip(0, 200).astype(np.uint8)
    )
    with path.open("wb") as file:
        place = {"src_raj": 120000.0, "src_dej": 100000.0, "source_name": "simulated"}
        file.write(filterbank_header(nchans=CHANNELS, nifs=1, tsamp=STEP_S, foff=-0.39, **place))
        for _ in range(windows):
            block = noise[rng.integers(len(noise), size=WINDOW)]
            if rng.random() < 0.2:
                arrival = rng.integers(4000) + (np.linspace(0, 1, CHANNELS) ** 2 * rng.integers(4000)).astype(
                    int
                )
                block[arrival + np.arange(24)[:, None], np.arange(CHANNELS)] += 25
            file.write(block.data)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=4096)
    parser.add_argument("--your-python", required=True, help="a Python that can import your")
    parser.add_argument("--loading-only", action="store_true", help="leave out `sigsift run`")
    args = parser.parse_args()
    windows, window_s = max(1, (args.megabytes << 20) // (CHANNELS * WINDOW)), WINDOW * STEP_S
    scripts = {"SigSift": (sys.executable, OURS.format(window_s=window_s))}
    scripts |= {k: (args.your_python, YOUR.format(window=WINDOW, average=v)) for k, v in AVERAGES.items()}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "simulated.fil")
        write(path, windows)
        print(f"{path.stat().st_size / 2**20:,.0f} MB, {windows} windows\n")
        print(
            "| Method | Loading (s) | Whole process (s) | Peak memory (MB) | Mean level |\n"
            + "|---" * 5
            + "|"
        )
        for name, (python, script) in scripts.items():
            wall, peak, output = measure([python, "-c", script, path])
            loading, total = map(float, output.split()[-2:])
            print(f"| {name} | {loading:.2f} | {wall:.2f} | {peak:.0f} | {total / windows:.3f} |")
        if not args.loading_only:
            run = ["run", "bench", path, "-w", Path(folder, "workspace"), "--set", f"window_s={window_s}"]
            wall, peak, _ = measure([Path(sys.executable).with_name("sigsift"), *run])
            print(f"| `sigsift run`, to clusters | | {wall:.2f} | {peak:.0f} | |")


if __name__ == "__main__":
    main()
