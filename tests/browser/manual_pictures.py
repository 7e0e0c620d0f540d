"""Remakes the pictures of the README and the walk-throughs, from the simulated demos.

python -m tests.browser.manual_pictures [WORKSPACE]    # one that holds the unnamed demos saves making them
"""

import io
import os
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from sigsift import Workspace
from sigsift.pipeline.metadata import truth
from sigsift.simulate import DEMOS
from tests.browser.driving import PATIENCE_MS, App, chromium, new_page
from tests.browser.exploring import name, saved

ROOT = Path(__file__).parents[2]
LARGEST = 150_000


def shoot(page, path, **clip):
    """Once the page has stopped changing."""
    page.mouse.move(0, 0)
    earlier, shot = None, b""
    while shot != earlier:
        page.wait_for_timeout(2000)
        earlier, shot = shot, page.screenshot(clip=clip or None)
    picture, out = Image.open(io.BytesIO(shot)).convert("RGB"), ROOT / path
    out.parent.mkdir(exist_ok=True)
    if out.suffix == ".png":
        picture.quantize(128, Image.Quantize.FASTOCTREE).save(out, optimize=True)
    else:
        picture.save(out, quality=85, method=6)
    assert out.stat().st_size < LARGEST, f"{path} is too large"


def visit(page, title, tab=None):
    page.get_by_role("link", name=title).first.click()
    if tab:
        page.get_by_role("tab", name=tab).click()


def name_clusters(page, dataset, clusters):
    """Each after the class that the simulator planted most often in it."""
    planted = truth(dataset.stored).groupby(dataset.frame()["cluster"].to_numpy())
    for cluster in clusters:
        expect(page.locator(f".cluster[data-id='{cluster}']")).to_have_attribute("aria-selected", "true")
        name(page, planted.get_group(cluster).mode()[0])
    saved(page)


def pulsars(page, dataset):
    name_clusters(page, dataset, range(2))
    shoot(page, "docs/pictures/pulsars-naming.webp")
    name_clusters(page, dataset, range(2, dataset.frame()["cluster"].max() + 1))
    page.locator(".cluster", has_text="narrowband").first.click()
    shoot(page, "assets/explore.png")
    for label, remedy in {"clean": "keep", "narrowband": "channels", "periodic": "notch"}.items():
        dataset.set_remedy(label, remedy)
    visit(page, "Export", "Remedies")
    page.get_by_role("combobox", name="Preview label").click()
    page.get_by_role("option", name="impulsive").click()
    page.get_by_text("Phase-frequency, after").wait_for()
    shoot(page, "docs/pictures/pulsars-remedies.webp")


def emitters(page, dataset):
    name_clusters(page, dataset, range(4))
    shoot(page, "docs/pictures/emitters-naming.webp")
    page.keyboard.press("Space")
    page.locator(".charts .main-svg").first.wait_for()
    shoot(page, "docs/pictures/emitters-burst.webp", **page.locator(".charts").bounding_box())
    page.keyboard.press("Escape")
    page.locator("dialog").wait_for(state="detached")
    name_clusters(page, dataset, range(4, dataset.frame()["cluster"].max() + 1))
    visit(page, "Export", "SigMF")
    page.get_by_role("button", name="Prepare download").click()
    page.get_by_test_id("stDownloadButton").get_by_text("sigmf.zip").first.wait_for()
    page.get_by_role("textbox", name="Folder").fill("~/annotated")
    page.get_by_role("heading", name="SigMF annotations").click()
    shoot(page, "docs/pictures/emitters-sigmf.webp", x=0, y=0, width=1280, height=540)


def solar(page, dataset):
    planted, item = truth(dataset.stored), page.locator(".judging:visible")
    visit(page, "Identify")
    answered = 0
    while answered < 24 or planted[int(item.get_attribute("data-item"))] == "other":
        name(page, planted[int(item.get_attribute("data-item"))])
        saved(page)
        answered += 1
    expect(page.locator(".summary")).to_contain_text(f"spreading {answered} labels")
    shoot(page, "docs/pictures/solar-review.webp")
    page.get_by_role("tab", name="Accept").click()
    accept = page.get_by_role("button", name="predictions")
    accept.wait_for()
    shoot(page, "docs/pictures/solar-accept.webp", x=0, y=0, width=1280, height=560)
    accept.click()
    page.get_by_role("button", name="Undo").wait_for()
    dataset.export(report := dataset.stored.root / "report.html")
    page.goto(report.as_uri())
    shoot(page, "docs/pictures/solar-report.webp")


def main(folder):
    os.environ["SIGSIFT_AUTHOR"] = "ada"
    expect.set_options(timeout=PATIENCE_MS)
    workspace = Workspace(folder)
    with App(folder) as app, chromium() as browser:
        for walk in (pulsars, emitters, solar):
            title = DEMOS[walk.__name__].dataset
            dataset = workspace[title] if title in workspace.names else workspace.demo(walk.__name__)
            page = new_page(browser, 1280, 720, "dark" if walk is emitters else "light")
            page.goto(f"{app.url}/explore?dataset={title}")
            page.locator(".figures").wait_for()
            walk(page, dataset)
            page.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
