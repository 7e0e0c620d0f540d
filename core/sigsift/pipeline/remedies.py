"""Each label's remedy, and the mask that it gives each item."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.masks.choices import AUTOMATIC, REMEDIES, check_remedy
from sigsift.pipeline.describing import reopened
from sigsift.pipeline.naming import Editor, Said
from sigsift.signals import Recording, Span
from sigsift.store.dataset import StoredDataset
from sigsift.store.items import as_span
from sigsift.store.labels import NONE, Labels
from sigsift.store.sources import SourceFile

if TYPE_CHECKING:
    from sigsift.masks.remedies import Diagnosis, Mask


def check_folds(dataset: StoredDataset) -> None:
    if dataset.kind != "fold":
        raise SigSiftError(
            f"Remedies are for folded observations, and '{dataset.name}' holds {dataset.kind or 'no'} data."
        )


def set_remedy(editor: Editor, label: str, remedy: str) -> Said:
    """`remedy` is a key of `REMEDIES`."""
    check_folds(editor.dataset)
    check_remedy(remedy)
    says = f"Chose “{REMEDIES[remedy]}” for “{label}”"
    return editor.restyle(label, says, remedy="" if remedy == AUTOMATIC else remedy)


def remedy_of(labels: Labels, label: str | None) -> str:
    """The automatic mask, unless the label has a remedy."""
    return (labels.names[label].remedy if label in labels.names else "") or AUTOMATIC


def members(labels: Labels, label: str | None) -> np.ndarray:
    """The items with this label; for None, those without one."""
    if label is not None and label not in labels.names:
        raise SigSiftError(f"There is no label “{label}”. Choose from: {', '.join(labels.names) or 'none'}.")
    code = NONE if label is None else labels.names[label].code
    return np.flatnonzero(labels.current & (labels.label == code))


@contextmanager
def diagnosed(source: SourceFile, span: Span) -> Iterator[tuple[Recording, Diagnosis]]:
    """An item read afresh. Whatever goes wrong with it in the block is an error that names its file."""
    from sigsift.masks.remedies import Diagnosis

    with reopened(source, "fold") as (recording, _):
        yield recording, Diagnosis(recording.read(span))


def item_mask(dataset: StoredDataset, number: int, remedy: str | None = None) -> Mask:
    """An item's mask under `remedy`, by default its label's. Channels ascend, whatever the file's order."""
    check_folds(dataset)
    labels = dataset.ledger.labels
    remedy = remedy or remedy_of(labels, labels.texts()[labels.label[number]])
    with diagnosed(dataset.items.source(number), as_span(dataset.items.spans[number])) as (_, diagnosis):
        return diagnosis.mask(remedy)
