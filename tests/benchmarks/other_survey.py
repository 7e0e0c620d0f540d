"""A second simulated survey that shares no code with the demo's.

Each numbered variant draws one convention for every kind of interference, as another author might have
chosen them, and its own cube size, noise, bandpass, pulsars and class sizes.
"""

from collections.abc import Iterator

import numpy as np

from sigsift.signals import Fold

CONVENTIONS = {
    "narrowband": ["noise", "offset", "ripple", "sine", "offset and noise"],
    "impulsive": ["spikes", "noisy subints", "common noise", "boxes"],
    "spots": ["blobs", "samples", "cells", "boxes"],
    "periodic": ["fixed", "drifting", "some channels", "random phases", "pulse train"],
    "strong": ["noisy patch", "bright patch", "everything", "swell", "long burst"],
    "fault": ["dropout", "dead band", "gain step", "stuck", "quiet", "any"],
}
KINDS = ["clean", *CONVENTIONS]


class Variant:
    def __init__(self, number):
        rng = np.random.default_rng([number, 77])
        self.number = number
        self.style = {kind: str(rng.choice(styles)) for kind, styles in CONVENTIONS.items()}
        self.shape = [(32, 64, 128), (16, 32, 64), (32, 32, 64), (16, 64, 128), (24, 48, 96)][rng.integers(5)]
        self.shares = rng.dirichlet(np.full(7, 5.0))
        self.baseline = rng.choice([0, 10, 100])
        self.channel_scatter = rng.choice([0, 0, 0.05])
        self.storage = rng.choice(["dispersed", "whole-bin delays", "dedispersed", "aligned"])
        self.mixed = rng.choice([0, 0.1, 0.15])
        self.loudness = rng.uniform(0.8, 1.6)
        self.pulsars = [
            (
                10 ** rng.uniform(-1.5, 0),
                rng.uniform(5, 150),
                rng.uniform(0.008, 0.04),
                10 ** rng.uniform(-0.9, 0.5),
            )
            for _ in range(5)
        ]

    def observations(self, count) -> Iterator[tuple[Fold, str, int]]:
        """Each fold with its kind and its pulsar's number."""
        rng = np.random.default_rng([self.number, 78])
        for kind in rng.choice(KINDS, count, p=self.shares):
            pulsar = int(rng.integers(5))
            yield self._observe(rng, str(kind), pulsar), str(kind), pulsar

    def _observe(self, rng, kind, pulsar):
        nt, nf, nb = self.shape
        period, dm, width, height = self.pulsars[pulsar]
        freq = np.linspace(1250, 1550, nf)
        delay = 4149.4 * dm * (freq**-2 - 1400.0**-2) / period
        shift = {"dispersed": delay, "whole-bin delays": np.round(delay * nb) / nb}.get(
            self.storage, 0 * delay
        )
        phase = np.arange(nb) / nb - rng.random() - shift[:, None]
        shape = sum(
            size * np.exp((np.cos(2 * np.pi * (phase - at)) - 1) / (2 * np.pi * width) ** 2)
            for at, size in [(0, 1), (3 * width, 0.15 * pulsar)]
        )
        flux = height * rng.uniform(0.4, 2) * rng.gamma(6, 1 / 6, (nt, 1, 1)) * rng.gamma(3, 1 / 3, (nf, 1))
        rfi = np.zeros(self.shape, np.float32)
        self._add(rng, rfi, kind, self.loudness * 2 ** rng.uniform(-0.8, 1.2))
        if kind != "clean" and rng.random() < self.mixed:
            self._add(rng, rfi, rng.choice(KINDS[1:5]), 0.35)
        if self.storage == "dedispersed":
            turn = np.exp(2j * np.pi * np.outer(delay, np.arange(nb // 2 + 1))).astype(np.complex64)
            rfi = np.fft.irfft(np.fft.rfft(rfi) * turn, nb)
        gain = 0.4 + np.sin(np.linspace(0.2, 2.9, nf)) ** 0.5 * rng.lognormal(0, self.channel_scatter, nf)
        cube = (
            rng.standard_normal(self.shape, np.float32)
            + rfi
            + flux.astype(np.float32) * shape.astype(np.float32)
        )
        cube = (cube + np.float32(self.baseline)) * gain.astype(np.float32)[:, None]
        if kind == "fault":
            _fault(rng, cube, self.style["fault"])
        aligned = self.storage in ("dedispersed", "aligned")
        return Fold(cube, np.ones((nt, nf), np.float32), freq, period, dm, 1400.0, aligned)

    def _add(self, rng, rfi, kind, size):
        if kind in _MAKERS:
            _MAKERS[kind](rng, rfi, self.style[kind], size)


def _run(rng, size, low, high):
    length = max(1, int(size * rng.uniform(low, high)))
    start = rng.integers(size - length + 1)
    return slice(start, start + length)


def _narrowband(rng, rfi, style, size):
    nt, nf, nb = rfi.shape
    for channel in rng.choice(nf, rng.integers(1, 6), replace=False):
        noise = rng.normal(size=(nt, nb))
        rfi[:, channel] += (
            size
            * {
                "noise": 2.5 * noise,
                "offset": 6,
                "ripple": 1.5 * noise[0],
                "sine": 2 * np.sin(2 * np.pi * (rng.integers(1, 5) * np.arange(nb) / nb + rng.random())),
                "offset and noise": 3 + 1.5 * noise,
            }[style]
        )


def _impulsive(rng, rfi, style, size):
    nt, nf, nb = rfi.shape
    for subint in rng.choice(nt, rng.integers(1, 5), replace=False):
        if style == "spikes":
            rfi[subint][:, rng.integers(nb, size=rng.integers(1, 4))] += 5 * size
        elif style == "boxes":
            rfi[subint, :, _run(rng, nb, 0.03, 0.25)] += 2.5 * size
        else:
            rfi[subint] += 1.8 * size * rng.normal(size=(nf if style == "noisy subints" else 1, nb))


def _spots(rng, rfi, style, size):
    nt, nf, nb = rfi.shape
    t, f, b = np.ogrid[:nt, :nf, :nb]
    for _ in range(rng.integers(2, 10)):
        i, j, k = rng.integers(rfi.shape)
        if style == "blobs":
            rfi += (
                10
                * size
                * np.exp(-((t - i) ** 2) / 2)
                * np.exp(-((f - j) ** 2) / 6)
                * np.exp(-((b - k) ** 2) / 8)
            )
        elif style == "samples":
            rfi[i, j, k] += 40 * size
        elif style == "cells":
            rfi[i, j] += 6 * size * rng.normal(size=nb)
        else:
            rfi[i : i + 2, j : j + rng.integers(2, 7), k : k + 3] += 12 * size


def _periodic(rng, rfi, style, size):
    nt, nf, nb = rfi.shape
    turns = rng.integers(3, nb // 4) * np.arange(nb) / nb + rng.random()
    if style in ("drifting", "pulse train"):
        turns = turns + rng.uniform(0.02, 0.3) * np.arange(nt)[:, None, None]
    if style == "random phases":
        turns = turns + rng.random((nt, nf, 1))
    wave = np.sin(2 * np.pi * turns)
    if style == "pulse train":
        wave = 3 * np.exp(4 * (wave - 1))
    if style == "some channels":
        wave = 1.5 * wave * (rng.random((nf, 1)) < 0.4)
    rfi += 0.6 * size * wave


def _strong(rng, rfi, style, size):
    nt, nf, nb = rfi.shape
    patch = rfi[_run(rng, nt, 0.25, 0.6), _run(rng, nf, 0.3, 0.7)]
    if style == "noisy patch":
        patch += 12 * size * rng.normal(size=patch.shape)
    elif style == "bright patch":
        patch[..., _run(rng, nb, 0.3, 0.7)] += 15 * size
    elif style == "swell":
        rfi += (
            8
            * size
            * rng.normal(size=(nt, 1, 1))
            * np.sin(2 * np.pi * (np.arange(nb) / nb + rng.random((nt, 1, 1))))
        )
    elif style == "long burst":
        burst = rfi[_run(rng, nt, 0.2, 0.5)]
        burst += 10 * size * np.abs(rng.normal(size=(len(burst), 1, nb))) * rng.uniform(0.5, 1.5, (nf, 1))
    else:
        for _ in range(2):
            _narrowband(rng, rfi, "noise", 4 * size)
            _impulsive(rng, rfi, "common noise", 5 * size)
        _spots(rng, rfi, "boxes", 3 * size)


def _fault(rng, cube, style):
    nt, nf, _ = cube.shape
    style = rng.choice(CONVENTIONS["fault"][:-1]) if style == "any" else style
    during = cube[_run(rng, nt, 0.2, 0.5)]
    if style == "dead band":
        cube[:, _run(rng, nf, 0.2, 0.5)] = 0
    elif style == "gain step":
        cube[rng.integers(nt // 4, 3 * nt // 4) :] *= rng.choice([0.3, 0.5, 2, 3])
    elif style == "stuck":
        during[:] = cube.max()
    else:
        during *= 0 if style == "dropout" else 0.05


_MAKERS = {
    "narrowband": _narrowband,
    "impulsive": _impulsive,
    "spots": _spots,
    "periodic": _periodic,
    "strong": _strong,
}
