"""How long work reports on itself, and what it may use."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Progress:
    """Receives reports and ignores them. The command line and the worker override these."""

    def step(self, stage: str, done: float = 0, total: float = 0) -> None:
        """Report how far a stage is (`total` 0: unknown). Raises `Cancelled` to stop the work."""

    def note(self, text: str) -> None:
        """Say something that the user should know about the result."""

    def skipped(self, problem: str) -> None:
        """Name a file that was left out, and why. The dataset keeps the full list."""

    def curve(self, **values: float) -> None:
        """Add a point to the live training curve, such as `epoch=3, training=0.2, validation=0.3`."""


class _Share(Progress):
    """Reports within one task as a part of the whole."""

    def __init__(self, whole: Progress, stage: str, done: float, size: float, total: float) -> None:
        self._report = lambda share: whole.step(stage, done + size * share, total)

    def step(self, stage: str, done: float = 0, total: float = 0) -> None:
        self._report(done / total if total else 0)


def in_turn(
    work: Callable[[T, Progress], R],
    tasks: Sequence[T],
    sizes: Sequence[float],
    stage: str,
    progress: Progress,
) -> Iterator[R]:
    """`work` on each task, in this process. `sizes` say how much of the stage each task is."""
    done, total = 0.0, sum(sizes)
    for task, size in zip(tasks, sizes, strict=True):
        progress.step(stage, done, total)
        yield work(task, _Share(progress, stage, done, size, total))
        done += size


Runner = Callable[
    [Callable[[Any, Progress], Any], Sequence[Any], Sequence[float], str, Progress], Iterator[Any]
]
RUNNER: ContextVar[Runner] = ContextVar("runner", default=in_turn)
"""While a cluster is connected, the counterpart of `in_turn` that uses its workers."""


@dataclass(frozen=True)
class Context:
    """What every method is given besides its data."""

    seed: int = 0
    progress: Progress = field(default_factory=Progress)
    folder: Path | None = None
    """For checkpoints and weights. The same inputs get the same folder, also after an interruption."""
    each: Runner = field(default_factory=RUNNER.get)
    """Runs tasks as `in_turn` does, or on a cluster, where a task may be run twice."""


def counted(count: int, noun: str = "item") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
