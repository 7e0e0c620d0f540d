"""The dirty beam as an operator on images of one size, and the Gaussian that fits its main lobe."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, ndimage

FWHM_PER_SIGMA = 2.3548
_LOBE_LEVEL = 0.4


@dataclass(frozen=True)
class Beam:
    kernel: np.ndarray
    """float32, peaking at 1 at (0, 0), on a periodic grid: the image's own, or one twice as large."""
    known: np.ndarray
    """bool (rows, columns): the image's pixels that are not blank."""
    of_visibilities: bool = True
    """Whether the kernel could be the transform of sampled visibilities, whose weights are not negative."""
    guessed: np.ndarray | None = None
    """The part of `kernel` that was extrapolated."""

    @property
    def circular(self) -> bool:
        return self.kernel.shape == self.known.shape

    @cached_property
    def spectrum(self) -> np.ndarray:
        return fft.rfft2(self.kernel)

    def transform(self, image: np.ndarray) -> np.ndarray:
        """The spectrum of an image on the kernel's grid. Rows of padding are not transformed."""
        rows, columns = self.kernel.shape
        return fft.fft(fft.rfft(image, columns), rows, axis=0, overwrite_x=True)

    def image(self, spectrum: np.ndarray) -> np.ndarray:
        """The inverse of `transform`."""
        rows, columns = self.known.shape
        return fft.irfft(fft.ifft(spectrum, axis=0)[:rows], self.kernel.shape[1])[:, :columns]

    def convolve(self, sky: np.ndarray) -> np.ndarray:
        """The dirty image of a sky, 0 where the image is blank."""
        return self.image(self.transform(sky) * self.spectrum) * self.known

    @cached_property
    def lobe(self) -> np.ndarray:
        """The (2, 2) covariance, in rows and columns, of the Gaussian that fits the main lobe."""
        centred = fft.fftshift(self.kernel)
        middle = np.array(centred.shape) // 2
        parts, _ = ndimage.label(centred > _LOBE_LEVEL)
        inside = parts == parts[tuple(middle)]
        # A lobe of a pixel or two is fixed by its neighbours, which then have all the say.
        inside[middle[0] - 1 : middle[0] + 2, middle[1] - 1 : middle[1] + 2] = True
        down, right = (np.argwhere(inside) - middle).T
        level = np.clip(centred[inside], 0.02, 1).astype(np.float64)
        terms = np.stack([down**2, 2 * down * right, right**2], axis=1) * level[:, None] ** 2
        a, b, c = np.linalg.lstsq(terms, -2 * np.log(level) * level**2)[0]
        values, axes = np.linalg.eigh([[a, b], [b, c]])
        return axes / np.maximum(values, (4 / max(self.known.shape)) ** 2) @ axes.T

    def gaussian(self, covariance: np.ndarray) -> np.ndarray:
        """A Gaussian of peak 1, laid out like `kernel`."""
        down, right = np.ix_(*(fft.fftfreq(length, 1 / length) for length in self.kernel.shape))
        (a, b), (_, c) = np.linalg.inv(covariance)
        return np.exp(-0.5 * np.minimum(a * down**2 + 2 * b * down * right + c * right**2, 80), dtype="f4")

    def smooth(self, sky: np.ndarray) -> np.ndarray:
        """A sky seen through the restoring beam, in flux per beam."""
        return self.image(self.transform(sky) * fft.rfft2(self.gaussian(self.lobe)))
