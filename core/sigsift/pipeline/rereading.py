"""Items read again from their files, one after another.

These are generators, so what goes wrong in the caller's loop, such as writing, is not blamed on a file.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sigsift.pipeline.describing import reopened
from sigsift.signals import Kind, Recording
from sigsift.store.items import Items, as_span
from sigsift.store.sources import SourceFile
from sigsift.views.base import Viewer


def signals_of(items: Items, kind: Kind, numbers: np.ndarray) -> Iterator[tuple[Viewer, Any]]:
    for together in np.split(numbers, np.flatnonzero(np.diff(items.spans["source"][numbers])) + 1):
        with reopened(items.source(together[0]), kind) as (recording, viewer):
            for span in items.spans[together]:
                yield viewer, viewer.load(recording, as_span(span))


def recordings_of(
    by_source: Iterable[tuple[SourceFile, np.ndarray]], kind: Kind
) -> Iterator[tuple[SourceFile, np.ndarray, Recording]]:
    """Each can be read from until the next is asked for."""
    for source, rows in by_source:
        with reopened(source, kind) as (recording, _):
            yield source, rows, recording
