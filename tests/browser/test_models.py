from playwright.sync_api import expect

from sigsift.api import Workspace
from tests.browser.driving import App
from tests.model_files import write_rows


def test_a_model_is_trained_and_applied_from_the_identify_page(page, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    write_rows(tmp_path / "rows.csv", {"<b>a</b>": (0, 0), "b": (5, 0)})
    dataset = workspace.run("rows", tmp_path / "rows.csv", map="pca")
    with App(workspace.store.root) as app:
        page.goto(f"{app.url}/identify")
        page.get_by_text("Models", exact=True).click()
        expect(page.get_by_text("There is no model in this workspace yet")).to_be_visible()
        page.get_by_role("button", name="Train").click()
        expect(page.get_by_text("40 of 40 held").first).to_be_visible()
        page.get_by_role("button", name="Apply to this dataset").click()
        expect(page.get_by_text("40 items identified, 0 unknown")).to_be_visible()
    assert dataset.frame()["predicted"].tolist() == ["<b>a</b>"] * 20 + ["b"] * 20
