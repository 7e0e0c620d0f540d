"""Fold-mode PSRFITS written by astropy, with a planted pulse whose place is known."""

import numpy as np
from astropy.io import fits

from sigsift.readers import opened
from sigsift.signals import Span
from sigsift.views.fold import FoldViewer

FREQ_MHZ = np.linspace(1200, 1510, 32)
PERIOD_S, DM, CENTRE_MHZ, PEAK = 0.05, 60.0, 1400.0, 20


def pulse_cube(subints=4, bins=64, periods=PERIOD_S, dm=DM, freq=FREQ_MHZ, noise=0.05, seed=0):
    """(subints, channels, bins): a dispersed pulse that dedisperses to bin PEAK, on a baseline of 10."""
    delay = dm / 2.41e-4 * (freq**-2.0 - CENTRE_MHZ**-2.0) / np.resize(periods, (subints, 1))
    offset = ((np.arange(bins) - PEAK) / bins - delay[..., None] + 0.5) % 1 - 0.5
    pulse = np.exp(-0.5 * (offset * bins / 1.5) ** 2)
    return (10 + pulse + np.random.default_rng(seed).normal(0, noise, pulse.shape)).astype(np.float32)


def table(name, cards=(), **columns):
    codes = {"f8": "D", "f4": "E", "i2": "I"}
    described = []
    for key, values in columns.items():
        if values is not None:
            values = np.asarray(values)
            values = values.astype(np.int16) if values.dtype.kind == "i" else values
            text = values.dtype.kind == "U"
            form = "128A" if text else f"{values[0].size}{codes[values.dtype.str[1:]]}"
            described.append(
                fits.Column(key, form, array=values if text else values.reshape(len(values), -1))
            )
    return fits.BinTableHDU.from_columns(described, fits.Header(dict(cards)), name=name)


def write_archive(path, data, main=(), cards=(), tables=(), **columns):
    """`data` is (subints, [products,] channels, bins). A column given as None is left out."""
    data = data[:, None] if data.ndim == 3 else data
    subints, products, channels, bins = data.shape
    primary = {"FITSTYPE": "PSRFITS", "OBS_MODE": "PSR", "SRC_NAME": "J0000+00", "OBSFREQ": CENTRE_MHZ}
    primary |= {"STT_IMJD": 60000, "STT_SMJD": 43200, "STT_OFFS": 0.0, "CAL_FREQ": "*", **dict(main)}
    header = {"NPOL": products, "NCHAN": channels, "NBIN": bins, "DM": DM, "NBIN_PRD": "*", **dict(cards)}
    usual = {
        "TSUBINT": np.full(subints, 10.0),
        "OFFS_SUB": np.arange(subints) * 10.0,
        "PERIOD": np.full(subints, PERIOD_S),
        "DAT_FREQ": np.tile(FREQ_MHZ[:channels], (subints, 1)),
        "DAT_WTS": np.ones((subints, channels), np.float32),
    }
    subint = table("SUBINT", header, **usual | columns, DATA=data)
    fits.HDUList([fits.PrimaryHDU(header=fits.Header(primary)), *tables, subint]).writeto(
        path, overwrite=True
    )
    return path


def load_fold(path, kind=None):
    """The recording, its fold and its integrated profile."""
    with opened(path, kind) as recording:
        fold = recording.read(Span())
    return recording, fold, FoldViewer().views(fold).curves[0].values
