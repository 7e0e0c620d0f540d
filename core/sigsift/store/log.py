"""One dataset's rows in the table of actions, which are added and never changed."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sigsift.store.database import Database

STEPS = ("undo", "redo")
_PAGE = 64
"""Rows read at a time, as one may hold a megabyte."""


def _empty() -> np.ndarray:
    return np.zeros(0, np.int32)


def _pack(values: np.ndarray) -> bytes:
    """Differences compress to almost nothing for the sorted numbers that most actions hold."""
    steps = values.astype("<i4")
    steps[1:] = values[1:] - values[:-1]
    return zlib.compress(steps.tobytes(), 1)


def _unpack(blob: bytes, place: int = 0) -> np.ndarray:
    """The array at this place among those packed one after another."""
    for _ in range(place + 1):
        reader = zlib.decompressobj()
        steps, blob = reader.decompress(blob), reader.unused_data
    return np.frombuffer(steps, "<i4").cumsum(dtype=np.intp)


@dataclass(frozen=True)
class Action:
    """What somebody does. `detail` may hold `says`, its description, and `fixed`, which bars undoing it."""

    op: str
    detail: dict[str, Any] = field(default_factory=dict)
    numbers: np.ndarray = field(default_factory=_empty)
    codes: np.ndarray = field(default_factory=_empty)
    """A value for each of `numbers`, where they differ."""
    author: str = ""


@dataclass(frozen=True)
class Entry:
    """A saved action. Its arrays stay compressed, and are unpacked at each use."""

    id: int
    author: str
    time: float
    op: str
    detail: dict[str, Any]
    _numbers: bytes
    _codes: bytes

    @property
    def numbers(self) -> np.ndarray:
        return _unpack(self._numbers)

    @property
    def codes(self) -> np.ndarray:
        return _unpack(self._codes)

    @property
    def earlier(self) -> np.ndarray:
        """For each item labelled, the statement of the same author that this one replaced."""
        return _unpack(self._codes, 1)


def _entry(row: sqlite3.Row) -> Entry:
    detail = json.loads(row["detail"])
    return Entry(row["id"], row["author"], row["time"], row["op"], detail, row["numbers"], row["codes"])


def _among(column: str, values: Sequence[str]) -> str:
    return f"AND {column} IN ({', '.join('?' * len(values))})" if values else ""


class Log:
    def __init__(self, db: Database, dataset: int) -> None:
        self._db, self._dataset = db, dataset

    def add(self, action: Action, key: str | None, earlier: np.ndarray | None) -> Entry:
        row: dict[str, Any] = {
            "author": action.author,
            "time": time.time(),
            "op": action.op,
            "detail": json.dumps(action.detail),
            "numbers": _pack(action.numbers),
            "codes": _pack(action.codes) + (b"" if earlier is None else _pack(earlier)),
        }
        return self.entry(self._db.insert("actions", dataset=self._dataset, key=key, **row))

    def withdraw(self, entry: Entry) -> None:
        """Only within the transaction that added it."""
        self._db.rows("DELETE FROM actions WHERE id = ?", (entry.id,))

    def entry(self, id: int) -> Entry:
        return _entry(self._db.rows("SELECT * FROM actions WHERE id = ?", (id,))[0])

    def has(self, key: str) -> bool:
        return self._db.value("SELECT 1 FROM actions WHERE key = ?", (key,)) is not None

    def last(self, until: int = 2**62) -> tuple[int, float]:
        """The id and time of the last entry, which together tell this log from any other."""
        sql = "SELECT id, time FROM actions WHERE dataset = ? AND id <= ? ORDER BY id DESC LIMIT 1"
        return next(((id, when) for id, when in self._db.rows(sql, (self._dataset, until))), (0, 0.0))

    def entries(
        self,
        after: int = 0,
        until: int = 2**62,
        ops: Sequence[str] = (),
        authors: Sequence[str] = (),
        newest_first: bool = False,
    ) -> Iterator[Entry]:
        sql = f"""
            SELECT * FROM actions WHERE dataset = ? AND id > ? AND id <= ?
            {_among("op", ops)} {_among("author", authors)}
            ORDER BY id {"DESC" if newest_first else ""} LIMIT {_PAGE}"""
        while rows := self._db.rows(sql, (self._dataset, after, until, *ops, *authors)):
            yield from map(_entry, rows)
            after, until = (after, rows[-1]["id"] - 1) if newest_first else (rows[-1]["id"], until)

    def undone(self, after: int = 0, until: int = 2**62) -> set[int]:
        """Complete for the entries later than `after`. The undos and redos of one entry alternate."""
        sql = """
            SELECT json_extract(detail, '$.target') AS target FROM actions
            WHERE dataset = ? AND op IN (?, ?) AND id > ? AND id <= ? GROUP BY target HAVING count(*) % 2"""
        return {row[0] for row in self._db.rows(sql, (self._dataset, *STEPS, after, until))}

    def standing(self, ops: Sequence[str], until: int) -> Iterator[Entry]:
        """The entries of these kinds that are not undone, oldest first."""
        undone = self.undone(until=until)
        return (entry for entry in self.entries(until=until, ops=ops) if entry.id not in undone)

    def activity(self) -> dict[str, tuple[int, float]]:
        """Each author's number of entries, and the time of the last."""
        sql = "SELECT author, count(*), max(time) FROM actions WHERE dataset = ? GROUP BY author"
        return {author: (count, last) for author, count, last in self._db.rows(sql, (self._dataset,))}
