"""Files to recordings. Identifying a file is separate from reading it."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigsift.errors import ReadError, SigSiftError
from sigsift.methods import Registry
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Reader, Source, plain
from sigsift.signals import Kind, Recording

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)

READERS: Registry[Reader] = Registry(
    "format",
    __name__,
    # Asked in this order: formats with a signature, then those known by layout, then by name or as text.
    {
        "psrfits": "psrfits_fold",
        "psrfits-search": "psrfits_search",
        "e-callisto": "callisto",
        "fits": "fits_image",
        "filterbank": "filterbank",
        "bl-hdf5": "bl_hdf5",
        "iq-hdf5": "iq_hdf5",
        "numpy": "numpy_arrays",
        "picture": "picture",
        "wav": "wav",
        "sigmf": "sigmf",
        "phcx": "phcx",
        "timer": "timer",
        "pfd": "pfd",
        "srs": "srs",
        "rtl-power": "rtl_power",
        "raw-iq": "raw_iq",
        "hdf5-table": "hdf5_table",
        "parquet": "parquet",
        "xlsx": "xlsx",
        "csv": "delimited",
    },
)


def identify(source: Source) -> tuple[str, tuple[Kind, ...]]:
    """The name of the file's reader, and the kinds that it can be read as."""
    if source.size == 0:
        raise ReadError("It is empty. Copy it again.")
    for name in READERS.names:
        if kinds := READERS[name].kinds(source):
            return name, kinds
    if source.is_archive:
        raise ReadError(
            "It is an archive of files. Load it with 'sigsift run', or unpack it and give one of them."
        )
    raise ReadError(
        "Its format is not one that SigSift knows. If it holds raw IQ samples, give its sample type, as in "
        "--kind iq --set datatype=cu8."
    )


@contextmanager
def explained() -> Iterator[None]:
    """Turn whatever a damaged file makes a library raise into a `ReadError`."""
    try:
        yield
    except (SigSiftError, ImportError):
        raise
    except MemoryError as error:
        raise ReadError(
            "It does not fit in memory, or its header is damaged. Check it, or split it."
        ) from error
    except (FileNotFoundError, PermissionError) as error:
        raise ReadError(f"It cannot be opened: {error.strerror}. Check its path and permissions.") from error
    except Exception as error:
        if getattr(error, "errno", None) in _CANNOT_WRITE:  # which is no fault of the file
            raise
        cause = str(error) or type(error).__name__
        raise ReadError(f"It seems damaged or cut short ({cause}). Check it, or copy it again.") from error


@contextmanager
def opened(path: Path, kind: Kind | None = None, options: ReadOptions | None = None) -> Iterator[Recording]:
    """The file as a recording, which can be read from while the context lasts."""
    options = options or ReadOptions()
    with explained(), plain(path) as source:
        reader, kinds = identify_as(source, kind, options)
        if kind is not None and kind not in kinds:
            raise ReadError(f"It holds {kinds[0]} data, not {kind}. Load it into a dataset of its own.")
        yield READERS[reader].read(source, kind or kinds[0], options)


def identify_as(source: Source, kind: Kind | None, options: ReadOptions) -> tuple[str, tuple[Kind, ...]]:
    """As `identify`, except that a file of no known format is raw IQ when the user says so."""
    try:
        return identify(source)
    except ReadError:
        if source.size and not source.is_archive and (kind == "iq" or options.datatype):
            return "raw-iq", ("iq",)
        raise
