"""Restoring images and training restoring networks as background tasks."""

from typing import Any

from sigsift.pipeline.restoring import shared_out
from sigsift.pipeline.restoring_networks import train_network
from sigsift.pipeline.restoring_sets import Survey
from sigsift.pipeline.restoring_trials import Trial
from sigsift.progress import Progress
from sigsift.restore.designs import Design
from sigsift.simulate.interferometer import Observing
from sigsift.store.workspace import Store


def restore(
    store: Store,
    dataset: None,
    progress: Progress,
    folder: str,
    methods: dict[str, dict[str, Any]],
    settings: dict[str, Any],
) -> None:
    """`folder` is the trial's, within the workspace."""
    trial = Trial(store.root / folder)
    trial.run(methods, settings, store.root, progress)
    trial.drop_older()


def train(store: Store, dataset: None, progress: Progress, settings: dict[str, Any]) -> str:
    design, observing = shared_out(settings, Design, Observing)
    return train_network(store.root, design, Survey(observing), progress)
