"""What the log of actions adds up to: each item's label, tags and notes, and edits to clusters."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np

Origin = Literal["cluster", "imported", "expert"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)
NONE = -1

PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8ab1f", "#7a5fd0",
    "#44aa99", "#aa4499", "#7f9a33", "#cc6677", "#4477aa", "#a8733c", "#ee8866", "#9c9ede",
)  # fmt: skip
"""Okabe and Ito's colour-blind safe hues, then Paul Tol's, at lightnesses that suit both themes."""


def _empty() -> np.ndarray:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Action:
    """One entry of the log. `op` names a method of `Labels`, or is `undo` or `redo`."""

    op: str
    detail: dict[str, Any] = field(default_factory=dict)
    numbers: np.ndarray = field(default_factory=_empty)
    codes: np.ndarray = field(default_factory=_empty)
    """A value for each of `numbers`, where they differ."""
    author: str = ""
    time: float = 0.0
    id: int = 0


@dataclass(frozen=True)
class Name:
    """A label itself."""

    code: int
    colour: str
    note: str = ""
    remedy: str = ""
    """What to do about interference of this name; empty until somebody chooses."""


class Labels:
    """Arrays by item number. `label` holds a `Name.code`, `origin` and `author` an index; -1 is none."""

    def __init__(self, count: int) -> None:
        self.label = np.full(count, NONE, np.int32)
        self.origin = np.full(count, NONE, np.int8)
        self.author = np.full(count, NONE, np.int16)
        self.aside = np.zeros(count, bool)
        self.current = np.ones(count, bool)
        """False for an item that a new cut or a new version of its file has replaced."""
        self.names: dict[str, Name] = {}
        self.authors: list[str] = []
        self.tags: dict[str, np.ndarray] = {}
        self.notes: dict[int, str] = {}
        self.edits: dict[int, list[Action]] = {}
        """For each run, the changes to its clusters."""
        self._codes_used = 0

    @property
    def in_play(self) -> np.ndarray:
        """A mask of the items that runs and models take: neither replaced nor set aside."""
        return self.current & ~self.aside

    def apply(self, action: Action) -> None:
        getattr(self, f"_{action.op}")(
            action, **{k: v for k, v in action.detail.items() if k not in ("says", "fixed")}
        )

    def texts(self) -> list[str | None]:
        """Each code's label, with None last so that -1 finds it."""
        texts: list[str | None] = [None] * (self._codes_used + 1)
        for text, name in self.names.items():
            texts[name.code] = text
        return texts

    def _code(self, text: str | None) -> int:
        if text is None:
            return NONE
        if text not in self.names:
            taken = (
                [name.colour for name in self.names.values()] if len(self.names) < 4 * len(PALETTE) else []
            )
            colour = min(PALETTE, key=taken.count) if taken else PALETTE[len(self.names) % len(PALETTE)]
            self.names[text] = Name(self._codes_used, colour)
            self._codes_used += 1
        return self.names[text].code

    def _label(self, action: Action, names: list[str | None], origin: Origin) -> None:
        if action.author not in self.authors:
            self.authors.append(action.author)
        codes = np.array([self._code(text) for text in names])[action.codes if len(action.codes) else 0]
        self.label[action.numbers] = codes
        self.origin[action.numbers] = np.where(codes == NONE, NONE, ORIGINS.index(origin))
        self.author[action.numbers] = np.where(codes == NONE, NONE, self.authors.index(action.author))

    def _rename(self, action: Action, old: str, new: str) -> None:
        """Renaming to a label that exists merges the two."""
        if old not in self.names or old == new:
            return
        if new not in self.names:
            self.names = {new if text == old else text: name for text, name in self.names.items()}
            return
        gone, kept = self.names.pop(old), self.names[new]
        self.label[self.label == gone.code] = kept.code
        self.names[new] = replace(kept, note="\n".join(filter(None, [kept.note, gone.note])))

    def _restyle(self, action: Action, name: str, changes: dict[str, str]) -> None:
        if name in self.names:
            self.names[name] = replace(self.names[name], **changes)  # type: ignore[arg-type]

    def _tag(self, action: Action, tag: str, on: bool) -> None:
        if tag not in self.tags:
            self.tags[tag] = np.zeros(len(self.label), bool)
        self.tags[tag][action.numbers] = on

    def _note(self, action: Action, text: str) -> None:
        self.notes.update(dict.fromkeys(action.numbers.tolist(), text))

    def _aside(self, action: Action, on: bool) -> None:
        self.aside[action.numbers] = on

    def _regroup(self, action: Action, run: int, level: int | None = None) -> None:
        """Move `numbers` to the clusters in `codes`, or start afresh from `level` clusters."""
        self.edits[run] = [*(self.edits.get(run, []) if level is None else []), action]

    def _inherit(self, action: Action) -> None:
        """Each of `numbers` takes all that was said of the item in `codes`."""
        arrays: list[np.ndarray] = [self.label, self.origin, self.author, self.aside, *self.tags.values()]
        for array in arrays:
            array[action.numbers] = array[action.codes]
        noted = np.isin(action.codes, list(self.notes))
        pairs = zip(action.numbers[noted].tolist(), action.codes[noted].tolist(), strict=True)
        self.notes.update({new: self.notes[old] for new, old in pairs})

    def _retire(self, action: Action) -> None:
        self.current[action.numbers] = False
