"""The lists of items for a person to look at, each beside its likeliest classes and their examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.identify import choosing
from sigsift.pipeline import auditing
from sigsift.pipeline.identifying import Snapshot, geometry, graph_of, snapshot, spreading, unseen
from sigsift.store.dataset import StoredDataset

Queue = Literal["uncertain", "wrong", "unusual", "audit"]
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
    if queue == "uncertain":
        return _uncertain(dataset, now, count, taken)
    if queue == "audit":
        numbers = auditing.waiting(dataset)
    elif queue == "wrong":
        numbers = _wrong(dataset, now)
    else:
        numbers = now.run.numbers[choosing.most_unusual(graph_of(now.run))]
        numbers = numbers[unseen(dataset)[numbers]]
    return numbers[~np.isin(numbers, taken)][:count]


def _uncertain(dataset: StoredDataset, now: Snapshot, count: int, taken: np.ndarray) -> np.ndarray:
    """An item that was passed over counts as known, so that its like are not offered next."""
    run = now.run
    free = np.flatnonzero(unseen(dataset)[run.numbers] & ~np.isin(run.numbers, taken))
    if not len(free):
        return free
    doubt = choosing.doubts(spreading(dataset, now)) if now.classes else np.ones(len(run.numbers))
    known = np.concatenate([now.taught.rows[now.taught.own], run.rows(taken)])
    return run.numbers[choosing.worth_a_look(geometry(dataset, run), doubt, free, known, count)]


def _wrong(dataset: StoredDataset, now: Snapshot) -> np.ndarray:
    if not now.classes:
        return np.zeros(0, int)
    numbers = now.run.numbers[choosing.probably_wrong(spreading(dataset, now), now.taught)]
    return numbers[~_looked_at_again(dataset)[numbers]]


def _looked_at_again(dataset: StoredDataset) -> np.ndarray:
    """A mask of the items whose own label a person has since confirmed or corrected, one by one."""
    actions = list(dataset.ledger.actions())
    undone = {action.detail["target"]: action.op == "undo" for action in actions if "target" in action.detail}
    named, again = np.zeros((2, dataset.count()), bool)
    for action in actions:
        if action.op == "label" and action.detail["origin"] != "cluster" and not undone.get(action.id):
            again[action.numbers] = named[action.numbers] & (len(action.numbers) == 1)
            named[action.numbers] = True
    return again


def entries(dataset: StoredDataset, numbers: np.ndarray, blind: bool = False) -> list[Entry]:
    """Those of the items that the run holds. When `blind`, nothing tells of their labels or predictions."""
    now, labels = snapshot(dataset), dataset.ledger.labels
    run, rows, texts = now.run, now.run.rows(numbers), labels.texts()
    if not now.classes:
        return [Entry(number, None, None, False, []) for number in run.numbers[rows].tolist()]
    found = spreading(dataset, now)
    examples = choosing.nearest_examples(geometry(dataset, run), now.taught, rows, _EXAMPLES)

    def entry(at: int, row: int) -> Entry:
        number, chances = int(run.numbers[row]), found.probabilities[row]
        order = range(len(chances)) if blind else np.argsort(-chances, kind="stable").tolist()
        candidates = [
            Candidate(
                now.classes[c], None if blind else float(chances[c]), run.numbers[examples[c][at]].tolist()
            )
            for c in order[:_CLASSES]
        ]
        if blind:
            return Entry(number, None, None, False, candidates)
        unknown = bool(found.unknown[row])
        return Entry(
            number, texts[labels.label[number]], None if unknown else candidates[0].name, unknown, candidates
        )

    return [entry(at, row) for at, row in enumerate(rows.tolist())]
