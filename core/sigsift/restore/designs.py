"""Which network to train, and how large. This module does not import torch."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from sigsift.methods import Param

Architecture = Literal["sacgan", "cyclegan", "pix2pix"]


class Size(NamedTuple):
    pixels: int
    width: int
    """Channels of the first layer."""
    halvings: int
    """Of the discriminator."""
    batch: int
    rate: float
    minutes: float | None


SIZES = {"laptop": Size(64, 16, 2, 2, 6e-4, 10), "paper": Size(256, 64, 3, 1, 2e-4, None)}


@dataclass(frozen=True)
class Design:
    architecture: Annotated[Architecture, Param("SACGAN, or one of the networks it was compared with")] = (
        "sacgan"
    )
    size: Annotated[
        Literal["laptop", "paper"],
        Param("laptop: 64 pixels, 16 channels, ten minutes. paper: 256 pixels, 64 channels, needs a GPU"),
    ] = "laptop"
    epochs: Annotated[int, Param("The most passes over the training images", 1, 10_000)] = 150
    minutes: Annotated[float | None, Param("Stop after this long. Default: by the size", 0.001)] = None
    paired: Annotated[
        bool | None,
        Param("Also compare each output with its own sky, which the paper does not. Default: on a laptop"),
    ] = None
    seed: Annotated[int, Param("Seeds the skies, the noise and the weights", 0, 2**31 - 1)] = 0

    @property
    def sizes(self) -> Size:
        return SIZES[self.size]

    @property
    def uses_pairs(self) -> bool:
        """A cycle alone learns too slowly for the laptop's minutes."""
        return self.architecture == "pix2pix" or (
            self.size == "laptop" if self.paired is None else self.paired
        )
