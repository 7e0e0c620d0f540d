from playwright.sync_api import expect

from tests.browser.driving import App
from tests.identify.blobs import TRUTH, blob_dataset


def test_a_newcomer_names_items_by_keyboard_then_audits_and_accepts(page, tmp_path):
    dataset, keys, answered = blob_dataset(tmp_path), {}, []
    item = page.locator(".judging:visible")

    def answer():
        answered.append(number := int(item.get_attribute("data-item")))
        if (name := TRUTH[number]) in keys:
            page.keyboard.press(keys[name])
        else:
            keys[name] = str(len(keys) + 1)
            page.keyboard.type(f"<i>{name}\n")

    def labels():
        expect(page.locator(".saving")).to_have_text("All saved")
        return dataset.frame()["label"].dropna().to_dict()

    with App(dataset.stored.root) as app:
        page.goto(f"{app.url}/identify")
        for _ in range(15):
            answer()
        page.keyboard.press("ArrowLeft")
        expect(item).to_have_attribute("data-item", str(answered.pop()))
        page.keyboard.press("ArrowRight")
        assert labels() == {number: f"<i>{TRUTH[number]}" for number in answered}
        expect(page.locator(".summary")).to_contain_text("76 unlabelled items by spreading 14 labels")
        expect(page.locator(".verdict")).to_contain_text("<i>")
        number = int(item.get_attribute("data-item"))
        page.keyboard.press("Enter")
        assert number in labels()

        page.get_by_role("button", name="Audit").click()
        page.get_by_label("Sample size").fill("4")
        page.get_by_role("button", name="Draw a new sample").click()
        for _ in range(4):
            answer()
        expect(page.locator(".empty")).to_contain_text("100% right (95% interval 51% to 100%)")

        page.get_by_role("tab", name="Accuracy").click()
        expect(page.get_by_text("With classes weighted equally")).to_be_visible()
        page.keyboard.press("1")
        page.get_by_role("tab", name="Accept").click()
        page.get_by_role("button", name="predictions").click()
        expect(page.get_by_role("button", name="Undo")).to_be_visible()
    origins = dataset.frame()["origin"].value_counts()
    assert origins["expert"] == 19
    assert origins["cluster"] > 60
