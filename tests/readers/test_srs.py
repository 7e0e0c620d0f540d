import struct
from datetime import datetime, timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.damage import check_survives_damage
from tests.readers.spectra_files import read_span

START = datetime(2015, 12, 31, 23, 59, 54)


def write(path, seconds, start=START):
    levels = np.random.default_rng(0).integers(0, 256, (len(seconds), 802), np.uint8)
    with path.open("wb") as file:
        for second, sweep in zip(seconds, levels, strict=True):
            year, *clock = (start + timedelta(seconds=second)).timetuple()[:6]
            file.write(bytes([year % 100, *clock, 3, 2]))
            file.write(struct.pack(">HHHBBHHHBB", 25, 75, 401, 20, 0, 75, 180, 401, 20, 0) + sweep.tobytes())
    return levels


@given(st.integers(1, 30), st.datetimes(datetime(1995, 1, 1), datetime(2060, 1, 1)))
def test_levels_and_times_come_back(tmp_path_factory, count, start):
    path, start = tmp_path_factory.getbasetemp() / "rstn", start.replace(microsecond=0)
    levels = write(path, range(0, 3 * count, 3), start)
    recording, signal = read_span(path)
    assert (recording.shape, recording.facts["date"]) == ((802, count), start)
    assert (recording.facts["freq_min_mhz"], recording.facts["freq_max_mhz"]) == (25, 180)
    np.testing.assert_array_equal(signal.power[:200], levels[:, :400].reshape(count, 200, 2).mean(axis=2).T)
    np.testing.assert_array_equal(signal.power[-1], levels[:, -2:].mean(axis=1))
    assert signal.time_s.tolist() == list(range(0, 3 * count, 3))


def test_a_gap_after_midnight_splits_it(tmp_path):
    write(tmp_path / "LM151231.SRS", [0, 3, 6, 9, 600, 603])
    recording, _ = read_span(tmp_path / "LM151231.SRS")
    assert [s.facts["date"] for s in recording.segments] == [START, datetime(2016, 1, 1, 0, 9, 54)]
    assert recording.facts["telescope"] == "Learmonth"


def test_blank_and_partial_records_are_left_out_with_notes(tmp_path):
    path = tmp_path / "a.srs"
    write(path, range(0, 15, 3))
    path.write_bytes(bytes(826) + path.read_bytes()[:-100])
    recording, _ = read_span(path)
    assert (recording.shape, len(recording.notes), recording.facts["date"]) == ((802, 4), 2, START)


def test_damage_gives_data_or_a_refusal(tmp_path):
    write(tmp_path / "a.srs", range(0, 60, 3))
    check_survives_damage(tmp_path / "a.srs", cut_is_detectable=False)
