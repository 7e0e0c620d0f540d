"""Each burst cut out as a SigMF recording of its own, in a folder for its label or cluster."""

from pathlib import Path

import pandas as pd

from sigsift.exports import sigmf_fields as sigmf
from sigsift.exports.names import distinct_names, stem_of
from sigsift.exports.selection import Selection
from sigsift.pipeline.rereading import recordings_of
from sigsift.progress import Progress
from sigsift.store.items import as_span


def write_bursts(selection: Selection, out: Path, progress: Progress) -> None:
    """The samples are the recording's own, unfiltered; an annotation gives the burst's band."""
    items, numbers, said = selection.dataset.items, selection.numbers, sigmf.said(selection)
    dates = selection.frame["date"] if "date" in selection.frame else pd.Series(pd.NaT, range(len(numbers)))
    stems: dict[int, Path] = {}
    for folder, group in zip(distinct_names(g.name for g in selection.groups), selection.groups, strict=True):
        (out / folder).mkdir(parents=True)
        names = (f"{stem_of(items.source(n))[-100:]}_{items.spans['start'][n]}" for n in numbers[group.rows])
        stems |= zip(group.rows, (out / folder / name for name in distinct_names(names)), strict=True)
    done = 0
    for source, rows, recording in recordings_of(selection.by_source, "iq"):
        for row in rows:
            progress.step("Cutting out bursts", done, len(numbers))
            done += 1
            span = as_span(items.spans[numbers[row]])
            date = dates[row] if isinstance(dates[row], pd.Timestamp) else None
            tuning = sigmf.tuning_at(recording, span, date)
            datatype, (_start, count) = sigmf.save_samples(recording, [span], stems[row], progress)
            meta = sigmf.new_meta(datatype, tuning, [sigmf.capture(0, tuning)], source.name)
            meta["global"]["sigsift:source_index"] = span.start
            sigmf.save_meta(meta, [sigmf.placed(span, 0, count, tuning) | said[row]], stems[row])
