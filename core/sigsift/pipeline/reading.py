"""One pass over some files that leaves a batch: spans, metadata, thumbnails and descriptions."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from sigsift.errors import ReadError
from sigsift.methods import build
from sigsift.pipeline.describing import Describer
from sigsift.pipeline.thumbnails import small_curves, thumbnails
from sigsift.progress import Progress
from sigsift.readers import opened
from sigsift.readers.options import ReadOptions
from sigsift.signals import Kind, Recording, Span
from sigsift.store.files import RowWriter, save_array
from sigsift.store.items import SPAN
from sigsift.store.sources import SourceFile
from sigsift.views import VIEWERS

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class ReadTask:
    sources: list[SourceFile]
    kind: Kind
    describer: Describer
    folder: Path


@dataclass
class ReadResult:
    sources: list[SourceFile] = field(default_factory=list)
    """As in the task, each now read or skipped."""
    spans: list[np.ndarray] = field(default_factory=list)
    facts: list[list[dict[str, Any]] | pd.DataFrame] = field(default_factory=list)
    """For each source that was read. Classes found in the file are under `label` and `truth`."""


def read_batch(task: ReadTask, progress: Progress) -> ReadResult:
    # Once a block this large has been freed, glibc reuses memory rather than fault it in anew for each file.
    np.empty(30 << 20, np.uint8)
    task.folder.mkdir(parents=True, exist_ok=True)
    paths = [task.folder / "pictures.npy", task.folder / "curves.npy", task.describer.described(task.folder)]
    writers = [RowWriter(path) for path in paths]
    result = ReadResult()
    for done, source in enumerate(task.sources):
        progress.step("", done, len(task.sources))
        try:
            with opened(source.path, task.kind, build(ReadOptions, source.details["read"])) as recording:
                if task.kind == "table":
                    spans, facts = _read_table(recording, task.folder)
                else:
                    within = progress if len(task.sources) == 1 else Progress()
                    spans, facts = _read_items(recording, source, task.describer, writers, within)
            if not len(spans):
                raise ReadError("It holds no items. Check that it is the file you meant.")
        except ReadError as error:
            for writer in writers:
                writer.keep(sum(map(len, result.spans)))
            result.sources.append(source.skipped(error))
            continue
        details = source.details | {"notes": list(recording.notes)}
        result.sources.append(replace(source, format=recording.format, details=details))
        result.spans.append(spans)
        result.facts.append(facts)
    for writer in writers:
        writer.close()
    return result


def _read_items(
    recording: Recording,
    source: SourceFile,
    describer: Describer,
    writers: list[RowWriter],
    progress: Progress,
) -> tuple[np.ndarray, list[dict[str, Any]]]:
    viewer = build(VIEWERS[recording.kind], source.details["cut"])
    extent = max((part.span.stop for part in recording.items or recording.segments), default=0)
    shared = {name: value for name, value in recording.facts.items() if np.ndim(value) == 0}
    spans, facts = [], []
    for item, signal in viewer.cut(recording):
        progress.step("", item.span.start, extent)
        views = viewer.views(signal)
        pictures, curves = thumbnails(views), small_curves(views)
        fingerprint = xxhash.xxh3_64_intdigest(pictures.tobytes() + curves.tobytes())
        for writer, row in zip(
            writers, (pictures, curves, describer.describe(viewer, signal, fingerprint)), strict=True
        ):
            writer.append(row)
        spans.append(
            (item.span.start, item.span.stop, item.span.part, item.span.low, item.span.high, 0, fingerprint)
        )
        facts.append({**shared, **views.quantities, **item.facts, "label": item.label, "truth": item.truth})
    return np.array(spans, SPAN), facts


def _read_table(recording: Recording, folder: Path) -> tuple[np.ndarray, pd.DataFrame]:
    import pandas as pd

    table = recording.read(Span())
    count = len(table.frame if table.vectors is None else table.vectors)
    spans = np.zeros(count, SPAN)
    spans["start"], spans["stop"] = np.arange(count), np.arange(count) + 1
    spans["low"], spans["high"] = Span().low, Span().high
    content = table.frame.drop(columns=["label", "truth"], errors="ignore")
    if table.vectors is not None:
        save_array(folder / "vectors.npy", table.vectors)
        content = pd.DataFrame(table.vectors[:, :16])
    if content.size:
        spans["fingerprint"] = pd.util.hash_pandas_object(content, index=False)
    return spans, table.frame.reset_index(drop=True).reindex(pd.RangeIndex(count))


def tabulate(result: ReadResult) -> pd.DataFrame:
    """A batch's metadata, with classes moved to `label` or `truth` as each source's options say."""
    import pandas as pd

    from sigsift.store.items import uniform

    read = [source for source in result.sources if source.state == "read"]
    if isinstance(result.facts[0], list):
        frame = uniform([pd.DataFrame([row for facts in result.facts for row in facts])])
    else:
        frame = uniform(result.facts)

    def each(values: list[Any]) -> pd.Series:
        return pd.Series(pd.array(values, dtype="str").repeat([len(spans) for spans in result.spans]))

    classes = frame.reindex(columns=["label", "truth"]).astype("str").replace("", None)
    choices = [source.details["read"].get("classes") for source in read]
    if any(choices):
        folders = [PurePosixPath(source.name).parent.name or source.path.parent.name for source in read]
        unlabelled_files = (
            classes.isna().all(axis=1).groupby(each([str(s.path) for s in read])).transform("all")
        )
        found = classes["label"].fillna(classes["truth"]).mask(unlabelled_files, each(folders))
        chosen = each(choices)
        for column, choice in (("label", "labels"), ("truth", "truth")):
            classes[column] = classes[column].mask(chosen.notna(), found.where(chosen == choice))
    return pd.concat(
        [frame.drop(columns=classes.columns, errors="ignore").dropna(axis=1, how="all"), classes], axis=1
    )
