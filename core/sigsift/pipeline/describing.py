"""Each item's description and features, cached batch by batch."""

import functools
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from sigsift.errors import ReadError, SigSiftError
from sigsift.features.base import Features
from sigsift.methods import build, values_of
from sigsift.pipeline.pool import spread
from sigsift.pipeline.survey import unchanged
from sigsift.progress import Context, Progress, counted
from sigsift.readers import opened
from sigsift.readers.options import ReadOptions
from sigsift.signals import Kind, Recording, Span
from sigsift.store.files import RowWriter, content_key, load_array, replacing, save_array
from sigsift.store.items import Items, as_span
from sigsift.store.scratch import scratch
from sigsift.store.sources import SourceFile
from sigsift.views import VIEWERS
from sigsift.views.base import Viewer
from sigsift.views.preparation import Preparation

_EMBEDDED_AT_ONCE = 64


@runtime_checkable
class Downloading(Protocol):
    """Features whose weights the caller gets first, as a cluster's workers may have no way out."""

    def fetch(self, progress: Progress) -> object: ...


@contextmanager
def reopened(source: SourceFile, kind: Kind) -> Iterator[tuple[Recording, Viewer]]:
    """A source as it was loaded, or an error that names it."""
    try:
        if not unchanged(source):
            raise ReadError(
                "It has been moved or changed since it was loaded. Relink it (on the Data page, or with "
                "'sigsift relink'), or add it again."
            )
        with opened(source.path, kind, build(ReadOptions, source.details["read"])) as recording:
            yield recording, build(VIEWERS[kind], source.details["cut"])
    except ReadError as error:
        raise SigSiftError(f"{source.path}: {error}") from error


@dataclass(frozen=True)
class Describer:
    """A feature method with the preparation that comes before it."""

    features: Features
    preparation: Preparation
    seed: int

    @property
    def key(self) -> str:
        method, values = self.features, self.features.describing_values()
        preparing: list[Any] | None = None
        if method.on_pictures and self.preparation.steps:
            preparing = [values_of(self.preparation), self.seed]
            if (
                self.restores
                and self.preparation.psf
                and (psf := Path(self.preparation.psf).expanduser()).exists()
            ):
                preparing.append(psf.stat().st_mtime_ns)
        return content_key(
            type(method).__name__, method.version, values_of(method) if values is None else values, preparing
        )

    @property
    def restores(self) -> bool:
        """Then the first reading leaves only a stand-in, so that a missing beam loses no file."""
        return self.features.on_pictures and self.preparation.restores

    def described(self, batch: Path) -> Path:
        return batch / f"described-{self.key}.npy"

    def embedded(self, batch: Path) -> Path:
        return batch / f"features-{self.key}.npy"

    def prepared(self, viewer: Viewer, signal: Any, fingerprint: int) -> np.ndarray:
        return self.preparation.rest.apply(viewer.plane(signal), self.seed + int(fingerprint) % 2**31)

    def load(self, recording: Recording, viewer: Viewer, source: SourceFile, span: Span) -> Any:
        """An item's signal, restored if the preparation starts with that."""
        signal = viewer.load(recording, span)
        if not self.restores:
            return signal
        if recording.kind != "image":
            raise SigSiftError(f"The step 'restore' is for images, not {recording.kind} data. Leave it out.")
        from sigsift.pipeline.restoring_items import restored

        return restored(
            signal, source.path, span.start, source.details["read"].get("array"), self.preparation.psf
        )

    def describe(self, viewer: Viewer, signal: Any, fingerprint: int) -> np.ndarray:
        if self.restores:
            return np.zeros(1)
        if self.features.on_pictures:
            signal = self.prepared(viewer, signal, fingerprint)
        return self.features.describe(signal)


@contextmanager
def _outbox(batch: Path) -> Iterator[Path]:
    """Where tasks leave files. Whatever is not taken from there, as from a killed worker, is removed."""
    with scratch(batch, "tasks") as folder:
        folder.mkdir()
        yield folder


def _fresh(outbox: Path) -> Path:
    """Each attempt at a task has a file of its own."""
    return outbox / f"{secrets.token_hex(8)}.npy"


def _take(made: Path, target: Path) -> None:
    with replacing(target) as partial:
        made.replace(partial)


@dataclass(frozen=True)
class _Task:
    describer: Describer
    kind: Kind
    folder: Path
    spans: np.ndarray
    wanted: np.ndarray
    sources: dict[int, SourceFile]


def _describe_again(outbox: Path, task: _Task, progress: Progress) -> tuple[Path, list[int], list[str]]:
    """Read a batch's items once more. Returns the new file, its rows, and why any others are left out."""
    rows: list[int] = []
    problems = []
    rest = replace(task.describer, preparation=task.describer.preparation.rest)
    writer = RowWriter(_fresh(outbox))
    for id, source in task.sources.items():
        kept = len(rows)
        try:
            with reopened(source, task.kind) as (recording, viewer):
                for row in np.flatnonzero(task.wanted & (task.spans["source"] == id)):
                    progress.step("", len(rows), task.wanted.sum())
                    signal = task.describer.load(recording, viewer, source, as_span(task.spans[row]))
                    writer.append(rest.describe(viewer, signal, task.spans["fingerprint"][row]))
                    rows.append(int(row))
        except SigSiftError as error:
            if not isinstance(error.__cause__, ReadError):
                raise
            del rows[kept:]
            writer.keep(kept)
            problems.append(str(error))
    writer.close()
    writer.path.touch()
    return writer.path, rows, problems


def _redescribe(tasks: list[_Task], progress: Progress) -> Iterator[str]:
    """Yields the problems. An interruption leaves each batch described as before, anew, or not at all."""
    with _outbox(tasks[0].folder) as outbox:
        work, sizes = functools.partial(_describe_again, outbox), [task.wanted.sum() for task in tasks]
        results = spread(work, tasks, sizes, "Describing items", progress)
        for task, (made, rows, problems) in zip(tasks, results, strict=True):
            task.describer.embedded(task.folder).unlink(missing_ok=True)
            task.describer.described(task.folder).unlink(missing_ok=True)
            with replacing(_rows_file(task.describer, task.folder)) as partial:
                save_array(partial, np.array(rows, np.int64))
            _take(made, task.describer.described(task.folder))
            yield from problems


def _rows_file(describer: Describer, folder: Path) -> Path:
    """Lists the rows described, for a batch that was described after it was loaded."""
    return folder / f"rows-{describer.key}.npy"


def _rows_held(describer: Describer, folder: Path, count: int) -> np.ndarray:
    if not (describer.described(folder).exists() or describer.embedded(folder).exists()):
        return np.zeros(0, np.int64)
    listing = _rows_file(describer, folder)
    return np.load(listing) if listing.exists() else np.arange(0 if describer.restores else count)


def describe_missing(
    items: Items, wanted: np.ndarray, kind: Kind, describer: Describer, progress: Progress
) -> np.ndarray:
    """Describe those of the `wanted` items (a mask) that are not yet. Returns the numbers now described."""
    tasks = []
    for batch in items.batches:
        mask, spans = wanted[batch.numbers], items.spans[batch.numbers]
        if not np.isin(np.flatnonzero(mask), _rows_held(describer, batch.folder, batch.count)).all():
            sources = {id: items.sources[id] for id in dict.fromkeys(spans["source"][mask].tolist())}
            tasks.append(_Task(describer, kind, batch.folder, spans, mask, sources))
    problems = list(_redescribe(tasks, progress)) if tasks else []
    held = np.concatenate(
        [batch.first + _rows_held(describer, batch.folder, batch.count) for batch in items.batches]
    )
    numbers = held[wanted[held]]
    if problems:
        files = counted(len(problems), "file")
        summary = f"This run leaves out {files} that could not be read again. {problems[0]}"
        if not len(numbers):
            raise SigSiftError(summary)
        progress.note(summary)
    return numbers


def embedded_rows(items: Items, numbers: np.ndarray, describer: Describer, context: Context) -> np.ndarray:
    """A row for each of `numbers`, which are ascending and described."""
    wanted = np.zeros(len(items.spans), bool)
    wanted[numbers] = True
    masks = {b.folder: wanted[b.first + _rows_held(describer, b.folder, b.count)] for b in items.batches}
    masks = {folder: mask for folder, mask in masks.items() if mask.any()}
    if missing := {f: len(mask) for f, mask in masks.items() if not describer.embedded(f).exists()}:
        _embed_batches(missing, describer, context)
    stacks = ((load_array(describer.embedded(folder)), mask) for folder, mask in masks.items())
    parts = [stack if mask.all() else stack[mask] for stack, mask in stacks]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _embed_batches(counts: dict[Path, int], describer: Describer, context: Context) -> None:
    """Without a cluster this stays in one process, as a network uses every core, or the GPU, by itself."""
    features, stacks = describer.features, [describer.described(folder) for folder in counts]
    if type(features).embed is Features.embed:
        for folder, stack in zip(counts, stacks, strict=True):
            stack.replace(describer.embedded(folder))
        return
    if isinstance(features, Downloading):
        features.fetch(context.progress)
    with _outbox(stacks[0].parent) as outbox:
        work = functools.partial(_embed, features, outbox)
        results = context.each(work, stacks, list(counts.values()), "Computing features", context.progress)
        for folder, stack, made in zip(counts, stacks, results, strict=True):
            _take(made, describer.embedded(folder))
            stack.unlink(missing_ok=True)


def _embed(features: Features, outbox: Path, described: Path, progress: Progress) -> Path:
    stack, parts = load_array(described), []
    for at in range(0, len(stack), _EMBEDDED_AT_ONCE):
        progress.step("", at, len(stack))
        parts.append(features.embed(np.array(stack[at : at + _EMBEDDED_AT_ONCE]), Context(progress=progress)))
    save_array(made := _fresh(outbox), np.concatenate(parts))
    return made
