"""The laptop's autoencoder, which also learns what stays when a picture is altered. This imports torch."""

import math

import torch
from torch import nn
from torch.nn import functional

from sigsift.features.autoencoder_altering import altered_picture, altered_significance, peak

_CODE = 16
_WIDTH = 32
_TEMPERATURE = 0.65
"""Far above the usual 0.1, which would spread a kind's members out instead of gathering them."""
_RECONSTRUCTION = 12.0
_THRESHOLD = 5.0
"""In sigmas. Noise passes it in few folds."""


class Contrastive(nn.Module):
    """Takes (items, views, layers, side, side). Each view has its own convolutions.

    The decoder works from the last feature maps. The code is pooled from them, and so holds no position.
    """

    def __init__(self, views: int, layers: int, in_sigmas: bool) -> None:
        super().__init__()
        self.in_sigmas = in_sigmas
        self.towers = nn.ModuleList(_tower(layers) for _ in range(views))
        self.head = nn.Sequential(
            nn.Linear(2 * views * _WIDTH, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Linear(128, _CODE)
        )
        self.decoders = nn.ModuleList(_decoder(layers) for _ in range(views))

    def shown(self, rows: torch.Tensor) -> torch.Tensor:
        """From 0 to 1. Of a fold, what stands above the noise, against each view's peak."""
        if not self.in_sigmas:
            return rows / 255
        above = (rows - _THRESHOLD).clamp_(min=0)
        tops = torch.maximum(above.amax(dim=(2, 3, 4), keepdim=True), 0.1 * peak(above))
        return above.div_(tops + 2).sqrt_()

    def encode(self, pictures: torch.Tensor) -> torch.Tensor:
        return self._code(self._maps(pictures))

    def reconstruct(self, pictures: torch.Tensor) -> torch.Tensor:
        return self._decode(self._maps(pictures)).sigmoid()

    def loss(self, rows: torch.Tensor) -> torch.Tensor:
        """Two altered copies of each item must find each other in the batch (Chen et al., 2020)."""
        count, alter = len(rows), altered_significance if self.in_sigmas else altered_picture
        pictures = alter(self.shown(rows).repeat(2, 1, 1, 1, 1))
        maps = self._maps(pictures)
        codes = self._code(maps)
        likeness = (codes @ codes.T).float().fill_diagonal_(-math.inf) / _TEMPERATURE
        partner = torch.arange(2 * count, device=rows.device).roll(count)
        some = max(1, count // 4)
        logits = self._decode([part[:some] for part in maps]).float()
        error = functional.binary_cross_entropy_with_logits(logits, pictures[:some].clamp(0, 1))
        # The constant puts batches of any size on the scale of one with a hundred candidates.
        contrast = functional.cross_entropy(likeness, partner) + math.log(100 / (2 * count - 1))
        return contrast + _RECONSTRUCTION * error

    def _maps(self, pictures: torch.Tensor) -> list[torch.Tensor]:
        views = (view.contiguous(memory_format=torch.channels_last) for view in pictures.unbind(1))
        return [tower(view) for tower, view in zip(self.towers, views, strict=True)]

    def _code(self, maps: list[torch.Tensor]) -> torch.Tensor:
        pooled = [functional.max_pool2d(part, part.shape[2:]).flatten(1) for part in maps] + [
            part.mean(dim=(2, 3)) for part in maps
        ]
        return functional.normalize(self.head(torch.cat(pooled, dim=1)).float())

    def _decode(self, maps: list[torch.Tensor]) -> torch.Tensor:
        return torch.stack([decoder(part) for decoder, part in zip(self.decoders, maps, strict=True)], dim=1)


def _tower(layers: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(layers, _WIDTH // 2, 4, 2, 1),
        nn.ReLU(inplace=True),
        nn.Conv2d(_WIDTH // 2, _WIDTH, 3, 2, 1),
        nn.ReLU(inplace=True),
        nn.Conv2d(_WIDTH, _WIDTH, 3, 1, 1),
        nn.ReLU(inplace=True),
    )


def _decoder(layers: int) -> nn.Module:
    """Gives logits, which start out dark."""
    last = nn.Conv2d(2 * _WIDTH, 16 * layers, 1)
    assert last.bias is not None
    nn.init.constant_(last.bias, -3)
    first = nn.Conv2d(_WIDTH, 2 * _WIDTH, 3, 1, 1, bias=False)
    return nn.Sequential(first, nn.BatchNorm2d(2 * _WIDTH), nn.ReLU(inplace=True), last, nn.PixelShuffle(4))
