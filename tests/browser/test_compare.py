from playwright.sync_api import expect

from sigsift.api import Workspace
from sigsift.progress import Context
from sigsift.simulate.survey import write_survey
from tests.browser.driving import App


def test_an_autoencoder_run_is_looked_into_compared_and_replaced(page, tmp_path):
    (tmp_path / "folds").mkdir()
    write_survey(tmp_path / "folds", Context(), 30, (8, 16, 32))
    dataset = Workspace(tmp_path / "w").run(
        "folds", tmp_path / "folds", recipe="cae-spectralnet", map="pca", settings={"epochs": 2}
    )
    with App(dataset.stored.root) as app:
        page.goto(f"{app.url}/analyse")
        page.get_by_role("tab", name="Runs").click()
        expect(page.get_by_text("Reconstruction", exact=True)).to_be_visible()
        page.get_by_text("How many clusters?").click()
        expect(page.get_by_text("Gap statistic suggests")).to_be_visible()
        page.get_by_role("button", name="Save the encoder").click()
        expect(page.get_by_text("run1.safetensors")).to_be_visible()

        page.get_by_role("tab", name="Compare").click()
        page.get_by_role("button", name="Compare every clusterer").click()
        expect(page.get_by_text("16 'autoencoder' features of run 1")).to_be_visible()
        expect(page.get_by_text("How items move from run 1")).to_be_visible()
        page.get_by_role("button", name="Use this run").first.click()
        expect(page.get_by_text("from the features of the current one (Run 1:")).to_be_hidden()
    assert dataset.stored.run().id != 1
    assert len(list((tmp_path / "w" / "encoders").iterdir())) == 1
