"""How long work reports on itself, and what it may use."""

from dataclasses import dataclass, field
from pathlib import Path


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


@dataclass(frozen=True)
class Context:
    """What every method is given besides its data."""

    seed: int = 0
    progress: Progress = field(default_factory=Progress)
    folder: Path | None = None
    """For checkpoints and weights. The same inputs get the same folder, also after an interruption."""
