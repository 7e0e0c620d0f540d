from contextlib import closing

import numpy as np
from playwright.sync_api import expect

from sigsift.pipeline.naming import Editor
from sigsift.web.visitors import NAME_COOKIE
from tests.browser.driving import App, new_page
from tests.browser.exploring import name, open_explore, saved
from tests.teams import texts


def named(page, app, who):
    page.context.add_cookies([{"name": NAME_COOKIE, "value": who, "url": app.url}])
    return page


def test_two_people_see_each_others_labels_and_undo_only_their_own(page, browser, pictures):
    with App(pictures.stored.root) as app, closing(new_page(browser)) as other:
        open_explore(named(page, app, "ada"), app)
        open_explore(named(other, app, "bo"), app, "?cluster=1")
        for writer, reader, label in ((page, other, "by ada"), (other, page, "by bo")):
            name(writer, label)
            saved(writer)
            expect(reader.get_by_text(label).first).to_be_visible()
        page.get_by_role("button", name="Undo").click()
        expect(other.get_by_text("by ada")).to_have_count(0)
    assert pictures.frame()[["label", "author"]].value_counts().to_dict() == {("by bo", "bo"): 12}


def test_a_disagreement_is_settled_for_an_item_and_a_group_and_undone(page, pictures):
    pictures.editor.label(np.arange(3), "**x**")
    Editor(pictures.stored, "<b>bo</b>").label(np.arange(3), "y")
    with App(pictures.stored.root) as app:
        named(page, app, "cy").goto(f"{app.url}/team")
        expect(page.get_by_role("heading", name="Agreement")).to_be_visible()
        page.get_by_role("tab", name="Disagreements").click()
        page.get_by_role("button", name="y · <b>").first.click()
        page.get_by_role("button", name="Settle all 2 as “**x**”").click()
        expect(page.get_by_text("Nobody disagrees")).to_be_visible()
        assert texts(pictures.stored)[:3] == ["y", "**x**", "**x**"]
        page.get_by_role("button", name="Undo").first.click()
        expect(page.get_by_text("2 items in dispute")).to_be_visible()
        page.get_by_role("tab", name="History").click()
        expect(page.locator("td", has_text="Undid: Settled 2 items")).to_be_attached()
