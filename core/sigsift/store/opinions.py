"""What each person last said of each item. An item's label is the latest of these statements.

A person undoes their actions in reverse order, so undoing one only puts back that person's earlier
statements. It needs no replay, and cannot touch what anybody else said.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from sigsift.store.labels import NONE, padded

STATEMENT = np.dtype(
    [("action", "i4"), ("word", "i4"), ("code", "i4"), ("author", "i2"), ("origin", "i1"), ("standing", "?")]
)
"""One name that one action gave. `word` is the text as typed, and `code` the label that it now stands for."""

Voice = tuple[str, str]
"""A role and an author. Settling is a role of its own, so that it leaves the settler's opinion on record."""
OWN, SETTLING, FILES = "own", "settling", "files"


@dataclass
class Opinions:
    room: np.ndarray = field(default_factory=lambda: np.array([(0, NONE, NONE, NONE, NONE, 0)], STATEMENT))
    used: int = 1
    voices: dict[Voice, np.ndarray] = field(default_factory=dict)
    """By item number, a row of `statements`. Row 0 says nothing, and higher rows are later."""

    @property
    def statements(self) -> np.ndarray:
        return self.room[: self.used]

    def add(self, rows: list[tuple[int, ...]]) -> int:
        """Returns the row of the first."""
        first, self.used = self.used, self.used + len(rows)
        if self.used > len(self.room):
            self.room = padded(self.room, self.used * 5 // 4 + 64)
        self.room[first : self.used] = rows
        return first

    def rows_of(self, action: int) -> slice:
        return slice(*np.searchsorted(self.statements["action"], np.array([action, action + 1], np.int32)))

    def voice(self, voice: Voice, count: int) -> np.ndarray:
        if voice not in self.voices:
            self.voices[voice] = np.zeros(count, np.int32)
        return self.voices[voice]

    def latest(self, numbers: np.ndarray | slice) -> np.ndarray:
        latest = np.zeros((), np.int32)
        for said in self.voices.values():
            latest = np.maximum(latest, said[numbers])
        return latest

    def grow(self, count: int) -> None:
        self.voices = {voice: padded(said, count) for voice, said in self.voices.items()}

    def frozen(self) -> Opinions:
        """A view that later actions leave as it is."""
        for said in self.voices.values():
            said.flags.writeable = False
        return Opinions(self.statements.copy(), self.used, dict(self.voices))
