from astropy.io import fits
from playwright.sync_api import expect

from tests.browser.driving import App


def test_a_new_user_restores_a_simulation_and_is_told_of_a_missing_beam(page, tmp_path):
    with App(tmp_path / "workspace") as app:
        page.goto(f"{app.url}/restore")
        restore = page.get_by_role("button", name="Restore", exact=True)
        restore.click()
        expect(page.get_by_text("True (flux per pixel)")).to_be_visible()
        expect(page.get_by_text("Coverage")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download FITS").click()
        assert fits.getval(download.value.path(), "RSTMETH") == "sparse"

        fits.writeto(tmp_path / "lone.fits", fits.getdata(download.value.path()))
        page.get_by_text("Your files").click()
        expect(restore).to_be_disabled()
        expect(page.get_by_text("Dirty image (FITS)")).to_be_visible()
        page.locator("input[type=file]").first.set_input_files(tmp_path / "lone.fits")
        restore.click()
        expect(page.get_by_text("Its dirty beam is missing")).to_be_visible()
