import numpy as np
from playwright.sync_api import expect

from sigsift import Workspace
from tests.browser.driving import App


def test_uploads_are_loaded_a_typo_and_a_missing_setting_are_mended_and_a_run_changed(page, tmp_path):
    rows = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0], [20]], 30, axis=0)
    (tmp_path / "pulses.csv").write_text(
        "a;b\n" + "".join(f"{a:.3f};{b + 100:.3f}\n" for a, b in rows).replace(".", ",")
    )
    (tmp_path / "empty.csv").touch()
    (tmp_path / "capture.bin").write_bytes(np.random.default_rng(0).bytes(20_000))
    with App(tmp_path / "workspace") as app:
        page.goto(app.url)
        page.locator("input[type=file]").set_input_files([tmp_path / "pulses.csv", tmp_path / "empty.csv"])
        expect(page.get_by_test_id("stFileChipDeleteBtn")).to_have_count(2)
        page.get_by_role("button", name="Load and analyse").click()
        expect(page.get_by_text("60 rows from 1 file")).to_be_visible()
        expect(page.get_by_text("1 file left out")).to_be_visible()

        page.get_by_role("link", name="Analyse").click()
        page.get_by_role("combobox", name="Clusters").click()
        page.get_by_role("option", name="kmeans").click()
        expect(page.get_by_text("Round clusters")).to_be_visible()
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.get_by_text("Run 2: columns, columns, kmeans")).to_be_visible()

        page.get_by_role("link", name="Data").click()
        path = page.get_by_label("Folder, file, pattern or zip")
        path.fill(str(tmp_path / "capture.bim"))
        page.get_by_role("button", name="Load and analyse").click()
        expect(page.get_by_text("There is no file or folder")).to_be_visible()
        expect(path).to_have_value(str(tmp_path / "capture.bim"))
        path.fill(str(tmp_path / "capture.bin"))
        page.get_by_role("button", name="Load and analyse").click()
        page.locator(".st-key-missing-datatype input").fill("cu8")
        page.get_by_role("button", name="Read with this setting").click()
        expect(page.get_by_text("from 1 file (raw")).to_be_visible()
    assert Workspace(tmp_path / "workspace").names == ["pulses.csv", "capture.bin"]
