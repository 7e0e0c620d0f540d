"""A whole run, as the page, the command line and Python all start it: load, then analyse."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from sigsift.errors import SigSiftError
from sigsift.pipeline import metadata
from sigsift.pipeline.analysis import analyse
from sigsift.pipeline.loading import Loaded, load
from sigsift.pipeline.recipe import Request
from sigsift.pipeline.stages import Noting
from sigsift.pipeline.tidying import tidy
from sigsift.progress import Context, Progress, counted
from sigsift.signals import Kind
from sigsift.simulate import DEMOS, SIMULATORS
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import replacing, storing
from sigsift.store.models import with_model_found
from sigsift.store.runs import Run

_LISTED = 20


@dataclass(frozen=True)
class Outcome:
    loaded: Loaded
    run: Run

    def __str__(self) -> str:
        loaded, record = self.loaded, self.run.record
        states = Counter[str](source.state for source in loaded.unread)
        counts = {"read": len(loaded.read), "already loaded": loaded.known, **states}
        files = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        found = f"{counted(record['items'])} in {counted(record['clusters'], 'cluster')}"
        return f"{found}. Files: {files}. {self.run.title}."


@contextmanager
def alone(dataset: StoredDataset, progress: Progress) -> Iterator[None]:
    """Runs of one dataset take turns, across processes."""
    lock = FileLock(dataset.folder / "run.lock")
    while not lock.is_locked:
        with storing(dataset.folder), suppress(Timeout):
            dataset.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0.3)
        if not lock.is_locked:
            progress.step("Waiting for another run of this dataset")
    try:
        yield
    finally:
        lock.release()


def _reading_notes(dataset: StoredDataset, loaded: Loaded) -> Iterator[str]:
    """The commonest things that readers said of the new files, an interrupted first run's included."""
    held = (source for source in dataset.items.sources.values() if source.state == "read")
    new = loaded.read if dataset.runs() else list(held)
    for note, count in Counter(note for source in new for note in source.details["notes"]).most_common(5):
        first = next(source.name for source in new if note in source.details["notes"])
        yield f"{first}{f' and {count - 1:,} more' if count > 1 else ''}: {note}"


def run(
    dataset: StoredDataset,
    paths: Sequence[str | Path],
    kind: Kind | None,
    request: Request,
    progress: Progress,
) -> Outcome:
    request = replace(request, settings=with_model_found(dataset.root, request.settings))
    with alone(dataset, progress):
        started = time.perf_counter()
        tidy(dataset)
        loaded = load(dataset, paths, kind, request, progress)
        problems = [f"{source.name}: {source.problem}" for source in loaded.unread]
        nothing_usable = paths and not (
            loaded.read or loaded.known or any(s.state == "duplicate" for s in loaded.unread)
        )
        if loaded.recipe is None or dataset.kind is None or nothing_usable:
            more = [f"...and {len(problems) - _LISTED:,} more."] if len(problems) > _LISTED else []
            reasons = [*problems[:_LISTED], *more] or ["Give a file, folder, pattern or zip that holds data."]
            raise SigSiftError("\n".join(["Nothing could be loaded.", *reasons]))
        for problem in problems:
            progress.skipped(problem)
        noting = Noting(progress)
        for note in _reading_notes(dataset, loaded):
            noting.note(note)
        seconds = {"loading": round(time.perf_counter() - started, 3)}
        result = analyse(dataset, dataset.kind, loaded.recipe, noting, seconds)
        dataset.remember(recipe=loaded.recipe.as_json(dataset.root))
        return Outcome(loaded, result)


def run_demo(dataset: StoredDataset, name: str, progress: Progress) -> Outcome:
    """Simulate a demo's files, run them like any others, and keep what was planted as hidden truth."""
    import pandas as pd

    simulate, folder = SIMULATORS[name], dataset.root / "demos" / name
    if not folder.is_dir():
        with replacing(folder) as partial:
            (partial / "simulated").mkdir(parents=True)
            planted = simulate(partial / "simulated", Context(progress=progress))
            pd.DataFrame(planted, columns=["file", "index", "label"]).to_csv(
                partial / "truth.csv", index=False
            )
    outcome = run(dataset, [folder / "simulated"], None, Request(DEMOS[name].recipe), progress)
    metadata.attach_truth(dataset, folder / "truth.csv")
    return outcome
