import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sigsift import SigSiftError, Workspace
from sigsift.pipeline import grouping
from sigsift.pipeline.naming import Editor

EVERY = np.arange(24)


def texts(dataset):
    labels = dataset.stored.ledger.labels
    return [labels.texts()[code] for code in labels.label]


def clusters(dataset):
    return dataset.frame()["cluster"].to_numpy()


def test_naming_a_group_keeps_the_labels_given_one_by_one(pictures):
    pictures.editor.label(np.array([3]), "odd")
    assert pictures.editor.label(EVERY, "usual", group=True).kept == 1
    frame = pictures.frame()
    assert frame.loc[3, ["label", "origin", "author"]].tolist() == ["odd", "expert", "ada"]
    assert set(frame.drop(3)["origin"]) == {"cluster"}
    pictures.editor.label(EVERY, "usual", group=True, overwrite=True)
    assert set(texts(pictures)) == {"usual"}


def test_undo_and_redo_work_after_reopening_and_only_on_ones_own_actions(workspace, pictures):
    pictures.editor.label(EVERY[:2], "電波")
    Editor(pictures.stored, "bo").label(EVERY[2:4], "theirs")
    Workspace(workspace.store.root, "ada")["pictures"].undo()
    assert texts(pictures)[:4] == [None, None, "theirs", "theirs"]
    assert pictures.undo() == "Nothing to undo"
    Workspace(workspace.store.root, "ada")["pictures"].redo()
    assert texts(pictures)[:4] == ["電波", "電波", "theirs", "theirs"]


def test_a_renamed_label_keeps_its_colour_and_a_taken_name_merges(pictures):
    editor, names = pictures.editor, lambda: pictures.stored.ledger.labels.names
    editor.label(EVERY[:2], "a")
    editor.label(EVERY[2:4], "b")
    editor.recolour("a", "#123456")
    editor.rename("a", "c")
    assert names()["c"].colour == "#123456"
    editor.rename("b", "c")
    assert (texts(pictures)[:4], list(names())) == (["c"] * 4, ["c"])
    editor.undo()
    assert texts(pictures)[:4] == ["c", "c", "b", "b"]


@pytest.mark.parametrize("name", ["", "   ", "x" * 1000])
def test_an_empty_or_endless_name_is_refused(pictures, name):
    with pytest.raises(SigSiftError):
        pictures.editor.label(EVERY, name)
    assert set(texts(pictures)) == {None}


def test_splitting_merging_and_coarsening_move_items_and_leave_labels(pictures):
    editor, run, first = pictures.editor, pictures.stored.run(), clusters(pictures)
    pictures.name_cluster(first[0], "blob")
    grouping.split(editor, run, EVERY[:12])
    assert len(set(clusters(pictures)[:12])) == 2
    grouping.merge(editor, run, EVERY)
    assert len(set(clusters(pictures))) == 1
    grouping.separate(editor, run, EVERY[:3])
    assert sorted(np.unique(clusters(pictures), return_counts=True)[1]) == [3, 21]
    grouping.set_level(editor, run, 4)
    assert len(set(clusters(pictures))) == 4
    for _ in range(4):
        editor.undo()
    assert (clusters(pictures) == first).all()
    assert texts(pictures) == ["blob"] * 12 + [None] * 12


def test_what_is_set_aside_keeps_its_label_and_is_left_out_of_the_next_run(workspace, pictures):
    pictures.editor.label(EVERY[:12], "fault", group=True)
    pictures.editor.set_aside(EVERY[:12])
    frame = workspace.run("pictures").frame()
    assert pictures.stored.run().numbers.tolist() == list(range(12, 24))
    assert frame["label"].count() == frame["set_aside"].sum() == frame["x"].isna().sum() == 12


STEPS = st.one_of(
    st.tuples(st.just("label"), st.sets(st.integers(0, 23), min_size=1), st.sampled_from("abc")),
    st.tuples(st.sampled_from(["undo", "redo"]), st.none(), st.none()),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(steps=st.lists(STEPS, max_size=12))
def test_labels_follow_a_simple_stack_of_states(workspace, pictures, steps):
    editor = Editor(pictures.stored, f"author {pictures.stored.ledger.version}")
    done, undone = [texts(pictures)], []
    for op, numbers, name in steps:
        if op == "label":
            editor.label(np.array(sorted(numbers)), name)
            done.append([name if at in numbers else old for at, old in enumerate(done[-1])])
            undone.clear()
            continue
        getattr(editor, op)()
        if op == "undo" and len(done) > 1:
            undone.append(done.pop())
        elif op == "redo" and undone:
            done.append(undone.pop())
    assert texts(pictures) == texts(Workspace(workspace.store.root)["pictures"]) == done[-1]


def test_a_file_is_found_by_its_name_but_not_under_another_folder(pictures):
    pictures.label(["blob-0-001.png", r"C:\old\blob\BLOB-0-002.png"], "found")
    assert texts(pictures)[:4] == [None, "found", "found", None]
    with pytest.raises(SigSiftError, match="no item or file"):
        pictures.label("stripes/blob-0-003.png", "found")
