"""Writers of small IQ files, and signals to plant in them."""

import json

import numpy as np

from sigsift.readers import opened
from sigsift.signals import Span
from sigsift.views.iq import IQViewer


def write_sigmf(folder, data, datatype="cf32_le", captures=(), annotations=(), name="rec", **head):
    """`head`, captures and annotations take SigMF's `core:` fields without that prefix."""

    def core(fields):
        return {f"core:{key}": value for key, value in fields.items()}

    meta = {
        "global": core({"datatype": datatype, "version": "1.2.5", **head}),
        "captures": [core(capture) for capture in captures],
        "annotations": [core(annotation) for annotation in annotations],
    }
    (folder / head.get("dataset", f"{name}.sigmf-data")).write_bytes(bytes(data))
    path = folder / f"{name}.sigmf-meta"
    path.write_text(json.dumps(meta))
    return path


def all_samples(path, options=None, part=0):
    with opened(path, options=options) as recording:
        return recording.read(Span(0, recording.shape[0], part)).samples


def cut(path, **settings):
    """Each item's span, and its facts with its measured quantities."""
    viewer = IQViewer(**settings)
    with opened(path) as recording:
        return [
            (item.span, {**viewer.views(s).quantities, **item.facts}) for item, s in viewer.cut(recording)
        ]


def add_tone(samples, start, stop, frequency, amplitude=1.0):
    """`frequency` is in cycles per sample: a number, or one for each sample."""
    samples[start:stop] += amplitude * np.exp(2j * np.pi * np.cumsum(frequency * np.ones(stop - start)))
