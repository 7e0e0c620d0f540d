"""The generators and the discriminator. Importing this module imports torch.

All take (batch, channels, rows, columns), with rows and columns a multiple of `MULTIPLE`.
"""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional

_LEVELS = 5
MULTIPLE = 2**_LEVELS
_BLOCKS = 9
_SLOPE = 0.2


class SelfAttention(nn.Module):
    """Adds to each place a weighted mean of all places, times a gain that is learned from 0."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        inner = max(8, channels // 8)
        # The fused kernels need queries, keys and values of one width.
        self.query_key_value = nn.Conv2d(channels, 3 * inner, 1)
        self.output = nn.Conv2d(inner, channels, 1)
        self.gain = nn.Parameter(torch.zeros(()))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        places = self.query_key_value(x).flatten(2).mT.contiguous()[:, None]
        query, key, value = places.chunk(3, dim=-1)
        mixed = functional.scaled_dot_product_attention(query, key, value)
        return x + self.gain * self.output(mixed[:, 0].mT.unflatten(2, x.shape[2:]))


def _normed(layer: nn.Conv2d | nn.ConvTranspose2d, slope: float) -> nn.Sequential:
    """A layer, instance normalisation (as one group for each channel) and a rectifier."""
    norm = nn.GroupNorm(layer.out_channels, layer.out_channels)
    return nn.Sequential(layer, norm, nn.Identity() if slope == 1 else nn.LeakyReLU(slope))


class _Residual(nn.Module):
    def __init__(self, channels: int, slope: float, dropout: float) -> None:
        super().__init__()
        first, second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
        self.body = nn.Sequential(_normed(first, slope), nn.Dropout(dropout), _normed(second, 1))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.body(x)


def resnet(width: int, attention: bool) -> nn.Sequential:
    """CycleGAN's generator. With attention between its blocks, LeakyReLU and dropout, it is SACGAN's."""
    slope, dropout = (_SLOPE, 0.1) if attention else (0.0, 0.0)
    layers: list[nn.Module] = [_normed(nn.Conv2d(1, width, 7, padding=3), slope)]
    layers += [_normed(nn.Conv2d(n * width, 2 * n * width, 3, 2, 1), slope) for n in (1, 2)]
    for block in range(_BLOCKS):
        if attention and block:
            layers.append(SelfAttention(4 * width))
        layers.append(_Residual(4 * width, slope, dropout))
    layers += [_normed(nn.ConvTranspose2d(2 * n * width, n * width, 3, 2, 1, 1), slope) for n in (2, 1)]
    return nn.Sequential(*layers, nn.Conv2d(width, 1, 7, padding=3), nn.Tanh())


class UNet(nn.Module):
    """pix2pix's generator."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [width * min(2**level, 8) for level in range(_LEVELS)]
        steps = list(pairwise(widths))
        self.down = nn.ModuleList([nn.Sequential(nn.Conv2d(1, width, 4, 2, 1), nn.LeakyReLU(_SLOPE))])
        self.down.extend(_normed(nn.Conv2d(fine, coarse, 4, 2, 1), _SLOPE) for fine, coarse in steps)
        self.up = nn.ModuleList(
            _normed(nn.ConvTranspose2d(coarse * (2 if level else 1), fine, 4, 2, 1), 0)
            for level, (fine, coarse) in enumerate(reversed(steps))
        )
        self.last = nn.Sequential(nn.ConvTranspose2d(2 * width, 1, 4, 2, 1), nn.Tanh())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        skipped = [x := layer(x) for layer in self.down][:-1]
        for layer in self.up:
            x = torch.cat([layer(x), skipped.pop()], dim=1)
        return self.last(x)


def patch_discriminator(channels: int, width: int, halvings: int) -> nn.Sequential:
    """A logit for each patch: 70 pixels wide with three halvings, 34 with two."""
    layers: list[nn.Module] = [nn.Conv2d(channels, width, 4, 2, 1), nn.LeakyReLU(_SLOPE)]
    for level in range(halvings):
        stride = 2 if level < halvings - 1 else 1
        layers.append(_normed(nn.Conv2d(width << level, 2 * width << level, 4, stride, 1), _SLOPE))
    return nn.Sequential(*layers, nn.Conv2d(width << halvings, 1, 4, 1, 1))


def initialise(layer: nn.Module) -> None:
    """Small normal weights and zero biases. For `Module.apply`."""
    if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and layer.bias is not None:
        nn.init.normal_(layer.weight, 0, 0.02)
        nn.init.zeros_(layer.bias)
