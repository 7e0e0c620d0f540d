"""The property that every binary reader has: a damaged file gives data or a clear refusal."""

import warnings

import numpy as np

from sigsift.errors import ReadError
from sigsift.readers import opened
from sigsift.signals import Span
from sigsift.views import VIEWERS


def load_all(path, kind=None, options=None):
    """Read and view every item, as a run does."""
    with opened(path, kind, options) as recording:
        if recording.kind == "table":
            return [recording.read(Span())]
        viewer = VIEWERS[recording.kind]()
        return [viewer.views(signal) for _, signal in viewer.cut(recording)]


def check_survives_damage(path, kind=None, options=None, *, cut_is_detectable=True, rounds=20):
    """Cut and corrupt a good file at seeded places. A cut file is refused, if its format can tell."""
    good = path.read_bytes()
    assert load_all(path, kind, options)
    rng = np.random.default_rng(len(good))
    for round_ in range(rounds):
        cut = round_ % 2 == 0
        data = bytearray(good[: rng.integers(1, len(good) // 2)] if cut else good)
        if not cut:
            reach = len(good) if round_ % 4 == 1 else min(len(good), 600)
            for at in rng.integers(0, reach, 6):
                data[at] = rng.integers(256)
        path.write_bytes(data)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                load_all(path, kind, options)
        except ReadError as error:
            assert len(str(error)) > 20
        else:
            assert not (cut and cut_is_detectable), f"a file cut to {len(data)} bytes was accepted"
    path.write_bytes(good)
