import numpy as np
import pandas as pd
import pytest

from sigsift.errors import SigSiftError
from sigsift.features.column_roles import time_column
from sigsift.features.columns import Columns, default_columns
from sigsift.progress import Context
from sigsift.signals import Table

RNG = np.random.default_rng(0)
PULSES = pd.DataFrame(
    {
        "row": np.arange(60),
        "Time": np.arange(60) // 4,
        "TOA": np.sort(RNG.random(60)),
        "RadarID": RNG.integers(4, size=60),
        "class": RNG.integers(3, size=60),
        "site": "north",
        "rate": 1e6,
        "Frequency, Hz": RNG.normal(9e9, 1e7, 60),
        "rise_time": RNG.normal(1e-6, 1e-7, 60),
        "AoA": RNG.normal(0, 3, 60) % 360,
    }
)


def features(frame, **values):
    return Columns(**values).combine(Table(frame), Context())


def test_the_default_leaves_out_ids_times_classes_text_and_constants():
    assert default_columns(PULSES) == ["Frequency, Hz", "rise_time", "AoA"]
    assert time_column(PULSES) == "TOA"


def test_a_column_given_again_in_another_unit_counts_once():
    assert default_columns(PULSES.assign(rise_ns=PULSES["rise_time"] * 1e9)) == default_columns(PULSES)


def test_without_names_a_steady_clock_and_last_codes_are_left_out():
    frame = PULSES[["TOA", "AoA", "rise_time", "class"]].set_axis(
        [f"column_{n}" for n in (1, 2, 3, 4)], axis=1
    )
    assert default_columns(frame) == ["column_2", "column_3"]
    assert time_column(frame) == "column_1"


def test_chosen_columns_keep_their_values_and_count_alike_whatever_their_units():
    found = features(PULSES, columns="RISE_TIME, frequency, hz")
    np.testing.assert_array_equal(found.extras["columns"], PULSES[["rise_time", "Frequency, Hz"]])
    np.testing.assert_allclose(found.vectors.std(axis=0), 1, rtol=0.2)


@pytest.mark.parametrize(
    ("name", "turn", "angles", "wraps"),
    [("az", 360, "auto", 1), ("phase", 2 * np.pi, "auto", 1), ("b", 360, "b", 1), ("az", 360, "off", 0)],
)
def test_angles_wrap_around(name, turn, angles, wraps):
    first, last, across = features(pd.DataFrame({name: np.r_[0.01, 0.99, 0.5] * turn}), angles=angles).vectors
    assert (np.linalg.norm(first - last) < np.linalg.norm(first - across)) == wraps


def test_missing_values_take_the_median():
    found = features(pd.DataFrame({"a": [1.5, np.nan, 2.5, np.inf, 9]}))
    assert found.extras["columns"].ravel().tolist() == [1.5, 2.5, 2.5, 2.5, 9]


def test_own_vectors_keep_their_proportions():
    vectors = RNG.normal(size=(50, 6)) * [100, 1, 1, 1, 1, 1]
    spread = Columns().combine(Table(pd.DataFrame(index=range(50)), vectors), Context()).vectors.std(axis=0)
    np.testing.assert_allclose(spread / spread[0], vectors.std(axis=0) / vectors[:, 0].std(), rtol=1e-4)


@pytest.mark.parametrize(
    ("columns", "cause"), [("power", "not among the columns"), ("site", "holds no numbers")]
)
def test_a_wrong_choice_is_named(columns, cause):
    with pytest.raises(SigSiftError, match=f"'{columns}'.*{cause}"):
        features(PULSES, columns=columns)
