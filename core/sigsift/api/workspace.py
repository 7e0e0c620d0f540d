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
from sigsift.store.text import default_author
from sigsift.store.workspace import Store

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
    ) -> Card:
        """Teach a model the dataset's labels. `model` is a name in this workspace, or a folder."""
        from sigsift.pipeline import training

        return training.train(self.store.dataset(dataset), model, self.progress, method, settings, fresh)

    def apply(self, model: str | Path, dataset: str, any_band: bool = False) -> Applied:
        """Predict each item or mark it unknown, and make a run in the model's representation."""
        from sigsift.pipeline import applying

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
