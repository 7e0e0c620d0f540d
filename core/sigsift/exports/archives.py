"""Work on each archive of a selection, under its label's remedy."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

import numpy as np

from sigsift.errors import ReadError, SigSiftError
from sigsift.exports.selection import Selection
from sigsift.masks.choices import REMEDIES
from sigsift.masks.effects import Gauge
from sigsift.masks.remedies import Diagnosis
from sigsift.pipeline.pool import spread
from sigsift.pipeline.remedies import diagnosed, remedy_of
from sigsift.progress import Progress, counted
from sigsift.readers.psrfits_fold import read_stored
from sigsift.readers.source import plain
from sigsift.signals import Recording, Span
from sigsift.store.items import as_span
from sigsift.store.sources import SourceFile

T = TypeVar("T")
_HARSH = ("discard", "channels", "subints", "notch")
"""The remedies that can take more of the pulsar than the automatic mask does."""


@dataclass(frozen=True)
class Archive:
    source: SourceFile
    span: Span
    label: str | None
    remedy: str
    place: Path
    """Its file's name, within as many of its folders as tell it from another of that name."""

    def target(self, out: Path, suffix: str = "") -> Path:
        """Where to write for it, with the folders made."""
        path = out / self.place.with_name(self.place.name + suffix)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def in_file_order(self, cells: np.ndarray, descending: bool) -> np.ndarray:
        """`cells` (..., ascending channels) with the channels numbered as the file numbers them."""
        if self.source.format != "psrfits":
            return cells[..., :: -1 if descending else 1]
        with plain(self.source.path) as source:
            return cells[..., np.argsort(read_stored(source)[1].order)]


Work = Callable[[Archive, Recording, Diagnosis], T]


def places(paths: Collection[Path]) -> dict[Path, Path]:
    """Names that differ only in case count as the same, as they are on some file systems."""
    uses = Counter(path.name.casefold() for path in paths)
    namesakes = {path for path in paths if uses[path.name.casefold()] > 1}
    levels = zip(*(path.parent.parts for path in namesakes), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return {path: Path(*path.parts[max(shared, 1) if path in namesakes else -1 :]) for path in paths}


def archives(selection: Selection) -> list[Archive]:
    """A copy of a file, which was not loaded a second time, is an archive too."""
    items, copies = selection.dataset.items, defaultdict(list)
    for source in items.sources.values():
        if source.state == "duplicate":
            copies[source.digest].append(source)
    place = places(
        {source.path for source in items.sources.values() if source.state in ("read", "duplicate")}
    )
    labels = selection.named["label"].to_numpy(object, na_value=None)
    found = []
    for number, label in zip(selection.numbers, labels, strict=True):
        source, remedy = items.source(number), remedy_of(selection.state, label)
        for file in (source, *copies[source.digest]):
            twin = replace(source, path=file.path, name=file.name, stamp=file.stamp)
            found.append(Archive(twin, as_span(items.spans[number]), label, remedy, place[file.path]))
    return found


def each_archive(
    selection: Selection, work: Work[T], formats: Collection[str], refusal: str, progress: Progress
) -> Iterator[tuple[Archive, T]]:
    """`work` on each archive in one of `formats`. The others, and any that fail, are skipped and named."""
    tasks, problems, harmed = archives(selection), [], defaultdict[tuple[str | None, str], int](int)
    attempt = functools.partial(_attempt, work, formats, refusal)
    results = spread(attempt, tasks, [1] * len(tasks), "Computing masks", progress)
    for archive, result in zip(tasks, results, strict=True):
        if isinstance(result, str):
            problems.append(result)
            progress.skipped(result)
        else:
            harmed[archive.label, archive.remedy] += result[1]
            yield archive, result[0]
    if len(problems) == len(tasks):
        raise SigSiftError(f"Nothing was written, as no file could be used. The first: {problems[0]}")
    for (label, remedy), count in harmed.items():
        if count:
            progress.note(
                f"Warning: “{REMEDIES[remedy]}” removes most of the pulsar from "
                f"{counted(count, 'observation')} labelled “{label}”, where the automatic mask keeps it."
            )


def _attempt(
    work: Work[T], formats: Collection[str], refusal: str, archive: Archive, progress: Progress
) -> tuple[T, bool] | str:
    """The result, and whether the remedy removes the pulsar; or else the problem."""
    try:
        with diagnosed(archive.source, archive.span) as (recording, diagnosis):
            if recording.format not in formats:
                raise ReadError(refusal)
            harmed = archive.remedy in _HARSH and Gauge(diagnosis).effect(archive.remedy).removes_pulsar
            return work(archive, recording, diagnosis), bool(harmed)
    except SigSiftError as error:
        return str(error)
