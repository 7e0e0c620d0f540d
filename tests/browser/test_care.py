from playwright.sync_api import expect

from sigsift import Workspace
from tests.browser.driving import App
from tests.tables import pulses


def test_a_backup_is_downloaded_and_a_dataset_deleted_and_erased(page, workspace, tmp_path):
    pulses(workspace, tmp_path).editor.label([0], "kept")
    with App(workspace.store.root) as app:
        page.goto(app.url)
        page.get_by_text("Backups, deleted datasets and disk space").click()
        page.get_by_role("button", name="Back up now").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert Workspace.recover(download.value.path(), tmp_path / "again").names == ["pulses"]

        page.get_by_test_id("stPopoverButton").filter(has_text="Delete").click()
        page.get_by_role("button", name="Delete this dataset").click()
        expect(page.get_by_text("16 items, 1 label")).to_be_visible()
        page.get_by_role("button", name="Erase").first.click()
        page.get_by_role("button", name="Erase for good").click()
        expect(page.get_by_text("which freed")).to_be_visible()
    assert workspace.store.deleted() == workspace.names == []
