"""Training the restoring networks. A workspace keeps the latest of each architecture."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.methods import values_of
from sigsift.pipeline.restoring_sets import Survey
from sigsift.progress import Context, Progress
from sigsift.restore.designs import Design
from sigsift.restore.network import RECORD, WEIGHTS, signature
from sigsift.restore.restoration import observed
from sigsift.restore.scores import baselines, psnr
from sigsift.simulate.interferometer import ARRAYS
from sigsift.store.files import content_key, replacing

_VALIDATING = 20
"""One training sky in so many chooses the epoch to keep."""


def network_folder(root: Path, architecture: str) -> Path:
    return root / "restore" / "networks" / architecture


def trained(root: Path, architecture: str) -> dict[str, Any] | None:
    """The record of the workspace's network, if it has one."""
    path = network_folder(root, architecture) / RECORD
    return json.loads(path.read_bytes()) if path.exists() else None


def train_network(root: Path, design: Design, survey: Survey, progress: Progress) -> str:
    """Train on simulated pairs, or go on from an interruption, and say how it does on unseen skies."""
    from sigsift.features.weights import save_weights
    from sigsift.restore import RESTORERS, gans

    progress.step("Simulating the training set")
    learning, test = survey.pairs(design.sizes.pixels, design.seed)
    parts = [[p for p in learning if bool(p.number % _VALIDATING) == trains] for trains in (True, False)]
    training, validation = (
        (gans.as_tensor([p.dirty for p in ps]), gans.as_tensor([p.sky for p in ps])) for ps in parts
    )
    folder = network_folder(root, design.architecture)
    unfinished = folder.with_name(f"unfinished-{content_key(values_of(design), training[0].numpy())}")
    network, history = gans.fit(design, training, validation, Context(design.seed, progress, unfinished))
    seen = [observed(pair.dirty, pair.array.beam) for pair in test]
    record: dict[str, Any] = {
        "design": values_of(design),
        "observing": values_of(survey.observing),
        "signatures": [signature(each.beam).tolist() for each in seen[: len(ARRAYS)]],
        "curve": history.curve,
        "seconds": history.seconds,
    }
    made = [each.peak * gans.estimate(network, each.dirty, each.beam) for each in seen]
    rivals = [baselines(pair.dirty, pair.sky).values() for pair in test]
    ours, black, dirty = np.mean(
        [
            [psnr(sky, pair.sky) for sky in (one, *others)]
            for one, others, pair in zip(made, rivals, test, strict=True)
        ],
        axis=0,
    )
    record["summary"] = (
        f"{RESTORERS[design.architecture].title} scores {ours:.1f} dB on {len(test)} simulated images of "
        f"unseen skies, against {dirty:.1f} dB for the dirty image and {black:.1f} dB for an all-black one."
    )
    save_weights(network, folder / WEIGHTS)
    with replacing(folder / RECORD) as partial:
        partial.write_text(json.dumps(record))
    shutil.rmtree(unfinished, ignore_errors=True)
    return record["summary"]
