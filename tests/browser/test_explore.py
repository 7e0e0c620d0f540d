import re

import numpy as np
import pytest
from playwright.sync_api import expect

from sigsift import Workspace
from sigsift.web.visitors import NAME_COOKIE
from tests.browser.driving import App
from tests.browser.exploring import lasso, name, open_explore, saved, shown_items
from tests.pictures import QUICK, write_pictures


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(root := tmp_path_factory.mktemp("workspace")) as app:
        app.workspace = Workspace(root)
        yield app


@pytest.fixture
def dataset(app, page, tmp_path, request):
    """Two clusters of `request.param` pictures, by default 12, open in the page."""
    folder = write_pictures(tmp_path / "p", getattr(request, "param", 12))
    dataset = app.workspace.run(tmp_path.name, folder, clusters="kmeans", settings={"k": 2}, **QUICK)
    open_explore(page, app, f"?dataset={tmp_path.name}")
    return dataset


def press(page, text):
    page.get_by_role("button", name=text, exact=True).click()


@pytest.mark.parametrize("dataset", [102], indirect=True)
def test_a_hundred_quick_keystrokes_each_land_on_their_item(page, dataset):
    order, names = shown_items(page), ["one", "two"]
    page.keyboard.press("ArrowRight")
    for text in names:
        name(page, text)
    keys = np.random.default_rng(0).integers(2, size=100)
    page.keyboard.type("".join(str(key + 1) for key in keys), delay=20)
    saved(page)
    frame = dataset.frame().loc[order]
    assert frame["label"].tolist() == [names[key] for key in (0, 1, *keys)]
    assert set(frame["origin"]) == {"expert"}


def test_names_given_while_the_app_is_down_are_saved_when_it_is_back(app, page, dataset):
    app.stop()
    name(page, "offline")
    expect(page.locator(".saving")).to_contain_text("1 change kept in this browser")
    page.goto("about:blank")
    app.start()
    assert dataset.frame()["label"].count() == 0
    open_explore(page, app, f"?dataset={dataset.name}")
    expect(page.locator(".cluster b")).to_have_text("offline")
    assert dataset.frame()["label"].value_counts().to_dict() == {"offline": 12}


def test_a_lasso_names_what_it_holds_and_a_filter_limits_it(page, dataset):
    lasso(page, 0.01, 0.01, 0.5, 0.99)
    expect(page.locator(".card h2")).to_have_text("Lasso")
    name(page, "left")
    saved(page)
    frame = dataset.frame()
    assert frame["label"].notna().tolist() == (frame["x"] < frame["x"].mean()).tolist()

    press(page, "Filter")
    page.get_by_label("Add a filter").select_option(label="Label")
    page.get_by_label("(none)").check()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Filters: 1")).to_be_visible()
    lasso(page, 0.01, 0.01, 0.99, 0.99)
    expect(page.locator(".card header")).to_contain_text("12 items")
    name(page, "right")
    saved(page)
    assert dataset.frame()["label"].value_counts().to_dict() == {"left": 12, "right": 12}


def test_picked_items_keep_their_name_when_their_cluster_is_named(page, dataset):
    order, cells = shown_items(page), page.locator(".grid .cell")
    cells.nth(1).click()
    cells.nth(3).click(modifiers=["Shift"])
    name(page, "odd")
    page.keyboard.press("Escape")
    name(page, "usual")
    expect(page.get_by_role("status")).to_contain_text("3 kept their own label")
    assert dataset.frame().loc[order, "label"].tolist() == ["usual"] + ["odd"] * 3 + ["usual"] * 8
    press(page, "Overwrite")
    saved(page)
    assert set(dataset.frame().loc[order, "label"]) == {"usual"}


def test_clusters_are_split_compared_merged_and_set_aside_and_the_zoom_stays(page, dataset):
    rows, camera = (
        page.locator(".cluster"),
        "JSON.stringify(Object.values(sessionStorage).filter(v => v.includes('zoom')))",
    )
    press(page, "−")
    zoom = page.evaluate(camera)
    press(page, "Split")
    expect(rows).to_have_count(3)
    rows.nth(2).click(modifiers=["Shift"])
    press(page, "Compare")
    expect(page.locator("dialog .figures")).to_have_count(2)
    page.keyboard.press("Escape")
    press(page, "Merge")
    expect(rows).to_have_count(2)
    page.keyboard.press("]")
    expect(rows).to_have_count(3)
    page.keyboard.press("Control+z")
    expect(rows).to_have_count(2)
    assert page.evaluate(camera) == zoom != "[]"
    press(page, "Set aside")
    press(page, "Re-cluster")
    expect(page).to_have_url(re.compile("run=2"))
    assert len(dataset.stored.run().numbers) == 12


def test_labels_tags_and_notes_are_edited_in_place(page, dataset):
    name(page, "a")
    name(page, "b")
    saved(page)
    press(page, "Labels")
    page.get_by_label("Name of b").fill("a")
    page.keyboard.press("Enter")
    expect(page.locator("dialog tr")).to_have_count(1)
    page.keyboard.press("Escape")
    press(page, "Tag or note")
    page.get_by_label("New tag").fill("faint")
    page.keyboard.press("Enter")
    expect(page.locator(".facts")).to_contain_text("faint (12)")
    page.keyboard.press("Escape")
    first = shown_items(page)[0]
    page.locator(".grid .cell").first.dblclick()
    expect(page.locator(".chart .xtitle").first).to_contain_text("Column")
    page.get_by_label("Note").fill("ask Bo")
    page.keyboard.press("Escape")
    expect(page.get_by_role("status")).to_contain_text("note on 1 item")
    frame = dataset.frame()
    assert (set(frame["label"]), frame["tags"].count()) == ({"a"}, 12)
    assert frame["note"].dropna().to_dict() == {first: "ask Bo"}


def test_another_persons_names_appear_and_go_again_when_they_undo(app, page, dataset):
    theirs, first = Workspace(app.workspace.store.root, "bo")[dataset.name].editor, shown_items(page)[0]
    theirs.label(np.array([first]), "odd")
    expect(page.locator(".progress")).to_have_text("23 of 24 left to name")
    expect(page.locator(".grid .cell").first).to_have_attribute("style", re.compile("--own: #"))
    theirs.undo()
    expect(page.locator(".progress")).to_have_text("24 of 24 left to name")


def test_waiting_actions_are_saved_only_under_the_name_they_were_made_under(app, page, dataset):
    def come_back_as(person):
        page.goto("about:blank")
        page.unroute("**/act")
        page.context.add_cookies([{"name": NAME_COOKIE, "value": person, "url": app.url}])
        open_explore(page, app, f"?dataset={dataset.name}")

    come_back_as("ada")
    page.route("**/act", lambda route: route.abort())
    name(page, "hers")
    expect(page.locator(".saving")).to_contain_text("1 change kept in this browser")
    come_back_as("bo")
    saved(page)
    assert dataset.frame()["label"].count() == 0
    come_back_as("ada")
    expect(page.locator(".cluster b")).to_have_text("hers")
    assert dataset.frame()["author"].value_counts().to_dict() == {"ada": 12}


def test_an_action_that_the_browser_has_no_room_for_is_said_to_be_at_risk(page, dataset):
    page.evaluate("""() => {
      for (let size = 2 ** 23, key = 0; size >= 1; )
        try { localStorage.setItem(key++, "x".repeat(size)) } catch { size /= 2 }
    }""")
    page.route("**/act", lambda route: route.abort())
    name(page, "large")
    expect(page.locator(".saving")).to_contain_text("in this tab only")
    page.unroute("**/act")
    saved(page)
    assert dataset.frame()["label"].count() == 12


def test_a_change_of_theme_leaves_one_copy_of_the_page(page, dataset):
    page.evaluate("document.querySelector('.sift').classList.add('earlier')")
    page.emulate_media(color_scheme="dark")
    page.locator(".sift:not(.earlier) .grid .cell").first.wait_for()
    expect(page.locator(".sift")).to_have_count(1)


def test_a_read_only_app_offers_nothing_that_writes(app, page, dataset):
    with App(app.workspace.store.root, options=["--read-only"]) as demo:
        open_explore(page, demo, f"?dataset={dataset.name}")
        expect(page.locator(".saving")).to_have_text("Read-only")
        for text in ("Name", "Split", "Set aside", "Undo"):
            expect(page.get_by_role("button", name=text, exact=True)).to_have_count(0)
        page.keyboard.press("Control+z")
        expect(page.locator(".said")).to_contain_text("read-only")
