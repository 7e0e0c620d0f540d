"""Restoring with a trained generator. This module imports torch only when one is used."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.methods import Param, build
from sigsift.progress import Progress
from sigsift.restore.base import Restorer
from sigsift.restore.beam import Beam
from sigsift.restore.designs import Architecture, Design

RECORD, WEIGHTS = "network.json", "weights.safetensors"
"""The files of a network's folder. The record holds its `design`, and the `signatures` of its beams."""
_SAME_BEAM = 0.05


def signature(beam: Beam) -> np.ndarray:
    """The beam's innermost pixels, by which an array is known."""
    return beam.kernel[np.ix_(range(8), range(-7, 8))]


@dataclass(frozen=True)
class Network(Restorer):
    architecture: ClassVar[Architecture]

    weights: Annotated[str | None, Param("The trained network's folder. Default: the workspace's")] = None

    @cached_property
    def _record(self) -> tuple[Design, np.ndarray]:
        try:
            record = json.loads(Path(self.weights or "", RECORD).read_bytes())
            design, signatures = build(Design, record["design"]), np.array(record["signatures"], float)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise SigSiftError(
                f"There is no trained {self.title} in {self.weights}. Train one on the Restore page or with "
                f"'sigsift restore-train {self.architecture}', or give its folder (--set weights=FOLDER)."
            ) from error
        if design.architecture != self.architecture:
            raise SigSiftError(f"{self.weights} holds a {design.architecture}. Choose that as the method.")
        return design, signatures

    @cached_property
    def _generator(self) -> Any:
        design, _ = self._record
        from sigsift.features.devices import fastest_device
        from sigsift.features.weights import load_weights
        from sigsift.restore.gans import generator

        load_weights(network := generator(design), Path(self.weights or "", WEIGHTS))
        return network.to(fastest_device()).eval()

    def sky(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        progress.step(self.title)
        network = self._generator
        from sigsift.restore.gans import estimate

        return estimate(network, dirty, beam)

    def cautions(self, beam: Beam) -> list[str]:
        if np.abs(self._record[1] - signature(beam)).max(axis=(1, 2)).min() < _SAME_BEAM:
            return []
        return ["It was trained for other arrays than this image's. Trust it only if the residual is noise."]


class Sacgan(Network):
    title, architecture = "SACGAN", "sacgan"


class CycleGan(Network):
    title, architecture = "CycleGAN", "cyclegan"


class Pix2Pix(Network):
    title, architecture = "pix2pix", "pix2pix"
