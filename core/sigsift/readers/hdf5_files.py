"""What the readers of HDF5 share."""

from typing import Any

from sigsift.readers.source import Source


def is_hdf5(source: Source) -> bool:
    return source.head.startswith(b"\x89HDF\r\n\x1a\n")


def open_hdf5(source: Source, cache_bytes: int | None = None) -> Any:
    """Unlocked, as network disks often have no locks. A process cannot hold one file open both ways."""
    import h5py
    import hdf5plugin  # noqa: F401  (registers the compression filters)

    return h5py.File(source.path, locking=False, rdcc_nbytes=cache_bytes)


def is_own_array(node: Any, file: Any) -> bool:
    """Whether it is an array with its values in this very file, which alone is digested and permitted."""
    import h5py

    return isinstance(node, h5py.Dataset) and node.file == file and not (node.external or node.is_virtual)
