import threading

import numpy as np
import pytest

from sigsift import SigSiftError
from sigsift.pipeline.naming import Editor
from sigsift.store import ledger, snapshot
from sigsift.store.log import Action, Log
from sigsift.store.workspace import Store
from tests.teams import add_items, bare_dataset, texts


@pytest.fixture
def dataset(tmp_path):
    return bare_dataset(tmp_path, 8)


@pytest.fixture
def people(dataset):
    return Editor(dataset, "ada"), Editor(dataset, "bo")


def items(*numbers):
    return np.array(numbers)


def reopened(dataset):
    return Store(dataset.root).dataset(dataset.name)


def everything(dataset):
    labels = dataset.ledger.labels
    arrays = [labels.label, labels.origin, labels.author, labels.aside, labels.current]
    return (
        [array.tolist() for array in arrays],
        list(labels.names.items()),
        {tag: members.tolist() for tag, members in labels.tags.items()},
        labels.notes,
        {run: [edit.id for edit in edits] for run, edits in labels.edits.items()},
        [dataset.ledger.next_step(op, author) for op in ("undo", "redo") for author in "abc"],
    )


def test_undoing_the_naming_of_a_cluster_leaves_the_member_that_another_relabelled(dataset, people):
    ada, bo = people
    ada.label(items(0, 1, 2), "x", group=True)
    bo.label(items(1), "y")
    ada.undo()
    assert texts(dataset)[:3] == [None, "y", None]
    ada.redo()
    assert texts(dataset)[:3] == ["x", "y", "x"]
    ada.undo()
    bo.undo()
    assert texts(dataset)[:3] == [None, None, None]


def test_undoing_the_first_use_of_a_name_shifts_no_code_or_colour(dataset, people):
    ada, bo = people
    ada.label(items(0), "typo")
    ada.label(items(1), "shared")
    bo.label(items(2), "shared")
    bo.label(items(3), "own")
    before = dataset.ledger.labels.names
    ada.undo()
    ada.undo()
    assert dataset.ledger.labels.names == {name: before[name] for name in ("shared", "own")}
    ada.redo()
    assert dataset.ledger.labels.names == before


def test_undoing_a_rename_leaves_what_another_labelled_with_the_new_name(dataset, people):
    ada, bo = people
    ada.label(items(0), "x")
    ada.describe("x", "a note")
    ada.rename("x", "y")
    bo.label(items(1), "y")
    before = dataset.ledger.labels.names["y"]
    ada.undo()
    names = dataset.ledger.labels.names
    assert (texts(dataset)[:2], names["y"], names["x"].note) == (["x", "y"], before, "a note")
    assert names["x"].colour != before.colour


def test_undoing_a_rename_leaves_a_further_rename_by_another(dataset, people):
    ada, bo = people
    ada.label(items(0), "x")
    before = dataset.ledger.labels.names
    ada.rename("x", "y")
    bo.rename("y", "z")
    ada.undo()
    assert texts(dataset)[0] == "z"
    bo.undo()
    assert (texts(dataset)[0], dataset.ledger.labels.names) == ("x", before)


def test_a_merge_can_be_undone_after_another_has_renamed_its_result(dataset, people):
    ada, bo = people
    for number, name in enumerate("ab"):
        ada.label(items(number), name)
        ada.describe(name, f"about {name}")
    before = dataset.ledger.labels.names
    ada.rename("a", "b")
    assert dataset.ledger.labels.names["b"].note == "about b\nabout a"
    bo.rename("b", "c")
    ada.undo()
    assert (texts(dataset)[:2], dataset.ledger.labels.names) == (
        ["a", "c"],
        {"a": before["a"], "c": before["b"]},
    )


def test_undoing_tags_notes_and_setting_aside_leaves_what_another_did_later(dataset, people):
    for editor, numbers in zip(people, (items(0, 1), items(1)), strict=True):
        editor.tag(numbers, "t")
        editor.note(numbers, editor.author)
        editor.set_aside(numbers)
    for _ in range(3):
        people[0].undo()
    labels = dataset.ledger.labels
    assert (labels.tags["t"].nonzero(), labels.aside.nonzero(), labels.notes) == (([1],), ([1],), {1: "bo"})


def test_undo_reaches_the_items_that_inherited_a_label(dataset, people):
    ada, _ = people
    ada.label(items(0), "first")
    ada.label(items(0), "second")
    add_items(dataset, 1)
    dataset.ledger.append(Action("inherit", {"fixed": True}, items(8), items(0)))
    seen = [(ada.undo(), texts(dataset)[8])[1] for _ in range(2)]
    assert [*seen, (ada.redo(), texts(dataset)[8])[1]] == ["first", None, "first"]


def test_undo_reads_no_more_of_the_log_than_its_own_action(dataset, people, monkeypatch):
    ada, bo = people
    for number in range(8):
        bo.label(items(number), str(number))
    ada.label(np.arange(8), "all")
    read, entries = [], Log.entries
    monkeypatch.setattr(Log, "entries", lambda *given: read.extend(entries(*given)) or entries(*given))
    ada.undo()
    assert (texts(dataset), read) == (list("01234567"), [])


def test_labels_once_read_never_change(dataset, people):
    ada, _ = people
    ada.label(items(0), "x")
    ada.tag(items(0), "t")
    held = dataset.ledger.labels
    assert dataset.ledger.labels is held
    ada.label(items(0), "y")
    ada.tag(items(0), "t", False)
    ada.note(items(0), "n")
    assert (held.texts()[held.label[0]], list(held.names), held.tags["t"][0], held.notes) == (
        "x",
        ["x"],
        True,
        {},
    )


def test_a_refused_action_keeps_the_state_and_one_rolled_back_is_forgotten(dataset, people):
    ada, bo = people
    ada.label(items(0), "x")
    held = dataset.ledger.labels
    with pytest.raises(SigSiftError):
        ada.rename("absent", "y")
    assert dataset.ledger.labels is held
    with pytest.raises(KeyError), dataset.ledger.writing():
        ada.label(items(0), "lost")
        raise KeyError
    Editor(reopened(dataset), bo.author).label(items(1), "takes the same id")
    assert texts(dataset)[:2] == ["x", "takes the same id"]


def test_one_name_used_from_several_places_at_once_keeps_one_sound_stack(dataset):
    def work(editor, number):
        for _ in range(10):
            editor.label(items(number), "x")
            editor.label(items(number), "y")
            editor.undo()

    editors = [Editor(each, "ada") for each in (dataset, dataset, reopened(dataset))]
    threads = [threading.Thread(target=work, args=(editor, at)) for at, editor in enumerate(editors)]
    for each in (threading.Thread.start, threading.Thread.join):
        list(map(each, threads))
    assert all(editors[0].undo().text.startswith("Undid") for _ in range(30))
    assert (editors[2].undo().text, set(texts(dataset))) == ("Nothing to undo", {None})


@pytest.mark.parametrize("seed", range(4))
def test_live_labels_a_snapshot_and_a_full_replay_agree_and_undo_shifts_no_name(dataset, seed, monkeypatch):
    monkeypatch.setattr(ledger, "SNAPSHOT_WORK", 100_000)
    random = np.random.default_rng(seed)
    for _ in range(250):
        editor, before = Editor(dataset, random.choice(list("abc"))), dataset.ledger.labels.names
        numbers, name = np.unique(random.integers(8, size=3)), random.choice(list("uvwxyz"))
        old = random.choice(list(before)) if before else None
        match random.choice(["label", "label", "undo", "undo", "undo", "redo", "rename", "describe", "mark"]):
            case "label":
                editor.label(numbers, None if name == "u" else name, group=random.random() < 0.3)
            case "rename" if old:
                editor.rename(old, name)
            case "describe" if old:
                editor.describe(old, name)
            case "mark":
                editor.tag(numbers, name)
                editor.note(numbers, name)
                editor.save("regroup", "Moved", numbers, numbers, run=1)
            case "undo" | "redo" as op:
                getattr(editor, op)()
        labels = dataset.ledger.labels
        for text in before.keys() & labels.names.keys():
            assert (labels.names[text].code, labels.names[text].colour) == (
                before[text].code,
                before[text].colour,
            )
        assert set(labels.label) <= {-1, *(name.code for name in labels.names.values())}
    assert snapshot.load(dataset.ledger.log, dataset.folder).labels.version > 200
    from_snapshot = everything(reopened(dataset))
    (dataset.folder / snapshot.FILE).unlink()
    assert everything(dataset) == from_snapshot == everything(reopened(dataset))


@pytest.mark.parametrize("harm", ["cut", "flipped", "foreign"])
def test_a_bad_snapshot_is_ignored(dataset, people, tmp_path, harm, monkeypatch):
    monkeypatch.setattr(ledger, "SNAPSHOT_WORK", 0)
    people[0].label(np.arange(8), "x")
    other = bare_dataset(tmp_path / "other", 8)
    Editor(other, "ada").label(np.arange(8), "y")
    good = (dataset.folder / snapshot.FILE).read_bytes()
    bad = {
        "cut": good[:-40],
        "flipped": good.replace(b'"x"', b'"z"'),
        "foreign": (other.folder / snapshot.FILE).read_bytes(),
    }
    (dataset.folder / snapshot.FILE).write_bytes(bad[harm])
    assert texts(reopened(dataset)) == ["x"] * 8
