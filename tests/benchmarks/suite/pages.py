"""The Streamlit pages in Chromium, from the action to its result on screen. Memory is the server's and its
worker's. Explore has a benchmark of its own."""

import functools
import time

import numpy as np
import psutil

from app import PAGES
from sigsift import Workspace
from sigsift.jobs.export import download_of
from tests.benchmarks.processes import Measured, watching_memory
from tests.benchmarks.suite import items
from tests.benchmarks.suite.harness import Case, main
from tests.browser.driving import App, chromium, new_page

ROWS = 50_000
DRAWN = """() =>
    document.querySelector('[data-test-script-state=notRunning] [data-testid=stElementContainer]')
    && !document.querySelector('[data-testid=stSkeleton]')"""


@functools.cache
def browser(stack):
    return stack.enter_context(chromium())


class Visit:
    def __init__(self, order):
        given, self.rng = items.clouds(order), order.rng
        self.dataset = Workspace(order.fresh()).run("set", order.folder, clusters="grid")
        for code in range(given.classes.max()):
            self.dataset.editor.label(np.flatnonzero(given.classes == code)[:5], f"class {code}")
        self.app = order.stack.enter_context(App(self.dataset.stored.root))
        self.page = new_page(browser(order.stack))

    def open(self, title):
        self.page.goto(f"{self.app.url}/{title.lower() if title != 'Data' else ''}", wait_until="commit")
        self.page.wait_for_function(DRAWN)

    def timed(self, action):
        with watching_memory(psutil.Process(self.app.process.pid)) as megabytes:
            began = time.perf_counter()
            action()
            seconds = time.perf_counter() - began
        if errors := self.page.errors + self.page.get_by_test_id("stException").all_inner_texts():
            raise RuntimeError(errors[0])
        self.page.goto("about:blank")
        return Measured(seconds, max(megabytes), "")

    def shows(self, selector):
        """Playwright's own waiting backs off to half a second."""
        self.page.wait_for_function("selector => document.querySelector(selector)", arg=selector)


def opening(title, visit):
    return visit.timed(lambda: visit.open(title))


def export(visit):
    stored = visit.dataset.stored
    for job in Workspace(stored.root).store.jobs.recent(stored.id, 1):
        if job.task == "export" and (earlier := download_of(stored, job)):
            earlier.unlink()  # or its button would pass for the new one
    visit.open("Export")
    visit.page.get_by_role("tab", name="Report and other formats").click()
    visit.page.get_by_text("Parquet", exact=True).first.click()
    visit.page.get_by_role("heading", name="Parquet").wait_for()
    ready, start = "[data-testid=stDownloadButton]", visit.page.get_by_role("button", name="Prepare download")

    def action():
        start.click()
        visit.shows(ready)

    return visit.timed(action)


def spreading(visit):
    visit.open("Identify")
    visit.page.locator(".judging:visible").wait_for()
    visit.dataset.editor.label(visit.rng.integers(visit.dataset.stored.count(), size=1), "class 0")

    def action():
        visit.page.get_by_role("tab", name="Accept").click()
        visit.shows(".js-plotly-plot .bars")

    return visit.timed(action)


ACTIONS = {title: functools.partial(opening, title) for title in PAGES if title != "Explore"}
ACTIONS |= {"Export: prepare a Parquet download": export, "Identify: spread after a new label": spreading}
CASES = {name: Case(ROWS, "rows", Visit, action, least=200) for name, action in ACTIONS.items()}

if __name__ == "__main__":
    main("Pages: loading each, and their actions", CASES)
