import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from sigsift import SigSiftError, Workspace
from sigsift.cli import team
from sigsift.pipeline import disputes, history
from sigsift.pipeline.naming import Editor, adopt
from sigsift.store.log import Action
from tests.teams import add_items, bare_dataset, texts


@pytest.fixture
def dataset(tmp_path):
    return bare_dataset(tmp_path, 50)


@pytest.fixture
def people(dataset):
    return [Editor(dataset, name) for name in ("ada", "bo", "cy")]


def listed(dataset):
    return {each.labels: each.numbers.tolist() for each in disputes.debate(dataset).disputes}


def test_disagreements_are_grouped_by_their_labels_and_follow_merges(dataset, people, monkeypatch):
    monkeypatch.setattr(disputes, "_BLOCK", 2)
    ada, bo, cy = people
    ada.label(np.arange(5), "x")
    bo.label(np.arange(3), "y")
    cy.label(np.array([0, 3]), "x")
    cy.label(np.array([1]), "z")
    assert listed(dataset) == {("x", "y"): [0, 2], ("x", "y", "z"): [1]}
    assert disputes.debate(dataset).sides(np.array([0])) == [{"x": ["ada", "cy"], "y": ["bo"]}]
    cy.rename("y", "x")
    assert listed(dataset) == {("x", "z"): [1]}


def test_correcting_a_member_a_file_or_oneself_is_no_disagreement_but_overwriting_is(dataset, people):
    ada, bo, cy = people
    adopt(dataset, np.array([3]), pd.Series(["from the file"]), "cy")
    ada.label(np.arange(3), "x", group=True)
    bo.label(np.array([0, 3]), "slip")
    bo.label(np.array([0, 3]), "y")
    assert listed(dataset) == {}
    cy.label(np.arange(2), "z", group=True, overwrite=True)
    assert listed(dataset) == {("y", "z"): [0], ("x", "z"): [1]}


def test_a_settled_item_leaves_the_list_until_somebody_differs_anew_or_it_is_undone(dataset, people):
    ada, bo, cy = people
    ada.label(np.arange(2), "x")
    bo.label(np.arange(2), "y")
    assert disputes.settle(cy, np.array([0, 9]), "x").text == "Settled 1 item as “x”"
    assert (listed(dataset), texts(dataset)[:2]) == ({("x", "y"): [1]}, ["x", "y"])
    with pytest.raises(SigSiftError, match="nothing to settle"):
        disputes.settle(ada, np.array([0]), "y")
    bo.label(np.array([0]), "z")
    assert listed(dataset) == {("x", "y"): [1], ("x", "z"): [0]}
    bo.undo()
    cy.undo()
    assert (listed(dataset), texts(dataset)[:2]) == ({("x", "y"): [0, 1]}, ["y", "y"])


def test_kappa_is_the_textbook_one_and_neither_groups_nor_settling_move_it(dataset, people):
    ada, bo, cy = people
    cy.label(np.arange(50), "yes", group=True)
    for editor, yes in ((ada, np.r_[:25]), (bo, np.r_[:20, 25:35])):
        editor.label(np.arange(50), "no")
        editor.label(yes, "yes")
    disputes.settle(ada, np.arange(50), "yes")
    cy.label(np.array([20]), "yes")
    # Both say yes of 20 and no of 15; chance would give 0.5 * 0.6 + 0.5 * 0.4.
    assert disputes.agreement(disputes.debate(dataset)).to_numpy().tolist() == [
        ["ada", "bo", 50, 0.7, pytest.approx((0.7 - 0.5) / (1 - 0.5))]
    ]


def test_kappa_is_missing_where_only_one_label_occurs(dataset, people):
    for editor in people[:2]:
        editor.label(np.arange(3), "x")
    (row,) = disputes.agreement(disputes.debate(dataset)).itertuples()
    assert row.share == 1
    assert np.isnan(row.kappa)


def test_history_marks_what_is_undone_and_follows_an_item_through_a_new_cut(dataset, people):
    ada, bo, _ = people
    ada.assign(np.arange(2), pd.Series(["x", "y"]), "imported", "Imported")
    bo.label(np.array([1]), "z")
    bo.undo()
    ada.tag(np.array([0]), "t")
    add_items(dataset, 1)
    dataset.ledger.append(Action("inherit", {"fixed": True}, np.array([50]), np.array([1])))
    assert history.history(dataset, "bo")["undone"].tolist() == [False, True]
    assert history.history(dataset, limit=2)["author"].tolist() == [history.NOBODY, "ada"]
    assert history.history(dataset, number=50)["what"][1:].tolist() == [
        "Named 1 item “z”",
        "Imported: this one “y”",
    ]
    counts = history.contributions(dataset)[["author", "labels", "imported", "actions"]]
    assert counts.to_numpy().tolist() == [["ada", 3, 3, 2], ["bo", 0, 0, 2]]


def test_the_commands_list_settle_and_tell_the_history(workspace, pictures):
    def run(command, *arguments, code=0):
        result = CliRunner().invoke(command, ["pictures", *arguments, "-w", str(workspace.store.root)])
        assert result.exit_code == code, result.exception
        return result.stdout

    assert [run(team.history), run(team.history, "--people"), run(team.disagreements)] == [
        "Nothing yet.\n", "Nothing yet.\n", "Nobody disagrees.\n"
    ]  # fmt: skip
    pictures.editor.label(np.arange(4), "x")
    Workspace(workspace.store.root, "bo")["pictures"].editor.label(np.arange(3), "y\x1b[2J")
    assert "\x1b" not in run(team.disagreements) + run(team.history)
    pictures.editor.rename("y\x1b[2J", "y")
    table = pd.read_csv(io.StringIO(run(team.disagreements, "--csv")))
    assert (
        table[["between", "label", "ada says", "bo says"]].to_numpy().tolist()
        == [["x / y", "y", "x", "y"]] * 3
    )
    assert run(team.disagreements, "--agreement", "--csv").splitlines()[1] == "ada,bo,3,0.0,0.0"
    run(team.settle, "x", code=1)
    run(team.settle, "y", table["item"][0])
    run(team.settle, "x", "--against", "y")
    assert (texts(pictures.stored)[:3], len(pictures.disagreements())) == (["y", "x", "x"], 0)
    assert "Settled 2 items" in run(team.history, "--item", table["file"][1], "--limit", "1")
