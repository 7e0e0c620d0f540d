"""Actions on the Explore page, timed in the page: from the input event to the frame after its result."""

from collections import defaultdict

import numpy as np

from tests.browser.exploring import lasso, name, saved

_WATCH = """([event, test]) => {
  const done = new Function(`return ${test}`);
  window.timed = new Promise((resolve) => addEventListener(event, ({ timeStamp }) => {
    const check = () => requestAnimationFrame(done() ? () => resolve(performance.now() - timeStamp) : check);
    requestAnimationFrame(check);
  }, { once: true, capture: true }));
}"""
_NOTE_DRAWING = """(() => {
  const note = (type, method, test) => {
    const original = type.prototype[method];
    type.prototype[method] = function (...values) {
      original.apply(this, values);
      if (test(this, values)) requestAnimationFrame(() => (window.drawnAt ??= performance.now()));
    };
  };
  note(CanvasRenderingContext2D, "putImageData", ({ canvas }) => canvas.matches(".map > canvas"));
  note(WebGL2RenderingContext, "drawArrays", (gl, [mode, , count]) => mode === gl.POINTS && count > 0);
})()"""
_NAME_ITEMS = """async (count) => {
  while (count--) {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
    if (count % 10 == 0) await new Promise((later) => setTimeout(later));
  }
}"""
_TITLE = "document.querySelector('.card h2').textContent"
_LOADED = "[...document.querySelectorAll('{} img')].every((image) => image.naturalWidth)"
_GALLERY = f"!document.querySelector('.grid.stale, .grid .cell:empty') && {_LOADED.format('.grid')}"
SETTLED = f"{_GALLERY} && !document.querySelector('.stale')"


def reloads(page, url, pause_ms, turns=3):
    """Seconds from each reload to the frame after the points are first drawn, by a 2-D canvas or by WebGL."""
    page.add_init_script(_NOTE_DRAWING)
    page.goto(url)
    page.wait_for_function("window.drawnAt")
    for _ in range(turns):
        page.wait_for_timeout(pause_ms)
        page.reload()
        yield page.wait_for_function("window.drawnAt").json_value() / 1000


def _timed(page, event, test, action):
    page.wait_for_function(SETTLED)
    page.wait_for_timeout(150)
    page.evaluate(_WATCH, [event, test])
    action()
    return page.evaluate("window.timed") / 1000


def _selected(page):
    return int(page.locator(".card header span.faint").inner_text().split()[0].replace(",", ""))


def _hover(page, rng):
    box, shown = page.locator(".map").bounding_box(), _LOADED.format(".preview")
    page.mouse.move(0, 0)
    while not page.locator(".preview").is_visible():
        page.evaluate(_WATCH, ["pointermove", shown])
        page.mouse.move(box["x"] + rng.uniform(0, box["width"]), box["y"] + rng.uniform(0, box["height"]))
        took = page.evaluate("window.timed")
    return took / 1000


def _recolour(page, index):
    colour, shown = page.get_by_label("Colour by"), "document.querySelector('.legend').children.length"
    took = _timed(page, "input", shown, lambda: colour.select_option(index=index))
    colour.select_option(index=0)
    page.wait_for_function(f"!{shown}")
    return took


def _name_half(page, dataset, text):
    """Until the page has the server's word on it. The database must then hold as many as were shown."""

    def stored():
        labels = dataset.ledger.labels
        return int((labels.label == labels.names[text].code).sum()) if text in labels.names else 0

    def offered(step):
        return f"document.querySelector('footer button:nth-child({step})').title.includes('{text}')"

    for right in np.arange(0.45, 1, 0.03):
        page.locator(".cluster").first.click()
        lasso(page, 0.01, 0.01, right, 0.98)
        page.wait_for_function(f"{_TITLE} == 'Lasso'")
        if (count := _selected(page)) >= dataset.count() / 2:
            break
    page.keyboard.type(text)
    yield (
        "Name half the items, saved",
        _timed(page, "keydown", offered(1), lambda: page.keyboard.press("Enter")),
    )
    assert stored() == count, "the screen and the database disagree (were some items labelled before?)"
    yield "Undo that", _timed(page, "keydown", offered(2), lambda: page.keyboard.press("Control+z"))
    assert stored() == 0


def _relevel(page):
    slider, rows = page.get_by_label("Number of clusters"), page.locator(".cluster").count()
    changed, finest = f"document.querySelectorAll('.cluster').length != {rows}", slider.get_attribute("max")
    took = _timed(page, "input", changed, lambda: slider.fill(finest))
    page.keyboard.press("Control+z")
    page.wait_for_function(f"!({changed})")
    return took


def _turn(page, dataset, turn):
    cluster, last = (
        page.locator(".cluster").nth(turn),
        page.get_by_label("Colour by").locator("option").count() - 1,
    )
    page.locator(".cluster").last.click()
    yield (
        "Lasso",
        _timed(page, "pointerup", f"{_TITLE} == 'Lasso'", lambda: lasso(page, 0.01, 0.01, 0.6, 0.98)),
    )
    yield "A cluster's gallery", _timed(page, "click", f"{_TITLE} != 'Lasso' && {_GALLERY}", cluster.click)
    other = page.locator(".cluster").nth(turn + 3)
    yield "A cluster's card", _timed(page, "click", "!document.querySelector('.content.stale')", other.click)
    yield "Hover", _hover(page, np.random.default_rng(turn))
    yield "Recolour by label", _recolour(page, 1)
    yield "Recolour by a column", _recolour(page, last - turn % 2)
    yield from _name_half(page, dataset, f"half {turn}")
    yield "Coarse to fine", _relevel(page)


def time_actions(page, dataset, turns=3):
    """For each action, its times in seconds. The first use of each counts."""
    times = defaultdict(list)
    page.wait_for_function("document.querySelector('[aria-label=\"Colour by\"]')?.length > 2")
    for turn in range(turns):
        for what, took in _turn(page, dataset, turn):
            times[what].append(took)
    return times


def label_for_a_while(page, turn):
    """Two minutes' work without pauses: a group, 95 single items and undoing. Returns how many actions."""
    rng = np.random.default_rng(turn)
    lasso(page, 0.01, 0.01, *rng.uniform(0.5, 0.9, 2))
    page.wait_for_function(f"{_TITLE} == 'Lasso'")
    name(page, f"group {turn % 9}")
    page.keyboard.press("]" if turn % 2 else "[")
    saved(page)
    page.locator(".cluster").nth(turn % 5).click()
    page.get_by_label("Colour by").select_option(index=turn % 5)
    page.get_by_label("Name", exact=True).focus()
    page.wait_for_function(SETTLED)
    page.keyboard.press("ArrowRight")
    page.evaluate(_NAME_ITEMS, 95)
    for keys in ("Control+z", "Control+z", "Control+Shift+z"):
        page.keyboard.press(keys)
    saved(page)
    return 100
