"""A small network on short-time spectra, taught by adding noise to a few pulses. This imports torch."""

import numpy as np
import torch
from torch import nn

from sigsift.features.training import Batch, Inputs, Plan, train
from sigsift.identify.learners import Weights
from sigsift.identify.networks import arrays_of, built, run_network
from sigsift.identify.windows import snr_of
from sigsift.progress import Context

_FRAME, _SHORT_FRAME, _HOP, _WIDTH = 128, 32, 32, 64
_FAINTEST = 30
"""The least energy that is trained on, in units of the noise's power: -15 dB over 1,024 samples."""
_CARRIER = 0.004
_EMPTY = 0.04
"""The share of training windows that hold noise alone."""
_EPOCHS, _BATCH, _RATE = 20, 64, 6e-3


class PulseNetwork(nn.Module):
    """Frequencies are its channels. It has an output for each class, and a last for noise alone."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        inputs, layers = 2 * _FRAME, list[nn.Module]()
        for size, stride in ((1, 1), (5, 2), (3, 1)):
            layers += [nn.Conv1d(inputs, _WIDTH, size, stride, size // 2, bias=False)]
            layers += [nn.BatchNorm1d(_WIDTH), nn.ReLU()]
            inputs = _WIDTH
        self.body = nn.Sequential(*layers)
        self.head = nn.Linear(2 * _WIDTH, classes + 1)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        windows = windows / (torch.view_as_real(windows).square().mean((1, 2)).sqrt()[:, None] + 1e-9)
        fine = _magnitudes(windows, _FRAME, _HOP)
        quick = _magnitudes(windows, _SHORT_FRAME, _HOP * _SHORT_FRAME // _FRAME).reshape(fine.shape)
        seen = self.body(torch.cat([fine, quick], 2).transpose(1, 2) - 1)
        return self.head(torch.cat([seen.mean(2), seen.amax(2)], 1))


def _magnitudes(windows: torch.Tensor, size: int, hop: int) -> torch.Tensor:
    """(windows, frames, size). Frames wrap round the window's end."""
    taper = torch.hann_window(size, device=windows.device).sqrt() * (2 / size) ** 0.5
    frames = torch.cat([windows, windows[:, : size - hop]], 1).unfold(1, size, hop)
    spectra = torch.fft.fft(frames * taper)
    return (spectra.real.square() + spectra.imag.square()).sqrt()


def outputs(weights: Weights, windows: np.ndarray) -> np.ndarray:
    return run_network(built(lambda: PulseNetwork(len(weights["head.bias"]) - 1), weights), windows)


def taught(
    start: Weights, windows: np.ndarray, codes: np.ndarray, top: float, draws: int, context: Context
) -> Weights:
    """Weights after so many `draws`: pulses moved in time and carrier, at SNRs from the faintest to `top`."""
    network = built(lambda: PulseNetwork(int(codes.max()) + 1), start, context.seed)
    size, snr, pulses = windows.shape[1], snr_of(windows), torch.from_numpy(windows)
    chance, places = 1 / np.bincount(codes)[codes], torch.arange(size)
    faintest = min(_FAINTEST / size, top / 2)

    def prepare(batch: Batch) -> Inputs:
        count, rng, generator = len(batch.rows), batch.rng, torch.Generator().manual_seed(batch.seed)
        rows, empty = rng.choice(len(codes), count, p=chance / chance.sum()), rng.random(count) < _EMPTY
        target = faintest * (top / faintest) ** rng.random(count) ** 1.5
        kept = torch.tensor(np.minimum(target / snr[rows], 1) * ~empty, dtype=torch.float32)[:, None]
        turns = (torch.rand(count, 1, generator=generator) * 2 - 1) * (2 * np.pi * _CARRIER) * places
        moved = pulses[rows] * torch.complex(turns.cos(), turns.sin())
        moved = moved.gather(1, (places + torch.randint(size, (count, 1), generator=generator)) % size)
        noise = torch.randn(count, size, dtype=torch.complex64, generator=generator)
        return kept.sqrt() * moved + (1 - kept).sqrt() * noise, np.where(empty, codes.max() + 1, codes[rows])

    def step(batch: Batch) -> torch.Tensor:
        noisy, truth = batch.inputs
        return nn.functional.cross_entropy(network(noisy), truth, label_smoothing=0.01)

    optimiser = torch.optim.AdamW(network.parameters(), _RATE / (2 if start else 1), weight_decay=0.05)
    plan = Plan(_EPOCHS, _BATCH, mixed=False, additive=True, checkpoint="continued" if start else "first")
    train(network, [optimiser], step, max(draws // _EPOCHS, _BATCH), plan, context, prepare=prepare)
    return arrays_of(network)
