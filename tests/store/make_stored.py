"""Makes a small workspace of simulated data, with a model, in the present format.

    python -m tests.store.make_stored

Run it once for each new format. The files of earlier formats stay as they are: users have such workspaces.
"""

import tempfile
import zipfile
from pathlib import Path

import numpy as np

from sigsift import Workspace
from sigsift.pipeline import grouping
from sigsift.pipeline.uploads import keep_uploads
from sigsift.store.schema import present_format
from tests.model_files import write_rows
from tests.pictures import QUICK, write_pictures
from tests.tables import written

STORED = Path(__file__).with_name("stored")
CENTRES = {"slow": (0, 0), "fast": (5, 5)}


def rows(ada, bo, folder):
    """Items 0 to 7 are slow and 8 to 15 fast. The file grows, so items 16 to 33 take their place."""
    write_rows(path := ada.store.root / "uploads" / "simulated.csv", CENTRES, 8, labelled=False)
    dataset = ada.run("rows", path, clusters="kmeans", settings={"clusters.k": 2})
    dataset.editor.label(np.arange(8), "sluggish", group=True)
    dataset.import_labels(written(folder, "file,index,label\nsimulated.csv,8,fast\nsimulated.csv,9,fast\n"))
    path.write_text(path.read_text() + "5.1,5.1\n4.9,5.2\n")
    ada.run("rows", path)
    editor, other, run = dataset.editor, bo["rows"].editor, dataset.stored.run()
    editor.rename("sluggish", "slow")
    editor.label(np.arange(26, 31), "quick")
    editor.rename("quick", "fast")
    editor.recolour("fast", "#123456")
    editor.describe("slow", "Wide pulses")
    editor.tag(np.array([16, 17]), "faint")
    editor.note(np.array([18]), "Look again")
    other.label(np.array([26]), "slow")
    ada["rows"].settle("fast", dataset.frame()["item"][10])
    other.label(np.array([19]), "slow")
    other.undo()
    other.redo()
    other.label(np.array([20]), "mistake")
    other.undo()
    grouping.set_level(editor, run, 2)
    grouping.separate(editor, run, np.array([16, 17, 18]))
    dataset.join(written(folder, "file,index,site\nsimulated.csv,0,roof\n"))
    dataset.identify()
    ada.train("rows", "rows model")
    editor.set_aside(np.array([33]))


def pictures(ada, folder):
    files = sorted(write_pictures(folder / "pictures", 3).rglob("*.png"))
    upload = keep_uploads(ada.store.root, [(path.name, path.read_bytes()) for path in files])
    dataset = ada.run("pictures", upload, clusters="kmeans", settings={"clusters.k": 2}, **QUICK)
    dataset.editor.label(np.arange(3), "blob")
    dataset.editor.label(np.arange(3, 6), "stripes")
    ada.train("pictures", "pictures model")
    ada.clear_cache()
    ada.delete("pictures")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ada, bo = (Workspace(folder / "workspace", author) for author in ("ada", "bo"))
        (ada.store.root / "uploads").mkdir()
        rows(ada, bo, folder)
        pictures(ada, folder)
        STORED.mkdir(exist_ok=True)
        with (
            zipfile.ZipFile(ada.backup()) as made,
            zipfile.ZipFile(STORED / f"format-{present_format()}.zip", "w", zipfile.ZIP_DEFLATED) as small,
        ):
            for member in made.namelist():
                small.writestr(member, made.read(member))
        for workspace in (ada, bo):
            workspace.store.db.close()


if __name__ == "__main__":
    main()
