"""Fold-mode PSRFITS."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.fits_common import (
    Hdu,
    Header,
    by_name,
    date_of_mjd,
    is_psrfits,
    primary_header,
    read_hdus,
)
from sigsift.readers.folding import flag_missing, fold_recording, rotate
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.predictors import DAY_S, ephemeris_period, predicted_periods
from sigsift.readers.source import Source
from sigsift.signals import DISPERSION_S_MHZ2, Fold, Kind, Recording

_READ_BYTES = 1 << 21
_NEGLIGIBLE_BINS = 0.05
_STOKES = ("I", "Q", "U", "V")
_PAIRS = ("AABB", "XXYY", "LLRR", "RRLL")


def kinds(source: Source) -> tuple[Kind, ...]:
    header = primary_header(source)
    folded = (
        header and is_psrfits(header) and not header.text("OBS_MODE").upper().startswith(("SEARCH", "SRCH"))
    )
    return ("fold",) if folded else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    return read_stored(source)[0]


def read_stored(source: Source) -> tuple[Recording, "Profiles"]:
    """The recording, and how its cube lies in the file."""
    hdus = read_hdus(source)
    main, tables = hdus[0].header, by_name(hdus)
    if "SUBINT" not in tables or not tables["SUBINT"].header.count("NAXIS2"):
        raise ReadError("It is PSRFITS without sub-integrations: cut short, or only a calibration solution.")
    table, notes = tables["SUBINT"], list[str]()
    header, rows, history = table.header, table.rows(), _last_history(tables)
    shape = (len(rows), header.count("NCHAN"), header.count("NBIN"))
    check_count(math.prod(shape), MAX_VALUES, "values")
    products = product_names(header, notes)
    if "DATA" not in (rows.dtype.names or ()) or not 0 < rows["DATA"].size == len(products) * math.prod(
        shape
    ):
        raise ReadError("Its DATA column does not match NPOL, NCHAN and NBIN. Check it, or copy it again.")

    weights = per_channel(table, rows, "DAT_WTS", shape[1], 1)
    centre = header.number("REFFREQ") or main.number("OBSFREQ") or history.get("CTR_FREQ")
    row_freqs = _frequencies(table, rows, shape[1], centre)
    freq = row_freqs[np.fmax(weights, 0).argmax(axis=0), np.arange(shape[1])]
    order = freq.argsort(kind="stable")
    known = bool((freq > 0).all())
    centre = centre or (float(freq.mean()) if known else None)
    start = (main.number("STT_IMJD") or 0) + sum(
        main.number(key) or 0 for key in ("STT_SMJD", "STT_OFFS")
    ) / DAY_S
    epochs = start + per_channel(table, rows, "OFFS_SUB", 1, 0)[:, 0] / DAY_S
    periods = _periods(main, tables, rows, epochs, centre, notes)
    about = Fold(
        None,
        weights[:, order],
        freq[order] if known else None,
        period_s=None if periods is None else float(periods[0]),
        dm=header.number("DM") or history.get("DM", 0.0),
        ref_freq_mhz=centre,
        dedispersed=history.get("DEDISP") == 1,
        duration_s=float(np.nansum(per_channel(table, rows, "TSUBINT", 1, 0))) or None,
        turns=shape[2] / max(shape[2], header.number("NBIN_PRD") or 0),
        descending=bool(freq[0] > freq[-1]),
    )
    data = Profiles(table, shape, products, order, _drift(about, row_freqs[:, order], periods, shape[2]))
    facts = {"source": main.text("SRC_NAME"), "telescope": main.text("TELESCOP"), "date": date_of_mjd(start)}
    return fold_recording("psrfits", shape, about, partial(data.fold, about), notes, **facts), data


@dataclass(frozen=True)
class Profiles:
    """The profiles in a SUBINT table."""

    table: Hdu
    shape: tuple[int, int, int]
    products: tuple[str, ...]
    order: np.ndarray
    """The file's number for each channel, from the lowest frequency up."""
    drift: np.ndarray | None

    @property
    def intensity(self) -> tuple[int, ...]:
        """The products that add up to total intensity."""
        return (0,) if self.products[0] == "I" else (0, 1)

    def fold(self, about: Fold) -> Fold:
        assert about.weights is not None
        cube = self.cube(self.intensity)
        each = {name: partial(self.product, index) for index, name in enumerate(self.products)}
        weights = flag_missing(cube, about.weights)
        return replace(about, cube=cube, weights=weights, polarisations=each if len(each) > 1 else {})

    def product(self, index: int) -> np.ndarray:
        return np.nan_to_num(self.cube((index,)), copy=False, posinf=0, neginf=0)

    def cube(self, products: tuple[int, ...]) -> np.ndarray:
        """The sum of these products, with only a few rows of the file in memory at once."""
        cube = np.empty(self.shape, np.float32)
        step = max(1, _READ_BYTES // self.table.dtype.itemsize)
        for start in range(0, len(cube), step):
            rows, block = self.table.rows(start, start + step), cube[start : start + step]
            with np.errstate(over="ignore", invalid="ignore"):
                self._scaled(rows, products[0], block)
                for index in products[1:]:
                    block += self._scaled(rows, index, np.empty_like(block))
                if self.drift is not None:
                    block[:] = rotate(block, self.drift[start : start + step])
        return cube

    def _scaled(self, rows: np.ndarray, product: int, out: np.ndarray) -> np.ndarray:
        shape = (len(rows), len(self.products), self.shape[1], -1)
        scale, offset = (
            per_channel(self.table, rows, name, shape[1] * shape[2], unset).reshape(shape)
            for name, unset in (("DAT_SCL", 1), ("DAT_OFFS", 0))
        )
        card_scale, card_zero = self.table.scaling("DATA")
        chosen = (slice(None), product, self._upwards)
        out[:] = rows["DATA"].reshape(shape)[chosen]
        out *= (scale[chosen] * card_scale).astype(np.float32)
        out += (offset[chosen] + scale[chosen] * card_zero).astype(np.float32)
        return out

    @cached_property
    def _upwards(self) -> slice | np.ndarray:
        """`order`, as a slice if it is one, which saves a copy."""
        steps = set((self.order[1:] - self.order[:-1]).tolist())
        return slice(None, None, steps.pop()) if len(steps) == 1 else self.order


def per_channel(table: Hdu, rows: np.ndarray, name: str, count: int, unset: float) -> np.ndarray:
    """(rows, count) of a column, repeated for each product where it is given only once."""
    values = table.column(rows, name)
    if values is None:
        return np.full((len(rows), count), float(unset))
    if count % values.shape[1]:
        raise ReadError(f"Its {name} column does not match NCHAN and NPOL. Check it, or copy it again.")
    return values if values.shape[1] == count else np.tile(values, count // values.shape[1])


def _frequencies(table: Hdu, rows: np.ndarray, channels: int, centre: float | None) -> np.ndarray:
    """(rows, channels) in MHz. Unset ones are placed by the channel width, or else are 0."""
    freq = per_channel(table, rows, "DAT_FREQ", channels, 0)
    width = table.header.number("CHAN_BW")
    grid = centre + (np.arange(channels) - (channels - 1) / 2) * width if centre and width else 0
    return np.where(np.isfinite(freq) & (freq > 0), freq, grid)


def _last_history(tables: dict[str, Hdu]) -> dict[str, float]:
    if "HISTORY" not in tables:
        return {}
    last = tables["HISTORY"].rows()[-1:]
    columns = {name: tables["HISTORY"].column(last, name) for name in ("DEDISP", "DM", "CTR_FREQ")}
    return {
        name: cell.item() for name, cell in columns.items() if cell is not None and np.isfinite(cell).all()
    }


def product_names(header: Header, notes: list[str]) -> tuple[str, ...]:
    """The first is "I" unless total intensity is the sum of the first two."""
    count, stated = header.count("NPOL", 1), header.text("POL_TYPE").upper()
    if count not in (1, 2, 4):
        raise ReadError(f"It has {count} polarisations, where PSRFITS allows 1, 2 or 4. Check the file.")
    if count == 1 or stated.startswith(("IQUV", "STOKE", "INTEN", "AA+BB")):
        return _STOKES[:count]
    if stated.startswith(_PAIRS):
        return (stated[:2], stated[2:4], "CR", "CI")[:count]
    names = _STOKES if count == 4 else ("AA", "BB")
    notes.append(f"Its POL_TYPE ({stated or 'unset'}) is not known; it is read as {', '.join(names)}.")
    return names


def _periods(
    main: Header,
    tables: dict[str, Hdu],
    rows: np.ndarray,
    epochs: np.ndarray,
    centre: float | None,
    notes: list[str],
) -> np.ndarray | None:
    """Each row's period, from the sources in PSRCHIVE's order."""
    if (predicted := predicted_periods(tables, epochs, centre)) is not None:
        return predicted
    stated = per_channel(tables["SUBINT"], rows, "PERIOD", 1, 0)[:, 0]
    if (good := np.isfinite(stated) & (stated > 0)).any():
        return np.where(good, stated, stated[good][0])
    if (cal_hz := main.number("CAL_FREQ") or 0) > 0:
        return np.full(len(rows), 1 / cal_hz)
    if period := ephemeris_period(tables):
        notes.append("It states no folding period, so the period in its ephemeris is used.")
        return np.full(len(rows), period)
    return None


def _drift(about: Fold, row_freqs: np.ndarray, periods: np.ndarray | None, bins: int) -> np.ndarray | None:
    """(rows, channels): how much later, as a share of the bins, the pulse is than `about` says.

    A binary's period, and an averaged channel's frequency, change from row to row; a `Fold` has one of each.
    """
    common = about.delay_turns()
    if (
        about.dedispersed
        or common is None
        or periods is None
        or not about.ref_freq_mhz
        or row_freqs.min() <= 0
    ):
        return None
    delay_s = DISPERSION_S_MHZ2 * about.dm * (row_freqs**-2.0 - about.ref_freq_mhz**-2.0)
    drift = (delay_s / periods[:, None] - common) / about.turns
    return drift if np.abs(drift).max() * bins > _NEGLIGIBLE_BINS else None
