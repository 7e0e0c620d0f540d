import numpy as np
from playwright.sync_api import expect

from sigsift.simulate.psrfits_writer import write_psrfits
from tests.browser.driving import App
from tests.exports.datasets import analysed
from tests.masks.folds import make_fold, planted


def test_a_remedy_is_previewed_suggested_adopted_and_warned_of(page, tmp_path):
    (tmp_path / "data").mkdir()
    for seed in range(3):
        write_psrfits(tmp_path / "data" / f"{seed}.ar", make_fold(planted(np.s_[:, 7], 8), seed=seed), {})
    dataset = analysed(tmp_path, tmp_path / "data")
    dataset.editor.label(np.arange(3), "<b>line</b>")
    with App(dataset.stored.root) as app:
        page.goto(f"{app.url}/export")
        page.get_by_role("tab", name="Remedies").click()
        expect(page.get_by_text("Phase-frequency, after")).to_be_visible()
        page.get_by_role("button", name="Suggest remedies from 3 observations").click()
        expect(page.get_by_text("Suggested: zap channels.")).to_be_visible()
        page.get_by_role("button", name="Use the suggestions").click()
        expect(page.get_by_role("button", name="Use the suggestions")).to_have_count(0)
        assert dataset.stored.ledger.labels.names["<b>line</b>"].remedy == "channels"

        page.get_by_role("combobox", name="line").click()
        page.get_by_role("option", name="Discard the observation").click()
        expect(page.get_by_text("would remove most of the pulsar from 3 of 3")).to_be_visible()
        expect(page.get_by_text("This would remove most of the pulsar")).to_be_visible()

        page.get_by_role("button", name="Export the masks").click()
        expect(page.get_by_role("heading", name="psrsh scripts")).to_be_visible()
