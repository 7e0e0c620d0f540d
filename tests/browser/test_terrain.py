from playwright.sync_api import expect

from tests.browser.driving import App


def test_a_grid_run_shows_its_terrain_threshold_and_numbered_regions(page, workspace):
    workspace.demo("angles")
    with App(workspace.store.root) as app:
        page.goto(f"{app.url}/analyse")
        page.get_by_role("tab", name="Runs").click()
        expect(page.locator(".gtitle")).to_contain_text(["Density terrain", "Noise threshold", "Regions"])
        expect(page.locator(".annotation-text")).to_contain_text(["0", "1", "2", "3"])
        expect(page.locator(".legendtext", has_text="Threshold")).to_be_visible()
