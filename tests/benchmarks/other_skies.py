"""Skies and beams made without the package's simulator: gridded coverage, periodic images, white noise."""

import numpy as np
from scipy import fft, ndimage, signal

KINDS = ("points", "gaussians", "extended")
IMAGING = ("circular", "circular-white", "double", "double-white", "cut-white", "cropped")
"""A beam of the image's size that wraps; one of twice the size; one of the image's size that is zero beyond;
and the middle of a double one. Noise is shaped by the beam unless it is white."""


def other_sky(kind: str, size: int, rng: np.random.Generator) -> np.ndarray:
    sky, (rows, columns) = np.zeros((size, size)), np.indices((size, size))

    def around(spread: float) -> np.ndarray:
        row, column = size * rng.uniform(0.5 - spread, 0.5 + spread, 2)
        return (rows - row + 1j * (columns - column)) * np.exp(2j * np.pi * rng.random())

    if kind == "extended":
        at, radius = around(0.1), size * rng.uniform(0.06, 0.1)
        disc = np.hypot(at.real, 1.5 * at.imag) < radius
        arc = (np.abs(np.abs(at) - 2 * radius) < 2) & (at.real > 0)
        sky += ndimage.gaussian_filter(disc + 0.6 * arc, 1.0)
    for _ in range({"points": 25, "gaussians": 12, "extended": 6}[kind]):
        at, peak = around(0.4), 10 ** rng.uniform(-1.3, 0)
        if kind == "points":
            sky.flat[np.abs(at).argmin()] += peak
        else:
            width = rng.uniform(1, 5 if kind == "gaussians" else 1.5)
            sky += peak * np.exp(-0.5 * (at.real**2 + (at.imag / rng.uniform(0.6, 1)) ** 2) / width**2)
    return sky.astype(np.float32)


def _sampling(grid: int, antennas: int, rng: np.random.Generator) -> np.ndarray:
    places = rng.normal(size=antennas) + 1j * rng.normal(size=antennas)
    places *= rng.uniform(0.2, 1, antennas)
    tracks = np.subtract.outer(places, places)[np.triu_indices(antennas, 1)]
    tracks = np.outer(tracks, np.exp(1j * np.linspace(0, rng.uniform(1, 2), 300))).ravel()
    tracks *= rng.uniform(0.18, 0.35) * grid / np.abs(tracks).max()
    cells = np.zeros((grid, grid))
    for sign in (1, -1):
        np.add.at(
            cells, (sign * np.rint(0.8 * tracks.imag).astype(int), sign * np.rint(tracks.real).astype(int)), 1
        )
    return cells if rng.random() < 0.5 else np.minimum(cells, 1)


def other_observation(
    sky: np.ndarray, imaging: str, antennas: int, snr: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The dirty image and its beam."""
    size, layout = len(sky), imaging.partition("-")[0]
    grid = size if layout in ("circular", "cut") else 2 * size
    weights = _sampling(grid, antennas, rng)
    psf = fft.fftshift(fft.ifft2(weights / weights.mean()).real)
    if layout == "cut":
        dirty = signal.fftconvolve(sky, psf)[size // 2 :, size // 2 :][:size, :size]
    else:
        dirty = fft.ifft2(fft.fft2(sky, psf.shape) * weights / weights.mean()).real[:size, :size]
    noise = rng.normal(size=psf.shape)
    if not imaging.endswith("white"):
        noise = fft.ifft2(fft.fft2(noise) * np.sqrt(weights)).real
    dirty = dirty + noise[:size, :size] / noise.std() * dirty.max() / snr
    return dirty, psf[size // 2 :, size // 2 :][:size, :size] if layout == "cropped" else psf
