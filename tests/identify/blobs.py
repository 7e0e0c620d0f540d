"""A small analysed table whose classes are known, for tests of the Identify page and what lies behind it."""

import numpy as np
import pandas as pd

from sigsift.api import Workspace

NAMES = np.array(["a", "b", "c"])
TRUTH = NAMES[np.arange(90) % 3]


def blob_dataset(folder):
    """Three files of 30 rows. Item n is of class `TRUTH[n]`, and the last is far from all the others."""
    values = 10 * np.eye(3)[np.arange(90) % 3] + np.random.default_rng(0).normal(size=(90, 3))
    values[-1, 2] += 9
    (folder / "files").mkdir()
    for at, part in enumerate(np.split(values, 3)):
        pd.DataFrame(part, columns=["u", "v", "w"]).to_csv(folder / "files" / f"{at}.csv", index=False)
    workspace = Workspace(folder / "workspace")
    return workspace.run("blobs", folder / "files", map="pca", clusters="kmeans", settings={"k": 3})


def teach(dataset, numbers, group=False):
    numbers = np.array(numbers)
    for name in np.unique(TRUTH[numbers]):
        dataset.editor.label(numbers[TRUTH[numbers] == name], name, group)
