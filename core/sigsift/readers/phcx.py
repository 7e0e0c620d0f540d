"""PulsarHunter's XML candidates, which hold a fold's two planes and no cube."""

import math
from xml.etree import ElementTree

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers.fits_common import date_of_mjd
from sigsift.readers.folding import fold_recording
from sigsift.readers.limits import MAX_VALUES, check_count
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.signals import Fold, Kind, Recording


def kinds(source: Source) -> tuple[Kind, ...]:
    return ("fold",) if b"<phcf" in source.head[:1024] else ()


def read(source: Source, kind: Kind, options: ReadOptions) -> Recording:
    check_count(source.size, MAX_VALUES // 10, "bytes of XML")
    root = ElementTree.parse(source.path).getroot()
    folded = [s for s in root.iter("Section") if None not in (s.find("SubIntegrations"), s.find("SubBands"))]
    if not folded:
        raise ReadError("It holds a search result that has not been folded. Fold it with pdmp first.")
    optimised = [s for s in folded if "pdmp" in s.get("name", "").lower()]
    section = (optimised or folded)[-1]
    notes = [] if optimised else [f"It has no pdmp section; the fold in '{section.get('name')}' is used."]
    phase_time, phase_freq = _plane(section, "SubIntegrations"), _plane(section, "SubBands")
    if phase_time.shape[1] != phase_freq.shape[1]:
        raise ReadError("Its sub-integrations and sub-bands differ in their number of bins. Fold it again.")
    centre, width = _number(root, "head/CentreFreq"), _number(root, "head/BandWidth") or 0
    bands = len(phase_freq)
    fold = Fold(
        None,
        freq_mhz=centre + abs(width) * ((np.arange(bands) + 0.5) / bands - 0.5) if centre and width else None,
        period_s=_number(section, "BestValues/BaryPeriod") or _number(section, "BestValues/TopoPeriod"),
        dm=_number(section, "BestValues/Dm") or 0.0,
        ref_freq_mhz=centre,
        dedispersed=True,
        duration_s=_number(root, "head/ObservationLength"),
        descending=width < 0,
        planes=(phase_time, phase_freq[::-1] if width < 0 else phase_freq),
    )
    return fold_recording(
        "phcx",
        (len(phase_time), *phase_freq.shape),
        fold,
        lambda: fold,
        notes,
        source=root.findtext("head/SourceID", "").strip(),
        telescope=root.findtext("head/Telescope", "").strip(),
        date=date_of_mjd(_number(root, "head/MjdStart")),
        search_snr=_number(section, "BestValues/Snr"),
    )


def _number(element: ElementTree.Element, path: str) -> float | None:
    value = float(element.findtext(path, "").strip() or "nan")
    return value if math.isfinite(value) else None


def _plane(section: ElementTree.Element, tag: str) -> np.ndarray:
    """float32 (rows, bins). A constant row was flagged, and is NaN."""
    element = section.findall(tag)[0]
    levels = np.frombuffer(bytes.fromhex("".join((element.text or "").split())), np.uint8)
    shape = int(element.get("nSub", 0)), int(element.get("nBins", 0))
    if not 0 < levels.size == math.prod(shape):
        raise ReadError(f"Its {tag} hold {levels.size} values, not {shape[0]} x {shape[1]}. Copy it again.")
    low, high = float(element.get("min", 0)), float(element.get("max", 1))
    rows = levels.reshape(shape)
    return np.where(np.ptp(rows, axis=1)[:, None], low + rows * ((high - low) / 255), np.nan).astype(
        np.float32
    )
