"""Training SACGAN, CycleGAN and pix2pix. Importing this module imports torch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sigsift.features.batches import in_batches
from sigsift.features.devices import fastest_device, seeded
from sigsift.features.training import Batch, History, Inputs, Plan, train
from sigsift.progress import Context
from sigsift.restore.beam import Beam
from sigsift.restore.designs import Design
from sigsift.restore.layers import MULTIPLE, UNet, initialise, patch_discriminator, resnet

_CYCLE_WEIGHT = 10
_PAIR_WEIGHT = 100
"""Both as in the papers of CycleGAN and pix2pix."""


def generator(design: Design) -> nn.Module:
    width = design.sizes.width
    return UNet(width) if design.architecture == "pix2pix" else resnet(width, design.architecture == "sacgan")


def as_tensor(images: Sequence[np.ndarray]) -> torch.Tensor:
    """(images, 1, rows, columns), each divided by its own peak."""
    stack = torch.from_numpy(np.stack(images).astype(np.float32))[:, None]
    return stack / stack.abs().amax(dim=(2, 3), keepdim=True).clamp(min=1e-30)


def estimate(network: nn.Module, dirty: np.ndarray, beam: Beam) -> np.ndarray:
    """The sky that a generator sees in a dirty image of any size, at the flux that best explains the data."""
    rows, columns = dirty.shape
    below, beside = (max(-length % MULTIPLE, 2 * MULTIPLE - length) for length in dirty.shape)
    padded = functional.pad(as_tensor([dirty]), (0, beside, 0, below))
    drawn = in_batches(network, padded, 1)[0, 0, :rows, :columns].clamp(min=0).numpy()
    seen = beam.convolve(drawn)
    return drawn * max(float(np.vdot(seen, dirty)) / (float(np.vdot(seen, seen)) or 1), 0)


class _Rivals(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, sizes = design, design.sizes
        self.cyclic = design.architecture != "pix2pix"
        directions = range(1 + self.cyclic)
        self.makers = nn.ModuleList(generator(design) for _ in directions)
        """Dirty image to sky, and in a cycle, back."""
        self.judges = nn.ModuleList(
            patch_discriminator(1 if self.cyclic else 2, sizes.width, sizes.halvings) for _ in directions
        )
        self.apply(initialise)

    def adversarial(self, logits: torch.Tensor, real: bool) -> torch.Tensor:
        """Least squares in CycleGAN; the log loss in the others."""
        if self.design.architecture == "cyclegan":
            return (logits.float() - float(real)).square().mean()
        return functional.softplus(-logits.float() if real else logits.float()).mean()

    def make(
        self, dirty: torch.Tensor, sky: torch.Tensor
    ) -> tuple[torch.Tensor, list[torch.Tensor], list[torch.Tensor]]:
        """The generators' loss apart from the adversarial one, and each judge's false and true input."""
        made = self.makers[0](dirty).float()
        loss = _PAIR_WEIGHT * self.design.uses_pairs * functional.l1_loss(made, sky)
        if not self.cyclic:
            return loss, [torch.cat([dirty, made], 1)], [torch.cat([dirty, sky], 1)]
        dirtied = self.makers[1](sky).float()
        distance = functional.mse_loss if self.design.architecture == "sacgan" else functional.l1_loss
        cycle = distance(self.makers[1](made).float(), dirty) + distance(self.makers[0](dirtied).float(), sky)
        return loss + _CYCLE_WEIGHT * cycle, [made, dirtied], [sky, dirty]


def fit(
    design: Design,
    training: tuple[torch.Tensor, torch.Tensor],
    validation: tuple[torch.Tensor, torch.Tensor],
    context: Context,
) -> tuple[nn.Module, History]:
    """The dirty-to-sky generator, at the epoch that did best on `validation`. Both sets are (dirty, sky)."""
    sizes = design.sizes
    with seeded(context.seed):
        rivals = _Rivals(design).to(fastest_device())
    making, judging = (
        torch.optim.Adam(part.parameters(), sizes.rate, (0.5, 0.999), fused=True)
        for part in (rivals.makers, rivals.judges)
    )

    def prepare(batch: Batch) -> Inputs:
        return [images[batch.rows] for images in training]

    def step(batch: Batch) -> dict[str, torch.Tensor]:
        dirty, sky = batch.inputs
        loss, fakes, reals = rivals.make(dirty, sky)
        rivals.judges.requires_grad_(False)
        for judge, fake in zip(rivals.judges, fakes, strict=True):
            loss = loss + rivals.adversarial(judge(fake), True)
        rivals.judges.requires_grad_(True)
        losses = {"generator": batch.update(loss, making)}
        errors = [
            rivals.adversarial(judge(fake.detach()), False) + rivals.adversarial(judge(real), True)
            for judge, fake, real in zip(rivals.judges, fakes, reals, strict=True)
        ]
        return losses | {"discriminator": batch.update(torch.stack(errors).sum() / 2, judging)}

    def validate() -> torch.Tensor:
        """The squared error as a share of an all-black image's."""
        made = in_batches(rivals.makers[0], validation[0], 8)
        return functional.mse_loss(made.clamp(min=0), validation[1]) / validation[1].square().mean()

    minutes = design.minutes or sizes.minutes
    plan = Plan(
        design.epochs,
        sizes.batch,
        f"Training {design.architecture}",
        seconds=minutes and 60 * minutes,
        anneal=design.size != "paper",
        mixed=design.size == "paper",  # on small layers the casts cost more than they save
    )
    history = train(rivals, [making, judging], step, len(training[0]), plan, context, validate, prepare)
    return rivals.makers[0], history
