"""What a pretrained vision network sees in a picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from sigsift.features.base import Features, FeatureSet
from sigsift.features.hub import model_folder
from sigsift.features.pictures import standardised, unit_square
from sigsift.features.reduce import principal_components
from sigsift.features.texture import TextureDescriptors
from sigsift.methods import Param
from sigsift.progress import Context, Progress

_COMPONENTS = 50
_TEXTURE = TextureDescriptors()


@dataclass(frozen=True)
class Pretrained(Features):
    """What a pretrained vision network sees, with measures of texture. Its weights are downloaded once."""

    kinds = ("image", "spectrogram", "fold", "iq")
    on_pictures = True
    version = 2

    model: Annotated[str, Param("A Hugging Face name, or a folder with config.json and safetensors")] = (
        "facebook/dinov2-small"
    )
    pixels: Annotated[int, Param("The side of the square that the network sees", 32, 1024)] = 126
    """Nine of DINOv2's 14-pixel patches."""

    def describe(self, signal: np.ndarray) -> np.ndarray:
        return np.rint(255 * unit_square(signal, self.pixels)).astype(np.uint8)

    def fetch(self, progress: Progress) -> Path:
        return model_folder(self.model, progress)

    def embed(self, described: np.ndarray, context: Context) -> np.ndarray:
        folder = self.fetch(context.progress)
        from sigsift.features.vision_network import load

        margin = self.pixels // 4
        views = [
            (picture, picture[margin:-margin, margin:-margin]) for picture in described.astype(np.float32)
        ]
        textures = [np.concatenate([_TEXTURE.describe(view) for view in pair]) for pair in views]
        return np.hstack([np.array(textures), load(folder).embed(described)])

    def combine(self, rows: np.ndarray, context: Context) -> FeatureSet:
        """The network counts for half, and the texture of the whole and of its middle for a quarter each."""
        width = len(_TEXTURE.describe(np.zeros((1, 1))))
        *textures, seen = np.split(rows, [width, 2 * width], axis=1)
        parts = [_sharing(_TEXTURE.combine(part, context).vectors, 0.25) for part in textures]
        parts.append(_sharing(_directions(seen), 0.5))
        return FeatureSet(principal_components(np.hstack(parts), _COMPONENTS))


def _directions(rows: np.ndarray) -> np.ndarray:
    """Radio pictures fill a small corner of a network's space, so directions start at their mean."""
    vectors = standardised(rows, 1e-3 * float(np.abs(rows[0]).mean()) + 1e-12)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return principal_components(vectors, _COMPONENTS)


def _sharing(vectors: np.ndarray, share: float) -> np.ndarray:
    """Scaled to this much variance in all."""
    return vectors * np.float32(np.sqrt(share / max(vectors.var(axis=0).sum(), 1e-6)))
