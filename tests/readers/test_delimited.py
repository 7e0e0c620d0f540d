import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers import delimited, opened
from sigsift.readers.options import ReadOptions
from sigsift.readers.source import Source
from sigsift.readers.tables import read_table
from sigsift.signals import Span

PLAIN = "name,az,freq\nalpha,12.5,1234.56\nbeta,-3.25,2345.5\ngamma,0.125,999\n"
HEAD, BODY = PLAIN.split("\n", 1)
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
SAVED = {
    "crlf": PLAIN.replace("\n", "\r\n"),
    "bare cr": PLAIN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "aligned": PLAIN.replace(",", "   ").replace("\n", "\n  "),
    "aligned with decimal commas": EUROPEAN.replace(";", "  "),
    "savetxt": "# made today\n# " + PLAIN.replace(",", " "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234").replace("2345", "2.345"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "thousands commas": PLAIN.replace("1234.56", '"1,234.56"'),
    "sep line": "sep=;\r\n" + EUROPEAN,
    "titles with commas": "Survey, north\nRun 4, day 2\n\n" + EUROPEAN,
    "padded title": "Survey,,\n,,\n" + PLAIN,
    "settings above": "Rate,1000\nSite,Parkes\n\n" + PLAIN,
    "comments": f"# one, two\n{HEAD}\n# three, four, five\n{BODY}# end\n",
    "group names": "Who,Values,Values\n" + PLAIN,
    "units": f"{HEAD}\n,deg,MHz\n{BODY}",
    "unknown units": f"{HEAD}\n,grads,wiggles\n{BODY}",
    "total": PLAIN + ",,\nTotal,9.375,4579.06\n\nMeasured on the roof\n",
    "offset": "\n" + "".join(f",{line},\n" for line in PLAIN.splitlines()),
    "quoted and spaced": "".join('"' + '", "'.join(line.split(",")) + '"\n' for line in PLAIN.splitlines()),
    "fenced": f"```csv\n{PLAIN}```\n",
    "joined files": PLAIN.replace("gamma", HEAD + "\ngamma"),
    "typographic minus": PLAIN.replace("-", "−"),
    "accountant's minus": PLAIN.replace("-3.25", "(3.25)"),
}


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("way", SAVED)
def test_a_table_is_the_same_however_it_was_saved(write, way):
    assert read_table(write(SAVED[way])).to_dict("list") == {
        "name": ["alpha", "beta", "gamma"],
        "az": [12.5, -3.25, 0.125],
        "freq": [1234.56, 2345.5, 999],
    }


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y %H:%M",
        "%d %b %Y %H:%M",
    ],
)
def test_dates_are_the_same_in_any_spelling(write, spelling):
    dates = pd.to_datetime(["2024-01-02 10:00", "2024-01-13 23:30"])
    text = "when,x\n" + "".join(f"{date:{spelling}},1\n" for date in dates) + ",2\n"
    assert read_table(write(text))["when"].tolist() == [*dates, pd.NaT]


@pytest.mark.parametrize(
    ("text", "setting", "answer", "cited", "first"),
    [
        ("a;b\n1,234;2\n5,678;3\n", "decimal", "comma", "Line 2 has '1,234'", 1.234),
        ("a;b\n1,234;2\n5,678;3\n", "decimal", "point", "Line 2 has '1,234'", 1234),
        ("a\n12,5\n3,25\n", "decimal", "comma", "'12,5'", 12.5),
        ("a,b\n01/02/2024,1\n", "date_order", "dmy", "Line 2 has '01/02/2024'", pd.Timestamp("2024-02-01")),
        ("Site,Parkes\na,b\n1,2\n3,4\n", "header_row", 2, "Line 2", 1),
    ],
)
def test_what_is_ambiguous_is_asked_about(write, text, setting, answer, cited, first):
    with pytest.raises(MissingSetting, match=cited) as asked:
        read_table(write(text))
    assert asked.value.setting == setting
    assert read_table(write(text), ReadOptions(**{setting: answer}))["a"][0] == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN.replace("-3.25", "about 3"), "Line 3 has 'about 3' in the column 'az'"),
        (PLAIN.replace("-3.25", "-3,25"), "Line 3 has 4 cells"),
        (PLAIN.replace("beta", '"beta'), "line 3 is never closed"),
        (PLAIN[:-7], "Line 4 .* cut short"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "Line 3 has only 2"),
        ("a;b\n1.5;1\n2,5;1\n3.5;1\n", "Line 3 has '2,5'"),
        ("a,b\n2024-01-02,1\n2024-02-31,2\n", "Line 3 has '2024-02-31'"),
        (PLAIN.replace("beta", "bêta").encode("cp1252"), r"line 3\). Save it as UTF-8"),
        (PLAIN.encode("utf-16"), "Save it as UTF-8"),
        (PLAIN.encode("utf-16-le"), "Save it as UTF-8"),
        (HEAD, "no rows"),
    ],
)
def test_a_faulty_table_is_refused_with_the_place_and_the_cause(write, text, cause):
    with pytest.raises(ReadError, match=cause), opened(write(text)):
        pass


@pytest.mark.parametrize("missing", ["", "NA", "n/a", "NaN", "null", "-", "#DIV/0!", "?"])
def test_a_missing_number_is_nan(write, missing):
    frame = read_table(write(f"a,b\n{missing},1\n2.5,2\n3,3\n"))
    np.testing.assert_array_equal(frame["a"], [np.nan, 2.5, 3])


def test_labels_stay_as_written_and_headerless_columns_are_numbered(write):
    assert read_table(write("x, LABEL \n1.5,1\n2,007\n3,\n4,NA\n"))["label"].tolist() == [
        "1",
        "007",
        "",
        "NA",
    ]
    assert read_table(write("1,5;2\n3,5;4\n")).to_dict("list") == {"column_1": [1.5, 3.5], "column_2": [2, 4]}
    assert list(read_table(write("a,A,\n1,2,3\n"))) == ["a", "A_2", "column_3"]


def test_headers_as_pandas_and_r_write_them(write):
    assert read_table(write(",0,1\n0,0.5,1.5\n1,2.5,3.5\n"))["1"].tolist() == [1.5, 3.5]
    assert read_table(write('"a" "b"\n"1" 0.5 7\n"2" 2.5 8\n'))["b"].tolist() == [7, 8]


AWKWARD = st.sampled_from(
    ["007", "NA", "1e3", "null", "a,b", "a;b", '"q"', "a\r\nb", "", "s", "Total", "# 1", "射电"]
)


@given(
    st.lists(AWKWARD | st.text(st.characters(categories=["L", "N", "P", "Zs"])).map(str.strip), min_size=1),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_as_text_keeps_every_label(tmp_path_factory, labels, separator, label_first):
    path = tmp_path_factory.mktemp("labels") / "labels.csv.gz"
    rows = [["Item ", "Label"], *([f"{n:03}", label] for n, label in enumerate(labels))]
    with gzip.open(path, "wt", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [["My labels, v2"], *(r[:: -1 if label_first else 1] for r in rows)]
        )
    frame = read_table(path, as_text=True, expect=("item", "file", "label"))
    assert frame.to_dict("list") == {"Item": [row[0] for row in rows[1:]], "label": labels}


@pytest.mark.parametrize(
    ("name", "content", "claimed"),
    [
        ("pulses.dat", "1 2.5\n3 4.5\n", True),
        ("pulses", EUROPEAN, True),
        ("notes.txt", "We observed, as before, at 3 sites.\nIt rained, so we left, sadly.\n", False),
        ("profile.txt", "# Input file       =  a.fil\n0 1.5\n1 2.5\n", False),
        ("data.csv", '{"a": [1,2],\n"b": [3,4]}', False),
        ("data.txt", "[[1,2],\n[3,4]]", False),
        ("data.txt", "<?xml version='1.0'?>\n<a>1,2</a>\n", False),
        ("noise.bin", np.random.default_rng(0).bytes(5000), False),
    ],
    ids=range(8),
)
def test_only_tables_are_claimed(write, name, content, claimed):
    path = write(content, name)
    assert bool(delimited.kinds(Source(path, path))) == claimed


def test_the_public_tables(real_data):
    def frame_of(name, shape):
        with opened(real_data / name) as recording:
            assert recording.shape == shape
            return recording.read(Span()).frame

    htru = frame_of("labelled/htru2_features/HTRU_2.csv.gz", (17898, 9))
    assert htru["column_9"].sum() == 1639
    overlapping = frame_of("tables/pdw_overlapping.csv", (4608, 6))
    assert overlapping["column_6"].value_counts().to_dict() == {1: 2500, 2: 1250, 3: 833, 6: 25}
    radars = frame_of("tables/pdw_20250122_115636_a3408a14.csv", (989, 8))
    assert radars.groupby("RadarID").size().tolist() == [54, 61, 51, 56, 70, 250, 406, 41]
    assert radars["AOA"].agg(["min", "max"]).round(1).tolist() == [-137.2, 101.6]
    assert (frame_of("tables/benchmarks/hdbscan.csv", (2309, 3))["label"] == "0").sum() == 510
    assert "toa_fine" in frame_of("tables/test_pdw.hdf5", (3000, 7))


def test_a_unit_typed_beside_every_number_moves_to_the_name(write):
    text = "toa_s;freq;mixed;label\n1,5 s;12 MHz;1 GHz;5 s\n2,25 s;;9 MHz;6 s\n3 s;14MHz;2 GHz;7 s\n"
    frame = read_table(write(text))
    assert list(frame) == ["toa_s", "freq (MHz)", "mixed", "label"]
    np.testing.assert_array_equal(frame[["toa_s", "freq (MHz)"]], [[1.5, 12], [2.25, np.nan], [3, 14]])
    assert frame.loc[1, ["mixed", "label"]].tolist() == ["9 MHz", "6 s"]


def test_texts_that_look_equal_are_equal(write):
    frame = read_table(write("x,label\n1,Me\u0301te\u0301o\u00a0A\n2,Météo A\n"))
    assert frame["label"].tolist() == ["Météo A"] * 2


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_rows_and_line_numbers_carry_on_from_block_to_block(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(delimited, "_BLOCK", 20)
    path, lines = tmp_path / "long.csv", ["name,level", *(f'"row {n}",{-n}' for n in range(50))]
    path.write_bytes(ending.join(lines).encode())
    assert read_table(path).to_numpy().tolist() == [[f"row {n}", -n] for n in range(50)]
    path.write_bytes(ending.join([*lines[:40], "", "odd,--5", *lines[40:]]).encode())
    with pytest.raises(ReadError, match="Line 42 has '--5'"):
        read_table(path)
