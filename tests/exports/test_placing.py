import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigsift.errors import Cancelled, SigSiftError
from sigsift.exports.names import distinct_names
from sigsift.exports.placing import placing_file, placing_folder
from sigsift.jobs.export import download_of, submit_export
from sigsift.jobs.worker import perform
from sigsift.store.workspace import Store


def place(dataset, out, files, overwrite=False, fail=None):
    with placing_folder(dataset.stored, out, overwrite) as made:
        for name, text in files.items():
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            (made / name).write_text(text)
        if fail:
            raise fail


def content(folder):
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_text() for p in folder.rglob("*")}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "exports").mkdir()
    return tmp_path / "exports" / "out"


def test_an_empty_folder_is_filled_and_a_full_one_is_refused(rows, out):
    out.mkdir()
    place(rows, out, {"a": "1"})
    with pytest.raises(SigSiftError, match="--overwrite"):
        place(rows, out, {"b": "2"})
    assert content(out) == {"a": "1"}


def test_overwriting_replaces_the_earlier_export_and_keeps_everything_else(rows, out):
    place(rows, out, {"same": "1", "gone/x": "1", "shared/x": "1", "edited": "1"})
    (out / "shared" / "mine").write_text("thesis")
    (out / "edited").write_text("my own work")
    place(rows, out, {"same": "2", "new": "2"}, overwrite=True)
    kept = {"shared": False, "shared/mine": "thesis", "edited": "my own work"}
    assert content(out) == {"same": "2", "new": "2", **kept}


@pytest.mark.parametrize("name", ["foreign", "edited", "foreign/below"])
def test_a_file_that_no_export_wrote_is_never_replaced(rows, out, name):
    place(rows, out, {"a": "1", "edited": "1"})
    (out / "foreign").write_text("mine")
    (out / "edited").write_text("mine")
    with pytest.raises(SigSiftError, match="not replaced"):
        place(rows, out, {"a": "2", name: "2"}, overwrite=True)
    assert content(out) == {"a": "1", "edited": "mine", "foreign": "mine"}


def test_a_source_file_is_never_replaced_even_through_a_link(rows, tmp_path):
    before = content(tmp_path / "data")
    (tmp_path / "link").symlink_to(tmp_path / "data")
    for folder in (tmp_path / "data", tmp_path / "link"):
        with pytest.raises(SigSiftError, match="source files"):
            rows.export(folder / "0.csv", overwrite=True)
        with pytest.raises(SigSiftError, match="source files"):
            place(rows, folder, {"0.csv": "cleaned"}, overwrite=True)
    assert content(tmp_path / "data") == before


@pytest.mark.parametrize("failure", [Cancelled("Cancelled."), KeyboardInterrupt(), OSError("disk full")])
def test_a_stopped_export_leaves_things_as_they_were(rows, out, failure):
    with pytest.raises(type(failure)):
        place(rows, out, {"a": "half"}, fail=failure)
    assert content(out.parent) == {}
    place(rows, out, {"a": "1"})
    with pytest.raises(type(failure)):
        place(rows, out, {"a": "half"}, True, failure)
    with pytest.raises(type(failure)), placing_file(rows.stored, out / "a", True) as partial:
        partial.write_text("half")
        raise failure
    assert content(out.parent) == {"out": False, "out/a": "1"}


def test_a_file_that_appears_during_an_export_is_kept(rows, out):
    with (
        pytest.raises(SigSiftError, match="exists already"),
        placing_file(rows.stored, out, False) as partial,
    ):
        partial.write_text("export")
        out.write_text("mine")
    assert content(out.parent) == {"out": "mine"}


def test_a_file_format_does_not_replace_a_folder(rows, out):
    out.mkdir()
    with pytest.raises(SigSiftError, match="not a file"):
        rows.export(out, "csv", overwrite=True)


@given(
    st.lists(
        st.text(min_size=1, max_size=200) | st.sampled_from(["..", "../x", "CON", "a", "A", "-rf", "é" * 200])
    )
)
def test_names_are_distinct_single_and_plain(texts):
    names = distinct_names(texts)
    assert len({name.casefold() for name in names}) == len(texts)
    for name in names:
        assert Path(name).name == name and name[0] not in ".-=" and len(name.encode()) < 200


def test_a_job_packs_a_folder_for_download_and_keeps_only_the_latest(folds):
    store = Store(folds.stored.root)

    def done(format, name):
        id = submit_export(store, folds.selection(labels="=1+1"), format, Path(name), download=True)
        perform(store, store.jobs.claim("long"))
        return store.jobs.get(id)

    first = done("imagefolder", "pictures")
    with zipfile.ZipFile(download_of(folds.stored, first)) as packed:
        assert sum(name.startswith("pictures/") and name.endswith(".png") for name in packed.namelist()) == 4
    assert download_of(folds.stored, done("csv", "labels.csv")).name == "labels.csv"
    assert download_of(folds.stored, first) is None
