"""The workspace folder and the datasets in it."""

import itertools
import os
import secrets
import time
from pathlib import Path

import platformdirs

from sigsift.errors import SigSiftError
from sigsift.store.database import Database
from sigsift.store.dataset import StoredDataset
from sigsift.store.jobs import JobQueue
from sigsift.store.text import clean_name


def default_root() -> Path:
    return Path(os.environ.get("SIGSIFT_WORKSPACE") or platformdirs.user_data_path("sigsift") / "workspace")


class Store:
    """Safe to share between threads, and with other processes that open the same folder."""

    def __init__(self, root: str | Path | None = None, read_only: bool = False) -> None:
        self.root = Path(root or default_root()).expanduser().resolve()
        try:
            self.root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SigSiftError(f"The workspace {self.root} cannot be made: {error.strerror}.") from error
        self.db = Database(self.root / "sigsift.sqlite", read_only)
        self.jobs = JobQueue(self.db)
        self._open: dict[int, StoredDataset] = {}

    def _datasets(self, where: str, *values: object) -> list[StoredDataset]:
        rows = self.db.rows(f"SELECT id, uid, name FROM datasets WHERE {where} ORDER BY id", values)
        for row in rows:
            if row["id"] not in self._open:
                self._open.setdefault(row["id"], StoredDataset(self.db, self.root, *row))
        return [self._open[row["id"]] for row in rows]

    def datasets(self) -> list[StoredDataset]:
        return self._datasets("deleted IS NULL")

    def deleted(self) -> list[StoredDataset]:
        return self._datasets("deleted IS NOT NULL")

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
        names = (f"{wish} {count}" if count > 1 else wish for count in itertools.count(1))
        return next(name for name in names if not ((taken := self.find(name)) and taken.count()))

    def create(self, name: str) -> StoredDataset:
        """The dataset of this name, made if there is none."""
        with self.db.transaction():
            if self.find(name) is None:
                name = clean_name(name, "dataset")
                self.db.insert("datasets", uid=secrets.token_hex(8), name=name, created=time.time())
        return self.dataset(name)

    def delete(self, dataset: StoredDataset) -> None:
        """Hide a dataset and free its name. Its items and labels stay, for `undelete`."""
        self.db.rows("UPDATE datasets SET deleted = ? WHERE id = ?", (time.time(), dataset.id))

    def undelete(self, dataset: StoredDataset) -> None:
        with self.db.transaction():
            if self.find(dataset.name):
                raise SigSiftError(f"Another dataset is now called '{dataset.name}'. Delete that one first.")
            self.db.rows("UPDATE datasets SET deleted = NULL WHERE id = ?", (dataset.id,))
