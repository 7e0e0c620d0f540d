"""From a dataset's labels to a saved model."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.identify.card import CARD, Card, read_card
from sigsift.identify.intake import Intake
from sigsift.identify.learners import LEARNERS, Examples, Learner, grouped, under
from sigsift.identify.model import Model, load_model, serialised
from sigsift.identify.scope import Scope
from sigsift.identify.scoring import confusion, held_out_folds
from sigsift.methods import build, values_of
from sigsift.pipeline.lessons import Lessons, dataset_digest, intake_for, labelled, lessons_of, thinned
from sigsift.pipeline.recipe import RunOptions
from sigsift.pipeline.running import alone
from sigsift.progress import Context, Progress
from sigsift.signals import Kind
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import content_key
from sigsift.store.models import check_place, model_place, save_model

_KEPT = 2500
"""Examples that a model keeps, so that it can later learn a class without forgetting the others."""
_PULSE = 4096
"""Longer IQ items are mostly packets, which the descriptors tell apart better and sooner."""
_FRESH = "Train it afresh (--fresh), or choose another name."
_FROM_CLUSTERS = " {:.0%} of those labels came from naming clusters, which flatters the score."


def kind_of(dataset: StoredDataset) -> Kind:
    if dataset.kind is None:
        raise SigSiftError(f"The dataset '{dataset.name}' is empty. Add files to it first.")
    return dataset.kind


@dataclass(frozen=True)
class _Course:
    """All that a model is to be taught."""

    intake: Intake
    lessons: Lessons
    scope: Scope
    datasets: Mapping[str, str]


def train(
    dataset: StoredDataset,
    model: str | Path,
    progress: Progress,
    method: str | None = None,
    settings: Mapping[str, Any] | None = None,
    fresh: bool = False,
) -> Card:
    """A model that exists keeps what other datasets taught it, unless `fresh`. `settings` may hold `seed`."""
    kind, folder, settings = kind_of(dataset), model_place(dataset.root, model), dict(settings or {})
    check_place(folder)
    earlier = None if fresh else _taught_elsewhere(folder, dataset)
    method = method or (earlier.card.method if earlier else _default_method(dataset))
    context = Context(build(RunOptions, {"seed": settings.pop("seed", 0)}).seed, progress)
    learner = _learner(method, kind, settings, earlier)
    with alone(dataset, progress):
        course = _course(dataset, learner, earlier, context)
    key = content_key(
        method, values_of(learner), context.seed, course.lessons.rows, course.lessons.names.tolist()
    )
    card, weights = _taught(
        kind, method, learner, course, replace(context, folder=dataset.cache / f"model-{key}.work")
    )
    save_model(folder, card, weights)
    progress.note(f"Saved a model of {len(card.classes):,} classes in {folder}.")
    return card


def _course(dataset: StoredDataset, learner: Learner, earlier: Model | None, context: Context) -> _Course:
    kind, numbers = kind_of(dataset), labelled(dataset, learner.most)
    facts, own = dataset.items.facts.iloc[numbers], {dataset.uid: dataset.name}
    intake = earlier.intake if earlier else intake_for(dataset, kind, numbers, learner)
    lessons, scope = lessons_of(dataset, kind, numbers, intake, context), Scope.of(kind, facts)
    if earlier is None:
        return _Course(intake, lessons, scope, own)
    known = Scope(**earlier.card.scope)
    if intake.front == "windows":  # Their rate and tuning are fixed, so the scope cannot grow.
        for reason in known.objections(kind, facts):
            raise SigSiftError(f"Some of the labelled items {reason}. {_FRESH}")
        scope = Scope()
    lessons = _kept_lessons(earlier, dataset, context.progress).joined(lessons)
    return _Course(intake, lessons, known.joined(scope), {**earlier.card.datasets, **own})


def _taught(
    kind: Kind, method: str, learner: Learner, course: _Course, context: Context
) -> tuple[Card, bytes]:
    lessons = course.lessons.take(thinned(course.lessons.names, learner.most))
    classes, codes = np.unique(lessons.names, return_inverse=True)
    if len(classes) < 2:
        raise SigSiftError(
            f"Every label is “{classes[0]}”. A model needs two classes: label some others too."
        )
    folds = held_out_folds(codes, lessons.recording, seed=context.seed)
    fitted = learner.fit(Examples(lessons.rows, codes, folds, course.intake.one_scale), context)
    kept = vars(replace(lessons, names=codes).take(thinned(codes, _KEPT)))
    weights, digest = serialised({**fitted.weights, **grouped(lessons=kept)})
    from_clusters = lessons.grouped[fitted.held].sum() / max(len(fitted.held), 1)
    card = Card(
        kind=kind,
        method=method,
        settings=values_of(learner),
        intake=asdict(course.intake),
        scope=asdict(course.scope),
        classes=classes.tolist(),
        examples=np.bincount(codes).tolist(),
        held_out=confusion(codes[fitted.held], fitted.named, len(classes)).counts.tolist(),
        scored=folds.says + (_FROM_CLUSTERS.format(from_clusters) if from_clusters else ""),
        datasets=course.datasets,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        digest=digest,
    )
    return card, weights


def _default_method(dataset: StoredDataset) -> str:
    spans = dataset.items.spans[dataset.ledger.labels.current]
    brief = dataset.kind == "iq" and np.median(spans["stop"] - spans["start"]) <= _PULSE
    return "emitter" if brief else "features"


def _learner(method: str, kind: Kind, settings: Mapping[str, Any], earlier: Model | None) -> Learner:
    if kind not in LEARNERS[method].kinds:
        fitting = ", ".join(name for name in LEARNERS.names if kind in LEARNERS[name].kinds)
        raise SigSiftError(f"The method '{method}' is not for {kind} data. Choose from: {fitting}.")
    if earlier is None:
        return build(LEARNERS[method], settings)
    if (earlier.card.kind, earlier.card.method) != (kind, method):
        was = f"method '{earlier.card.method}', for {earlier.card.kind} data"
        raise SigSiftError(f"That model ({was}) holds examples from other datasets. {_FRESH}")
    learner = build(LEARNERS[method], {**earlier.card.settings, **settings})
    for name in learner.preparing:
        if getattr(learner, name) != getattr(earlier.learner, name):
            raise SigSiftError(f"That model holds examples prepared with another '{name}'. {_FRESH}")
    return learner


def _taught_elsewhere(folder: Path, dataset: StoredDataset) -> Model | None:
    if (folder / CARD).exists() and read_card(folder).datasets.keys() - {dataset.uid}:
        return load_model(folder)
    return None


def _kept_lessons(model: Model, dataset: StoredDataset, progress: Progress) -> Lessons:
    """What other datasets taught the model."""
    arrays = under(model.weights, "lessons")
    lessons = Lessons(**arrays | {"names": np.array(model.card.classes, object)[arrays["names"]]})
    lessons = lessons.take(lessons.dataset != dataset_digest(dataset.uid))
    others = ", ".join(name for uid, name in model.card.datasets.items() if uid != dataset.uid)
    progress.note(f"The model keeps {len(lessons.rows):,} examples from {others}; --fresh would forget them.")
    return lessons
