import itertools

import pandas as pd
import psutil
from playwright.sync_api import expect

from tests.browser.driving import App
from tests.browser.exploring import name, saved

NAMES = ["clean", "50 Hz mains", "窄带干扰", "=1+1", "<img src=x onerror=alert(1)>"]


def apart(a, b):
    return any(
        a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in (("x", "width"), ("y", "height"))
    )


def test_from_the_demo_through_naming_and_a_restart_to_the_exported_file(page, tmp_path):
    with App(tmp_path / "workspace") as app:
        page.goto(app.url)
        page.locator(".st-key-demo-pulsars button").click()
        page.locator(".figures").wait_for()
        for part in (".map", ".card", "input.name", ".grid .cell >> nth=0"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        boxes = page.locator(".callout").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect().toJSON())"
        )
        assert len(boxes) >= 7
        assert all(itertools.starmap(apart, itertools.combinations(boxes, 2)))

        for text in [*NAMES, "1", "mistake"]:
            name(page, text)
        saved(page)
        for tab in ("Analyse", "Identify", "Restore", "Data"):
            page.get_by_role("link", name=tab).first.click()
            page.wait_for_url(lambda url, tab=tab: tab == "Data" or tab.lower() in url)
            page.locator("[data-testid=stMain] button:visible").first.wait_for()
            expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
            expect(page.get_by_test_id("stException")).to_have_count(0)
        libraries = " ".join(each.path for each in psutil.Process(app.process.pid).memory_maps())
        assert "numpy" in libraries
        assert "/torch/" not in libraries and "/numba/" not in libraries

        app.stop()
        app.start()
        page.goto(f"{app.url}/explore")
        expect(page.locator(".cluster b")).to_have_text([*NAMES, "clean", "mistake"])
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".cluster b")).to_have_text([*NAMES, "clean"])
        page.get_by_role("link", name="Export").first.click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        frame = pd.read_csv(download.value.path())

    assert len(frame) == frame["item"].nunique() == 1000
    expected = dict(enumerate(["'=1+1" if text == "=1+1" else text for text in [*NAMES, "clean"]]))
    assert frame["label"].fillna("").tolist() == frame["cluster"].map(expected).fillna("").tolist()
    assert set(frame["origin"].dropna()) == {"cluster"}
