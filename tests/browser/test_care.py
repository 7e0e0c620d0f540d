from playwright.sync_api import expect

from sigsift import Workspace
from sigsift.store.access_token import replace_token
from sigsift.store.backups import backups_in
from tests.browser.driving import App
from tests.tables import pulses


def test_a_backup_is_downloaded_and_removed_and_a_dataset_deleted_and_erased(page, workspace, tmp_path):
    pulses(workspace, tmp_path).editor.label([0], "kept")
    with App(workspace.store.root) as app:
        page.goto(app.url)
        page.get_by_text("Backups, deleted datasets and disk space").click()
        page.get_by_role("button", name="Back up now").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert Workspace.recover(download.value.path(), tmp_path / "again").names == ["pulses"]
        page.get_by_test_id("stPopoverButton").filter(has_text="Remove").click()
        page.get_by_role("button", name="Remove this backup").click()
        expect(page.get_by_role("button", name="Download")).to_have_count(0)
        assert backups_in(workspace.store) == []

        page.get_by_test_id("stPopoverButton").filter(has_text="Delete").click()
        page.get_by_role("button", name="Delete this dataset").click()
        expect(page.get_by_text("16 items, 1 label")).to_be_visible()
        page.get_by_role("button", name="Erase").first.click()
        page.get_by_role("button", name="Erase for good").click()
        expect(page.get_by_text("which freed")).to_be_visible()
    assert workspace.store.deleted() == workspace.names == []


def test_a_shared_server_lets_no_visitor_take_a_backup_or_destroy_anything(page, workspace, tmp_path):
    pulses(workspace, tmp_path)
    workspace.delete("pulses")
    backup, token = workspace.backup(), replace_token(workspace.store.root)
    with App(workspace.store.root, options=["--url=https://sift.example"]) as app:
        page.goto(app.url)
        page.get_by_label("Name").fill("Zoë")
        page.get_by_label("Access token").fill(token)
        page.keyboard.press("Enter")
        page.get_by_text("Backups, deleted datasets and disk space").click()
        expect(page.get_by_text(backup.name)).to_be_visible()
        expect(page.get_by_text("only its owner can fetch")).to_be_visible()
        for action in ("Download", "Recover", "Remove"):
            expect(page.get_by_role("button", name=action)).to_have_count(0)
        page.get_by_role("tab", name="Deleted datasets").click()
        expect(page.get_by_text("only its owner can erase")).to_be_visible()
        expect(page.get_by_role("button", name="Bring back")).to_be_visible()
        expect(page.get_by_role("button", name="Erase")).to_have_count(0)
