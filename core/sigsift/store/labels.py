"""What the log of actions adds up to: each item's label, tags and notes, and edits to clusters."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np

from sigsift.store.log import Action as Action
from sigsift.store.log import Entry

Origin = Literal["cluster", "imported", "expert"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)
NONE = -1

PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8ab1f", "#7a5fd0",
    "#44aa99", "#aa4499", "#7f9a33", "#cc6677", "#4477aa", "#a8733c", "#ee8866", "#9c9ede",
)  # fmt: skip
"""Okabe and Ito's colour-blind safe hues, then Paul Tol's, at lightnesses that suit both themes."""

BLANK = {
    "label": np.int32(NONE),
    "origin": np.int8(NONE),
    "author": np.int16(NONE),
    "aside": np.False_,
    "current": np.True_,
}
"""The arrays of `Labels`, and what each holds for an item of which nothing was said."""


@dataclass(frozen=True)
class Name:
    """A label itself."""

    code: int
    colour: str
    note: str = ""
    remedy: str = ""
    """What to do about interference of this name; empty until somebody chooses."""


def put(array: np.ndarray, numbers: np.ndarray | slice, values: object) -> np.ndarray:
    """The array with these values set: itself, or a copy if readers hold it, which read-only marks."""
    array = array if array.flags.writeable else array.copy()
    array[numbers] = values
    return array


def padded(array: np.ndarray, count: int, blank: object = 0) -> np.ndarray:
    return np.concatenate([array, np.full(count - len(array), blank, array.dtype)])


@dataclass
class Labels:
    """Arrays by item number. `label` holds a `Name.code`, `origin` and `author` an index; -1 is none.

    Its lists and dictionaries are replaced and never changed, so that `frozen` need copy nothing.
    """

    label: np.ndarray
    origin: np.ndarray
    author: np.ndarray
    aside: np.ndarray
    current: np.ndarray
    """False for an item that a new cut or a new version of its file has replaced."""
    version: int = 0
    """The id of the last entry that these labels take in."""
    names: dict[str, Name] = field(default_factory=dict)
    authors: list[str] = field(default_factory=list)
    tags: dict[str, np.ndarray] = field(default_factory=dict)
    notes: dict[int, str] = field(default_factory=dict)
    edits: dict[int, list[Entry]] = field(default_factory=dict)
    """For each run, the changes to its clusters."""

    @classmethod
    def blank(cls, count: int) -> Labels:
        return cls(*(np.full(count, value) for value in BLANK.values()))  # type: ignore[arg-type]

    @property
    def in_play(self) -> np.ndarray:
        """A mask of the items that runs and models take: neither replaced nor set aside."""
        return self.current & ~self.aside

    def texts(self) -> list[str | None]:
        """Each code's label, with None last so that -1 finds it."""
        by_code = {name.code: text for text, name in self.names.items()}
        return [by_code.get(code) for code in range(max(by_code, default=NONE) + 2)]

    def frozen(self) -> Labels:
        """A view that later actions leave as it is."""
        for array in (*(getattr(self, name) for name in BLANK), *self.tags.values()):
            array.flags.writeable = False
        return replace(self)

    def grow(self, count: int) -> None:
        for name, blank in BLANK.items():
            setattr(self, name, padded(getattr(self, name), count, blank))
        self.tags = {tag: padded(members, count) for tag, members in self.tags.items()}

    def mark(self, entry: Entry) -> None:
        """Apply an entry that concerns neither labels nor their names."""
        getattr(self, f"_{entry.op}")(entry)

    def _tag(self, entry: Entry) -> None:
        tag = entry.detail["tag"]
        members = self.tags[tag] if tag in self.tags else np.zeros(len(self.label), bool)
        self.tags = self.tags | {tag: put(members, entry.numbers, entry.detail["on"])}

    def _note(self, entry: Entry) -> None:
        self.notes = self.notes | dict.fromkeys(entry.numbers.tolist(), entry.detail["text"])

    def _aside(self, entry: Entry) -> None:
        self.aside = put(self.aside, entry.numbers, entry.detail["on"])

    def _regroup(self, entry: Entry) -> None:
        """Move `numbers` to the clusters in `codes`, or start afresh from `level` clusters."""
        run, afresh = entry.detail["run"], entry.detail.get("level") is not None
        self.edits = self.edits | {run: [*([] if afresh else self.edits.get(run, [])), entry]}

    def _inherit(self, entry: Entry) -> None:
        """Each of `numbers` takes all that was said of the item in `codes`."""
        heirs, parents = entry.numbers, entry.codes
        self.aside = put(self.aside, heirs, self.aside[parents])
        self.tags = {tag: put(members, heirs, members[parents]) for tag, members in self.tags.items()}
        noted = np.isin(parents, list(self.notes))
        pairs = zip(heirs[noted].tolist(), parents[noted].tolist(), strict=True)
        self.notes = self.notes | {new: self.notes[old] for new, old in pairs}

    def _retire(self, entry: Entry) -> None:
        self.current = put(self.current, entry.numbers, False)
