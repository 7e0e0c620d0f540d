"""A folder of datasets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigsift.api.dataset import Dataset
from sigsift.errors import SigSiftError
from sigsift.progress import Progress
from sigsift.signals import Kind
from sigsift.store.dataset import StoredDataset
from sigsift.store.text import clean_name, default_author
from sigsift.store.workspace import Store, default_root

if TYPE_CHECKING:
    from sigsift.identify.card import Card
    from sigsift.pipeline.applying import Applied
    from sigsift.pipeline.watching import Arrival


class Workspace:
    """`path` defaults to $SIGSIFT_WORKSPACE, else a folder for this user. Labels are saved under `author`."""

    def __init__(
        self, path: str | Path | None = None, author: str | None = None, progress: Progress | None = None
    ) -> None:
        self.store = Store(path)
        self.author = clean_name(author or default_author(), "labeller")
        self.progress = progress or Progress()

    @property
    def names(self) -> list[str]:
        return [dataset.name for dataset in self.store.datasets()]

    def __getitem__(self, name: str) -> Dataset:
        return Dataset(self.store.dataset(name), self.author, self.progress)

    def run(
        self,
        name: str,
        paths: str | Path | Sequence[str | Path] = (),
        *,
        kind: Kind | None = None,
        recipe: str | None = None,
        features: str | None = None,
        map: str | None = None,
        clusters: str | None = None,
        settings: Mapping[str, Any] | None = None,
        scheduler: str | None = None,
    ) -> Dataset:
        """Create a dataset or add to it, and analyse it. A path is a file, folder, pattern or zip.

        `scheduler` is the address of a Dask scheduler whose workers do the work.
        """
        from sigsift.pipeline import running
        from sigsift.pipeline.recipe import Request

        paths = [paths] if isinstance(paths, str | Path) else list(paths)
        request = Request(recipe, features, map, clusters, settings or {}, self.author)
        with (
            self._working(scheduler),
            self._filling(name) if paths else nullcontext(self.store.dataset(name)) as stored,
        ):
            self.progress.note(str(running.run(stored, paths, kind, request, self.progress)))
        return self[name]

    def demo(self, which: str = "pulsars", name: str | None = None) -> Dataset:
        """Simulate and analyse `pulsars`, `emitters`, `solar`, `angles` or `dirty`."""
        from sigsift.pipeline import running
        from sigsift.simulate import DEMOS, SIMULATORS

        SIMULATORS.check(which)
        with self._filling(name or DEMOS[which].dataset) as stored:
            self.progress.note(str(running.run_demo(stored, which, self.progress)))
        return self[stored.name]

    def train(
        self,
        dataset: str,
        model: str | Path,
        method: str | None = None,
        settings: Mapping[str, Any] | None = None,
        fresh: bool = False,
        scheduler: str | None = None,
    ) -> Card:
        """Teach a model the dataset's labels. `model` is a name in this workspace, or a folder."""
        from sigsift.pipeline import training

        with self._working(scheduler):
            return training.train(self.store.dataset(dataset), model, self.progress, method, settings, fresh)

    def apply(
        self, model: str | Path, dataset: str, any_band: bool = False, scheduler: str | None = None
    ) -> Applied:
        """Predict each item or mark it unknown, and make a run in the model's representation."""
        from sigsift.pipeline import applying

        with self._working(scheduler):
            return applying.apply(model, self.store.dataset(dataset), self.progress, any_band)

    def watch(
        self,
        folder: str | Path,
        model: str | Path | None = None,
        dataset: str | None = None,
        *,
        settle: float = 2.0,
        once: bool = False,
        any_band: bool = False,
        settings: Mapping[str, Any] | None = None,
    ) -> Iterator[Arrival]:
        """Identify each file that has been unchanged for `settle` seconds. It ends only if `once`."""
        from sigsift.pipeline import watching
        from sigsift.pipeline.applying import Judge
        from sigsift.pipeline.stages import Noting

        folder = Path(folder).expanduser().resolve()
        with self._filling(dataset or folder.name) as stored:
            model = model or watching.only_model(self.store.root)
            judge = Judge.of(model, stored, Noting(self.progress), any_band)
            yield from watching.watch(judge, folder, settle, once, settings or {})

    def backup(self, out: str | Path | None = None) -> Path:
        """Save everything in one file, even while others work. `out` is a new .zip file, or its folder."""
        from sigsift.store.backups import back_up

        return back_up(self.store, Path(out) if out else None, self.progress)

    @classmethod
    def recover(
        cls,
        backup: str | Path,
        path: str | Path | None = None,
        author: str | None = None,
        progress: Progress | None = None,
    ) -> Workspace:
        """Make a workspace from a backup, in a folder that is new or empty."""
        from sigsift.store.recovery import recover

        recover(Path(backup), Path(path or default_root()), progress or Progress())
        return cls(path, author, progress)

    def delete(self, name: str) -> None:
        """Hide a dataset and free its name. Nothing is lost until it is erased."""
        self.store.delete(self.store.dataset(name))

    def undelete(self, name: str) -> Dataset:
        """Bring back the last deleted dataset of this name; with a number added, if the name is taken."""
        self.store.undelete(stored := self.store.last_deleted(name))
        return self[stored.name]

    def erase(self, name: str) -> str:
        """Free the space of the last deleted dataset of this name, for good. Says where its labels are."""
        from sigsift.pipeline import housekeeping

        return housekeeping.erase(self.store, self.store.last_deleted(name), self.progress)

    def clear_cache(self) -> int:
        """Remove what can be computed again. Returns the bytes freed."""
        from sigsift.pipeline import housekeeping

        return housekeeping.clear_cache(self.store, self.progress)

    @contextmanager
    def _working(self, scheduler: str | None) -> Iterator[None]:
        from sigsift.pipeline.remote import on_cluster

        self.store.db.require_writable()
        with on_cluster(scheduler, self.progress):
            yield

    @contextmanager
    def _filling(self, name: str) -> Iterator[StoredDataset]:
        """The dataset, which is not left behind empty if the first attempt to fill it fails."""
        new = self.store.find(name) is None
        stored = self.store.create(name)
        try:
            yield stored
        except SigSiftError:
            if new and not stored.count():
                self.store.delete(stored)
            raise
