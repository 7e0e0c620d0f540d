"""What a person does on the Explore page."""

from playwright.sync_api import expect


def open_explore(page, app, query=""):
    page.goto(f"{app.url}/explore{query}")
    page.locator(".grid .cell").first.wait_for()


def name(page, text):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def saved(page):
    expect(page.locator(".saving")).to_have_text("All saved")


def lasso(page, left, top, right, bottom):
    """A box, in shares of the map."""
    box = page.locator(".map").bounding_box()
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    for at, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if at == 0:
            page.mouse.down()
    page.mouse.up()


def shown_items(page):
    return page.locator(".grid .cell").evaluate_all("cells => cells.map(cell => Number(cell.dataset.item))")
