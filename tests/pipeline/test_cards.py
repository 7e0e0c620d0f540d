import numpy as np
import pandas as pd
import pytest

from sigsift.pipeline import cards, selecting
from sigsift.pipeline.contrast import contrasts, titled
from sigsift.pipeline.timing import repetition
from tests.iq_files import write_sigmf

STRIPES = np.arange(12, 24)


def test_a_card_has_a_member_at_its_centre_and_says_what_sets_it_apart(pictures):
    card = cards.card(pictures.stored, pictures.stored.run(), STRIPES)
    assert card.centre == cards.by_typicality(pictures.stored.run(), STRIPES)[0]
    assert [spread.centre.name for spread in card.spreads] == ["Row sums", "Column sums"]
    assert card.apart


def test_a_card_falls_back_on_thumbnails_when_the_file_is_gone(pictures, tmp_path):
    for path in (tmp_path / "pictures").rglob("*.png"):
        path.unlink()
    card = cards.card(pictures.stored, pictures.stored.run(), STRIPES)
    assert "moved or changed" in card.facts["File"]
    assert card.pictures[0].values.any()


def test_the_most_similar_items_are_of_the_same_sort(pictures):
    similar = cards.most_similar(pictures.stored.run(), 12, 5)
    assert len(set(similar) & set(STRIPES[1:])) == 5


def test_contrasts_name_real_differences_only():
    rng = np.random.default_rng(0)
    ours = pd.DataFrame({"rfi_freq_mhz": rng.normal(1420, 1, 50), "dm": rng.uniform(0, 9, 50), "source": "A"})
    others = pd.DataFrame(
        {"rfi_freq_mhz": rng.normal(900, 9, 90), "dm": rng.uniform(0, 9, 90), "source": "B"}
    )
    found = contrasts(ours, others)
    assert len(found) == 2
    assert "Source is A in 100% (others 0%)" in found
    assert any(text.startswith("RFI frequency is higher: about 1,420 MHz") for text in found)
    assert titled("PulseWidth") == ("PulseWidth", "")


def test_a_lasso_takes_the_points_inside_a_concave_outline():
    outline = np.array([[0, 0], [4, 0], [4, 4], [2, 1], [0, 4]], float)
    points = np.array([[2, 0.5], [2, 3], [3.8, 3], [9, 9], [np.nan, 0]])
    assert selecting.in_lasso(points, outline).tolist() == [True, False, True, False, False]


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ([{"column": "folder", "among": ["blob"]}], 12),
        ([{"column": "file", "contains": "STRIPES-0-01"}], 2),
        ([{"column": "label", "among": [selecting.NONE]}, {"tag": "faint"}], 2),
    ],
)
def test_filters_all_have_to_pass(pictures, filters, count):
    pictures.editor.label(np.arange(3), "seen")
    pictures.editor.tag(np.arange(5), "faint")
    assert selecting.passing(pictures.stored, filters).sum() == count


def test_the_windows_of_a_continuous_signal_have_no_repetition_interval(workspace, tmp_path):
    noise = np.random.default_rng(0).normal(size=(16384, 2)).astype(np.float32)
    path = write_sigmf(tmp_path, noise.tobytes(), sample_rate=1024)
    stored = workspace.run("d", path, map="pca", settings={"cut_into": "windows", "window_s": 0.5}).stored
    assert repetition(stored, np.arange(32)) is None
    assert repetition(stored, np.arange(0, 32, 2)) == pytest.approx(1)
