"""What the app says when something goes wrong, and that it carries on afterwards."""

import shutil

import psutil
import pytest
from playwright.sync_api import expect

from sigsift import Workspace
from sigsift.jobs.submitting import submit_run
from tests.browser.driving import App
from tests.browser.exploring import name, open_explore, saved
from tests.faults.apps import names_given
from tests.faults.scenes import NAME, Scene, until
from tests.faults.shortages import SmallDisk, bound_by_permissions, fillable, read_only


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path / "scene")


def press(page, label):
    page.get_by_role("button", name=label).click()


def test_moved_files_are_relinked_and_a_job_in_a_read_only_folder_is_tried_again(page, scene, tmp_path):
    (moved := tmp_path / "elsewhere").mkdir()
    shutil.move(scene.old / "blob", moved)
    shutil.copy(scene.new / "stripes" / "stripes-1-000.png", scene.old / "stripes" / "stripes-0-000.png")
    dataset = Workspace(scene.root)[NAME]
    with App(scene.root, bound_by_permissions()) as app:
        page.goto(app.url)
        expect(page.get_by_text("4 files missing, 1 file changed")).to_be_visible()
        page.get_by_label("Folder where they are now").fill(str(moved))
        press(page, "Relink")
        expect(page.get_by_text("Relinked 4 files.")).to_be_visible()
        expect(page.get_by_text("4 files missing")).to_have_count(0)
        with read_only(dataset.stored.folder):
            press(page, "Load 1 changed file again")
            expect(page.get_by_text("cannot be written")).to_be_visible()
        press(page, "Try again")
        expect(page.get_by_text("9 images from 8 files")).to_be_visible()
        expect(page.get_by_label("Folder where they are now")).to_have_count(0)
    assert set(scene.check_intact(scene.root).frame()["label"].dropna()) == {"first", "second"}


def test_names_and_jobs_wait_out_a_lost_reply_and_a_full_disk(page, scene, tmp_path):
    def lose_reply(route):
        route.fetch()
        route.abort("connectionreset")

    with fillable(tmp_path / "disk") as disk, App(root := scene.copy(disk.folder)) as app:
        workspace, server = Workspace(root), psutil.Process(app.process.pid)
        open_explore(page, app)
        page.route("**/act", lose_reply)
        name(page, "unanswered")
        expect(page.locator(".saving")).to_contain_text("kept in this browser")
        page.unroute_all(behavior="wait")
        saved(page)

        until(lambda: (root / "worker-long.lock").exists())
        with workspace.store.db.transaction():  # so that the worker is not stopped holding a lock
            job = submit_run(workspace.store, workspace[NAME].stored, "Load", [scene.new])
            for worker in (workers := server.children()):
                worker.suspend()
        disk.fill(0, server)
        for worker in workers:
            worker.resume()
        name(page, "crowded")
        expect(page.locator(".saving")).to_contain_text("disk has room")
        if isinstance(disk, SmallDisk):
            page.goto(app.url)
            expect(page.get_by_text("is full. Make room")).to_be_visible()
            open_explore(page, app)
        disk.empty(server)
        saved(page)
        until(lambda: not workspace.store.jobs.get(job).active)
        assert workspace.store.jobs.get(job).state == "done"
        assert names_given(workspace[NAME]) == ["first", "second", "unanswered", "crowded"]
