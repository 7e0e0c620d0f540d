"""The app in headless Chromium with software graphics: the demo, then a large table, idle and beside a job.

Times are medians of three, with the worst in brackets. Memory is that of the server's own process.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from sigsift import Workspace
from sigsift.jobs.submitting import submit_run
from tests.benchmarks.atlas import INSTALLING, serving_atlas
from tests.benchmarks.big_map import add_big_map
from tests.benchmarks.page_actions import SETTLED, label_for_a_while, reloads, time_actions
from tests.benchmarks.processes import watching_memory
from tests.benchmarks.rows import Result, Row, duration, print_table
from tests.browser.driving import App, chromium, new_page
from tests.browser.exploring import name, saved, shown_items

RELOAD = "Reload to drawn map"
ATLAS = "Embedding Atlas 0.22"


class Alone(psutil.Process):
    """The server without its worker."""

    def children(self, recursive=False):
        return []


def spread(times):
    return Result(statistics.median(times), quality=f"(worst {duration(max(times))})")


def keystrokes(page, dataset):
    for key in range(5):
        page.locator(".cluster").nth(key).click()
        name(page, f"name {key}")
    saved(page)
    page.locator(".cluster").first.click()
    page.wait_for_function(SETTLED)
    order, keys = shown_items(page)[:100], np.random.default_rng(0).integers(5, size=100)
    page.keyboard.press("ArrowRight")
    page.keyboard.type("".join(str(key + 1) for key in keys), delay=100)
    saved(page)
    frame = dataset.frame().loc[order]
    right = (frame["label"] == [f"name {key}" for key in keys]) & (frame["origin"] == "expert")
    return Result(quality=f"{right.sum()} of 100 on the right item")


def demo(browser, folder):
    page, began, about = new_page(browser), time.perf_counter(), "the demo's 1,000 folds"
    with App(folder / "demo") as app, page:
        page.goto(app.url)
        (start := page.locator(".st-key-demo-pulsars button")).wait_for()
        yield Row("Launch to first page", "an empty workspace", Result(time.perf_counter() - began))
        began = time.perf_counter()
        start.click()
        page.locator(".callout").first.wait_for()
        yield Row("First click to the map", about, Result(time.perf_counter() - began))
        workspace = Workspace(folder / "demo")
        dataset = workspace[workspace.names[0]]
        for task, times in time_actions(page, dataset.stored).items():
            yield Row(task, about, spread(times))
        yield Row("Keystrokes at 10 a second", about, keystrokes(page, dataset))


def our_times(browser, app, dataset):
    with new_page(browser) as page:
        drawn = list(reloads(page, f"{app.url}/explore?dataset={dataset.name}", pause_ms=700))
        return {RELOAD: drawn, **time_actions(page, dataset)}


def atlas_reload(browser, command, dataset, folder):
    if not command:
        return Result(quality="not installed (see --help)")
    with serving_atlas(command, dataset, folder) as url, new_page(browser) as page:
        return spread(list(reloads(page, url, pause_ms=3000)))


def compared(about, ours, atlas, tenth=None):
    for task, times in ours.items():
        rival = (ATLAS, atlas) if task == RELOAD else ()
        yield Row(task, about, spread(times), *rival, tenth_seconds=tenth and statistics.median(tenth[task]))


@contextmanager
def job_running(store, table):
    """Whole runs of another dataset, one after another, in the app's own worker."""
    dataset = store.create("benchmark job")
    jobs = [submit_run(store, dataset, "Analyse", [table], settings={"run.seed": seed}) for seed in range(20)]

    def states():
        return {job.state for job in store.jobs.recent(dataset.id)}

    while "running" not in states():
        time.sleep(0.1)
    yield
    assert "failed" not in states() and "queued" in states(), "the jobs did not outlast the measurement"
    for job in reversed(jobs):
        store.jobs.cancel(job)


def an_hour(browser, app, dataset, rounds):
    """The first quarter warms caches and allocators, so growth is from the second quarter to the last."""
    server, held, actions = psutil.Process(app.process.pid), [], 0
    with new_page(browser) as page:
        page.goto(f"{app.url}/explore?dataset={dataset.name}")
        page.locator(".grid .cell").first.wait_for()
        for turn in range(rounds):
            actions += label_for_a_while(page, turn)
            held.append(server.memory_info().rss / 1e6)
    quarters = [statistics.median(part) for part in np.array_split(held, 4)]
    steps = ", ".join(f"{each:.0f}" for each in quarters)
    return Result(
        quality=f"{quarters[3] - quarters[1]:+.0f} MB over {actions:,} actions (by quarter: {steps} MB)"
    )


def tables(browser, folder, options):
    if options.workspace:
        shutil.copytree(options.workspace, folder / "tables")
    store = (workspace := Workspace(folder / "tables")).store
    if not options.workspace:
        add_big_map(workspace, "large", options.rows, folder)
    large = max((dataset for dataset in store.datasets() if dataset.runs()), key=lambda each: each.count())
    table = add_big_map(workspace, "tenth", large.count() // 10, folder)
    small, about = store.dataset("tenth"), f"{large.count():,} rows"
    with App(store.root) as app:
        tenth = our_times(browser, app, small)
    yield from compared(f"{small.count():,} rows", tenth, atlas_reload(browser, options.atlas, small, folder))
    with App(store.root) as app, watching_memory(Alone(app.process.pid)) as megabytes:
        ours = our_times(browser, app, large)
        yield from compared(about, ours, atlas_reload(browser, options.atlas, large, folder), tenth)
        with job_running(store, table):
            ours, atlas = our_times(browser, app, large), atlas_reload(browser, options.atlas, large, folder)
        yield from compared(f"{about}, while a job runs", ours, atlas)
        yield Row("Growth of the server", about, an_hour(browser, app, large, options.rounds))
        yield Row("Peak of the server in all this", about, Result(megabytes=max(megabytes)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=INSTALLING, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the simulated table")
    parser.add_argument("--workspace", type=Path, help="use a copy of its largest analysed dataset instead")
    parser.add_argument("--atlas", default=shutil.which("embedding-atlas"), help="Embedding Atlas's command")
    parser.add_argument("--rounds", type=int, default=32, help="of labelling, at 100 actions each")
    parser.add_argument("--only", choices=["demo", "tables"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        if options.only != "tables":
            print_table("The demo in the browser", demo(browser, Path(folder)))
        if options.only != "demo":
            print_table("Large tables in the browser", tables(browser, Path(folder), options))


if __name__ == "__main__":
    main()
