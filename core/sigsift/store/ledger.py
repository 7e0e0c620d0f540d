"""The append-only log of actions. Labels are whatever replaying it gives; undo is an entry too."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from sigsift.store import snapshot
from sigsift.store.database import Database
from sigsift.store.labels import Labels
from sigsift.store.log import Action, Entry, Log
from sigsift.store.opinions import Opinions
from sigsift.store.tally import Tally, voice_of

T = TypeVar("T")
SNAPSHOT_WORK = 12_000_000
"""A snapshot is saved after this much of `Tally.work`: 3,000 small actions, or 24 of half a million items."""


class Ledger:
    """One dataset's log. It catches up with other processes whenever it is read."""

    def __init__(self, db: Database, dataset: int, count: Callable[[], int]) -> None:
        self._db, self._count = db, count
        self.log = Log(db, dataset)
        self._folder = (
            db.path.parent / "datasets" / db.value("SELECT uid FROM datasets WHERE id = ?", (dataset,))
        )
        self._lock = threading.RLock()
        self._writers = 0
        self._turn = threading.Lock()
        self._waiting: deque[tuple[Callable[[], Any], Future]] = deque()
        self._tally: Tally | None = None
        self._frozen: Labels | None = None

    @property
    def version(self) -> int:
        """Grows with every action."""
        return self.log.last()[0]

    @property
    def labels(self) -> Labels:
        """As they are now. They never change, and the same object comes back until something has happened."""
        with self._lock:
            tally = self._caught_up()
            self._frozen = self._frozen or tally.labels.frozen()
            return self._frozen

    def opinions(self) -> tuple[Labels, Opinions]:
        """The labels, and what each person has said, at one moment."""
        with self._lock:
            tally = self._caught_up()
            return tally.labels.frozen(), tally.opinions.frozen()

    def renames(self) -> dict[int, tuple[str, str]]:
        """The old and new name of each rename in force, by action, oldest first."""
        with self._lock:
            return {each["id"]: (each["old"], each["new"]) for each in self._caught_up().names.in_force()}

    def next_step(self, op: str, author: str) -> tuple[int, str] | None:
        """The id and description of the author's own action that `undo` or `redo` would concern."""
        with self._lock:
            if not (top := self._caught_up().top(op, author)):
                return None
            entry = self.log.entry(top)
            entry = self.log.entry(entry.detail["target"]) if op == "redo" else entry
        return entry.id, entry.detail.get("says", entry.op)

    @contextmanager
    def writing(self) -> Iterator[Labels]:
        """The labels, which follow the block's own actions and nobody else's. Do not keep them after it.

        Readers wait until those actions are saved or rolled back.
        """
        with ExitStack() as held:
            with self._db.transaction():
                held.enter_context(self._lock)
                self._writers += 1
                try:
                    yield self._caught_up().labels
                finally:
                    self._writers -= 1
            self._keep_snapshot()

    def together(self, write: Callable[[], T]) -> T:
        """`write()` within `writing`. Threads that wait meanwhile share one commit, and its fate."""
        outcome: Future[T] = Future()
        self._waiting.append((write, outcome))
        with self._turn:
            if not outcome.done():
                self._write_all([self._waiting.popleft() for _ in range(len(self._waiting))])
        return outcome.result()

    def _write_all(self, batch: list[tuple[Callable[[], Any], Future]]) -> None:
        try:
            with self.writing():
                results = [write() for write, _ in batch]
        except BaseException as error:
            for _, outcome in batch:
                outcome.set_exception(error)
        else:
            for (_, outcome), result in zip(batch, results, strict=True):
                outcome.set_result(result)

    def append(self, action: Action, key: str | None = None) -> None:
        """Save an action. `key` lets a sender ask later whether it arrived."""
        with self.writing():
            tally, earlier = self._tally, None
            assert tally is not None
            if action.op != "redo" and not action.detail.get("fixed"):
                below = tally.top("redo" if action.op == "undo" else "undo", action.author)
                action = replace(action, detail=action.detail | {"below": below})
                if action.op == "label":
                    earlier = tally.opinions.voice(voice_of(action), tally.count)[action.numbers]
            entry = self.log.add(action, key, earlier)
            try:
                self._advance(tally, [entry])
            except Exception:  # the caller may carry on, and must not commit what cannot be replayed
                self.log.withdraw(entry)
                raise

    def _caught_up(self) -> Tally:
        last = self.log.last()
        count, tally = self._count(), self._tally  # in this order, so that every item named is counted
        if tally and tally.last == last and tally.count == count:
            return tally
        if not (tally and self.log.last(tally.last[0]) == tally.last):  # or its end was rolled back
            tally = snapshot.load(self.log, self._folder)
        if tally.count > (count := self._count()):
            tally = Tally(self.log)
        if tally.count < count:
            tally.grow(count)
        self._advance(tally, self.log.entries(tally.last[0], last[0]))
        self._keep_snapshot()
        return tally

    def _advance(self, tally: Tally, entries: Iterable[Entry]) -> None:
        self._tally = self._frozen = None  # a failure half-way leaves no half-made tally behind
        for entry in entries:
            tally.apply(entry)
        tally.finish()
        self._tally = tally

    def _keep_snapshot(self) -> None:
        if self._tally and self._tally.work > SNAPSHOT_WORK and not (self._writers or self._db.read_only):
            self._tally.work = 0
            with suppress(OSError):  # without it, opening is slower and no less right
                snapshot.save(self._tally, self._folder)
