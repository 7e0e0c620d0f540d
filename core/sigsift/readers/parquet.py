"""Parquet tables. One column of equally long lists of numbers is taken as feature vectors."""

from typing import Any

import numpy as np

from sigsift.readers.limits import MAX_VALUES, check_count, check_expansion
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.readers.tables import Loaded, Request, from_typed
from sigsift.signals import Kind, Recording


def kinds(source: Source) -> tuple[Kind, ...]:
    return ("table",) if source.head.startswith(b"PAR1") and b"\0" in source.head else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    return load(source, Request(options)).recording("parquet")


def load(source: Source, request: Request) -> Loaded:
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pq.ParquetFile(source.path, page_checksum_verification=True) as file:
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        values = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
        check_count(values, MAX_VALUES, "values")
        check_expansion(sum(group.total_byte_size for group in groups), source.size)
        table = file.read()
    table.validate(full=True)
    columns, notes, vectors = [], [], None
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not pa.types.is_nested(column.type):
            plain = column.cast(pa.float64()) if pa.types.is_decimal(column.type) else column
            exact = request.as_text and pa.types.is_integer(plain.type)
            columns.append((plain.cast(pa.string()) if exact else plain).to_pandas().rename(name))
        elif vectors is None and (vectors := _vectors(column)) is not None:
            notes.append(f"The column '{name}' is taken as feature vectors.")
        else:
            notes.append(f"The column '{name}' holds lists or records, and is left out.")
    frame = pd.concat(columns, axis=1) if columns else pd.DataFrame(index=range(len(table)))
    return Loaded(from_typed(frame, request), tuple(notes), vectors)


def _vectors(column: Any) -> np.ndarray | None:
    import pyarrow as pa
    import pyarrow.compute as pc

    inner = getattr(column.type, "value_type", pa.null())
    if not pa.types.is_floating(inner) or column.null_count:
        return None
    lengths = pc.unique(pc.list_value_length(column)).to_pylist()
    if len(lengths) != 1 or not lengths[0]:
        return None
    return pc.list_flatten(column).to_numpy().reshape(len(column), -1)
