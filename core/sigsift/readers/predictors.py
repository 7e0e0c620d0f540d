"""The folding period of a PSRFITS archive, from whichever source it has."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from sigsift.readers.fits_common import Hdu

DAY_S = 86400.0


def predicted_periods(tables: dict[str, Hdu], mjd: np.ndarray, freq_mhz: float | None) -> np.ndarray | None:
    """The period in seconds at each epoch by the file's phase predictor; None without a usable one."""
    spin_hz = None
    if "T2PREDICT" in tables:
        spin_hz = _chebyshev_spin(_lines(tables["T2PREDICT"]), mjd, freq_mhz)
    if spin_hz is None and "POLYCO" in tables:
        spin_hz = _polyco_spin(tables["POLYCO"].rows(), mjd)
    return 1 / spin_hz if spin_hz is not None and (np.isfinite(spin_hz) & (spin_hz > 0)).all() else None


def ephemeris_period(tables: dict[str, Hdu]) -> float | None:
    """The pulsar's own period, without the Doppler shift that the telescope saw."""
    for words in _lines(tables["PSRPARAM"]) if "PSRPARAM" in tables else ():
        if len(words) > 1 and words[0] in ("F0", "P0", "F", "P"):
            value = float(words[1].upper().replace("D", "E"))
            if value > 0:
                return 1 / value if words[0].startswith("F") else value
    return None


def _lines(table: Hdu) -> list[list[str]]:
    """The words in each row of a table of text."""
    return [words for row in table.rows().tolist() if (words := row[0].decode("latin-1").split())]


def _polyco_spin(rows: np.ndarray, mjd: np.ndarray) -> np.ndarray | None:
    if not len(rows):
        return None
    rows = rows[::-1]  # Of sets for the same time, the last written is in force.
    rows = rows[np.abs(mjd[:, None] - rows["REF_MJD"][:, 0]).argmin(axis=1)]
    reach = rows["NSPAN"][:, 0] / 2  # Past its span the polynomial runs wild.
    minutes = np.clip((mjd - rows["REF_MJD"][:, 0]) * 1440, -reach, reach)
    terms = np.where(np.arange(rows["COEFF"].shape[1]) < rows["NCOEF"], rows["COEFF"], 0)
    return rows["REF_F0"][:, 0] + polynomial.polyval(minutes, polynomial.polyder(terms.T), tensor=False) / 60


def _chebyshev_spin(lines: list[list[str]], mjd: np.ndarray, freq_mhz: float | None) -> np.ndarray | None:
    segments = list(_segments(lines))
    if not segments:
        return None
    middles = np.array([np.mean(segment["TIME_RANGE"]) for segment in segments])
    nearest = np.abs(mjd[:, None] - middles).argmin(axis=1)
    spin_hz = np.empty(len(mjd))
    for index in set(nearest.tolist()):
        segment, here = segments[index], nearest == index
        start, end = segment["TIME_RANGE"]
        terms = np.reshape(segment["COEFFS"], (int(segment["NCOEFF_TIME"][0]), -1))
        terms[:, 0] /= 2  # The zeroth term in time counts half too, but has no slope.
        in_time = chebyshev.chebval(_centred(freq_mhz, *segment["FREQ_RANGE"]) if freq_mhz else 0, terms.T)
        slope = chebyshev.chebval(_centred(mjd[here], start, end), chebyshev.chebder(in_time))
        spin_hz[here] = slope * 2 / ((end - start) * DAY_S)
    return spin_hz


def _centred(value: np.ndarray | float, low: float, high: float) -> np.ndarray:
    return np.clip(2 * (value - low) / (high - low) - 1, -1, 1)


def _segments(lines: list[list[str]]) -> Iterator[dict[str, list[float]]]:
    """The numbers under each keyword of each model. A line that starts with a number continues the last."""
    segment: dict[str, list[float]] = {}
    key = ""
    for words in lines:
        if words[0][0].isalpha():
            key, *words = words
        if key in ("TIME_RANGE", "FREQ_RANGE", "NCOEFF_TIME", "COEFFS"):
            segment.setdefault(key, []).extend(map(float, words))
        elif key == "ChebyModel" and words == ["END"]:
            yield segment
            segment = {}
