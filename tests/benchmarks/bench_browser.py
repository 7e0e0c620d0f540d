"""The app in headless Chromium: launch, the demo's first map, and each action on the Explore page.

An action is timed in the page, from its input event to the frame after its result is in place.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from sigsift import Workspace
from tests.browser.driving import App, chromium, new_page
from tests.browser.exploring import lasso, open_explore, saved, shown_items

WATCH = """([event, test]) => {
  const done = new Function(`return ${test}`);
  window.timed = new Promise((resolve) => addEventListener(event, ({ timeStamp }) => {
    const check = () => requestAnimationFrame(done() ? () => resolve(performance.now() - timeStamp) : check);
    check();
  }, { once: true, capture: true }));
}"""
TITLE = "document.querySelector('.card h2').textContent"
GALLERY = "!document.querySelector('.grid.stale, .grid canvas[width=\"1\"]')"


def timed(page, event, test, action):
    page.wait_for_timeout(400)
    page.evaluate(WATCH, [event, test])
    action()
    return page.evaluate("window.timed")


def actions(page, turn):
    yield "lasso", timed(page, "pointerup", f"{TITLE} == 'Lasso'", lambda: lasso(page, 0.01, 0.01, 0.6, 0.98))
    cluster = page.locator(".cluster").nth(turn)
    yield "gallery", timed(page, "click", f"{TITLE} != 'Lasso' && {GALLERY}", cluster.click)
    page.locator(".cluster").nth(turn + 1).click()
    yield "card", timed(page, "click", "!document.querySelector('.content.stale')", cluster.click)
    page.keyboard.type(f"name {turn}")
    named = f"document.querySelectorAll('.cluster b').length == {turn + 1}"
    yield "naming", timed(page, "keydown", named, lambda: page.keyboard.press("Enter"))
    saved(page)
    box, preview = page.locator(".map").bounding_box(), page.locator(".preview")
    shown = "!document.querySelector('.preview canvas[width=\"1\"]')"
    rng = np.random.default_rng(turn)
    page.mouse.move(0, 0)
    while not preview.is_visible():
        x, y = box["x"] + rng.uniform(0, box["width"]), box["y"] + rng.uniform(0, box["height"])
        page.evaluate(WATCH, ["pointermove", shown])
        page.mouse.move(x, y)
        took = page.evaluate("window.timed")
    yield "hover", took


def report(page, title):
    times = {}
    for turn in range(5):
        for what, took in actions(page, turn):
            times.setdefault(what, []).append(took)
    each = (f"{what} {statistics.median(all):.0f} (worst {max(all):.0f})" for what, all in times.items())
    print(f"{title}, median ms: {', '.join(each)}")


def keystrokes(page, dataset):
    page.locator(".cluster").first.click()
    page.wait_for_function(GALLERY)
    order, keys = shown_items(page)[:100], np.random.default_rng(0).integers(5, size=100)
    page.keyboard.press("ArrowRight")
    page.keyboard.type("".join(str(key + 1) for key in keys), delay=100)
    saved(page)
    frame = dataset.frame().loc[order]
    right = (frame["label"] == [f"name {key}" for key in keys]) & (frame["origin"] == "expert")
    print(f"Keystrokes at 10 a second on the right item: {right.sum()} of 100")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="of the larger, tabular dataset")
    count = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page, began = new_page(browser), time.perf_counter()
        with App(Path(folder, "workspace")) as app:
            page.goto(app.url)
            (start := page.locator(".st-key-demo-pulsars button")).wait_for()
            print(f"Launch to first page: {time.perf_counter() - began:.1f} s")
            began = time.perf_counter()
            start.click()
            page.locator(".callout").first.wait_for()
            print(f"First click to the demo's map: {time.perf_counter() - began:.1f} s")
            workspace = Workspace(Path(folder, "workspace"))
            report(page, "The demo")
            keystrokes(page, workspace[workspace.names[0]])

            rng = np.random.default_rng(0)
            np.save(
                Path(folder, "rows.npy"),
                rng.normal(size=(count, 2)) + rng.uniform(0, 60, (12, 2))[np.arange(count) % 12],
            )
            workspace.run("rows", Path(folder, "rows.npy"), clusters="kmeans", settings={"k": 12})
            began = time.perf_counter()
            open_explore(page, app, "?dataset=rows")
            print(f"Reload at {count:,} rows: {time.perf_counter() - began:.1f} s")
            report(page, f"{count:,} rows")
            print(f"The app's process: {psutil.Process(app.process.pid).memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
