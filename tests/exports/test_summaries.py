import base64
import shlex
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from sigsift import Workspace
from sigsift.cli import main
from sigsift.exports.report import command
from sigsift.pipeline.occurrence import occurrences
from tests.exports.datasets import AWKWARD, table


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def words_in(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def test_the_report_is_one_file_in_which_names_and_notes_stay_text(folds, tmp_path):
    folds.export(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"script", "link", "iframe"}
    assert all(address.startswith(("data:image/", "#")) for address in page.addresses)
    notes = ["<b>near the gate</b>", "see the <i>log</i>"]
    for text in (*AWKWARD, *notes, "Cluster 0", "Cluster 1", "Silhouette", "When and where", "clusters.k=2"):
        assert text in page.text
    map_picture = next(address for address in page.addresses if "svg" in address[:20])
    assert all(label in words_in(base64.b64decode(map_picture.partition(",")[2])) for label in AWKWARD)
    assert str(folds.stored.root.parent) not in page.text


def test_a_limited_report_has_only_those_cards_and_says_so(rows, tmp_path):
    rows.export(tmp_path / "report.html", clusters=[1])
    text = Page(tmp_path / "report.html").text
    assert "Limited to clusters 1." in text and "Cluster 1" in text and "Cluster 0" not in text


def test_the_reports_command_repeats_the_run(rows, tmp_path):
    words = [str(tmp_path / "data") if w == "PATH" else w for w in shlex.split(command(rows.selection()))]
    assert CliRunner().invoke(main, [*words[1:], "-w", str(tmp_path / "new")]).exit_code == 0
    pd.testing.assert_frame_equal(Workspace(tmp_path / "new")["set"].frame(), rows.frame())


def test_figures_are_written_in_the_type_that_the_name_gives(rows, tmp_path):
    rows.name_cluster(0, "_hidden $x$")
    for format in ("map", "sheet"):
        for suffix in ("pdf", "svg", "png"):
            rows.export(tmp_path / f"{format}.{suffix}", format)
        pdf = (tmp_path / f"{format}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
        assert "_hidden $x$" in words_in((tmp_path / f"{format}.svg").read_bytes())
        with Image.open(tmp_path / f"{format}.png") as picture:
            assert picture.width == 2130


def test_the_signal_list_gives_each_emitter_as_it_was_planted(bursts, tmp_path):
    bursts.export(tmp_path / "signals.csv", "signals")
    listed = pd.read_csv(tmp_path / "signals.csv", index_col="label", parse_dates=["first_seen", "last_seen"])
    planted = pd.read_csv(bursts.stored.root.parent / "planted.csv").groupby("label")["index"]
    assert listed["count"].to_dict() == planted.size().to_dict()
    for label, middles in planted:
        row, measured = listed.loc[label], bursts.frame(labels=label)
        assert row["repetition_interval_s"] == pytest.approx(np.diff(middles).min() / 2e6, rel=0.01)
        assert (row["last_seen"] - row["first_seen"]).total_seconds() == pytest.approx(
            np.ptp(middles) / 2e6, abs=1e-4
        )
        assert row["freq_mhz"] == pytest.approx(measured["centre_freq_mhz"].median())
        assert row[["bandwidth_mhz", "snr_db"]].tolist() == pytest.approx(
            measured[["bandwidth_mhz", "snr_db"]].median().tolist()
        )


def test_a_bearing_that_straddles_north_is_listed_as_north(tmp_path):
    dataset = table(tmp_path, azimuth_deg=np.tile([358.0, 359, 1, 4], 10), rf_ghz=9.4)
    dataset.editor.label(np.arange(40), "radar")
    dataset.export(tmp_path / "signals.csv", "signals")
    row = pd.read_csv(tmp_path / "signals.csv").iloc[0]
    assert (row["median_azimuth_deg"] % 360, row["freq_mhz"]) == pytest.approx((0, 9400))


def test_occurrence_finds_the_hour_frequency_and_source_of_a_transmitter(tmp_path):
    dates = (
        pd.Timestamp("2025-01-30")
        + pd.to_timedelta(np.arange(40), "D")
        + pd.to_timedelta(np.repeat([7, 19], 20), "h")
    )
    dataset = table(
        tmp_path, date=dates, freq_mhz=np.repeat([1090, 1420], 20), source=np.repeat(["A", "B"], 20)
    )
    dataset.editor.label(np.arange(10), "aircraft")
    found = {one.title: one for one in occurrences(dataset.stored, [np.arange(10)])}
    assert [(one.counts.sum(), one.totals.sum()) for one in found.values()] == [(10, 40)] * 4
    hours = found["Hour of day (UTC)"].shares[0]
    assert (hours[7], hours[19], np.isnan(hours).sum()) == (0.5, 0, 22)
    dataset.export(tmp_path / "when.csv", "occurrence", labels="aircraft")
    seen = pd.read_csv(tmp_path / "when.csv").query("count > 0").groupby("against")["from"].agg(list)
    assert (seen["Source"], seen["Frequency (MHz)"]) == (["A"], ["1090"])
    assert seen["Date (UTC)"] == dates[:10].strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize("span", ["0s", "3s", "5h", "200D", "1200D", "30000D"])
def test_dates_of_any_span_are_counted_once_in_bins_that_hold_them(tmp_path, span):
    dates = pd.Timestamp("1940-03-17 05:06:07") + (pd.Timedelta(span) * np.linspace(0, 1, 40)).astype("m8[s]")
    dataset = table(tmp_path, date=dates)
    one = occurrences(dataset.stored, [])[0]
    assert one.totals.sum() == 40 and len(one.totals) < 100
    assert one.bins[0] <= dates[0] and dates[-1] < one.bins[-1]
