"""The log added up, one entry after another. Nothing else changes labels."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from sigsift.store.labels import NONE, ORIGINS, Labels, put
from sigsift.store.log import STEPS, Action, Entry, Log
from sigsift.store.names import Names
from sigsift.store.opinions import FILES, OWN, SETTLING, Opinions, Voice

_MARKS = {"tag": "tags", "note": "notes", "aside": "aside", "regroup": "edits"}
"""What each of these kinds of entry sets in `Labels`. Undoing one replays the entries of its kind."""
_ENTRY_COST = 4_000
"""Replaying an entry takes about as long as replaying this many of its items."""


def voice_of(action: Action | Entry) -> Voice:
    if action.detail.get("fixed"):
        return FILES, ""
    return SETTLING if action.detail.get("settles") else OWN, action.author


@dataclass
class Tally:
    """Undo and redo stacks are chains through the log: each entry's `below` is the top that it covered."""

    log: Log
    labels: Labels = field(default_factory=lambda: Labels.blank(0))
    opinions: Opinions = field(default_factory=Opinions)
    names: Names = field(default_factory=Names)
    tops: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each author: under `undo` their last standing action, under `redo` their last standing undo."""
    time: float = 0.0
    work: int = 0
    """Since the last snapshot, in items."""
    _stale: set[str] = field(default_factory=set)

    @property
    def count(self) -> int:
        return len(self.labels.label)

    @property
    def last(self) -> tuple[int, float]:
        return self.labels.version, self.time

    def top(self, op: str, author: str) -> int:
        return self.tops.get(author, {}).get(op, 0)

    def grow(self, count: int) -> None:
        self.labels.grow(count)
        self.opinions.grow(count)

    def apply(self, entry: Entry) -> None:
        """Call `finish` after the last."""
        if entry.op in STEPS:
            self._step(entry)
        else:
            self._act(entry)
            if not entry.detail.get("fixed"):
                self.tops[entry.author] = {"undo": entry.id, "redo": 0}
        self.labels.version, self.time = entry.id, entry.time
        self.work += _ENTRY_COST

    def finish(self) -> None:
        while self._stale:
            op, fresh = self._stale.pop(), Labels.blank(self.count)
            for entry in self.log.standing((op, "inherit"), self.labels.version):
                fresh.mark(entry)
                self.work += _ENTRY_COST
            setattr(self.labels, _MARKS[op], getattr(fresh, _MARKS[op]))

    def _act(self, entry: Entry) -> None:
        if entry.op == "label":
            self._label(entry)
        elif entry.op == "rename":
            self.names.rename(entry)
            self._resolve(entry)
        elif entry.op == "restyle":
            self.names.restyle(entry.id, entry.detail["name"], entry.detail["changes"])
            self.labels.names = self.names.listed()
        else:
            self.labels.mark(entry)
            if entry.op == "inherit":
                self._inherit(entry, list(self.opinions.voices))

    def _step(self, step: Entry) -> None:
        target, stands, tops = (
            self.log.entry(step.detail["target"]),
            step.op == "redo",
            self.tops[step.author],
        )
        if stands:
            tops.update(undo=target.id, redo=self.log.entry(tops["redo"]).detail["below"])
        else:
            tops.update(undo=target.detail["below"], redo=step.id)
        if target.op == "label":
            self._relabel(target, stands, step.id)
        elif target.op in _MARKS:
            self._stale.add(target.op)
        else:
            (self.names.undone.remove if stands else self.names.undone.append)(target.id)
            self._resolve(target)

    def _label(self, entry: Entry) -> None:
        labels, texts = self.labels, entry.detail["names"]
        if entry.author not in labels.authors:
            labels.authors = [*labels.authors, entry.author]
        if fresh := [text for text in dict.fromkeys(texts) if text is not None and text not in labels.names]:
            self.names.use(fresh)
            labels.names = self.names.listed()
        said = labels.authors.index(entry.author), ORIGINS.index(entry.detail["origin"])
        meanings = [(NONE,) * 3 if text is None else (labels.names[text].code, *said) for text in texts]
        first = self.opinions.add(
            [
                (entry.id, self.names.word(text), *each, True)
                for text, each in zip(texts, meanings, strict=True)
            ]
        )
        numbers, rows = entry.numbers, _rows(entry, first)
        self._say(voice_of(entry), numbers, rows)
        self._show(numbers, rows)

    def _relabel(self, entry: Entry, stands: bool, now: int) -> None:
        """Take an action's statements back, or make them again. Items' heirs follow them."""
        own, numbers = self.opinions.rows_of(entry.id), entry.numbers
        self.opinions.statements["standing"][own] = stands
        self._say(voice_of(entry), numbers, _rows(entry, own.start) if stands else entry.earlier)
        self._show(numbers, self.opinions.latest(numbers))
        for succession in self.log.entries(entry.id, now, ["inherit"]):
            self._inherit(succession, [voice_of(entry)])
        self.names.recount(self.opinions.statements)
        self.labels.names = self.names.listed()

    def _inherit(self, entry: Entry, voices: list[Voice]) -> None:
        heirs, parents = entry.numbers, entry.codes
        for voice in voices:
            self._say(voice, heirs, self.opinions.voices[voice][parents])
        self._show(heirs, self.opinions.latest(heirs))

    def _resolve(self, entry: Entry) -> None:
        if entry.op == "rename":
            self.names.resolve(self.opinions.statements, entry.id)
            self._show(slice(None), self.opinions.latest(slice(None)))
            self.work += self.count * len(self.opinions.voices)
        self.labels.names = self.names.listed()

    def _say(self, voice: Voice, numbers: np.ndarray, rows: np.ndarray | int) -> None:
        self.opinions.voices[voice] = put(self.opinions.voice(voice, self.count), numbers, rows)
        self.work += len(numbers)

    def _show(self, numbers: np.ndarray | slice, rows: np.ndarray | int) -> None:
        labels, said = self.labels, self.opinions.room.take(rows)
        labels.label = put(labels.label, numbers, said["code"])
        labels.origin = put(labels.origin, numbers, said["origin"])
        labels.author = put(labels.author, numbers, said["author"])


def _rows(entry: Entry, first: int) -> np.ndarray | int:
    """The statement that a labelling action makes of each of its items."""
    return first + entry.codes if len(entry.detail["names"]) > 1 else first
