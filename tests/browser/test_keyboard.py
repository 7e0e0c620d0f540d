"""With no mouse at all."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import App
from tests.browser.exploring import name, open_explore, saved


@pytest.fixture
def app(pictures):
    with App(pictures.stored.root) as app:
        yield app


def tab_to(page, control):
    """Fails if Tab is trapped or passes it by, or if it then shows no ring."""
    ring = "each => each === document.activeElement && getComputedStyle(each).outlineStyle"
    for _ in range(100):
        if style := control.evaluate(ring):
            assert style == "solid"
            return control
        page.keyboard.press("Tab")
    pytest.fail("Tab never reaches it")


def lists_its_keys(page, one):
    page.keyboard.press("?")
    expect(page.locator("dialog")).to_contain_text(one)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)


def test_a_button_keeps_the_focus_when_somebody_elses_label_redraws_it(app, page, pictures):
    open_explore(page, app)
    split = tab_to(page, page.get_by_role("button", name="Split", exact=True))
    pictures.name_cluster(1, "theirs")
    expect(page.locator(".cluster b")).to_have_text("theirs")
    expect(split).to_be_focused()


def test_undo_works_while_the_slider_has_the_focus(app, page):
    open_explore(page, app)
    count = page.locator(".cluster").count()
    tab_to(page, page.get_by_label("Number of clusters")).press("ArrowRight")
    expect(page.locator(".cluster")).to_have_count(count + 1)
    page.keyboard.press("Control+z")
    expect(page.locator(".cluster")).to_have_count(count)


def test_clusters_are_merged_and_named_then_reviewed_and_exported(app, page):
    open_explore(page, app)
    lists_its_keys(page, "Previous or next cluster")
    page.keyboard.press("Shift+ArrowDown")
    tab_to(page, page.get_by_role("button", name="Merge", exact=True)).press("Enter")
    expect(page.locator(".cluster")).to_have_count(1)
    name(page, "everything")
    saved(page)

    tab_to(page, page.locator(".progress").get_by_role("link", name="Identify")).press("Enter")
    page.locator(".judging:visible").wait_for()
    lists_its_keys(page, "Accept the prediction")
    tab_to(page, page.get_by_role("tab", name="Review")).press("ArrowRight")
    expect(page.get_by_role("tab", name="Accept")).to_be_focused()

    tab_to(page, page.get_by_role("link", name="Export").first).press("Enter")
    expect(page.get_by_text("All 24 items, 24 named")).to_be_visible()
    with page.expect_download() as download:
        tab_to(page, page.get_by_role("button", name="Download CSV")).press("Enter")
    assert pd.read_csv(download.value.path())["label"].tolist() == ["everything"] * 24
