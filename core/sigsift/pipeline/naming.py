"""What a person says about items. Each function saves one action, and returns what to tell them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, ORIGINS, Action, Labels, Origin
from sigsift.store.text import MAX_NOTE, clean_name

if TYPE_CHECKING:
    import pandas as pd

TAG_SEPARATOR = ";"


@dataclass(frozen=True)
class Said:
    text: str
    kept: int = 0
    """Items that kept a label of their own when their group was named."""


@dataclass(frozen=True)
class Editor:
    """One person's edits to one dataset. `key` marks the action so that a resent one is seen as such."""

    dataset: StoredDataset
    author: str
    key: str | None = None

    def save(self, op: str, says: str, numbers: Any = (), codes: Any = (), **detail: Any) -> Said:
        numbers = np.asarray(numbers, np.int64)
        if len(numbers) and not 0 <= numbers.min() <= numbers.max() < self.dataset.count():
            raise SigSiftError("Some of those items are not in this dataset. Reload the page.")
        action = Action(op, {**detail, "says": says}, numbers, np.asarray(codes, np.int64), self.author)
        self.dataset.ledger.append(action, self.key)
        return Said(says)

    def label(
        self, numbers: np.ndarray, name: str | None, group: bool = False, overwrite: bool = False
    ) -> Said:
        """Name items, or with None remove their names.

        Naming a group leaves alone the members that were named one by one or imported, unless `overwrite`.
        """
        name = None if name is None else clean_name(name, "label")
        with self.dataset.ledger.writing() as labels:
            kept = 0
            if group:
                own = labels.origin[numbers] > ORIGINS.index("cluster")
                agree = labels.label[numbers] == (labels.names[name].code if name in labels.names else NONE)
                kept = 0 if overwrite else int((own & ~agree).sum())
                numbers = numbers[~(own & agree if overwrite else own)]
            says = (
                f"Named {counted(len(numbers))} “{name}”"
                if name
                else f"Cleared the label of {counted(len(numbers))}"
            )
            if len(numbers):
                self.save("label", says, numbers, names=[name], origin="cluster" if group else "expert")
        return Said(says + (f"; {kept:,} kept their own label" if kept else ""), kept)

    def rename(self, old: str, new: str) -> Said:
        """Renaming to a label that exists merges the two."""
        new = clean_name(new, "label")
        with self.dataset.ledger.writing() as labels:
            _check_known(labels, old)
            says = f"Merged “{old}” into “{new}”" if new in labels.names else f"Renamed “{old}” to “{new}”"
            return (
                self.save("rename", says, old=old, new=new) if old != new else Said("The name is unchanged")
            )

    def recolour(self, name: str, colour: str) -> Said:
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
            raise SigSiftError(f"A colour is written as #rrggbb; got {colour!r}.")
        return self.restyle(name, f"Recoloured “{name}”", colour=colour)

    def describe(self, name: str, note: str) -> Said:
        return self.restyle(name, f"Changed the note on “{name}”", note=_note(note))

    def restyle(self, name: str, says: str, **changes: str) -> Said:
        with self.dataset.ledger.writing() as labels:
            _check_known(labels, name)
            return self.save("restyle", says, name=name, changes=changes)

    def tag(self, numbers: np.ndarray, tag: str, on: bool = True) -> Said:
        tag = clean_name(tag, "tag")
        if TAG_SEPARATOR in tag:
            raise SigSiftError(f"A tag cannot hold '{TAG_SEPARATOR}', which separates tags in an export.")
        return self.save(
            "tag",
            f"{'Tagged' if on else 'Untagged'} {counted(len(numbers))} “{tag}”",
            numbers,
            tag=tag,
            on=on,
        )

    def note(self, numbers: np.ndarray, text: str) -> Said:
        return self.save("note", f"Changed the note on {counted(len(numbers))}", numbers, text=_note(text))

    def set_aside(self, numbers: np.ndarray, on: bool = True) -> Said:
        """Items that are set aside keep their labels, and are left out of later runs."""
        says = f"Set {counted(len(numbers))} aside" if on else f"Brought {counted(len(numbers))} back"
        return self.save("aside", says, numbers, on=on)

    def undo(self) -> Said:
        return self._step("undo", "Undid")

    def redo(self) -> Said:
        return self._step("redo", "Redid")

    def _step(self, op: str, verb: str) -> Said:
        with self.dataset.ledger.writing():
            if (step := self.dataset.ledger.next_step(op, self.author)) is None:
                return Said(f"Nothing to {op}")
            return self.save(op, f"{verb}: {step[1]}", target=step[0])

    def assign(self, numbers: np.ndarray, texts: pd.Series, origin: Origin, says: str, **detail: Any) -> Said:
        """Give each item its own label, in one action."""
        codes, names = texts.factorize()
        cleaned = [clean_name(name, "label") for name in names]
        return self.save("label", says, numbers, codes, names=cleaned, origin=origin, **detail)


def adopt(dataset: StoredDataset, numbers: np.ndarray, texts: pd.Series, author: str = "") -> None:
    """Take the labels that new items bring in their file, except where a person has named them already."""
    texts = texts.str.strip().str[:200]
    brought = (texts.fillna("") != "").to_numpy()
    if brought.any():
        brought = brought & np.isin(dataset.ledger.labels.origin[numbers], (NONE, ORIGINS.index("imported")))
    if brought.any():
        Editor(dataset, author).assign(
            numbers[brought], texts[brought], "imported", "Labels from the files", fixed=True
        )


def _check_known(labels: Labels, name: str) -> None:
    if name not in labels.names:
        raise SigSiftError(f"There is no label “{name}”. It may have been renamed.")


def _note(text: str) -> str:
    if len(text) > MAX_NOTE:
        raise SigSiftError(f"A note holds at most {MAX_NOTE:,} characters; got {len(text):,}.")
    return text.strip()
