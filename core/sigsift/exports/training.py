"""Training sets, as folders of pictures or as arrays."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from sigsift import signals
from sigsift.errors import SigSiftError
from sigsift.exports.names import distinct_names
from sigsift.exports.selection import PREDICTED, Selection
from sigsift.exports.splits import SPLITS, split
from sigsift.exports.tables import save_csv
from sigsift.features.column_roles import numbers_of
from sigsift.pipeline.analysis import table_of
from sigsift.pipeline.rereading import signals_of
from sigsift.pipeline.thumbnails import shades
from sigsift.progress import Progress, counted
from sigsift.store.files import RowWriter
from sigsift.store.scratch import scratch
from sigsift.views import VIEWERS
from sigsift.views.base import Viewer

PNG_SIDE, ARRAY_SIDE = 224, 128


def examples(selection: Selection, progress: Progress) -> pd.DataFrame:
    """The named items by item number, each with its `split`.

    A prediction is only ever trained on: as a test it would score one model against another.
    """
    rows = selection.frame[["item", "file", "index"]].join(selection.named[["label", "origin"]])
    rows = rows.set_axis(selection.numbers).dropna(subset="label")
    if rows.empty:
        raise SigSiftError("A training set needs labels, and none of these items has one. Name some first.")
    if unnamed := len(selection.numbers) - len(rows):
        progress.note(f"Left out {counted(unnamed)} without a label.")
    recordings = pd.Series(selection.dataset.items.spans["source"][rows.index], rows.index)
    guessed = rows["origin"] == PREDICTED
    homes = {}
    if not guessed.all():
        known = recordings[~guessed]
        chosen = split(rows["label"][~guessed].factorize()[0], known.factorize()[0])
        homes = dict(zip(known.tolist(), chosen.tolist(), strict=True))
    rows["split"] = pd.array(SPLITS, dtype="str").take(recordings.map(homes).fillna(0).to_numpy(int))
    if (held_out := guessed & (rows["split"] != "train")).any():
        progress.note(f"Left out {counted(held_out.sum(), 'prediction')} in the recordings of val and test.")
    _note_splits(rows[~held_out], progress)
    return rows[~held_out]


def _note_splits(rows: pd.DataFrame, progress: Progress) -> None:
    sizes = rows.groupby(["label", "split"]).size().unstack().reindex(columns=SPLITS).fillna(0)
    progress.note("Items: " + ", ".join(f"{total:,.0f} {name}" for name, total in sizes.sum().items()) + ".")
    if len(scarce := sizes.index[(sizes == 0).any(axis=1)]):
        listed = ", ".join(scarce[:5]) + f" and {len(scarce) - 5} more" * (len(scarce) > 5)
        progress.note(
            f"Splits never share a file, so these lack labelled files to be in all three: {listed}."
        )


def _signals(selection: Selection, numbers: np.ndarray, progress: Progress) -> Iterator[tuple[Viewer, Any]]:
    assert selection.dataset.kind
    for done, loaded in enumerate(signals_of(selection.dataset.items, selection.dataset.kind, numbers)):
        progress.step("Drawing pictures", done, len(numbers))
        yield loaded


def _picture(viewer: Viewer, signal: Any) -> np.ndarray:
    """An image keeps its size and colours. The first three views become red, green and blue."""
    if isinstance(signal, signals.Image) and signal.colour is not None:
        return signal.colour
    shape = signal.pixels.shape if isinstance(signal, signals.Image) else (PNG_SIDE, PNG_SIDE)
    planes = [shades(picture, shape) for picture in viewer.views(signal).pictures[:3]]
    return planes[0] if len(planes) == 1 else np.dstack(planes)


def write_imagefolder(selection: Selection, out: Path, progress: Progress) -> None:
    rows = examples(selection, progress)
    labels = sorted(rows["label"].unique())
    folders = dict(zip(labels, distinct_names(labels), strict=True))
    # Loaders number the classes by the folders that they find, so every split gets them all.
    for name in rows["split"].unique():
        for folder in folders.values():
            (out / name / folder).mkdir(parents=True)
    pictures = rows["split"] + "/" + rows["label"].map(folders) + "/" + rows["item"] + ".png"
    for path, (viewer, signal) in zip(
        pictures, _signals(selection, rows.index.to_numpy(), progress), strict=True
    ):
        Image.fromarray(_picture(viewer, signal)).save(out / path)
    save_csv(rows.assign(picture=pictures), out / "items.csv")


def _table_arrays(selection: Selection, numbers: np.ndarray) -> dict[str, Any]:
    """Feature vectors, or else the columns that the run clustered."""
    table = table_of(selection.dataset, numbers)
    if table.vectors is not None:
        return {"x": table.vectors}
    names = selection.analysis.stages["features"]["column_names"].tolist()
    return {"x": np.column_stack([numbers_of(table.frame[name]) for name in names]), "columns": names}


def _picture_arrays(
    selection: Selection, numbers: np.ndarray, path: Path, progress: Progress
) -> dict[str, Any]:
    """The pictures go through a file, so that memory does not grow with their number."""
    with closing(RowWriter(path)) as writer:
        for viewer, signal in _signals(selection, numbers, progress):
            pictures = viewer.views(signal).pictures
            writer.append(np.stack([shades(picture, (ARRAY_SIDE, ARRAY_SIDE)) for picture in pictures]))
    return {"views": VIEWERS[selection.dataset.kind or ""].pictures}


def write_npz(selection: Selection, out: Path, progress: Progress) -> None:
    rows = examples(selection, progress)
    codes, classes = rows["label"].factorize(sort=True)
    arrays = {name: rows[name].tolist() for name in ("split", "item", "file", "origin")}
    arrays |= {"y": codes, "classes": classes.tolist(), "index": rows["index"].to_numpy()}
    with scratch(out.parent, "x.npy") as pictures:
        numbers = rows.index.to_numpy()
        if selection.dataset.kind == "table":
            arrays |= _table_arrays(selection, numbers)
        else:
            arrays |= _picture_arrays(selection, numbers, pictures, progress)
        progress.step("Compressing")
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            for name, values in arrays.items():
                with packed.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, values, allow_pickle=False)
            if pictures.exists():
                packed.write(pictures, "x.npy")
