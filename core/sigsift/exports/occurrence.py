"""When and where the selected labels occur, and that as a table."""

from pathlib import Path

import numpy as np
import pandas as pd

from sigsift.errors import SigSiftError
from sigsift.exports.selection import Selection
from sigsift.exports.tables import save_csv
from sigsift.pipeline.occurrence import Occurrence, occurrences
from sigsift.progress import Progress

MOST_SHOWN = 25
NOTHING_KNOWN = (
    "These items have no date, frequency or source to count them by. Join a table that gives those, "
    "with a column 'date', 'freq_mhz' or 'source'."
)


def occurring(selection: Selection, most: int | None = None) -> tuple[list[str], list[Occurrence]]:
    """The names of the largest groups, and their counts."""
    groups = selection.groups[:most]
    return [g.name for g in groups], occurrences(
        selection.dataset, [selection.numbers[g.rows] for g in groups]
    )


def write_occurrence(selection: Selection, out: Path, progress: Progress) -> None:
    """A row for each label and bin in which anything was observed."""
    names, found = occurring(selection)
    if not found:
        raise SigSiftError(NOTHING_KNOWN)
    tables = []
    for one in found:
        groups, bins = np.nonzero(np.isfinite(one.shares))
        edges = pd.Series(one.bins).astype("str").array
        columns = {
            "label": pd.array(names, dtype="str").take(groups),
            "against": one.title,
            "from": edges.take(bins),
            "to": edges.take(bins + (not one.named)),
            "count": one.counts[groups, bins],
            "all_items": one.totals[bins],
            "share": one.shares[groups, bins].round(4),
        }
        tables.append(pd.DataFrame(columns))
    save_csv(pd.concat(tables, ignore_index=True), out)
