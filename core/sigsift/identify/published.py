"""The emitter paper's network and the solar paper's, with their published settings."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from sigsift.features.base import Features
from sigsift.features.pictures import unit_square
from sigsift.identify import novelty
from sigsift.identify.geometry import distances
from sigsift.identify.learners import (
    Examples,
    Fitted,
    Learner,
    Verdicts,
    Weights,
    calibrated,
    grouped,
    tempering,
    under,
)
from sigsift.identify.windows import Windows
from sigsift.methods import Param
from sigsift.progress import Context
from sigsift.views.preparation import PAPER_STEPS, Preparation
from sigsift.views.resample import resize

_MOST_KEPT = 2000
"""Examples whose features are kept, to tell what is unlike them."""
_SHAPES = {"120x120": (120, 120), "300x150": (150, 300)}

Epochs = Annotated[int, Param("Passes over the examples; the best by validation loss is kept", 1, 10_000)]
Reject = Annotated[bool, Param("Call items far from every example unknown; the paper names them all")]


@dataclass(frozen=True)
class _Published(Learner):
    most: ClassVar = 10_000

    epochs: Epochs = 200
    reject: Reject = False

    def network(self, row: tuple[int, ...], classes: int) -> Any:
        """A `Classifier` for rows of this shape."""
        raise NotImplementedError

    def augmented(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rows

    def fit(self, examples: Examples, context: Context) -> Fitted:
        """One fold is held out to score, and another chooses the epoch."""
        from sigsift.identify.networks import arrays_of, built, run_network
        from sigsift.identify.published_networks import teach

        rows, codes, fold = examples.rows, examples.codes, examples.folds.fold
        kept, held = examples.split()
        checking = kept[fold[kept] == fold.max()] if fold.max() > 1 else held[:0]
        if len(np.unique(codes[np.setdiff1d(kept, checking)])) < examples.classes:
            checking = held[:0]
        kept = np.setdiff1d(kept, checking)
        network = built(lambda: self.network(rows.shape[1:], examples.classes), {}, context.seed)
        teach(network, examples, kept, checking, self.augmented, self.epochs, context)
        logits, vectors = np.hsplit(run_network(network, rows), [examples.classes])
        some = np.random.default_rng(context.seed).permutation(np.append(kept, checking))[:_MOST_KEPT]
        weights = grouped(network=arrays_of(network)) | tempering(logits[held], codes[held])
        weights |= novelty.bounds(vectors[some], codes[some], fold[some], examples.classes)
        return Fitted(weights, held, self._verdicts(weights, logits[held], vectors[held]).named)

    def judge(self, weights: Weights, rows: np.ndarray) -> Verdicts:
        from sigsift.identify.networks import built, run_network

        classes = len(weights["bias"])
        network = built(lambda: self.network(rows.shape[1:], classes), under(weights, "network"))
        return self._verdicts(weights, *np.hsplit(run_network(network, rows), [classes]))

    def _verdicts(self, weights: Weights, logits: np.ndarray, vectors: np.ndarray) -> Verdicts:
        """A softmax is sure even of what it has never seen, so such items are at best an even bet."""
        far = novelty.outside(distances(vectors, weights["vectors"]), weights["codes"], weights["radii"])
        chances = calibrated(weights, logits[None]) * np.where(far, 0.5, 1)[:, None]
        return Verdicts(chances, far & self.reject, vectors)

    def represent(self, verdicts: Verdicts, context: Context) -> np.ndarray:
        return verdicts.vectors


@dataclass(frozen=True)
class EmitterCnn(_Published):
    """Shen, Luo and Yang's network on raw samples. It needs about 1,000 pulses a class."""

    kinds: ClassVar = ("iq",)
    analysis: ClassVar = {"map": "tsne", "clusters": "dbscan"}
    clustering: ClassVar = {"eps": 1.0, "min_samples": 10}

    def front(self, signals: Iterable[Any]) -> tuple[Features, Preparation]:
        return Windows.suited(signals), Preparation()

    def network(self, row: tuple[int, ...], classes: int) -> Any:
        from sigsift.identify.published_networks import emitter_network

        return emitter_network(row[0] // 2, classes)


@dataclass(frozen=True)
class Plates(Features):
    """Pictures as bytes, at one size."""

    on_pictures: ClassVar = True

    rows: Annotated[int, Param("Height in pixels")] = 120
    columns: Annotated[int, Param("Width in pixels")] = 120

    def describe(self, signal: np.ndarray) -> np.ndarray:
        plate = resize(unit_square(signal, self.columns), (self.rows, self.columns))
        return np.rint(255 * plate).astype(np.uint8)


@dataclass(frozen=True)
class SolarCnn(_Published):
    """Wu Youteng et al.'s network for solar bursts. It needs hundreds of pictures a class."""

    kinds: ClassVar = ("spectrogram", "image")
    preparing: ClassVar = ("size", "steps")

    epochs: Epochs = 40
    blocks: Annotated[int, Param("Blocks of convolution and pooling", 4, 6)] = 4
    activation: Annotated[Literal["elu", "relu"], Param("After each layer")] = "elu"
    size: Annotated[Literal["120x120", "300x150"], Param("The picture's width and height")] = "120x120"
    steps: Annotated[str, Param("Preparation steps in order, separated by commas")] = PAPER_STEPS
    augment: Annotated[bool, Param("Vary brightness, contrast and sharpness")] = True
    flips: Annotated[bool, Param("Also flip pictures, as the paper does; this reverses a burst's drift")] = (
        False
    )

    def front(self, signals: Iterable[Any]) -> tuple[Features, Preparation]:
        return Plates(*_SHAPES[self.size]), Preparation(self.steps)

    def network(self, row: tuple[int, ...], classes: int) -> Any:
        from sigsift.identify.published_networks import solar_network

        return solar_network(row, self.blocks, self.activation, classes)

    def augmented(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The paper's change of colour is one of contrast here, as the pictures are grey."""
        from scipy import ndimage

        plates = rows.astype(np.float32)
        if self.augment:
            brightness, contrast, sharpness = rng.uniform(0.7, 1.3, (3, len(rows), 1, 1)).astype(np.float32)
            plates += 3 * (sharpness - 1) * (plates - ndimage.uniform_filter(plates, (1, 3, 3)))
            plates += (contrast - 1) * (plates - plates.mean(axis=(1, 2), keepdims=True))
            plates = np.clip(plates * brightness, 0, 255)
        for axis in (1, 2) if self.flips else ():
            plates = np.where(rng.random((len(rows), 1, 1)) < 0.5, np.flip(plates, axis), plates)
        return plates
