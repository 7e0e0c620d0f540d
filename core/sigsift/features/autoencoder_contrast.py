"""The laptop's autoencoder, which also learns what stays when a picture is altered. This imports torch."""

import math

import torch
from torch import nn
from torch.nn import functional

_CODE = 16
_WIDTH = 32
_TEMPERATURE = 0.5
_THRESHOLD = 4.0
"""In sigmas. Noise passes it in about one of a fold's pixels."""
_PLAIN = 10.0
"""Interference is never faded below this many sigmas, so that it is not paired with a clean fold."""
_STRETCH = 0.7
_DROP = 0.25
_REC = 1.0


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
        """What the network sees, from 0 to 1: for a fold, what stands above the noise, against its peak."""
        if not self.in_sigmas:
            return rows / 255
        above = (rows - _THRESHOLD).clamp_(min=0)
        return above.div_(_peak(above) + _THRESHOLD).sqrt_()

    def encode(self, pictures: torch.Tensor) -> torch.Tensor:
        return self._code(self._maps(pictures))

    def reconstruct(self, pictures: torch.Tensor) -> torch.Tensor:
        return self._decode(self._maps(pictures))

    def loss(self, rows: torch.Tensor) -> torch.Tensor:
        """Two altered copies of each item must find each other in the batch (Chen et al., 2020)."""
        count = len(rows)
        pictures = self._altered(torch.cat([rows, rows]))
        maps = self._maps(pictures)
        codes = self._code(maps)
        likeness = (codes @ codes.T).float().fill_diagonal_(-math.inf) / _TEMPERATURE
        partner = torch.arange(2 * count, device=rows.device).roll(count)
        some = max(1, count // 4)
        error = functional.mse_loss(self._decode([part[:some] for part in maps]).float(), pictures[:some])
        return functional.cross_entropy(likeness, partner) + _REC * error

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

    def _altered(self, rows: torch.Tensor) -> torch.Tensor:
        """Change what says nothing of the kind: strength, position, size, number, and which layers show it."""
        draw = torch.rand(len(rows), 1, 1, 1, 1, device=rows.device)
        if not self.in_sigmas:
            pictures = self.shown(_moved(rows)) ** (2 ** (draw - 0.5))
            return pictures + 0.05 * torch.randn_like(pictures[0])
        faintest = (_PLAIN / _peak(rows).clamp(min=_PLAIN)).clamp(min=0.1)
        moved = _moved(rows)
        moved = torch.where(torch.rand_like(draw) < 0.5, torch.maximum(moved, _moved(rows)), moved)
        pictures = self.shown(
            moved.mul_(faintest**draw * 1.2 ** (1 - draw)).add_(0.3 * torch.randn_like(rows[0]))
        )
        pictures = pictures.pow_(2 ** (2 * torch.rand_like(draw) - 1)) if _POW else pictures
        heights = pictures.amax(dim=(3, 4), keepdim=True)
        keep = torch.rand_like(heights) > _DROP
        keep = keep | ((heights * keep).amax(dim=(1, 2), keepdim=True) < 0.5 * _peak(heights))
        return pictures.mul_(keep)


_POW = False


def _peak(rows: torch.Tensor) -> torch.Tensor:
    return rows.amax(dim=(1, 2, 3, 4), keepdim=True)


def _moved(rows: torch.Tensor) -> torch.Tensor:
    """Each item rolled and stretched along both axes. Stretching only repeats pixels, so no line is lost."""
    count, side = len(rows), rows.shape[-1]
    start, stretch = torch.rand(2, 2, count, 1, device=rows.device)
    steps = torch.arange(side, device=rows.device)
    down, across = (side * start + steps * 2 ** (-_STRETCH * stretch)).long() % side
    places = (down[:, :, None] * side + across[:, None]).view(count, 1, -1)
    flat = rows.view(count, -1, side * side)
    return flat.gather(2, places.expand_as(flat)).view_as(rows)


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
    return nn.Sequential(
        nn.Conv2d(_WIDTH, 2 * _WIDTH, 3, 1, 1),
        nn.ReLU(inplace=True),
        nn.Conv2d(2 * _WIDTH, 16 * layers, 1),
        nn.PixelShuffle(4),
    )
