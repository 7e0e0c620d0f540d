"""Labelled recordings for the tests of models."""

import numpy as np
import pandas as pd

from sigsift.simulate.emitters import EMITTERS, pulses
from tests.iq_files import write_sigmf

KNOWN, NEW = [EMITTERS[0], EMITTERS[3], EMITTERS[6]], [EMITTERS[1], EMITTERS[7]]


def write_pulses(folder, name, emitters, count=6, snr_db=10, labelled=False, rate=2e6, centre=1e9):
    """An annotated SigMF recording. Returns its path and each pulse's class."""
    stack, codes = pulses(count, snr_db, np.random.default_rng(list(name.encode())), emitters)
    names = [emitters[code].name for code in codes]
    marks = [
        {"sample_start": 1024 * at, "sample_count": 1024} | ({"label": label} if labelled else {})
        for at, label in enumerate(names)
    ]
    captures = [{"sample_start": 0, "frequency": centre}]
    return write_sigmf(folder, stack.tobytes(), "cf32_le", captures, marks, name, sample_rate=rate), names


def write_rows(path, centres, count=20, labelled=True, columns=("width", "power")):
    """A table with a blob at each named centre. Returns each row's class."""
    names = np.repeat(list(centres), count)
    values = np.array([centres[name] for name in names], float)
    values += np.random.default_rng(list(path.name.encode())).normal(0, 0.2, values.shape)
    frame = pd.DataFrame(values, columns=list(columns))
    (frame.assign(label=names) if labelled else frame).to_csv(path, index=False)
    return names.tolist()
