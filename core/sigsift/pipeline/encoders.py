"""A run's trained autoencoder: what it will cost, and keeping it for other datasets."""

import shutil
from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.exports.placing import placing_file
from sigsift.features.autoencoder import ENCODER_FILE, Autoencoder
from sigsift.jobs.reports import duration
from sigsift.methods import values_of
from sigsift.pipeline.recipe import Recipe
from sigsift.store.dataset import StoredDataset
from sigsift.store.runs import Run


def training_estimate(dataset: StoredDataset, recipe: Recipe) -> str | None:
    """How long the recipe's training takes, in words. None if there is nothing to train."""
    kind, labels = dataset.kind, dataset.ledger.labels
    items = int(labels.in_play.sum())
    if not (kind and items and recipe.method("features", kind) is Autoencoder):
        return None
    method = recipe.built("features", kind)
    wanted = [values_of(method), values_of(recipe.built("run", kind)), items]
    for record in (run.record for run in dataset.runs()):
        if [record["parameters"]["features"], record["parameters"]["run"], record["items"]] == wanted:
            return None
    if method.encoder:
        return None
    return (
        f"Training for {method.schedule(items).epochs:,} epochs on {items:,} items takes about "
        f"{duration(method.cpu_seconds(items, kind == 'fold'))} on two processor cores. "
        "A GPU is used if there is one."
    )


def save_encoder(dataset: StoredDataset, run: Run, out: Path, overwrite: bool = False) -> str:
    """Write the file that the setting `encoder` takes."""
    trained = run.cache / f"{run.record['stages']['features']}.work" / ENCODER_FILE
    if not trained.is_file():
        raise SigSiftError(f"Run {run.id} has no trained encoder. Run the recipe 'cae-spectralnet' first.")
    with placing_file(dataset, out, overwrite) as partial:
        shutil.copyfile(trained, partial)
    return f"Saved. To use it on another dataset, set 'encoder' to {out.absolute()}"
