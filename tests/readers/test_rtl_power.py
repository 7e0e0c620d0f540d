from datetime import datetime

import numpy as np
import pytest

from sigsift.errors import MissingSetting, ReadError
from tests.damage import check_survives_damage
from tests.readers.spectra_files import read_span

LEVELS = np.random.default_rng(0).integers(-4000, -1000, (6, 32)) / 100


def log(day="2022-08-21", hops=(0, 1), repeat=True, clock=lambda sweep, hop: f"{2 * sweep:02d}"):
    lines = []
    for sweep, levels in enumerate(LEVELS):
        for hop in hops:
            cells = [f"{level:.2f}" for level in levels[16 * hop :][:16]]
            band = [str(100_000_000 + 1_250_000 * edge) for edge in (hop, hop + 1)]
            lead = [day, f"13:38:{clock(sweep, hop)}", *band, "78125.00", "1024"]
            lines.append(", ".join(lead + cells + cells[-1:] * repeat) + "\n")
    return "".join(lines)


def read(folder, text, **options):
    (folder / "scan.csv").write_bytes(text.encode())
    return read_span(folder / "scan.csv", **options)


SPELLINGS = {
    "rtl_power": log(),
    "hackrf_sweep": log(
        hops=(1, 0), repeat=False, clock=lambda sweep, hop: f"{2 * sweep:02d}.{1 - hop}00000"
    ),
    "soapy_power": log(repeat=False).replace("0000,", "0000.0,"),
    "German spreadsheet": log().replace(", ", ";").replace(".", ",").replace("2022-08-21", "21.08.2022"),
    "American spreadsheet": log("8/21/2022", clock=lambda sweep, hop: f"{2 * sweep:02d} PM").replace(
        "13:", "1:"
    ),
    "day numbers": log("44794"),
    "quoted": "".join('"' + line.replace(", ", '","') + '"\r\n' for line in log().splitlines()),
    "titled, padded, tabs": "\ufeffRoof scan 2\t\t\n\n" + log().replace(", ", "\t").replace("\n", "\t\t\r"),
    "sorted backwards": "".join(reversed(log().splitlines(keepends=True))),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_sweeps(tmp_path, spelling):
    recording, signal = read(tmp_path, SPELLINGS[spelling])
    np.testing.assert_allclose(signal.power, LEVELS.T, rtol=1e-6)
    np.testing.assert_allclose(signal.freq_mhz, 100 + 0.078125 * (np.arange(32) + 0.5))
    assert signal.time_s.tolist() == [0, 2, 4, 6, 8, 10]
    assert recording.facts["date"] == datetime(2022, 8, 21, 13, 38)


@pytest.mark.parametrize("word", ["-1.#J", "-nan(ind)", "nan", "-inf", "#NAME?", ""])
def test_a_level_that_is_no_number_is_missing(tmp_path, word):
    _, signal = read(tmp_path, log().replace(f"{LEVELS[0, 3]:.2f}", word, 1))
    assert np.argwhere(np.isnan(signal.power)).tolist() == [[3, 0]]


def test_a_lost_or_cut_line_leaves_a_hole_and_shifts_nothing(tmp_path):
    lines = log().splitlines(keepends=True)
    recording, signal = read(tmp_path, "".join(lines[:3] + lines[4:])[:-40])
    expected = LEVELS.copy()
    expected[[1, 5], 16:] = np.nan
    np.testing.assert_allclose(signal.power, expected.T, rtol=1e-6)
    assert "line 11" in recording.notes[0]


def test_sweeps_within_one_second_are_spaced_out(tmp_path):
    _, signal = read(tmp_path, log(clock=lambda sweep, hop: f"{sweep // 2:02d}"))
    assert signal.time_s.tolist() == [0, 0.5, 1, 1.5, 2, 2.5]


def test_an_ambiguous_date_is_asked_about(tmp_path):
    with pytest.raises(MissingSetting, match="date_order"):
        read(tmp_path, log("11/08/2022"))
    assert read(tmp_path, log("11/08/2022"), date_order="mdy")[0].facts["date"].month == 11


def test_frequencies_that_a_spreadsheet_rounded_are_refused(tmp_path):
    with pytest.raises(ReadError, match="rounded"):
        read(tmp_path, log().replace("101250000", "1.01E+08").replace("102500000", "1.03E+08"))


def test_damage_gives_data_or_a_refusal(tmp_path):
    read(tmp_path, log())
    check_survives_damage(tmp_path / "scan.csv", "spectrogram", cut_is_detectable=False)


@pytest.mark.parametrize(
    ("name", "sweeps", "band", "first"),
    [("nhkfm3", 299, (88.05, 88.15), -28.67), ("multihop", 30, (890, 900), -25.98)],
)
def test_real_files(real_data, name, sweeps, band, first):
    recording, signal = read_span(real_data / "iq" / f"rtl_power_{name}.csv")
    assert recording.shape == (128, sweeps)
    np.testing.assert_allclose(signal.freq_mhz, np.linspace(*band, 257)[1::2])
    assert signal.power[0, 0] == pytest.approx(first)
