"""Small datasets to export."""

import numpy as np
import pandas as pd

from sigsift import Workspace
from sigsift.progress import Context, Progress
from sigsift.simulate.emitters import EMITTERS, write_emitters
from sigsift.simulate.survey import write_survey
from sigsift.store.predictions import Predictions, save_predictions

AWKWARD = ["../x", "=1+1", "<script>alert(1)</script>", "窄带 $\\bad{$"]


class Notes(Progress):
    def __init__(self):
        self.text = ""

    def note(self, text):
        self.text += text + "\n"


def analysed(folder, paths, k=2, **settings):
    workspace = Workspace(folder / "workspace", author="tester")
    return workspace.run("set", paths, map="pca", clusters="kmeans", settings={"clusters.k": k, **settings})


def table(folder, files=1, **columns):
    """Each file has 20 rows near 0 and then 20 near 10."""
    (folder / "data").mkdir()
    for number in range(files):
        values = np.random.default_rng(number).normal(size=(40, 2)) + np.repeat([0, 10], 20)[:, None]
        pd.DataFrame(values, columns=["a", "b"]).assign(**columns).to_csv(
            folder / "data" / f"{number}.csv", index=False
        )
    return analysed(folder, folder / "data")


def survey(folder):
    """Four archives have each awkward label, and the last two have none."""
    (folder / "data").mkdir()
    write_survey(folder / "data", Context(), 18, (8, 16, 32))
    dataset = analysed(folder, folder / "data")
    for index, label in enumerate(AWKWARD):
        dataset.editor.label(np.arange(4) + 4 * index, label)
    dataset.editor.describe(AWKWARD[0], "<b>near the gate</b>")
    dataset.editor.note(np.array([1]), "see the <i>log</i>")
    return dataset


def emitters(folder):
    (folder / "data").mkdir()
    planted = write_emitters(folder / "data", Context(), 30, 15, EMITTERS[::4])
    pd.DataFrame(planted, columns=["file", "index", "label"]).to_csv(folder / "planted.csv", index=False)
    dataset = analysed(folder, folder / "data")
    dataset.import_labels(folder / "planted.csv")
    return dataset


def predict(dataset, confidence, unknown=()):
    """Every item is predicted to be `guess`."""
    count = dataset.stored.count()
    flags = np.isin(np.arange(count), unknown)
    save_predictions(
        dataset.stored, Predictions(["guess"], np.zeros(count), np.full(count, confidence), flags)
    )
