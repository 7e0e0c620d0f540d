"""Simulated observations, from drawn skies or the user's, by the VLA or the user's antennas."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigsift.errors import ReadError, SigSiftError
from sigsift.pipeline.restoring_files import read_plane
from sigsift.progress import Progress
from sigsift.readers import opened
from sigsift.signals import Span
from sigsift.simulate.antennas import from_geocentric
from sigsift.simulate.interferometer import Observing, Pair, paper_set
from sigsift.store.files import replacing

PAPER_SKIES = 250


def read_antennas(path: Path) -> np.ndarray:
    """(antennas, 2) metres east and north, from a table with those columns, or with geocentric x, y and z."""
    try:
        with opened(path, "table") as recording:
            frame = recording.read(Span()).frame.rename(
                columns=lambda name: str(name).lower().removesuffix("_m")
            )
        names = ["east", "north"] if "east" in frame else ["x", "y", "z"]
        if not set(names) <= set(frame.select_dtypes("number")) or frame[names].isna().any(axis=None):
            raise ReadError(
                "An antenna table needs a number of metres in each row under 'east' and 'north', or under "
                "geocentric 'x', 'y' and 'z'. Name its columns so."
            )
        places = np.unique(frame[names].to_numpy(float), axis=0)
        return places if len(names) == 2 else from_geocentric(places)
    except ReadError as error:
        raise SigSiftError(f"{path}: {error}") from error


def read_sky(path: Path, size: int) -> np.ndarray:
    """A model image, padded to a square and resized. Blanks and negative pixels are 0, and its peak is 1."""
    from skimage.transform import resize

    pixels = np.maximum(np.nan_to_num(read_plane(path).pixels), 0)
    if not pixels.any():
        raise SigSiftError(f"{path}: It has no positive pixel. Choose an image of a sky.")
    spare = [max(pixels.shape) - length for length in pixels.shape]
    sky = resize(np.pad(pixels, [(n // 2, n - n // 2) for n in spare]), (size, size))
    return sky / sky.max()


@dataclass(frozen=True)
class Survey:
    """Skies through three subsets of an array."""

    observing: Observing
    table: Path | None = None
    skies: Sequence[Path] | int = PAPER_SKIES
    """Model images, or how many to draw."""

    def pairs(self, size: int, seed: int) -> tuple[list[Pair], list[Pair]]:
        """Those to train on and those to test on, which share no sky."""
        skies = self.skies if isinstance(self.skies, int) else [read_sky(path, size) for path in self.skies]
        if (skies if isinstance(skies, int) else len(skies)) < 5:
            raise SigSiftError("At least 5 skies are needed, as one in five is kept for testing.")
        return paper_set(size, seed, self.observing, read_antennas(self.table) if self.table else None, skies)

    def write(self, folder: Path, size: int, seed: int, progress: Progress) -> int:
        """`train` and `test` folders of FITS files that hold their PSF and TRUTH. Returns how many."""
        if folder.exists():
            raise SigSiftError(f"{folder} exists already. Choose a new folder.")
        progress.step("Simulating")
        parts = dict(zip(("train", "test"), self.pairs(size, seed), strict=True))
        with replacing(folder) as partial:
            for name, pairs in parts.items():
                (partial / name).mkdir(parents=True)
                for done, pair in enumerate(pairs):
                    progress.step(f"Writing {name}", done, len(pairs))
                    path = partial / name / f"sky{pair.number:03}_array{pair.array.number}.fits"
                    pair.array.write(path, pair.dirty, pair.sky)
        return sum(map(len, parts.values()))
