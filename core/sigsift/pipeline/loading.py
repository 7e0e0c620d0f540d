"""Adds files to a dataset, doing only the work that is new."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.methods import build
from sigsift.pipeline import naming
from sigsift.pipeline.aligning import align
from sigsift.pipeline.describing import Describer
from sigsift.pipeline.finding import Found, find_files
from sigsift.pipeline.pool import spread, warm_up
from sigsift.pipeline.reading import ReadResult, ReadTask, read_batch, tabulate
from sigsift.pipeline.recipe import Recipe, Request, default_recipe
from sigsift.pipeline.succession import succeed
from sigsift.pipeline.survey import Survey, Surveyed, commonest_kind, unchanged
from sigsift.pipeline.tidying import drop_abandoned_batches
from sigsift.progress import Progress, counted
from sigsift.readers.options import ReadOptions
from sigsift.signals import KINDS, Kind
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import flush, flush_names, storing
from sigsift.store.sources import SourceFile, sizes_in

_BATCH_BYTES = 64 << 20
_MANY_FILES = 100
"""For more new files than this, reading processes start while the files are surveyed."""
_NEEDED_NEXT = ("scipy.stats", "sklearn.neighbors", "openTSNE")
"""By the analysis, and imported while waiting for batches."""


def current_recipe(dataset: StoredDataset, kind: Kind, format: str = "") -> Recipe:
    stored = dataset.settings.get("recipe")
    return Recipe.from_json(stored, dataset.root) if stored else default_recipe(kind, format)


def describer_of(recipe: Recipe, kind: Kind) -> Describer:
    return Describer(
        recipe.built("features", kind), recipe.built("prepare", kind), recipe.built("run", kind).seed
    )


@dataclass
class Loaded:
    """What one call did. `recipe` is None while the dataset holds nothing."""

    recipe: Recipe | None = None
    read: list[SourceFile] = field(default_factory=list)
    unread: list[SourceFile] = field(default_factory=list)
    """Skipped files and duplicates."""
    known: int = 0


def load(
    dataset: StoredDataset,
    paths: Sequence[str | Path],
    kind: Kind | None,
    request: Request,
    progress: Progress,
) -> Loaded:
    """Reading and cutting settings apply to the files in `paths`. With no paths they apply to the files
    that asked for them, if any did, and otherwise to all."""
    if kind is not None and kind not in KINDS:
        raise SigSiftError(f"There is no kind '{kind}'. Choose from: {', '.join(KINDS)}.")
    if kind and dataset.kind and kind != dataset.kind:
        raise SigSiftError(
            f"The dataset '{dataset.name}' holds {dataset.kind} data. Give {kind} data a dataset of its own."
        )
    kind, reading = kind or dataset.kind, request.read_values()
    held = [source for source in dataset.items.sources.values() if source.state == "read"]
    if paths:
        found = find_files(paths, dataset.root)
    else:
        asking = [
            s for s in dataset.items.sources.values() if _asked(s, reading) or (kind and reading and not held)
        ]
        found = [Found(SourceFile(source.path, source.name)) for source in asking or held]
    loaded = {(source.path, source.stamp): source for source in held}
    if len(found) - len(held) > _MANY_FILES:
        warm_up(__name__)
    survey = Survey(kind, build(ReadOptions, reading), dataset.root / "unpacked", loaded, progress)
    files = list(survey.of(found)) if paths or not held or asking else [Surveyed(source) for source in held]
    kind = kind or commonest_kind(files)
    if kind is None:
        dataset.save_sources(unread := [file.source for file in files])
        return Loaded(unread=unread)
    formats = Counter(file.source.format for file in files if kind in file.kinds)
    recipe = request.resolve(
        kind, current_recipe(dataset, kind, max(formats, key=formats.__getitem__, default=""))
    )
    asked_cut = (
        request.resolve(kind, recipe.without("cut")).values("cut")
        if not request.recipe
        else recipe.values("cut")
    )
    loader = _Loader(dataset, kind, recipe, progress, held, request.author)
    loader.read(list(loader.plan(files, reading, asked_cut)))
    loader.outcome.recipe = recipe.without("read") if dataset.kind else None
    return loader.outcome


def _asked(source: SourceFile, reading: dict[str, Any]) -> bool:
    """One that has had this very answer counts, or a resumed run would give it to every other file."""
    return source.missing in reading or (source.state == "read" and source.details.get("answer") == reading)


class _Loader:
    def __init__(
        self,
        dataset: StoredDataset,
        kind: Kind,
        recipe: Recipe,
        progress: Progress,
        held: list[SourceFile],
        author: str,
    ) -> None:
        self.dataset, self.kind, self.recipe, self.progress = dataset, kind, recipe, progress
        self.by_path = {source.path: source for source in held}
        self.author, self.outcome = author, Loaded()

    def plan(
        self, files: list[Surveyed], reading: dict[str, Any], cut: dict[str, Any]
    ) -> Iterator[SourceFile]:
        """The files that need reading, each with its settings. The others are recorded as they are."""
        by_digest = {source.digest: source for source in self.by_path.values()}
        failed = {s.path: s for s in self.dataset.items.sources.values() if s.state == "skipped"}
        relinked = []
        for file in files:
            source, twin = file.source, by_digest.get(file.source.digest)
            if source.path in self.by_path:
                source = replace(source, name=self.by_path[source.path].name)
            if twin and twin.path != source.path and (not twin.id or unchanged(twin)):
                source = replace(source, state="duplicate", problem=f"It is identical to {twin.name}.")
            elif twin and not source.id:
                source = replace(twin, path=source.path, name=source.name, stamp=source.stamp)
                self.by_path.pop(twin.path, None)
                by_digest[source.digest] = self.by_path[source.path] = source
                relinked.append(source)
            elif file.kinds and self.kind not in file.kinds:
                source = replace(source, details={"kind": file.kinds[0]}).skipped(
                    f"It holds {file.kinds[0]} data, and this dataset holds {self.kind} data. "
                    f"Load it into a dataset of its own, with the kind {file.kinds[0]}."
                )
            if source.state != "read":
                self.outcome.unread.append(source)
                continue
            earlier = (self.by_path.get(source.path) or failed.get(source.path) or source).details
            settings = {
                "read": earlier.get("read", {}) | reading,
                "cut": earlier.get("cut", self.recipe.values("cut")) | cut,
            }
            if source.id and all(
                self._same(stage, source.details[stage], values) for stage, values in settings.items()
            ):
                self.outcome.known += 1
            else:
                if source.path in failed and failed[source.path].missing in reading:
                    settings["answer"] = reading
                by_digest[source.digest] = source = replace(source, details=settings, id=0)
                yield source
        self.dataset.save_sources([*relinked, *self.outcome.unread])

    def _same(self, stage: str, old: dict[str, Any], new: dict[str, Any]) -> bool:
        method = self.recipe.method(stage, self.kind)
        return old == new or build(method, old) == build(method, new)

    def read(self, sources: list[SourceFile]) -> None:
        describer, home = describer_of(self.recipe, self.kind), self.dataset.folder / "items"
        groups = list(
            _grouped(sources, 1 if self.kind == "table" else int(np.clip(len(sources) / 24, 48, 1000)))
        )
        tasks = [ReadTask(group, self.kind, describer, home) for group in groups]
        sizes = [len(group) for group in groups]
        drop_abandoned_batches(self.dataset)
        try:
            for task, result in spread(
                _read_afresh, tasks, sizes, "Reading files", self.progress, _NEEDED_NEXT
            ):
                self._save(task, result)
        finally:
            drop_abandoned_batches(self.dataset)

    def _save(self, task: ReadTask, result: ReadResult) -> None:
        if self.kind == "table" and result.facts:
            align(result, self.dataset.items)
        read = [source for source in result.sources if source.state == "read"]
        skipped = [source for source in result.sources if source.state != "read"]
        self.outcome.read += read
        self.outcome.unread += skipped
        self.dataset.save_sources(skipped)
        if not read:
            return
        facts = tabulate(result)
        with storing(task.folder):
            facts.drop(columns="label").to_parquet(task.folder / "facts.parquet", use_dictionary=False)
            flush(task.folder)
        for parent in task.folder.parents[:3]:
            flush_names(parent)
        spans = np.concatenate(result.spans)
        with self.dataset.ledger.writing():
            if not self.dataset.kind:
                self.dataset.remember(
                    kind=self.kind,
                    recipe=default_recipe(self.kind, task.sources[0].format).as_json(self.dataset.root),
                )
            ids = self.dataset.save_sources(read)
            spans["source"] = np.repeat(ids, [len(part) for part in result.spans])
            batch = self.dataset.add_batch(task.folder, spans)
            for id, source in zip(ids, read, strict=True):
                if earlier := self.by_path.get(source.path):
                    self._replace(earlier, source, batch.numbers[spans["source"] == id])
            naming.adopt(self.dataset, batch.numbers, facts["label"], self.author)

    def _replace(self, earlier: SourceFile, source: SourceFile, numbers: np.ndarray) -> None:
        items = self.dataset.items
        versions = [
            id for id, other in items.sources.items() if other.path == source.path or id == earlier.id
        ]
        old = np.setdiff1d(np.flatnonzero(np.isin(items.spans["source"], versions)), numbers)
        # Other reading options can put other rows or samples at the same place.
        same_places = earlier.digest == source.digest and all(
            earlier.details["read"].get(name) == source.details["read"].get(name)
            for name in ("array", "header_row", "datatype")
        )
        if kept := succeed(self.dataset, old, numbers, same_places):
            self.progress.note(
                f"{source.name}: nothing new matches {counted(kept, 'labelled item')}, kept in the dataset."
            )
        self.dataset.save_sources([replace(earlier, state="replaced")])


def _read_afresh(task: ReadTask, progress: Progress) -> tuple[ReadTask, ReadResult]:
    """Each attempt fills a new folder within the task's, as a cluster may run a task twice."""
    task = replace(task, folder=task.folder / secrets.token_hex(8))
    with storing(task.folder):  # a source that cannot be read is skipped, and raises nothing
        return task, read_batch(task, progress)


def _grouped(sources: list[SourceFile], most: int) -> Iterator[list[SourceFile]]:
    group: list[SourceFile] = []
    size = 0
    for source in sources:
        group.append(source)
        size += sum(sizes_in(source.stamp))
        if len(group) >= most or size >= _BATCH_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
