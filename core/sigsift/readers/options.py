"""What a user may have to say about a file before it can be read."""

from dataclasses import dataclass
from typing import Annotated, Literal

from sigsift.methods import Param


@dataclass(frozen=True)
class ReadOptions:
    """Each reader takes the options that concern it. They are remembered for each file."""

    datatype: Annotated[str | None, Param("Sample type of a raw IQ file: cu8, ci8, ci16_le, cf32_le...")] = (
        None
    )
    sample_rate_hz: Annotated[float | None, Param("Sample rate, where the file has none", 1e-9)] = None
    centre_freq_mhz: Annotated[float | None, Param("Tuned frequency, where the file has none", 0)] = None
    product: Annotated[str | None, Param("Which IF or feed of a filterbank: its number from 0, or 'sum'")] = (
        None
    )
    plane: Annotated[str | None, Param("Which plane of a FITS cube: its number from 0, or 'all'")] = None
    array: Annotated[str | None, Param("Which array of an .npz or HDF5 file, or sheet of a workbook")] = None
    crop: Annotated[
        str | None, Param("Crop pictures: 'auto' finds the plot, or give left,top,right,bottom in pixels")
    ] = None
    decimal: Annotated[Literal["point", "comma"] | None, Param("A table's decimal mark, if ambiguous")] = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, Param("A table's order of day and month")] = None
    header_row: Annotated[int | None, Param("A table's line of column names, from 1; 0 for none", 0)] = None
    classes: Annotated[
        Literal["labels", "truth", "ignore"] | None,
        Param("Take class folders, label columns and label arrays as labels, as hidden truth, or not at all"),
    ] = None
