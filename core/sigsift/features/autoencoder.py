"""Features that an autoencoder learns from the items themselves (He and Liang, 2024)."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from safetensors import SafetensorError, safe_open

from sigsift.errors import SigSiftError
from sigsift.features.autoencoder_pictures import VIEW_NAMES, Views, pictures_of
from sigsift.features.base import Features, FeatureSet
from sigsift.methods import Param, build
from sigsift.progress import Context

ENCODER_FILE = "encoder.safetensors"
"""Where training leaves its weights in `context.folder`."""
MOST_TRAINED = 20_000
"""A larger set is trained on a sample of this size."""


@dataclass(frozen=True)
class Schedule:
    """How a network is trained unless the user says otherwise."""

    epochs: int
    batch: int
    rate: float
    seconds: float
    """Roughly what one item costs in one epoch, on two processor cores."""
    showings: float = math.inf
    """Epochs are cut so that no more items than this are shown in all."""


SCHEDULES = {
    "contrastive": Schedule(epochs=200, batch=64, rate=5e-3, seconds=0.0007, showings=40_000),
    "resnet50": Schedule(epochs=600, batch=8, rate=1e-5, seconds=0.4),
    "dense": Schedule(epochs=20, batch=8, rate=1e-5, seconds=0.04),
}


@dataclass(frozen=True)
class Autoencoder(Features):
    """A network that is trained on these items, without labels. Needs no download."""

    kinds = ("fold", "image", "spectrogram", "iq")
    version = 2

    network: Annotated[
        Literal["contrastive", "resnet50", "dense"],
        Param("contrastive suits a laptop; resnet50 is the paper's, and dense the one it was compared with"),
    ] = "contrastive"
    views: Annotated[Views, Param("Which of a fold's pictures are clustered")] = "together"
    epochs: Annotated[int | None, Param("The most passes over the items", 1, 100_000)] = None
    batch: Annotated[int | None, Param("Items in a training step", 2, 4096)] = None
    rate: Annotated[float | None, Param("Adam's learning rate", 1e-8, 1)] = None
    patience: Annotated[
        int,
        Param("Stop after this many epochs without a gain on held-out items, given 200 items; 0 never", 0),
    ] = 20
    encoder: Annotated[
        str | None, Param("A saved encoder's file. It is used as it is, with its own network and views")
    ] = None

    @property
    def design(self) -> "Autoencoder":
        """These settings, with the network and views of the saved encoder if there is one."""
        if not self.encoder:
            return self
        saved = build(Autoencoder, saved_design(Path(self.encoder).expanduser()))
        return replace(self, network=saved.network, views=saved.views)

    def schedule(self, items: int) -> Schedule:
        usual = SCHEDULES[self.network]
        epochs = math.ceil(min(usual.epochs, usual.showings / min(items, MOST_TRAINED)))
        return replace(
            usual, epochs=self.epochs or epochs, batch=self.batch or usual.batch, rate=self.rate or usual.rate
        )

    def cpu_seconds(self, items: int, folds: bool) -> float:
        """Roughly how long training takes on two processor cores, if it does not stop early."""
        schedule = self.schedule(items)
        pictures = 2 if folds and self.views == "together" and self.network != "contrastive" else 1
        return 0 if self.encoder else schedule.seconds * schedule.epochs * min(items, MOST_TRAINED) * pictures

    def describing_values(self) -> Mapping[str, Any]:
        design = self.design
        # A file that is saved anew under the same name must not be served from the cache.
        changed = Path(self.encoder).expanduser().stat().st_mtime_ns if self.encoder else None
        return {"contrastive": design.network == "contrastive", "views": design.views, "changed": changed}

    def describe(self, signal: Any) -> np.ndarray:
        design = self.design
        return pictures_of(signal, design.views, published=design.network != "contrastive")

    def combine(self, rows: np.ndarray, context: Context) -> FeatureSet:
        """The extras hold each epoch's `losses`, and a few `originals` with their `reconstructions`."""
        from sigsift.features import autoencoder_training as training

        design = self.design
        if design.network == "contrastive" and rows.dtype == np.uint8:
            context.progress.note(
                "Only a fold's pulse can be removed, so the autoencoder sees these pictures as they are. "
                "The features 'pretrained' may group them better."
            )
        model, losses = training.fitted(design, rows, context)
        codes = training.encode(model, rows, context)
        shown = _varied(codes)
        originals, reconstructions = training.reconstruct(model, rows[shown])
        lone = "picture" if design.views == "together" else design.views
        extras = {
            "losses": losses,
            "originals": originals,
            "reconstructions": reconstructions,
            "shown_rows": shown,
            "view_names": np.array(VIEW_NAMES[: rows.shape[1]] if rows.shape[1] > 1 else [lone]),
        }
        return FeatureSet(codes, extras)


def saved_design(path: Path) -> dict[str, str]:
    """The settings in a saved encoder's header."""
    try:
        with safe_open(path, "np") as file:
            about = json.loads((file.metadata() or {})["state"])
        return {name: about[name] for name in ("network", "views")}
    except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise SigSiftError(
            f"{path} is missing, damaged or not an encoder that SigSift saved. "
            "Give such a file, or clear the setting 'encoder' to train a new one."
        ) from error


def _varied(codes: np.ndarray, count: int = 8) -> np.ndarray:
    """Rows that lie far apart, so that few of them show most kinds."""
    from sklearn.cluster import kmeans_plusplus

    return np.unique(kmeans_plusplus(codes, min(count, len(codes)), random_state=0)[1])
