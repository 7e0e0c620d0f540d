"""The workspace folder and the datasets in it."""

import itertools
import os
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from sigsift.errors import SigSiftError
from sigsift.store.database import FILE, Database
from sigsift.store.dataset import StoredDataset
from sigsift.store.jobs import JobQueue
from sigsift.store.text import MAX_NAME, clean_name


def default_root() -> Path:
    return Path(os.environ.get("SIGSIFT_WORKSPACE") or platformdirs.user_data_path("sigsift") / "workspace")


def _numbered(wish: str) -> Iterator[str]:
    yield wish
    for count in itertools.count(2):
        yield f"{wish[: MAX_NAME - len(str(count)) - 1]} {count}"


class Store:
    """Safe to share between threads, and with other processes that open the same folder."""

    def __init__(self, root: str | Path | None = None, read_only: bool = False) -> None:
        self.root = Path(root or default_root()).expanduser().resolve()
        try:
            self.root.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SigSiftError(f"The workspace {self.root} cannot be made: {error.strerror}.") from error
        self.db = Database(self.root / FILE, read_only)
        self.jobs = JobQueue(self.db)
        self._open: dict[int, StoredDataset] = {}

    def _datasets(self, where: str, *values: object) -> list[StoredDataset]:
        rows = self.db.rows(f"SELECT id, uid, name FROM datasets WHERE {where} ORDER BY id", values)
        for row in rows:
            if row["id"] not in self._open:
                self._open.setdefault(row["id"], StoredDataset(self.db, self.root, *row))
            self._open[row["id"]].name = row["name"]
        return [self._open[row["id"]] for row in rows]

    def datasets(self) -> list[StoredDataset]:
        return self._datasets("deleted IS NULL")

    def deleted(self) -> list[StoredDataset]:
        """Those that can be brought back, the last to be deleted first."""
        gone = {dataset.id: dataset for dataset in self._datasets("deleted IS NOT NULL")}
        rows = self.db.rows("SELECT id FROM datasets WHERE deleted IS NOT NULL ORDER BY deleted DESC")
        return [gone[id] for (id,) in rows if id in gone and gone[id].count()]

    def last_deleted(self, name: str) -> StoredDataset:
        for dataset in self.deleted():
            if dataset.name == clean_name(name, "dataset"):
                return dataset
        names = ", ".join(dataset.name for dataset in self.deleted()) or "none"
        raise SigSiftError(f"There is no deleted dataset '{name}' in {self.root}. Deleted ones: {names}.")

    def everything(self) -> list[StoredDataset]:
        """The deleted and the erased included."""
        return self._datasets("1")

    def find(self, name: str) -> StoredDataset | None:
        return next(iter(self._datasets("deleted IS NULL AND name = ?", clean_name(name, "dataset"))), None)

    def dataset(self, name: str) -> StoredDataset:
        if found := self.find(name):
            return found
        names = ", ".join(dataset.name for dataset in self.datasets()) or "none"
        raise SigSiftError(f"There is no dataset '{name}' in {self.root}. It has: {names}.")

    def by_id(self, id: int) -> StoredDataset:
        return self._datasets("id = ?", id)[0]

    def by_uid(self, uid: str) -> StoredDataset:
        for dataset in self._datasets("uid = ?", uid):
            return dataset
        raise SigSiftError("That dataset is not in this workspace.")

    def free_name(self, wish: str) -> str:
        """The wish, with a number added if a dataset that holds anything has that name."""
        return next(name for name in _numbered(wish) if not ((taken := self.find(name)) and taken.count()))

    def create(self, name: str) -> StoredDataset:
        """The dataset of this name, made if there is none."""
        with self.db.transaction():
            if self.find(name) is None:
                name = clean_name(name, "dataset")
                self.db.insert("datasets", uid=secrets.token_hex(8), name=name, created=time.time())
        return self.dataset(name)

    def delete(self, dataset: StoredDataset) -> None:
        """Hide a dataset, free its name and stop its jobs. Its items and labels stay, for `undelete`."""
        with self.db.transaction():
            self.db.rows("UPDATE datasets SET deleted = ? WHERE id = ?", (time.time(), dataset.id))
            for job in self.jobs.active():
                if job.dataset == dataset.id:
                    self.jobs.cancel(job.id)

    def undelete(self, dataset: StoredDataset) -> None:
        """If another dataset has taken its name, it comes back with a number added."""
        with self.db.transaction():
            self._require_deleted(dataset)
            name = next(name for name in _numbered(dataset.name) if self.find(name) is None)
            self.db.rows("UPDATE datasets SET deleted = NULL, name = ? WHERE id = ?", (name, dataset.id))
        dataset.name = name

    def forget(self, dataset: StoredDataset) -> None:
        """Drop a deleted dataset's rows for good. One stays, so that its id is never used again."""
        tables = (
            "SELECT t.name FROM sqlite_master t, pragma_foreign_key_list(t.name) k "
            "WHERE k.\"table\" = 'datasets'"
        )
        with self.db.transaction():
            self._require_deleted(dataset)
            for (table,) in self.db.rows(tables):
                self.db.rows(f"DELETE FROM {table} WHERE dataset = ?", (dataset.id,))
            sql = "UPDATE datasets SET settings = '{\"erased\": true}', revision = revision + 1 WHERE id = ?"
            self.db.rows(sql, (dataset.id,))
        self._open.pop(dataset.id, None)

    def _require_deleted(self, dataset: StoredDataset) -> None:
        if dataset.id not in (each.id for each in self.deleted()):
            raise SigSiftError(f"'{dataset.name}' is no longer among the deleted datasets.")
