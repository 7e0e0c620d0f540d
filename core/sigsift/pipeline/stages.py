"""Stages whose output is cached under a digest of their inputs."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.progress import Context, Progress
from sigsift.store.files import content_key, load_arrays, save_arrays, whole
from sigsift.store.scratch import scratch

Arrays = Mapping[str, np.ndarray]


class Noting(Progress):
    """Passes reports on, and keeps the notes."""

    def __init__(self, inner: Progress) -> None:
        self.step, self.curve = inner.step, inner.curve  # type: ignore[method-assign]
        self._inner = inner
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            self._inner.note(text)


@dataclass
class Stages:
    """Runs stages, and keeps the keys and times that a run's record needs."""

    cache: Path
    seed: int
    progress: Progress
    keys: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    """Only of the stages that were computed."""

    def get(self, name: str, title: str, inputs: Any, compute: Callable[[Context], Arrays]) -> Arrays:
        key = self.keys[name] = f"{name}-{content_key(inputs, self.seed)}"
        folder = self.cache / key
        if folder.is_dir() and not all(map(whole, folder.glob("*.npy"))):
            with scratch(self.cache, key) as damaged:
                folder.rename(damaged)
        if not folder.is_dir():
            self.progress.step(title)
            started, progress = time.perf_counter(), Noting(self.progress)
            arrays = compute(Context(self.seed, progress, self.cache / f"{key}.work"))
            save_arrays(folder, {**arrays, "notes": np.array(progress.notes, str)})
            self.seconds[name] = round(time.perf_counter() - started, 3)
        arrays = load_arrays(folder)
        for note in arrays.pop("notes").tolist():
            self.progress.note(note)
        return arrays
