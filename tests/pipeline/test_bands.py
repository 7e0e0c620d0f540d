import numpy as np
import pytest

from sigsift import SigSiftError
from sigsift.pipeline import bands
from sigsift.views.base import Axis
from tests.tables import pulses, written

PLAN = "low_mhz,high_mhz,user\n87.5,108,FM radio\n960,1215,Aviation\n"
SAVED = {
    "plain": PLAN,
    "European": "Plan 2024\n\nService;Start (kHz);Stop (kHz)\n"
    "FM radio;87.500,0;108.000,0\nAviation;960.000,0;1.215.000,0\n",
    "units in cells": "From,To,Name\n87.5 MHz,108 MHz,FM\u00a0radio\n960 MHz,1215 MHz,Aviation\n",
    "cells overrule the name": "low_mhz,high_mhz,user\n87.5,0.108 GHz,FM radio\n960,1.215 GHz,Aviation\n",
}


@pytest.fixture
def dataset(workspace, tmp_path):
    return pulses(workspace, tmp_path)


@pytest.mark.parametrize("way", SAVED)
def test_a_plan_is_the_same_however_it_was_saved(dataset, tmp_path, way):
    assert dataset.set_band_plan(written(tmp_path, SAVED[way])) == 2
    low, high, users = zip(*bands.bands_between(dataset.stored), strict=True)
    np.testing.assert_allclose([low, high], [[87.5, 960], [108, 1215]])
    assert users == ("FM radio", "Aviation")


def test_items_and_axes_meet_only_their_own_bands(dataset, tmp_path):
    dataset.set_band_plan(written(tmp_path, PLAN))
    stored = dataset.stored
    assert bands.occupied(stored, stored.items.facts[6:14]) == [("Aviation", 0.75), ("FM radio", 0.25)]
    axis = Axis("Frequency (GHz)", np.array([0.9, 1.0]))
    assert bands.bands_on_axis(stored, axis) == [(0.96, 1.215, "Aviation")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAN.replace("_mhz", ""), "does not give its unit"),
        (PLAN.replace("87.5", "187.5"), "'FM radio' lacks an edge, or its low edge is above"),
        (PLAN.replace("high", "centre"), "high edge"),
    ],
)
def test_a_faulty_plan_is_refused_with_the_cause(dataset, tmp_path, text, cause):
    with pytest.raises(SigSiftError, match=cause):
        dataset.set_band_plan(written(tmp_path, text))
