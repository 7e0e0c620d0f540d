"""One item's picture before and after preparation."""

import numpy as np

from sigsift.pipeline.describing import Describer, reopened
from sigsift.signals import Kind
from sigsift.store.dataset import StoredDataset
from sigsift.store.items import as_span
from sigsift.views.base import Picture
from sigsift.views.resample import resize

_MOST_CELLS = (256, 512)


def before_and_after(
    dataset: StoredDataset, kind: Kind, number: int, describer: Describer
) -> tuple[Picture, Picture]:
    """Each is shaded over its whole range, so that a step which changes contrast can be seen to."""
    span = dataset.items.spans[number]
    source = dataset.items.source(number)
    with reopened(source, kind) as (recording, viewer):
        signal = viewer.load(recording, as_span(span))
        restored = describer.load(recording, viewer, source, as_span(span)) if describer.restores else signal
        shown = viewer.views(signal).pictures[0]
        planes = viewer.plane(signal), describer.prepared(viewer, restored, span["fingerprint"])
    return _picture("Before", planes[0], shown), _picture("After", planes[1], shown)


def _picture(name: str, plane: np.ndarray, like: Picture) -> Picture:
    values = resize(plane, tuple(map(min, plane.shape, _MOST_CELLS)))[::-1]
    known = values[np.isfinite(values)]
    limits = (float(known.min()), float(known.max())) if known.size else None
    return Picture(name, values, like.x.resampled(values.shape[1]), like.y.resampled(len(values)), "", limits)
