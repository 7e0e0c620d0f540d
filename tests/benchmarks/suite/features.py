"""Signals in memory to feature vectors, in one process."""

from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from sigsift import Workspace
from sigsift.features import FEATURES
from sigsift.progress import Context
from sigsift.views import VIEWERS
from sigsift.views.preparation import SOLAR_STEPS, Preparation
from tests.benchmarks.suite import items
from tests.benchmarks.suite.harness import Case, main


def pictures(given, preparation=None):
    preparation = preparation or Preparation(SOLAR_STEPS)
    return (preparation.apply(VIEWERS[given.kind]().plane(signal)) for signal in given.signals)


def embedded(features, given, preparation=None):
    if given.kind == "table":
        return given.signals
    signals = pictures(given, preparation) if features.on_pictures else given.signals
    return features.embed(np.stack([features.describe(signal) for signal in signals]), Context())


def ours(name, settings, given):
    features = FEATURES[name](**settings(given))
    return features.combine(embedded(features, given), Context()).vectors


def squares(given, side):
    """The same prepared pictures that SigSift starts from."""
    for picture in pictures(given):
        square = np.array(Image.fromarray(np.nan_to_num(picture)).resize((side, side), Image.BILINEAR))
        yield (square - square.mean()) / (square.std() or 1)


def dinov2(given):
    import torch
    from transformers import AutoModel

    network = AutoModel.from_pretrained(FEATURES["pretrained"].model, local_files_only=True)
    stack = torch.tensor(np.stack(list(squares(given, FEATURES["pretrained"].pixels))))[:, None]
    with torch.inference_mode():
        return np.vstack([network(batch.expand(-1, 3, -1, -1)).pooler_output for batch in stack.split(16)])


def gabor(given):
    """The same bank of five scales and six angles, as scikit-image's example builds it."""
    from scipy.signal import fftconvolve
    from skimage.filters import gabor_kernel
    from sklearn.preprocessing import scale

    bank = [gabor_kernel(0.35 / 2**octave, np.pi * turn / 6) for octave in range(5) for turn in range(6)]
    responses = (
        np.abs([fftconvolve(square, each, "same") for each in bank]) for square in squares(given, 64)
    )
    return scale([np.log([each.mean((1, 2)), each.std((1, 2))]).ravel() for each in responses])


def standard_scaler(given):
    from sklearn.preprocessing import StandardScaler

    return StandardScaler().fit_transform(given.signals.frame)


def taught(order):
    """Bursts, and beside them a model that was trained on others."""
    lessons = order.fresh()
    lessons.mkdir()
    dataset = items.bursts(replace(order, folder=lessons, count=90)).loaded()
    Workspace(dataset.stored.root).train("set", order.folder.parent / "model", "features")
    return items.bursts(order)


def case(name, count, unit, make, settings=lambda given: {}, **rivals):
    def command(given):
        chosen = [f"--set=features.{key}={value}" for key, value in settings(given).items()]
        return given.run("--features", name, "--map=pca", "--clusters=kmeans", *chosen)

    return Case(
        count, unit, make, partial(ours, name, settings), items.neighbour_agreement, rivals, command, 8
    )


CASES = {
    "rfi": case("rfi", 300, "folds", items.folds),
    "emitter": case("emitter", 2000, "bursts", items.bursts),
    "texture": case(
        "texture", 200, "spectrograms", items.spectrograms, **{"scikit-image's Gabor bank": gabor}
    ),
    "pretrained": case("pretrained", 100, "spectrograms", items.spectrograms, transformers=dinov2),
    "columns": case("columns", 300_000, "rows of 32", items.digits, StandardScaler=standard_scaler),
    "autoencoder": case("autoencoder", 300, "folds, 5 epochs", items.folds, lambda _: {"epochs": 5}),
    "learned": case(
        "learned", 2000, "bursts", taught, lambda given: {"model": str(given.order.folder.parent / "model")}
    ),
}

if __name__ == "__main__":
    main("Features", CASES)
