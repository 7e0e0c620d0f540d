"""Small folds whose interference and pulse are planted by the test."""

from dataclasses import replace

import numpy as np

from sigsift.signals import Fold

SHAPE = SUBINTS, CHANNELS, BINS = 16, 32, 64
PEAK = 0.3


def gaussian(phase, width=0.02):
    return np.exp(-0.5 * (((phase + 0.5) % 1 - 0.5) / width) ** 2)


def make_fold(rfi=0.0, flux=1.0, lag=0.0, dm=40.0, seed=0, **changes):
    """Noise of 1 on a baseline of 50, times a bandpass. `flux` and `lag` (turns) broadcast to the cube."""
    freq = np.linspace(1250, 1550, CHANNELS)
    fold = replace(Fold(None, np.ones(SHAPE[:2], np.float32), freq, 0.1, dm, 1400.0), **changes)
    delay = fold.delay_turns()[:, None] * (not fold.dedispersed)
    pulse = flux * gaussian(np.arange(BINS) / BINS - PEAK - delay - lag)
    bandpass = 1 - 0.5 * np.linspace(-1, 1, CHANNELS)[:, None] ** 4
    noise = np.random.default_rng(seed).normal(size=SHAPE)
    return replace(fold, cube=((50 + noise + pulse + rfi) * bandpass).astype(np.float32))


def planted(where, size=3.0, offset=0.0):
    """Extra noise in the cells or bins that `where` indexes."""
    rfi = np.zeros(SHAPE)
    rfi[where] = offset + size * np.random.default_rng(1).normal(size=SHAPE)[where]
    return rfi


def tone(cycles, drift=0.13, size=0.7):
    turns = cycles * np.arange(BINS) / BINS + drift * np.arange(SUBINTS)[:, None, None]
    return np.broadcast_to(size * np.sin(2 * np.pi * turns), SHAPE)
