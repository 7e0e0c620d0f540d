"""What one file holds."""

import math
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sigsift.errors import ReadError
from sigsift.methods import build
from sigsift.readers import opened
from sigsift.readers.options import ReadOptions
from sigsift.signals import Kind
from sigsift.views import VIEWERS


def plain_value(value: Any) -> Any:
    """As JSON can hold it; None for what is missing."""
    if isinstance(value, np.ndarray | list | tuple):
        return [plain_value(each) for each in value]
    if isinstance(value, dict):
        return {name: plain_value(each) for name, each in value.items()}
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime):
        return value.isoformat(" ")
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | str) else str(value)


def inspect(path: str | Path, kind: Kind | None = None, **options: Any) -> dict[str, Any]:
    """A file's `kind`, `format`, `shape` and known facts. `options` are reading settings."""
    try:
        with opened(Path(path).expanduser(), kind, build(ReadOptions, options)) as recording:
            found = {
                "kind": recording.kind,
                "format": recording.format,
                "shape": recording.shape,
                **recording.facts,
            }
            if recording.kind == "fold" and len(recording.items) == 1:
                found["profile"] = (
                    VIEWERS["fold"]().views(recording.read(recording.items[0].span)).curves[0].values
                )
            found["items"] = len(recording.items) if len(recording.items) > 1 else None
            found["notes"] = list(recording.notes) or None
    except ReadError as error:
        raise ReadError(f"{path}: {error}") from error
    return {name: value for name, value in plain_value(found).items() if value is not None}
