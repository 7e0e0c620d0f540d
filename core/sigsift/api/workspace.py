"""A folder of datasets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sigsift.api.dataset import Dataset
from sigsift.errors import SigSiftError
from sigsift.progress import Progress
from sigsift.signals import Kind
from sigsift.store.dataset import StoredDataset
from sigsift.store.text import default_author
from sigsift.store.workspace import Store


class Workspace:
    """`path` defaults to $SIGSIFT_WORKSPACE, else a folder for this user. Labels are saved under `author`."""

    def __init__(
        self, path: str | Path | None = None, author: str | None = None, progress: Progress | None = None
    ) -> None:
        self.store = Store(path)
        self.author = author or default_author()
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
    ) -> Dataset:
        """Create a dataset or add to it, and analyse it. A path is a file, folder, pattern or zip."""
        from sigsift.pipeline import running
        from sigsift.pipeline.recipe import Request

        paths = [paths] if isinstance(paths, str | Path) else list(paths)
        request = Request(recipe, features, map, clusters, settings or {})
        with self._filling(name) if paths else nullcontext(self.store.dataset(name)) as stored:
            self.progress.note(str(running.run(stored, paths, kind, request, self.progress)))
        return self[name]

    def demo(self, which: str = "pulsars", name: str | None = None) -> Dataset:
        """Simulate and analyse `pulsars`, `emitters`, `solar` or `angles`."""
        from sigsift.pipeline import running
        from sigsift.simulate import DEMOS, SIMULATORS

        SIMULATORS.check(which)
        with self._filling(name or DEMOS[which].dataset) as stored:
            self.progress.note(str(running.run_demo(stored, which, self.progress)))
        return self[stored.name]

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
