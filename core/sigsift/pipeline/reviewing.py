"""The lists of items for a person to look at, each beside its likeliest classes and their examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.identify import choosing
from sigsift.pipeline import auditing
from sigsift.pipeline.identifying import Snapshot, geometry, graph_of, refreshed, snapshot, spreading, unseen
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE
from sigsift.store.predictions import Predictions

Queue = Literal["uncertain", "unknown", "wrong", "unusual", "audit"]
QUEUES: tuple[Queue, ...] = get_args(Queue)
_CLASSES, _EXAMPLES = 9, 4


@dataclass(frozen=True)
class Candidate:
    """A class that an item may be of."""

    name: str
    chance: float | None
    """None in an audit, which must not sway the person."""
    examples: list[int]


@dataclass(frozen=True)
class Entry:
    number: int
    label: str | None
    predicted: str | None
    unknown: bool
    candidates: list[Candidate]


def listed(
    dataset: StoredDataset, queue: Queue, count: int, passed: Sequence[int] = (), coming: Sequence[int] = ()
) -> np.ndarray:
    """The numbers of up to `count` items, other than those `passed` over or already `coming` up."""
    if queue not in QUEUES:
        raise SigSiftError(f"There is no review list '{queue}'. Choose from: {', '.join(QUEUES)}.")
    if count < 1:
        raise SigSiftError(f"A review list holds at least 1 item; got {count}.")
    now, taken = snapshot(dataset), np.array([*passed, *coming], int)
    if queue in ("uncertain", "unknown"):
        return _instructive(dataset, now, queue == "unknown", count, taken)
    if queue == "audit":
        numbers = auditing.waiting(dataset)
    elif queue == "wrong":
        numbers = _wrong(dataset, now)
    else:
        numbers = now.run.numbers[choosing.most_unusual(graph_of(now.run))]
        numbers = numbers[unseen(dataset)[numbers]]
    return numbers[~np.isin(numbers, taken)][:count]


def _instructive(
    dataset: StoredDataset, now: Snapshot, only_unknown: bool, count: int, taken: np.ndarray
) -> np.ndarray:
    """An item that was passed over counts as known, so that its like are not offered next."""
    run, predictions, wanted = now.run, refreshed(dataset), unseen(dataset)
    wanted[taken] = False
    if only_unknown:
        wanted &= predictions.unknown if predictions else False
    if not len(free := np.flatnonzero(wanted[run.numbers])):
        return free
    doubt = choosing.doubts(_chances(predictions, run.numbers)) if predictions else np.ones(len(run.numbers))
    known = np.concatenate([now.taught.rows[now.taught.own], run.rows(taken)])
    return run.numbers[choosing.worth_a_look(geometry(dataset, run), doubt, free, known, count)]


def _chances(predictions: Predictions, numbers: np.ndarray) -> np.ndarray:
    if predictions.probabilities is not None:
        return predictions.probabilities[numbers]
    likeliest = predictions.predicted[numbers, None] == np.arange(len(predictions.classes))
    return np.where(likeliest, predictions.confidence[numbers, None], 0)


def _wrong(dataset: StoredDataset, now: Snapshot) -> np.ndarray:
    if not now.classes:
        return np.zeros(0, int)
    chances = _chances(spreading(dataset, now), now.run.numbers)
    numbers = now.run.numbers[choosing.probably_wrong(chances, now.taught)]
    return numbers[~_looked_at_again(dataset)[numbers]]


def _looked_at_again(dataset: StoredDataset) -> np.ndarray:
    """A mask of the items whose own label a person has since confirmed or corrected, one by one."""
    named, again = np.zeros((2, dataset.count()), bool)
    for entry in dataset.ledger.log.standing(["label"], dataset.ledger.version):
        if entry.detail["origin"] != "cluster":
            numbers = entry.numbers
            again[numbers] = named[numbers] & (len(numbers) == 1)
            named[numbers] = True
    return again


def entries(dataset: StoredDataset, queue: Queue, numbers: np.ndarray) -> list[Entry]:
    """Those of the items that the run holds. In an audit, nothing tells of their labels or predictions."""
    now, labels = snapshot(dataset), dataset.ledger.labels
    run, rows, texts = now.run, now.run.rows(numbers), labels.texts()
    numbers = run.numbers[rows]
    # A model has seen the labels that are in question, so only spreading can speak against them.
    predictions = spreading(dataset, now) if queue == "wrong" and now.classes else refreshed(dataset)
    if predictions is None:
        return [Entry(number, None, None, False, []) for number in numbers.tolist()]
    nearest = choosing.nearest_examples(geometry(dataset, run), now.taught, rows, _EXAMPLES)
    examples = {
        now.classes[code]: [run.numbers[near].tolist() for near in each] for code, each in nearest.items()
    }
    classes, chances = predictions.classes, _chances(predictions, numbers)

    def entry(at: int, number: int) -> Entry:
        def candidate(name: str, chance: float | None) -> Candidate:
            return Candidate(name, chance, examples[name][at] if name in examples else [])

        if queue == "audit":
            return Entry(number, None, None, False, [candidate(name, None) for name in classes[:_CLASSES]])
        likeliest = np.argsort(-chances[at], kind="stable")[:_CLASSES]
        code, unknown = predictions.predicted[number], bool(predictions.unknown[number])
        return Entry(
            number,
            texts[labels.label[number]],
            None if unknown or code == NONE else classes[code],
            unknown,
            [candidate(classes[each], float(chances[at, each])) for each in likeliest],
        )

    return [entry(at, number) for at, number in enumerate(numbers.tolist())]
