"""The files that a dataset refers to, and what became of each."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

SourceState = Literal["read", "skipped", "duplicate", "replaced"]


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str
    """As shown and exported: relative to the folder or pattern that it was found through."""
    state: SourceState = "read"
    digest: str = ""
    stamp: str = ""
    """Size and modification time, by which an unchanged file is known without reading it."""
    format: str = ""
    problem: str = ""
    missing: str = ""
    """The setting that the user must give before it can be read."""
    details: dict[str, Any] = field(default_factory=dict)
    """`read` and `cut`: the settings that it was loaded with. `notes`: what its reader said.
    `kind`: what it holds, if it was skipped for being of another kind."""
    id: int = 0

    def skipped(self, problem: object) -> "SourceFile":
        missing = getattr(problem, "setting", "")
        return SourceFile(
            self.path, self.name, "skipped", problem=str(problem), missing=missing, details=self.details
        )


def sizes_in(stamp: str) -> tuple[int, ...]:
    """The sizes of a file and of its companions."""
    return tuple(int(part.partition(":")[0]) for part in stamp.split())
