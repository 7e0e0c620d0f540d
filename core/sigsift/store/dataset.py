"""One dataset's rows in the database: sources, items, runs and attached tables."""

from __future__ import annotations

import io
import json
import time
import zlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.signals import Kind
from sigsift.store.database import Database
from sigsift.store.items import SPAN, Batch, Items
from sigsift.store.ledger import Ledger
from sigsift.store.runs import Run
from sigsift.store.sources import SourceFile

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class StoredDataset:
    def __init__(self, db: Database, root: Path, id: int, uid: str, name: str) -> None:
        self.db, self.root, self.id, self.uid, self.name = db, root, id, uid, name
        self.folder = root / "datasets" / uid
        self.cache = self.folder / "stages"
        self.ledger = Ledger(db, id, self.count)
        self._memo: dict[str, tuple[Hashable, Any]] = {}

    def memo(self, name: str, version: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, kept in memory until this name is asked for at another version."""
        held = self._memo.get(name)
        if held is None or held[0] != version:
            held = self._memo[name] = version, compute()
        return held[1]

    @property
    def revision(self) -> int:
        """Grows whenever sources, items or attachments change."""
        return self.db.value("SELECT revision FROM datasets WHERE id = ?", (self.id,))

    def _changed(self) -> None:
        # By the clock, so that one which was rolled back, and is still in a memo, never comes again.
        sql = "UPDATE datasets SET revision = max(revision + 1, ?) WHERE id = ?"
        self.db.rows(sql, (time.time_ns() // 1000, self.id))

    @property
    def settings(self) -> dict[str, Any]:
        return json.loads(self.db.value("SELECT settings FROM datasets WHERE id = ?", (self.id,)))

    def remember(self, **settings: Any) -> None:
        with self.db.transaction():
            text = json.dumps(self.settings | settings)
            self.db.rows("UPDATE datasets SET settings = ? WHERE id = ?", (text, self.id))

    @property
    def kind(self) -> Kind | None:
        """None until a file has been read."""
        return self.settings.get("kind")

    def count(self) -> int:
        return self.db.value("SELECT max(first + count) FROM batches WHERE dataset = ?", (self.id,)) or 0

    @property
    def items(self) -> Items:
        return self.memo("items", self.revision, self._read_items)

    def _read_items(self) -> Items:
        # Batches first: a source is saved with its batch, so none can then be missing.
        rows = self.db.rows("SELECT * FROM batches WHERE dataset = ? ORDER BY first", (self.id,))
        batches = [Batch(self.folder / "items" / row["folder"], row["first"], row["count"]) for row in rows]
        spans = np.frombuffer(b"".join(zlib.decompress(row["spans"]) for row in rows), SPAN)
        sources = {}
        for row in self.db.rows("SELECT * FROM sources WHERE dataset = ? ORDER BY id", (self.id,)):
            fields = dict(row, path=self.root / row["path"], details=json.loads(row["details"]))
            del fields["dataset"]
            sources[row["id"]] = SourceFile(**fields)
        return Items(spans, batches, sources)

    def save_sources(self, sources: Sequence[SourceFile]) -> list[int]:
        """Add each source, or replace the one with its id. An earlier failure of its path is forgotten."""
        ids = []
        with self.db.transaction():
            for source in sources:
                # Files inside the workspace are stored relative to it, so that it can move.
                inside = source.path.is_relative_to(self.root)
                path = source.path.relative_to(self.root).as_posix() if inside else str(source.path)
                self.db.rows("DELETE FROM sources WHERE id = ?", (source.id,))
                failed = (
                    "DELETE FROM sources WHERE dataset = ? AND path = ? AND state IN ('skipped', 'duplicate')"
                )
                self.db.rows(failed, (self.id, path))
                fields = asdict(source) | {
                    "path": path,
                    "details": json.dumps(source.details),
                    "id": source.id or None,
                }
                ids.append(self.db.insert("sources", dataset=self.id, **fields))
            if sources:
                self._changed()
        return ids

    def add_batch(self, folder: Path, spans: np.ndarray) -> Batch:
        with self.db.transaction():
            batch = Batch(folder, self.count(), len(spans))
            blob = zlib.compress(spans.tobytes(), 1)
            self.db.insert(
                "batches",
                dataset=self.id,
                folder=folder.name,
                first=batch.first,
                count=batch.count,
                spans=blob,
            )
            self._changed()
        return batch

    def runs(self) -> list[Run]:
        """Oldest first."""
        rows = self.db.rows("SELECT * FROM runs WHERE dataset = ? ORDER BY id", (self.id,))
        return [Run(row["id"], row["created"], json.loads(row["record"]), self.cache) for row in rows]

    def run(self, id: int | None = None) -> Run:
        """By default the run that was last made or picked."""
        id = id or self.settings.get("run")

        def find() -> Run:
            for run in self.runs():
                if run.id == id:
                    return run
            which = f"no run {id}" if id else "not been analysed yet"
            raise SigSiftError(f"The dataset '{self.name}' has {which}. Analyse it first.")

        return self.memo("run", id, find)

    def add_run(self, record: dict[str, Any]) -> Run:
        with self.db.transaction():
            id = 1 + (self.db.value("SELECT max(id) FROM runs WHERE dataset = ?", (self.id,)) or 0)
            self.db.insert("runs", id=id, dataset=self.id, created=time.time(), record=json.dumps(record))
            self.remember(run=id)
        return self.run(id)

    def attach(self, role: str, name: str, frame: pd.DataFrame | None) -> None:
        """Keep a table with the dataset, in place of any of that role and name. None removes it."""
        with self.db.transaction():
            self.db.rows(
                "DELETE FROM attachments WHERE dataset = ? AND role = ? AND name = ?", (self.id, role, name)
            )
            if frame is not None:
                self.db.insert(
                    "attachments", dataset=self.id, role=role, name=name, parquet=frame.to_parquet()
                )
            self._changed()

    def attached(self, role: str) -> dict[str, pd.DataFrame]:
        """The tables of one role by name, oldest first."""

        def read() -> dict[str, pd.DataFrame]:
            import pandas as pd

            sql = "SELECT name, parquet FROM attachments WHERE dataset = ? AND role = ? ORDER BY id"
            return {
                name: pd.read_parquet(io.BytesIO(blob)) for name, blob in self.db.rows(sql, (self.id, role))
            }

        return self.memo(f"attached {role}", self.revision, read)
