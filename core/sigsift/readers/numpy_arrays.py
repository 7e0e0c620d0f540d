"""NumPy's .npy and .npz: which array is the data, and what the arrays beside it say about each item."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers import numpy_signals
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.numpy_files import Stored, stored_arrays
from sigsift.readers.numpy_signals import kinds_of
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.readers.tables import Loaded, Request, cell_text, from_typed
from sigsift.signals import Kind, Recording

_DATA_NAMES = {
    "images",
    "image",
    "iq",
    "x",
    "data",
    "features",
    "vectors",
    "embeddings",
    "cube",
    "spectrograms",
}
_CLASS_NAMES = ("labels", "label", "truth", "classes", "y")


def kinds(source: Source) -> tuple[Kind, ...]:
    arrays = stored_arrays(source)
    found = [kind for array in _candidates(arrays) + arrays for kind in kinds_of(array)]
    # A file of no usable array is still NumPy's, and `read` says what is wrong with it.
    return tuple(dict.fromkeys(found)) or (("table",) if arrays else ())


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    arrays = stored_arrays(source)
    data = _choose(arrays, kind, options.array)
    format_ = "npz" if data.name else "npy"
    others = [array for array in arrays if array is not data]
    if kind == "table":
        return _table(data, others, options).recording(format_)
    if kind == "iq":
        recording = numpy_signals.samples(data, format_, options)
    elif kind == "fold":
        recording = numpy_signals.folds(data, format_)
    else:
        recording = numpy_signals.pictures(data, kind, format_, options)
    columns, notes = _beside(data, others, len(recording.items), _CLASS_NAMES)
    if not columns:
        return replace(recording, notes=[*recording.notes, *notes])
    truth = columns.pop("truth", [None] * len(recording.items))
    items = [
        replace(item, facts={name: column[i] for name, column in columns.items()}, truth=truth[i])
        for i, item in enumerate(recording.items)
    ]
    return replace(recording, items=items, notes=[*recording.notes, *notes])


def _candidates(arrays: list[Stored]) -> list[Stored]:
    """The arrays that could be the data. Where all are plain columns, the longest stands for them."""
    usable = [array for array in arrays if kinds_of(array)]
    rich = [
        array for array in usable if max(array.shape) < math.prod(array.shape) or array.dtype.kind in "cV"
    ]
    rich = [array for array in rich if array.name.lower() not in _CLASS_NAMES]
    named = [array for array in rich if array.name.lower() in _DATA_NAMES]
    return named or rich or sorted(usable, key=lambda array: -math.prod(array.shape))[:1]


def _choose(arrays: list[Stored], kind: Kind, wanted: str | None) -> Stored:
    listing = "; ".join(f"{array.name} {array.dtype} {array.shape}".strip() for array in arrays)
    if wanted is not None and arrays[0].name:
        found = [array for array in arrays if array.name == wanted]
        if not found:
            raise ReadError(f"It has no array '{wanted}'. Set 'array' to one of: {listing}.")
    else:
        found = _candidates([array for array in arrays if kind in kinds_of(array)]) or arrays[:1]
        if len(found) > 1 or (wanted is None and len(_candidates(arrays)) > 1):
            raise MissingSetting("array", f"It holds several arrays: {listing}.")
    data = found[0]
    if data.dtype.hasobject:
        data.values()  # Refuses, with the reason.
    if not kinds_of(data) or not math.prod(data.shape):
        raise ReadError(f"It holds no numbers in one to four axes, or complex ones in one or two: {listing}.")
    if kind not in kinds_of(data):
        raise ReadError(f"Its array '{data.name}' is not {kind} data. Give --kind {kinds_of(data)[0]}.")
    return data


def _beside(
    data: Stored, others: list[Stored], count: int, class_names: tuple[str, ...]
) -> tuple[dict[str, list[Any]], list[str]]:
    """The arrays with a value for each of `count` items, the classes as text in `truth`; and notes."""
    parallel = {a.name: a for a in others if a.shape[:1] == (count,) and a.dtype.kind in "biufSUM"}
    classes = next((name for wanted in class_names for name in parallel if name.lower() == wanted), None)
    columns = {}
    for name, array in parallel.items():
        if math.prod(array.shape) == count:
            columns[name] = _plain(array.values().ravel())
        elif name == classes and len(array.shape) == 2:  # One-hot rows.
            columns[name] = _plain(array.values().argmax(axis=1))
    notes = []
    if left_out := [array.name for array in others if array.name not in columns]:
        notes.append(f"Its array '{data.name}' is used, and these are not: {', '.join(left_out[:10])}.")
    if classes in columns:
        columns["truth"] = [cell_text(value) or None for value in columns.pop(classes)]
    return columns, notes


def _plain(values: np.ndarray) -> list[Any]:
    if values.dtype.kind == "S":
        return np.strings.decode(values, "utf-8", "replace").tolist()
    return (values.astype("datetime64[us]") if values.dtype.kind == "M" else values).tolist()


def _table(data: Stored, others: list[Stored], options: ReadOptions) -> Loaded:
    import pandas as pd

    check_count(math.prod(data.shape), MAX_VALUES, "values")
    values, rows = data.values(), data.shape[0]
    # Among plain columns, `y` is a coordinate.
    columns, notes = _beside(data, others, rows, _CLASS_NAMES if values.ndim == 2 else _CLASS_NAMES[:-1])
    vectors = None
    if values.ndim == 2:
        vectors = np.asarray(values, np.result_type(values.dtype, np.float32))
        notes.insert(
            0,
            f"The array is taken as {rows:,} feature vectors of {data.shape[1]}. If it is not, give --kind.",
        )
    elif names := values.dtype.names:
        columns |= {name: _plain(values[name]) for name in names if values[name].ndim == 1}
        if left_out := [name for name in names if name not in columns]:
            notes.append(f"Left out, as they hold several values a row: {', '.join(left_out[:10])}.")
    else:
        columns = {data.name or "value": _plain(values)} | columns
        notes.insert(0, "The array is taken as a table's column. If it holds samples, give --kind iq.")
    return Loaded(
        from_typed(pd.DataFrame(columns, index=range(rows)), Request(options)), tuple(notes), vectors
    )
