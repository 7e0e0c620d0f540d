"""Where people's labels differ, how often they agree, and settling their differences."""

from __future__ import annotations

import itertools
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.naming import Editor, Said
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, ORIGINS, Labels
from sigsift.store.opinions import FILES, OWN, SETTLING, Opinions
from sigsift.store.text import clean_name

if TYPE_CHECKING:
    import pandas as pd

SETTLED = "Settled"
WHAT_AGREEMENT_COUNTS = (
    "Only each person's latest label given item by item counts. Named groups, accepted predictions, imports, "
    "settlements and labels given after a settlement do not. Somebody who labels second may have seen the "
    "first label, which raises agreement."
)
_BLOCK = 50_000


@dataclass(frozen=True)
class Dispute:
    """The items on which people are divided between the same labels."""

    labels: tuple[str, ...]
    numbers: np.ndarray


@dataclass(frozen=True)
class Debate:
    """Everybody's opinions at one moment."""

    labels: Labels
    opinions: Opinions
    among: np.ndarray | None = None
    """The only items in which to look for disputes."""

    @cached_property
    def people(self) -> list[str]:
        return sorted({author for role, author in self.opinions.voices if role != FILES})

    def _rows(self, role: str, numbers: np.ndarray) -> np.ndarray:
        """(people, items): the statement that each last made in this role."""
        rows = np.zeros((len(self.people), len(numbers)), np.int32)
        for at, person in enumerate(self.people):
            if (role, person) in self.opinions.voices:
                rows[at] = self.opinions.voices[role, person][numbers]
        return rows

    def held(self, numbers: np.ndarray) -> np.ndarray:
        """(people, items): the code of the label that each holds to, or -1.

        A settlement ends the opinions before it. So does any label given by itself end a group's name,
        as correcting a member is the usual work and no disagreement.
        """
        settlements, statements = self._rows(SETTLING, numbers), self.opinions.statements
        rows = np.maximum(self._rows(OWN, numbers), settlements)
        looked = (statements["origin"] > ORIGINS.index("cluster"))[rows]
        ended = rows < settlements.max(axis=0, initial=0)
        ended |= ~looked & (rows < (rows * looked).max(axis=0, initial=0))
        return np.where(ended, NONE, statements["code"][rows])

    def _shared(self) -> np.ndarray:
        """The items of which several statements were made."""
        once, twice = np.zeros((2, len(self.labels.label)), bool)
        for said in self.opinions.voices.values():
            twice |= once & (spoke := said > 0)
            once |= spoke
        numbers = np.flatnonzero(twice & self.labels.current)
        return numbers if self.among is None else numbers[np.isin(numbers, self.among)]

    @cached_property
    def disputes(self) -> list[Dispute]:
        """Largest first."""
        found, texts, items = defaultdict(list), self.labels.texts(), self._shared()
        for numbers in (items[at : at + _BLOCK] for at in range(0, len(items), _BLOCK)):
            for codes, members in _divided(self.held(numbers)):
                found[tuple(sorted(str(texts[code]) for code in codes))].append(numbers[members])
        disputes = [Dispute(labels, np.concatenate(parts)) for labels, parts in found.items()]
        return sorted(disputes, key=lambda dispute: (-len(dispute.numbers), dispute.labels))

    @property
    def disputed(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, int), *(dispute.numbers for dispute in self.disputes)])

    def sides(self, numbers: np.ndarray) -> list[dict[str, list[str]]]:
        """For each item, who holds to each label."""
        texts, people = self.labels.texts(), np.array(self.people, object)
        return [
            {str(texts[code]): people[codes == code].tolist() for code in sorted(set(codes) - {NONE})}
            for codes in self.held(numbers).T
        ]

    def independent(self, person: str) -> tuple[np.ndarray, np.ndarray]:
        """The items that a person labelled one by one, before any settlement, and the codes they gave."""
        voices, statements = self.opinions.voices, self.opinions.statements
        rows = voices.get((OWN, person), np.zeros(len(self.labels.label), np.int32))
        numbers = np.flatnonzero(
            (statements["origin"] == ORIGINS.index("expert"))[rows] & self.labels.current
        )
        settlements = self._rows(SETTLING, numbers)
        numbers = numbers[~((settlements > 0) & (settlements < rows[numbers])).any(axis=0)]
        return numbers, statements["code"][rows[numbers]]


def _divided(held: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The columns with several codes, grouped by which codes those are."""
    highest = held.max(axis=0)
    columns = np.flatnonzero(((held != NONE) & (held != highest)).any(axis=0))
    codes = np.sort(held[:, columns].T)
    codes[:, 1:][codes[:, 1:] == codes[:, :-1]] = NONE
    codes.sort()
    order = np.lexsort(codes.T)
    starts = np.flatnonzero(np.diff(codes[order], axis=0).any(axis=1)) + 1
    groups = [group for group in np.split(order, starts) if len(group)]
    return [(codes[group[0]][codes[group[0]] != NONE], columns[group]) for group in groups]


def debate(dataset: StoredDataset) -> Debate:
    return Debate(*dataset.ledger.opinions())


def disagreements(dataset: StoredDataset) -> pd.DataFrame:
    """A row for each disputed item, with its present label and what each person involved says."""
    import pandas as pd

    now, items = debate(dataset), dataset.items
    numbers, texts = now.disputed, np.array(now.labels.texts(), object)
    between = np.array([" / ".join(dispute.labels) for dispute in now.disputes], object)
    columns = {
        "item": items.ids(numbers),
        "file": items.of_source("name", numbers),
        "index": items.spans["start"][numbers],
        "between": between.repeat([len(dispute.numbers) for dispute in now.disputes]),
        "label": texts[now.labels.label[numbers]],
    }
    held = zip(now.people, now.held(numbers), strict=True)
    return pd.DataFrame(
        columns | {f"{who} says": texts[codes] for who, codes in held if (codes != NONE).any()}
    )


def agreement(now: Debate) -> pd.DataFrame:
    """A row for each pair of people with items in common. Kappa is missing where only one label occurs."""
    import pandas as pd

    said, rows = {person: now.independent(person) for person in now.people}, []
    for first, second in itertools.combinations(said, 2):
        _, *places = np.intersect1d(said[first][0], said[second][0], assume_unique=True, return_indices=True)
        pair = np.stack([said[first][1][places[0]], said[second][1][places[1]]])
        if pair.size:
            rows.append((first, second, pair.shape[1], np.mean(pair[0] == pair[1]), _kappa(pair)))
    return pd.DataFrame(rows, columns=["first", "second", "items", "share", "kappa"])


def _kappa(pair: np.ndarray) -> float:
    from sklearn.metrics import cohen_kappa_score

    return cohen_kappa_score(*pair) if np.ptp(pair) else np.nan


def between(dataset: StoredDataset, labels: tuple[str, ...]) -> np.ndarray:
    """The items that are disputed between exactly these labels."""
    asked = tuple(sorted({clean_name(label, "label") for label in labels}))
    for dispute in debate(dataset).disputes:
        if dispute.labels == asked:
            return dispute.numbers
    raise SigSiftError(f"No item is disputed between exactly these labels: {', '.join(asked)}.")


def settle(editor: Editor, numbers: np.ndarray, label: str) -> Said:
    """Give the label to those of the items that are in dispute, which ends it until somebody differs anew."""
    label = clean_name(label, "label")
    with editor.dataset.ledger.writing():
        numbers = np.sort(Debate(*editor.dataset.ledger.opinions(), among=numbers).disputed)
        if not len(numbers):
            raise SigSiftError("Nobody disagrees about that now, so there is nothing to settle.")
        says = f"{SETTLED} {counted(len(numbers))} as “{label}”"
        return editor.save("label", says, numbers, names=[label], origin="expert", settles=True)
