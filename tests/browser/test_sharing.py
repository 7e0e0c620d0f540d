import pandas as pd
from playwright.sync_api import expect

from sigsift.store.access_token import replace_token
from tests.browser.driving import App
from tests.browser.exploring import name, open_explore
from tests.pictures import QUICK, write_pictures

MARKUP = "![a](pixel.png) <img src=pixel.png> <a href=pixel.png>b [c](pixel.png) $d$"
"""Each part would become an element, or a request, if it were read as Markdown or HTML."""


def test_a_visitor_signs_in_labels_under_a_name_and_cannot_leave_the_allowed_folder(page, pictures, tmp_path):
    token = replace_token(pictures.stored.root)
    (tmp_path / "pictures" / "link").symlink_to(write_pictures(tmp_path / "private", 1, seed=1))
    options = ["--url=https://sift.example", "--allow", tmp_path / "pictures"]
    with App(pictures.stored.root, options=options) as app:
        page.goto(f"{app.url}/explore")
        page.get_by_label("Name").fill("Zoë")
        page.get_by_label("Access token").fill(token)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Zoë").click()
        page.get_by_label("Name").fill("Zoë B")
        page.keyboard.press("Enter")
        page.locator(".grid .cell").first.wait_for()
        with page.expect_response("**/act"):
            name(page, "round")
        assert set(pictures.frame()["author"].dropna()) == {"Zoë B"}

        page.goto(app.url)
        for folder in (
            "private",
            "pictures",
        ):  # the page refuses the first, and the worker a link in the second
            page.get_by_label("Folder, file, pattern or zip").fill(str(tmp_path / folder))
            page.get_by_role("button", name="Load and analyse").click()
            expect(
                page.get_by_text("This server uses only" if folder == "private" else "1 file left out")
            ).to_be_visible()
    assert not [address for address in page.addresses if token in address]


def files_of(root):
    paths = (path for path in root.rglob("*") if path.is_file() and not path.name.endswith(("-wal", "-shm")))
    return {path: path.stat().st_mtime_ns for path in paths}


def test_a_read_only_demo_shows_and_downloads_labels_and_writes_nothing(page, pictures):
    pictures.label(pictures.frame()["item"][0], "round")
    before = files_of(pictures.stored.root)
    with App(pictures.stored.root, options=["--read-only"]) as app:
        page.goto(app.url)
        expect(page.get_by_text("24 images")).to_be_visible()
        expect(page.get_by_text("Read-only")).to_have_count(1)
        expect(page.get_by_role("link", name="Analyse")).to_have_count(0)
        open_explore(page, app)
        page.goto(f"{app.url}/export")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        assert pd.read_csv(download.value.path())["label"].count() == 1
    assert files_of(pictures.stored.root) == before


def test_names_notes_and_file_names_stay_text_on_every_page(page, workspace, tmp_path):
    folder = write_pictures(tmp_path / "pictures")
    (folder / "blob").rename(folder / "![a](pixel.png) [c](pixel.png)")
    (folder / "![a](pixel.png).bin").write_bytes(b"")
    workspace.author = MARKUP
    dataset = workspace.run(MARKUP, folder, clusters="kmeans", settings={"clusters.k": 2}, **QUICK)
    items = dataset.frame()["item"]
    dataset.label(items[:12], MARKUP)
    dataset.label(items[12:20], f"={MARKUP}")
    dataset.editor.describe(MARKUP, MARKUP)
    pd.DataFrame({"item": items, MARKUP: MARKUP}).to_csv(tmp_path / "![a](pixel.png).csv", index=False)
    dataset.join(tmp_path / "![a](pixel.png).csv")
    dataset.export(tmp_path / "labels.csv")
    assert f"'={MARKUP}" in set(pd.read_csv(tmp_path / "labels.csv")["label"])

    def check():
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.get_by_test_id("stException")).to_have_count(0)
        expect(page.locator("img[src*=pixel], a[*|href$='pixel.png'], .katex")).to_have_count(0)

    with App(workspace.store.root) as app:
        page.goto(f"{app.url}/sign-in")
        page.get_by_label("Name").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
        expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
        check()
        open_explore(page, app)
        expect(page.locator(".explore").get_by_text(MARKUP).first).to_be_visible()
        check()
        for title in ("identify", "export", "team"):
            page.goto(f"{app.url}/{title}")
            page.get_by_role("tab").first.wait_for()
            check()
            for tab in page.get_by_role("tab").all():
                tab.click()
                page.get_by_role("tabpanel", name=tab.inner_text()).get_by_test_id(
                    "stElementContainer"
                ).first.wait_for(state="attached")
                check()
    assert not [address for address in page.addresses if address.endswith("/pixel.png")]
