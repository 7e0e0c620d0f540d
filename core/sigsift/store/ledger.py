"""The append-only log of actions. Labels are whatever replaying it gives; undo is an entry too."""

import json
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from sigsift.store.database import Database
from sigsift.store.labels import Action, Labels


def _pack(values: np.ndarray) -> bytes:
    """Differences compress to almost nothing for the sorted numbers that most actions hold."""
    return zlib.compress(np.diff(values, prepend=0).astype("<i4").tobytes(), 1) if len(values) else b""


def _unpack(blob: bytes) -> np.ndarray:
    return np.cumsum(np.frombuffer(zlib.decompress(blob) if blob else b"", "<i4"), dtype=np.int32)


class Ledger:
    """One dataset's log. It catches up with other processes whenever it is read.

    An action's `detail` may hold `says`, its description, and `fixed`, which keeps it from being undone.
    """

    def __init__(self, db: Database, dataset: int, count: Callable[[], int]) -> None:
        self._db, self._dataset, self._count = db, dataset, count
        self._lock = threading.RLock()
        self._forget()

    def _forget(self) -> None:
        self._version = 0
        self._labels = Labels(0)
        self._undone: set[int] = set()
        self._says: dict[int, str] = {}
        self._undoable: dict[str, list[int]] = defaultdict(list)
        self._redoable: dict[str, list[int]] = defaultdict(list)

    def actions(self, after: int = 0) -> Iterator[Action]:
        sql = "SELECT * FROM actions WHERE dataset = ? AND id > ? ORDER BY id"
        for row in self._db.rows(sql, (self._dataset, after)):
            arrays = _unpack(row["numbers"]), _unpack(row["codes"])
            yield Action(row["op"], json.loads(row["detail"]), *arrays, row["author"], row["time"], row["id"])

    @property
    def labels(self) -> Labels:
        with self._lock:
            fresh = list(self.actions(self._version)) if self._version else self.actions()
            count = self._count()
            replay = count != len(self._labels.label)
            for action in fresh:
                self._track(action)
                replay |= action.op in ("undo", "redo") or action.numbers.max(initial=-1) >= count
                if not replay:
                    self._labels.apply(action)
            if replay:
                self._labels = self._replay()
            return self._labels

    @property
    def version(self) -> int:
        """Grows with every action."""
        return self._db.value("SELECT max(id) FROM actions WHERE dataset = ?", (self._dataset,)) or 0

    def _replay(self) -> Labels:
        labels = Labels(self._count())
        for action in self.actions():
            if (
                action.id <= self._version
                and action.op not in ("undo", "redo")
                and action.id not in self._undone
            ):
                labels.apply(action)
        return labels

    def _track(self, action: Action) -> None:
        self._version = action.id
        undoable, redoable = self._undoable[action.author], self._redoable[action.author]
        if action.op == "undo":
            redoable.append(undoable.pop())
            self._undone.add(action.detail["target"])
        elif action.op == "redo":
            undoable.append(redoable.pop())
            self._undone.remove(action.detail["target"])
        elif not action.detail.get("fixed"):
            undoable.append(action.id)
            redoable.clear()
            self._says[action.id] = action.detail.get("says", action.op)

    @contextmanager
    def writing(self) -> Iterator[Labels]:
        """The labels, which nobody else can change until the block ends and its actions are saved."""
        try:
            with self._db.transaction(), self._lock:
                yield self.labels
        except BaseException:
            with self._lock:  # the block may have read back actions that are now rolled back
                self._forget()
            raise

    def append(self, action: Action, key: str | None = None) -> None:
        """Save an action. `key` lets a sender ask later whether it arrived."""
        self._db.insert(
            "actions",
            dataset=self._dataset,
            key=key,
            author=action.author,
            time=time.time(),
            op=action.op,
            detail=json.dumps(action.detail),
            numbers=_pack(action.numbers),
            codes=_pack(action.codes),
        )

    def has(self, key: str) -> bool:
        return self._db.value("SELECT 1 FROM actions WHERE key = ?", (key,)) is not None

    def next_step(self, op: str, author: str) -> tuple[int, str] | None:
        """The id and description of the author's own action that `undo` or `redo` would concern."""
        with self._lock:
            _ = self.labels
            stack = (self._undoable if op == "undo" else self._redoable)[author]
            return (stack[-1], self._says[stack[-1]]) if stack else None
