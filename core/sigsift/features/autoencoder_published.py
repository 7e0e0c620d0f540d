"""The two autoencoders of He and Liang (2024), for 224 x 224 pictures. Importing this imports torch."""

from itertools import pairwise

import torch
from torch import nn

from sigsift.features.autoencoder_pictures import PUBLISHED_SIDE

_CODE = 2048
_GRID = PUBLISHED_SIDE // 32
"""The side of ResNet-50's last feature maps."""


class Published(nn.Module):
    """Takes (items, views, 1, side, side). Views pass through one network, and their codes are joined."""

    def __init__(self, encoder: nn.Module, decoder: nn.Module) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder

    def shown(self, rows: torch.Tensor) -> torch.Tensor:
        return rows / 255

    def encode(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.encoder(pictures.flatten(0, 1)).view(len(pictures), -1)

    def reconstruct(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.decoder(self.encoder(pictures.flatten(0, 1))).view_as(pictures)

    def loss(self, rows: torch.Tensor) -> torch.Tensor:
        pictures = self.shown(rows)
        return nn.functional.mse_loss(self.reconstruct(pictures).float(), pictures)


class _ResNet50(nn.Module):
    """With one input channel, no global pooling, and a last linear layer to the code."""

    def __init__(self) -> None:
        from transformers import ResNetConfig, ResNetModel

        super().__init__()
        resnet = ResNetModel(ResNetConfig(num_channels=1))
        self.stem, self.stages = resnet.embedder, nn.Sequential(*resnet.encoder.stages)
        self.linear = nn.Linear(resnet.config.hidden_sizes[-1] * _GRID**2, _CODE)

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.linear(self.stages(self.stem(pictures)).flatten(1))


def resnet50() -> Published:
    """The decoder is blocks of transposed convolution, batch norm and ReLU, then one plain convolution."""
    widths = (512, 256, 128, 64, 32, 16)
    steps = [nn.ConvTranspose2d(_CODE, widths[0], _GRID, bias=False)]
    steps += [nn.ConvTranspose2d(wide, narrow, 4, 2, 1, bias=False) for wide, narrow in pairwise(widths)]
    blocks = [nn.Sequential(step, nn.BatchNorm2d(step.out_channels), nn.ReLU(inplace=True)) for step in steps]
    decoder = nn.Sequential(nn.Unflatten(1, (_CODE, 1, 1)), *blocks, nn.Conv2d(widths[-1], 1, 3, padding=1))
    return Published(_ResNet50(), decoder)


def dense() -> Published:
    """SpectralNet's own autoencoder: layers of 500, 500 and 2,000 units to a code of 10, and back."""
    widths = (PUBLISHED_SIDE**2, 500, 500, 2000, 10)
    return Published(nn.Sequential(nn.Flatten(), *_layers(widths)), nn.Sequential(*_layers(widths[::-1])))


def _layers(widths: tuple[int, ...]) -> list[nn.Module]:
    layers: list[nn.Module] = [part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU())]
    return layers[:-1]
