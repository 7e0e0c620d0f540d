import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import App
from tests.exports.datasets import table


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def test_labels_are_imported_limited_downloaded_and_written_in_the_background(page, tmp_path):
    dataset = table(tmp_path, source=["A", "B"] * 20)
    (tmp_path / "labels.csv").write_text(
        "file,index,label\n0.csv,0,<b>x</b>\n0.csv,1,<b>x</b>\n0.csv,2,other\n"
    )
    with App(dataset.stored.root) as app:
        page.goto(f"{app.url}/export")
        page.get_by_role("tab", name="Import labels").click()
        page.locator("input[type=file]").set_input_files(tmp_path / "labels.csv")
        page.get_by_role("button", name="Import labels").click()
        expect(page.get_by_text("Imported 3 labels.")).to_be_visible()

        page.get_by_role("button", name="Choose items").click()
        page.get_by_role("combobox", name="Labels").click()
        page.get_by_role("option", name="<b>x</b>").click()
        expect(page.get_by_text("2 of 40 items, 2 named")).to_be_visible()
        page.mouse.click(5, 400)
        expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
        page.get_by_role("tab", name="Label table").click()
        assert pd.read_csv(downloaded(page, "Download CSV"))["label"].tolist() == ["<b>x</b>"] * 2

        page.get_by_role("tab", name="When and where").click()
        expect(page.locator(".ytick", has_text="<b>x</b>")).to_be_visible()

        page.get_by_role("tab", name="Report and other formats").click()
        page.get_by_text("Signal list").click()
        expect(page.get_by_role("heading", name="Signal list")).to_be_visible()
        page.get_by_role("button", name="Prepare download").click()
        assert pd.read_csv(downloaded(page, "set_signals.csv"))["count"].tolist() == [2]

        page.get_by_role("textbox", name="File").fill(str(tmp_path / "labels.csv"))
        page.get_by_role("button", name="Write").click()
        expect(page.get_by_text("exists already")).to_be_visible()
        page.get_by_text("Replace the file if it exists").click()
        page.get_by_role("button", name="Write").click()
        expect(page.get_by_text("written to")).to_be_visible()
        assert pd.read_csv(tmp_path / "labels.csv")["count"].tolist() == [2]
