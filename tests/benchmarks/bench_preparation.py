"""How well solar burst types can be told apart after each chain of preparation steps.

    python -m tests.benchmarks.bench_preparation [STEPS...]

Balanced accuracy of logistic regression on 64 principal components of ResNet-18's features at 128 pixels:
with five labels a class (20 draws), and five-fold (by station where stations are known). The steps were
chosen on the even items of `ecallisto_bursts`; its odd items and `ecallisto_types` check the choice.
"""

import sys
import zipfile

import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from transformers import ResNetModel

from sigsift.features.reduce import principal_components
from sigsift.simulate.solar import BURSTS, solar_spectrogram
from sigsift.views.preparation import PAPER_STEPS, SOLAR_STEPS, Preparation
from sigsift.views.resample import resize, unit_range
from tests.conftest import REAL_DATA


def sets():
    bursts = np.load(REAL_DATA / "labelled/ecallisto_bursts/ecallisto_bursts.npz")
    for name, first in (("bursts, even", 0), ("bursts, odd", 1)):
        yield name, *(bursts[key][first::2] for key in ("images", "labels", "stations"))
    with zipfile.ZipFile(REAL_DATA / "labelled/ecallisto_types/ecallisto_types.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".jpg"))
        images = [np.asarray(Image.open(archive.open(name)).convert("L")) for name in names]
    yield "types", images, np.array([name.split("/")[-2] for name in names]), np.arange(len(names))
    labels, rng = np.repeat(list(BURSTS), 50), np.random.default_rng(1)
    yield "simulated", [solar_spectrogram(rng, label).power[::-1] for label in labels], labels, np.arange(200)


def embed(network, images, steps):
    prepared = (Preparation(steps).apply(image, seed) for seed, image in enumerate(images))
    grey = torch.from_numpy(np.stack([unit_range(resize(plane, (128, 128))) for plane in prepared]))
    with torch.inference_mode():
        batches = ((grey[:, None].expand(-1, 3, -1, -1) - 0.45) / 0.225).split(32)
        rows = torch.cat([network(batch).pooler_output.flatten(1) for batch in batches])
    return principal_components(torch.nn.functional.normalize(rows).numpy() * 10, 64)


def score(vectors, labels, groups):
    model, rng, few = LogisticRegression(max_iter=500, class_weight="balanced"), np.random.default_rng(0), []
    for _ in range(20):
        known = np.concatenate([rng.permutation(np.flatnonzero(labels == c))[:5] for c in np.unique(labels)])
        guesses = model.fit(vectors[known], labels[known]).predict(vectors)
        few.append(balanced_accuracy_score(np.delete(labels, known), np.delete(guesses, known)))
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    guesses = cross_val_predict(model, vectors, labels, groups=groups, cv=folds)
    return f"{np.mean(few):.2f} / {balanced_accuracy_score(labels, guesses):.2f}"


def main():
    network, data = ResNetModel.from_pretrained("microsoft/resnet-18").eval(), list(sets())
    print("| Steps | " + " | ".join(name for name, *_ in data) + " |\n" + "|---" * 5 + "|")
    for steps in sys.argv[1:] or ["none", PAPER_STEPS, SOLAR_STEPS]:
        cells = [score(embed(network, images, steps), *known) for _, images, *known in data]
        print(f"| `{steps}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
