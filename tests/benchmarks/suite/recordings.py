"""Long recordings, from the file to each item's pictures and curves.

Of a filterbank, both sides average the same windows to 512 x 512 and normalise each channel; SigSift also
measures its quantities. Of IQ, SigSift finds, describes and stores the bursts; the rival only reads and
transforms the samples, and keeps no result.
"""

import numpy as np
from scipy import signal

from sigsift import Workspace
from sigsift.pipeline.loading import load
from sigsift.pipeline.recipe import Request
from sigsift.progress import Progress
from sigsift.readers import opened
from sigsift.simulate.emitters import EMITTERS, SAMPLE_RATE_HZ, noise
from sigsift.views.spectrogram import SpectrogramViewer
from tests.benchmarks.suite.harness import Case, main
from tests.benchmarks.suite.readers import IQ_BLOCK, sigmf
from tests.iq_files import write_sigmf
from tests.readers.spectra_files import filterbank_header

CHANNELS, WINDOW, STEP_S = 1024, 8192, 64e-6


def filterbank(order):
    """Noise, with a dispersed pulse in one window in five."""
    rng, place = order.rng, {"src_raj": 120000.0, "src_dej": 100000.0, "source_name": "simulated"}
    floor = (
        rng.normal(np.linspace(60, 140, CHANNELS), 12, (2 * WINDOW, CHANNELS)).clip(0, 200).astype(np.uint8)
    )
    with (order.folder / "long.fil").open("wb") as file:
        file.write(filterbank_header(nchans=CHANNELS, nifs=1, tsamp=STEP_S, foff=-0.39, **place))
        for _ in range(order.count):
            block = floor[rng.integers(len(floor), size=WINDOW)]
            if rng.random() < 0.2:
                arrival = rng.integers(4000) + np.linspace(0, 1, CHANNELS) ** 2 * rng.integers(4000)
                block[arrival.astype(int) + np.arange(24)[:, None], np.arange(CHANNELS)] += 25
            file.write(block.data)
    return order


def windows(order):
    viewer = SpectrogramViewer(window_s=WINDOW * STEP_S)
    with opened(order.folder / "long.fil") as recording:
        return [viewer.views(window).curves[1].values.mean() for _, window in viewer.cut(recording)]


def your(average):
    def read(order):
        from your import Your

        file, levels = Your(str(order.folder / "long.fil")), []
        for first in range(0, file.your_header.nspectra, WINDOW):
            power = average(file.get_data(first, WINDOW))
            picture = (power - np.median(power, axis=0)) / power.std(axis=0)
            _light_curve, spectrum = picture.mean(axis=1), power.mean(axis=0)
            levels.append(spectrum.mean())
        return levels

    return read


def tuned(data):
    power = data.reshape(512, -1, CHANNELS).mean(axis=1, dtype=np.float32)
    return (power[:, ::2] + power[:, 1::2]) / 2


def iq(order):
    """A pulse at 3 dB in every block."""
    rng, floor = order.rng, noise((8 * IQ_BLOCK,), 3, order.rng)
    write_sigmf(order.folder, b"", captures=[{"sample_start": 0}], sample_rate=SAMPLE_RATE_HZ)
    with (order.folder / "rec.sigmf-data").open("wb") as file:
        for index in range(order.count):
            block = floor[rng.integers(7 * IQ_BLOCK) :][:IQ_BLOCK].copy()
            pulse = EMITTERS[index % len(EMITTERS)].pulse(rng)
            block[rng.integers(IQ_BLOCK - len(pulse)) :][: len(pulse)] += pulse
            block.tofile(file)
    return order


def bursts(order):
    dataset = Workspace(order.fresh()).store.create("long")
    load(dataset, [order.folder], None, Request(), Progress())
    return f"{dataset.count():,} bursts found, of {order.count:,}"


def spectrogram(order):
    for block in sigmf(order.folder / "rec.sigmf-meta"):
        signal.spectrogram(block.view(np.complex64), return_onesided=False, detrend=False)
    return ""


def run(*options):
    return lambda order: ["run", "long", order.folder, "-w", order.fresh(), *options]


CASES = {
    "filterbank": Case(
        100,
        "windows of 8 MB",
        filterbank,
        windows,
        lambda order, levels: f"mean level {np.mean(levels):.3f}",
        {
            "your, usual NumPy": your(lambda data: data.reshape(512, -1, 512, 2).mean(axis=(1, 3))),
            "your, tuned NumPy": your(tuned),
        },
        run(f"--set=window_s={WINDOW * STEP_S}"),
    ),
    "iq": Case(
        100, "blocks of 8 MB", iq, bursts, lambda order, said: said, {"sigmf and SciPy": spectrogram}, run()
    ),
}

if __name__ == "__main__":
    main("Long recordings", CASES)
