"""Identifying files as they arrive in a folder."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.applying import Judge, refused_by
from sigsift.pipeline.arrivals import Arrivals
from sigsift.pipeline.describing import Describer
from sigsift.pipeline.finding import Found
from sigsift.pipeline.lessons import embedded
from sigsift.pipeline.loading import load
from sigsift.pipeline.recipe import Request
from sigsift.pipeline.running import alone
from sigsift.progress import Context
from sigsift.store.models import model_names
from sigsift.store.predictions import Predictions, load_predictions, save_predictions
from sigsift.views.preparation import Preparation

_PAUSE_S = 0.5


@dataclass(frozen=True)
class Arrival:
    file: str
    counts: Mapping[str, int]
    """How many of its items are of each class."""
    unknown: int

    def __str__(self) -> str:
        tally = [*self.counts.items(), *[("unknown", self.unknown)] * bool(self.unknown)]
        return f"{self.file}\t" + ", ".join(f"{name} ({count:,})" for name, count in tally)


def only_model(root: Path) -> str:
    names = model_names(root)
    if len(names) != 1:
        raise SigSiftError(
            f"Say which model to use (--model). The workspace has: {', '.join(names) or 'none'}."
        )
    return names[0]


def watch(
    judge: Judge, folder: Path, settle: float, once: bool, settings: Mapping[str, Any]
) -> Iterator[Arrival]:
    """Load each finished file into the judge's dataset, and save its predictions. It ends only if `once`."""
    if not folder.is_dir():
        raise SigSiftError(f"There is no folder {folder}. Check the path.")
    arrivals = Arrivals(folder, judge.dataset.root, settle)
    judge.progress.note(f"Watching {folder}. Items go to the dataset '{judge.dataset.name}'.")
    while True:
        if ready := arrivals.ready():
            # The model is read anew, as it may have learned a class meanwhile.
            judge = Judge.of(judge.folder, judge.dataset, judge.progress, judge.any_band)
            yield from _identified(judge, ready, Request(settings=settings))
        if once and not arrivals.waiting:
            return
        time.sleep(_PAUSE_S)


def _identified(judge: Judge, files: list[Found], request: Request) -> list[Arrival]:
    dataset, paths = judge.dataset, [found.source.path for found in files]
    with alone(dataset, judge.progress):
        loaded = load(dataset, paths, judge.card.kind, request, judge.progress)
        strays = {found.source.path for found in files if found.stray}
        for source in loaded.unread:
            if source.path not in strays:
                judge.progress.note(f"Skipped {source.name}: {source.problem}")
        items, labels, earlier = dataset.items, dataset.ledger.labels, load_predictions(dataset)
        if earlier and (earlier.made_by.get("digest"), list(earlier.classes)) != (
            judge.card.digest,
            judge.card.classes,
        ):
            earlier = None
        numbers = np.flatnonzero(labels.in_play & (earlier.predicted < 0 if earlier else True))
        if not len(numbers):
            return []
        predictions = _with(earlier, _predicted(judge, numbers))
    save_predictions(dataset, predictions)
    numbers = numbers[predictions.predicted[numbers] >= 0]
    sources = items.spans["source"][numbers]
    return [
        _arrival(items.sources[id].name, predictions, numbers[sources == id])
        for id in np.unique(sources).tolist()
    ]


def _predicted(judge: Judge, numbers: np.ndarray) -> Predictions:
    objections, features, context = (
        judge.objections(numbers),
        judge.features,
        Context(progress=judge.progress),
    )
    for reason, refused in objections.items():
        judge.progress.note(f"Items of {judge.dataset.items.source(refused[0]).name} {reason}.")
    describer = Describer(features, Preparation(), 0)
    numbers, rows = embedded(judge.dataset, judge.card.kind, numbers, describer, context)
    return judge.predictions(features.verdicts(rows, context), numbers, refused_by(objections))


def _with(earlier: Predictions | None, later: Predictions) -> Predictions:
    if earlier is None:
        return later
    arrays, new = later.arrays(), later.predicted >= 0
    merged: dict[str, Any] = {
        name: np.where(new.reshape(-1, *[1] * (old.ndim - 1)), arrays[name], old)
        for name, old in earlier.arrays().items()
    }
    return replace(later, **merged)


def _arrival(file: str, predictions: Predictions, numbers: np.ndarray) -> Arrival:
    unknown = predictions.unknown[numbers]
    counts = Counter(predictions.classes[code] for code in predictions.predicted[numbers][~unknown])
    return Arrival(file, dict(counts.most_common()), int(unknown.sum()))
