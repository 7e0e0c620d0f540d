"""Random changes that say nothing of an item's kind, on (items, views, layers, side, side) from 0 to 1.

Importing this module imports torch.
"""

import torch

_LAYER_DROP, _VIEW_DROP = 0.25, 0.1
_MOST_CUT = 0.6
"""Whatever is fainter than this share of the peak may vanish, so that the dominant kind decides."""


def altered_picture(pictures: torch.Tensor) -> torch.Tensor:
    """Position, contrast and noise."""
    gamma = 2 ** (torch.rand_like(peak(pictures)) - 0.5)
    return _rolled(pictures, _anywhere(pictures)) ** gamma + 0.1 * torch.randn_like(pictures)


def altered_significance(pictures: torch.Tensor) -> torch.Tensor:
    """Position, number, size, strength, and which layers and views show it."""
    pictures = _doubled(_doubled(_rolled(pictures, _anywhere(pictures))))
    heights = pictures.amax(dim=(3, 4), keepdim=True)
    top, weights = peak(heights), _weights(heights)
    # What barely passes the threshold may fade to nothing. The rest stays plain to see.
    height = torch.where(top > 0.5, 1 - 0.4 * torch.rand_like(top), top * torch.rand_like(top))
    cut = _MOST_CUT * torch.rand_like(top)
    gain = height / (1 - cut)
    scale = gain * weights / peak(heights * weights).clamp(min=1e-6)
    return pictures.mul_(scale).sub_(cut * gain).clamp_(min=0)


def peak(pictures: torch.Tensor) -> torch.Tensor:
    return pictures.amax(dim=(1, 2, 3, 4), keepdim=True)


def _weights(heights: torch.Tensor) -> torch.Tensor:
    """Each layer dimmed or dropped, unless that would leave none of the bright ones."""
    kept = (torch.rand_like(heights) > _LAYER_DROP) & (torch.rand_like(heights[:, :, :1]) > _VIEW_DROP)
    weights = kept * (1 - 0.3 * torch.rand_like(heights))
    return torch.where(peak(heights * weights) < 0.5 * peak(heights), 1, weights)


def _doubled(pictures: torch.Tensor) -> torch.Tensor:
    """A third of the items gain a copy of themselves anywhere, and a third one a pixel away."""
    shifts, draw = _anywhere(pictures), torch.rand(len(pictures), 1, 1, device=pictures.device)
    shifts = torch.where(draw < 1 / 3, shifts, shifts % 2) * (draw < 2 / 3)
    return torch.maximum(pictures, _rolled(pictures, shifts))


def _anywhere(pictures: torch.Tensor) -> torch.Tensor:
    """(2, items, views, 1) shifts, down and across."""
    return torch.randint(pictures.shape[-1], (2, *pictures.shape[:2], 1), device=pictures.device)


def _rolled(pictures: torch.Tensor, shifts: torch.Tensor) -> torch.Tensor:
    side, flat = pictures.shape[-1], pictures.flatten(3)
    down, across = (shifts + torch.arange(side, device=pictures.device)) % side
    places = (down[..., None] * side + across[..., None, :]).flatten(2)[:, :, None]
    return flat.gather(3, places.expand_as(flat)).view_as(pictures)
