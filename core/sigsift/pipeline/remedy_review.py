"""What every remedy would do to each item, measured once and then summed by label."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.masks.choices import AUTOMATIC, REMEDIES
from sigsift.masks.effects import Effect, Gauge, effects, suggest
from sigsift.pipeline.naming import Editor, Said
from sigsift.pipeline.pool import spread
from sigsift.pipeline.remedies import check_folds, diagnosed, members, remedy_of, set_remedy
from sigsift.progress import Progress, counted
from sigsift.signals import Span
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import replacing, save_array
from sigsift.store.items import as_span
from sigsift.store.sources import SourceFile
from sigsift.views.base import Views
from sigsift.views.fold import FoldViewer

_VERSION = 1
_SHAPE = (len(REMEDIES), len(Effect._fields))


@dataclass(frozen=True)
class Review:
    """The measured members of one label."""

    numbers: np.ndarray
    effects: np.ndarray
    """(members, remedies, the fields of `Effect`)."""

    def each(self, remedy: str) -> Effect:
        """Every field is an array over `numbers`."""
        return Effect(*self.effects[:, list(REMEDIES).index(remedy)].T)

    def total(self, remedy: str) -> Effect:
        """Means, except that S/Ns add in quadrature, as they would in a sum of the observations."""
        each = self.each(remedy)
        before, after = (float(np.linalg.norm(snr)) for snr in each[:2])
        return Effect(before, after, *(float(np.mean(values)) for values in each[2:]))

    @property
    def suggestion(self) -> str:
        return suggest({remedy: self.each(remedy) for remedy in REMEDIES})

    def warning(self, remedy: str) -> str:
        count = np.count_nonzero(self.each(remedy).removes_pulsar)
        return (
            f"“{REMEDIES[remedy]}” would remove most of the pulsar from {count:,} of "
            f"{counted(len(self.numbers), 'observation')}, where the automatic mask keeps it."
        ) * bool(count)


def _path(dataset: StoredDataset) -> Path:
    return dataset.folder / f"remedies-{_VERSION}.npy"


def _measured(dataset: StoredDataset) -> np.ndarray:
    """By item number, and NaN where not measured."""
    table = np.full((len(dataset.items), *_SHAPE), np.nan, np.float32)
    if _path(dataset).exists():
        saved = np.load(_path(dataset))
        table[: len(saved)] = saved
    return table


def unmeasured(dataset: StoredDataset) -> np.ndarray:
    return np.flatnonzero(dataset.ledger.labels.current & np.isnan(_measured(dataset)[:, 0, 0]))


def reviews(dataset: StoredDataset, labels: Iterable[str | None]) -> dict[str | None, Review | None]:
    """By label: None until `measure` has covered some of its members."""
    table = _measured(dataset)

    def review(numbers: np.ndarray) -> Review | None:
        numbers = numbers[np.isfinite(table[numbers, 0, 0])]
        return Review(numbers, table[numbers]) if len(numbers) else None

    return {label: review(members(dataset.ledger.labels, label)) for label in labels}


class Summary(NamedTuple):
    """A label under its remedy."""

    label: str | None
    items: int
    remedy: str
    suggested: str
    snr_before: float
    snr_after: float
    lost: float
    warning: str


def summarise(dataset: StoredDataset, labels: Iterable[str | None]) -> list[Summary]:
    """For each of these labels that has measured members."""
    rows = []
    for label, found in reviews(dataset, labels).items():
        if found:
            remedy = remedy_of(dataset.ledger.labels, label)
            figures = found.total(remedy)[:3]
            rows.append(
                Summary(label, len(found.numbers), remedy, found.suggestion, *figures, found.warning(remedy))
            )
    return rows


def adopt_suggestions(editor: Editor, labels: Iterable[str]) -> list[Said]:
    """Give the suggested remedy to each of these labels that has been measured and has none."""
    rows = summarise(editor.dataset, labels)
    return [
        set_remedy(editor, row.label, row.suggested) for row in rows if row.label and row.remedy == AUTOMATIC
    ]


def measure(dataset: StoredDataset, progress: Progress, numbers: np.ndarray | None = None) -> int:
    """Try every remedy on the items, by default all, that are not yet measured. Returns how many were."""
    check_folds(dataset)
    table, items, todo = _measured(dataset), dataset.items, unmeasured(dataset)
    todo = todo if numbers is None else np.intersect1d(todo, numbers)
    tasks = [(items.source(number), as_span(items.spans[number])) for number in todo]
    results = spread(_measure_one, tasks, [1] * len(tasks), "Trying the remedies", progress)
    try:
        for number, result in zip(todo, results, strict=True):
            if isinstance(result, str):
                progress.skipped(result)
            else:
                table[number] = result
    finally:  # What a cancelled job has measured is kept.
        with replacing(_path(dataset)) as partial:
            save_array(partial, table)
    return int(np.isfinite(table[todo, 0, 0]).sum())


def _measure_one(task: tuple[SourceFile, Span], progress: Progress) -> np.ndarray | str:
    try:
        with diagnosed(*task) as (_, diagnosis):
            return effects(diagnosis)
    except SigSiftError as error:
        return str(error)


@dataclass(frozen=True)
class Preview:
    before: Views
    after: Views
    cells: np.ndarray
    """(channels, subints): 0 where kept, 1 where the weight was zero already, 2 where zapped."""
    tones_hz: tuple[float, ...]
    """Those that are notched; empty if the period is unknown."""
    effect: Effect


def preview(dataset: StoredDataset, number: int, remedy: str) -> Preview:
    check_folds(dataset)
    with diagnosed(dataset.items.source(number), as_span(dataset.items.spans[number])) as (_, diagnosis):
        fold, mask, viewer = diagnosis.fold, diagnosis.mask(remedy), FoldViewer()
        return Preview(
            viewer.views(fold),
            viewer.views(mask.apply(fold)),
            (~diagnosis.live + 2 * mask.zapped).T,
            diagnosis.tones_hz if mask.notch else (),
            Gauge(diagnosis).effect(remedy),
        )
