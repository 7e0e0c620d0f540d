"""The table of items, as CSV or Parquet, and their features."""

import codecs
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from sigsift.exports.selection import Selection
from sigsift.exports.spreadsheet import guard
from sigsift.pipeline.metadata import EXPORT_COLUMNS
from sigsift.progress import Progress, counted


def save_csv(frame: pd.DataFrame, out: Path) -> None:
    """UTF-8. Excel needs a byte-order mark to see that, so one is written if any text is not ASCII."""
    texts = {name: guard(frame[name]) for name in frame.select_dtypes("str")}
    names = guard(pd.Series(frame.columns, dtype="str"))
    table = pa.Table.from_pandas(frame.assign(**texts).set_axis(names, axis=1), preserve_index=False)
    with out.open("wb") as file:
        if not all(column.dropna().str.isascii().all() for column in (names, *texts.values())):
            file.write(codecs.BOM_UTF8)
        file.write(pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n").encode())
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))


def write_csv(selection: Selection, out: Path, progress: Progress) -> None:
    save_csv(selection.frame, out)


def _save_parquet(frame: pd.DataFrame, out: Path) -> None:
    """Ids and measurements seldom repeat, so trying a dictionary on them only takes time."""
    repeating = [name for name in frame.select_dtypes(exclude="floating") if name not in ("item", "index")]
    frame.to_parquet(out, index=False, use_dictionary=repeating)


def write_parquet(selection: Selection, out: Path, progress: Progress) -> None:
    _save_parquet(selection.frame, out)


def write_features(selection: Selection, out: Path, progress: Progress) -> None:
    """The items that the run analysed, with the vectors that it clustered."""
    run, numbers = selection.analysis, selection.numbers
    frame = selection.frame.loc[np.isin(numbers, run.numbers), list(EXPORT_COLUMNS)].reset_index(drop=True)
    if len(frame) < len(numbers):
        progress.note(f"Left out {counted(len(numbers) - len(frame))} that run {run.id} did not analyse.")
    vectors = pd.DataFrame(run.vectors[run.rows(numbers)], copy=False).add_prefix("feature_")
    _save_parquet(pd.concat([frame, vectors], axis=1), out)
