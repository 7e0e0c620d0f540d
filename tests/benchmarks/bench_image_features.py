"""How well each picture feature puts like with like, on the labelled public image sets.

The score is the balanced accuracy of a vote among each item's 10 nearest others. The texture measures
were designed on the even-numbered items, so only the odd-numbered ones are scored.
"""

import argparse
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from sigsift.features.base import Features, FeatureSet
from sigsift.features.graph import neighbour_graph
from sigsift.features.pictures import unit_square
from sigsift.features.pretrained import Pretrained
from sigsift.features.reduce import principal_components
from sigsift.features.texture import TextureDescriptors
from sigsift.progress import Context
from sigsift.readers import opened
from tests.conftest import REAL_DATA

SETS = ("ecallisto_bursts", "ecallisto_types", "wifi_bluetooth_spectrograms", "first_radio_galaxies")


class Pixels(Features):
    def describe(self, signal):
        return unit_square(signal, 32).ravel()

    def combine(self, rows, context):
        return FeatureSet(principal_components(rows, 50))


METHODS = {
    "pixels": Pixels(),
    "texture": TextureDescriptors(),
    "microsoft/resnet-18": Pretrained("microsoft/resnet-18", 128),
    "facebook/dinov2-small": Pretrained(),
}


def labelled(name):
    """The set's pictures and classes."""
    found = []
    with tempfile.TemporaryDirectory() as folder:
        paths = list((REAL_DATA / "labelled" / name).iterdir())
        if paths[0].suffix == ".zip":
            with zipfile.ZipFile(paths[0]) as archive:
                archive.extractall(folder)
            paths = sorted(Path(folder).rglob("*.jpg"))
        for path in paths:
            with opened(path) as file:
                found += [
                    (file.read(item.span).pixels, item.truth or path.parent.name) for item in file.items
                ]
    return [picture for picture, _ in found], np.unique([name for _, name in found], return_inverse=True)[1]


def score(vectors, classes):
    votes = np.eye(classes.max() + 1)[classes[neighbour_graph(vectors, 10).indices]]
    nearer_wins_ties = 1 - 1e-3 * np.arange(10)
    return balanced_accuracy_score(classes[1::2], (nearer_wins_ties @ votes).argmax(axis=1)[1::2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    sets = {name: labelled(name) for name in parser.parse_args().sets}
    print("| Features |", " | ".join(sets), "| Mean | Pictures a second |\n" + "|---" * (len(sets) + 3) + "|")
    for name, method in METHODS.items():
        method.embed(method.describe(np.eye(8))[None], Context())  # Loads the weights.
        start, scores = time.perf_counter(), []
        for pictures, classes in sets.values():
            rows = method.embed(np.stack([method.describe(picture) for picture in pictures]), Context())
            scores.append(score(method.combine(rows, Context()).vectors, classes))
        rate = sum(len(classes) for _, classes in sets.values()) / (time.perf_counter() - start)
        print(f"| {name} |", " | ".join(f"{s:.2f}" for s in [*scores, np.mean(scores)]), f"| {rate:.0f} |")


if __name__ == "__main__":
    main()
