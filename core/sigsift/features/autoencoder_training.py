"""Training an autoencoder, and running it over many items. Importing this module imports torch."""

from pathlib import Path

import numpy as np
import torch

from sigsift.errors import SigSiftError
from sigsift.features import autoencoder_published as published
from sigsift.features.autoencoder import ENCODER_FILE, MOST_TRAINED, Autoencoder
from sigsift.features.autoencoder_contrast import Contrastive
from sigsift.features.batches import in_batches
from sigsift.features.devices import fastest_device, seeded
from sigsift.features.training import Plan, train
from sigsift.features.weights import load_weights, save_weights
from sigsift.progress import Context

Model = Contrastive | published.Published
_BLOCK_VALUES = 1 << 19
_FEWEST_TO_HOLD_OUT = 200
_MOST_HELD_OUT = 256
_LONG_SECONDS = 1800


def fitted(design: Autoencoder, rows: np.ndarray, context: Context) -> tuple[Model, np.ndarray]:
    """The saved encoder or else a newly trained one, and (epochs, 2) training and validation losses."""
    with seeded(context.seed):
        model = _built(design, rows).to(fastest_device())
    losses = np.zeros((0, 2))
    if design.encoder:
        _load(model, Path(design.encoder).expanduser())
    elif len(rows) > 1:
        losses = _train(model, design, rows, context)
    if context.folder:
        save(model, design, context.folder / ENCODER_FILE)
    return model.eval(), losses


def save(model: Model, design: Autoencoder, path: Path) -> None:
    save_weights(model, path, network=design.network, views=design.views)


def _built(design: Autoencoder, rows: np.ndarray) -> Model:
    if design.network == "contrastive":
        return Contrastive(rows.shape[1], rows.shape[2], in_sigmas=rows.dtype != np.uint8)
    return published.resnet50() if design.network == "resnet50" else published.dense()


def _load(model: Model, path: Path) -> None:
    try:
        load_weights(model, path)
    except SigSiftError as error:
        raise SigSiftError(
            f"The encoder {path} was trained on another kind of data, or is damaged. "
            "Clear the setting 'encoder' to train a new one."
        ) from error


def _train(model: Model, design: Autoencoder, rows: np.ndarray, context: Context) -> np.ndarray:
    schedule, ours = design.schedule(len(rows)), design.network == "contrastive"
    hours = design.cpu_seconds(len(rows), folds=rows.shape[1] > 1) / 3600
    if fastest_device().type == "cpu" and 3600 * hours > _LONG_SECONDS:
        context.progress.note(
            f"There is no GPU, and {schedule.epochs:,} epochs take about {hours:,.1f} hours on two processor "
            "cores. Training goes on from its checkpoint if it is stopped and run again."
        )
    order = np.random.default_rng(context.seed).permutation(len(rows))[:MOST_TRAINED]
    holding = design.patience and len(order) >= _FEWEST_TO_HOLD_OUT
    held, used = np.split(order, [min(len(order) // 10, _MOST_HELD_OUT) if holding else 0])

    def loss(inputs: torch.Tensor) -> torch.Tensor:
        return model.loss(inputs.float())

    def validate() -> torch.Tensor:
        parts = np.array_split(held, -(-len(held) // schedule.batch))
        losses = [in_batches(model, rows[part], len(part), lambda x: loss(x)[None]) for part in parts]
        return torch.cat(losses).mean()

    plan = Plan(
        schedule.epochs,
        # Batch norm cannot train on one item, which is what an odd number leaves in batches of two.
        max(schedule.batch, 2 + len(used) % 2),
        "Training the autoencoder",
        patience=design.patience or None,
        anneal=ours,
        additive=not ours,
        checkpoint_seconds=20 if ours else 600,
    )
    optimiser = torch.optim.Adam(model.parameters(), schedule.rate, fused=True)
    history = train(
        model,
        [optimiser],
        lambda batch: loss(batch.inputs[0]),
        len(used),
        plan,
        context,
        validate if holding else None,
        lambda batch: [rows[used[batch.rows]]],
    )
    return np.array([[point["training"], point.get("validation", np.nan)] for point in history.curve])


def encode(model: Model, rows: np.ndarray, context: Context) -> np.ndarray:
    """float32 (items, features)."""
    return in_batches(
        model,
        rows,
        _at_once(rows),
        lambda inputs: model.encode(model.shown(inputs.float())),
        lambda done: context.progress.step("Encoding", done, len(rows)),
    ).numpy()


def reconstruct(model: Model, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the network sees, from 0 to 1, and what it makes of that. Both are shaped like `rows`."""
    pictures = model.shown(torch.tensor(rows).float())
    return pictures.numpy(), in_batches(model, pictures, _at_once(rows), model.reconstruct).numpy()


def _at_once(rows: np.ndarray) -> int:
    return max(1, _BLOCK_VALUES // rows[0].size)
