"""HDF5 tables: equally long one-dimensional datasets, or one compound dataset."""

from collections import Counter
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers.hdf5_files import is_hdf5, is_own_array, open_hdf5
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.readers.tables import Loaded, Request, from_typed
from sigsift.signals import Kind, Recording


def kinds(source: Source) -> tuple[Kind, ...]:
    """Any HDF5 file, since the readers of other layouts are asked first."""
    return ("table",) if is_hdf5(source) else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    return load(source, Request(options)).recording("hdf5-table")


def load(source: Source, request: Request) -> Loaded:
    import h5py
    import pandas as pd

    with open_hdf5(source) as file:
        nodes: dict[str, Any] = {}
        file.visititems(nodes.__setitem__)
        if any(name.endswith("/block0_values") or "/_i_table" in name for name in nodes):
            raise ReadError("It is in pandas' own HDF5 layout, which holds pickles. Save it with to_parquet.")
        datasets = {name: node for name, node in nodes.items() if isinstance(node, h5py.Dataset)}
        chosen = _choose(file, datasets, request.options.array)
        check_count(sum(d.size * len(d.dtype.names or "1") for d in chosen.values()), MAX_VALUES, "values")
        arrays = {name: dataset[()] for name, dataset in chosen.items()}
    left_out = [name for name in datasets if name not in chosen]
    columns, vectors = {}, None
    for name, array in _fields(arrays).items():
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if array.ndim == 2 and array.shape[1] == 1:
            array = array[:, 0]
        if array.ndim == 1 and (array.dtype.kind in "biufS" or all(isinstance(v, bytes) for v in array)):
            columns[name] = array.astype(object) if array.dtype.kind == "S" else array
        elif array.ndim == 2 and array.dtype.kind in "iuf" and vectors is None:
            vectors = array
        else:
            left_out.append(name)
    if not columns and vectors is None:
        raise ReadError("It holds no columns of real numbers or text. Save the table as Parquet or CSV.")
    notes = (
        [] if vectors is None else [f"Its array of {vectors.shape[1]} columns is taken as feature vectors."]
    )
    if left_out:
        notes.append(f"Left out, as no columns of this table: {', '.join(left_out[:10])}.")
    frame = pd.DataFrame(columns, index=range(len(next(iter(arrays.values())))))
    return Loaded(from_typed(frame, request), tuple(notes), vectors)


def _choose(file: Any, datasets: dict[str, Any], wanted: str | None) -> dict[str, Any]:
    """The datasets that make one table: a compound one, or those of a group that share a length."""
    usable = {n: d for n, d in datasets.items() if d.ndim in (1, 2) and is_own_array(d, file)}
    tables: dict[str, dict[str, Any]] = {}
    for name, dataset in usable.items():
        tables.setdefault(name if dataset.dtype.names else str(PurePosixPath(name).parent), {})[name] = (
            dataset
        )
    if not tables:
        raise ReadError("It is HDF5, but holds no spectra, IQ samples or table columns in a known layout.")
    choices = ", ".join("/" if name == "." else name for name in tables)
    if wanted is not None:
        key = wanted.strip("/") or "."
        if key not in tables and key not in usable:
            raise ReadError(f"It has no table '{wanted}'. Set 'array' to one of: {choices}.")
        table = tables.get(key) or {key: usable[key]}
    else:
        sizes = {name: max(len(d) for d in table.values()) for name, table in tables.items()}
        large = [name for name in tables if 10 * sizes[name] >= max(sizes.values())]
        if len(large) > 1 and (len(set(sizes.values())) > 1 or any(d.dtype.names for d in usable.values())):
            raise MissingSetting("array", f"It holds several tables: {choices}.")
        table = {name: dataset for group in large for name, dataset in tables[group].items()}
        if len({PurePosixPath(name).name for name in table}) < len(table):
            raise MissingSetting("array", f"It holds several tables: {choices}.")
    weight: Counter[int] = Counter()
    for dataset in table.values():
        weight[len(dataset)] += dataset.size
    return {name: dataset for name, dataset in table.items() if len(dataset) == weight.most_common(1)[0][0]}


def _fields(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    fields: dict[str, np.ndarray] = {}
    for path, array in arrays.items():
        names = array.dtype.names
        fields |= {name: array[name] for name in names} if names else {PurePosixPath(path).name: array}
    return fields
