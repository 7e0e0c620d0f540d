import gzip
import io
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image

from sigsift import SigSiftError, Workspace
from sigsift.pipeline import loading
from sigsift.pipeline.metadata import truth
from sigsift.pipeline.survey import digest_of
from sigsift.pipeline.uploads import keep_uploads
from sigsift.readers import limits
from tests.iq_files import write_sigmf
from tests.pictures import QUICK, labels_by_file, write_pictures


def problems(dataset):
    sources = dataset.stored.items.sources.values()
    return {source.name: source.problem for source in sources if source.state in ("skipped", "duplicate")}


def test_a_folder_a_pattern_and_a_zip_give_the_same_items(workspace, tmp_path):
    folder = write_pictures(tmp_path / "p", 3)
    archive = shutil.make_archive(tmp_path / "all", "zip", folder)
    ids = [
        sorted(workspace.run(f"d{at}", path, **QUICK).frame()["item"])
        for at, path in enumerate((folder, folder / "**" / "*.png", archive))
    ]
    assert len(ids[0]) == 6
    assert ids[0] == ids[1] == ids[2]


def test_bad_files_are_listed_with_their_cause_and_stray_ones_passed_over(workspace, tmp_path):
    folder = write_pictures(tmp_path / "p", 3)
    good = (folder / "blob" / "blob-0-000.png").read_bytes()
    files = {
        "empty.png": b"",
        "short.png": good[:200],
        "other.png": bytes(range(256)) * 4,
        "copy.png": good,
        "table.csv": b"a,b\n1,2\n3,4\n",
        "README.md": b"Notes on the data",
        ".DS_Store": b"\0\0\0\1Bud1",
    }
    for name, content in files.items():
        (folder / "zz").mkdir(exist_ok=True)
        (folder / "zz" / name).write_bytes(content)
    dataset = workspace.run("d", folder, **QUICK)
    assert len(dataset.frame()) == 6
    found = problems(dataset)
    causes = {
        "empty.png": "empty",
        "short.png": "cut short",
        "other.png": "format",
        "copy.png": "identical to blob/blob-0-000.png",
        "table.csv": "dataset of its own",
    }
    assert set(found) == {f"zz/{name}" for name in causes}
    assert all(cause in found[f"zz/{name}"] for name, cause in causes.items())
    assert len(workspace.run("tables", folder / "zz" / "*.csv", kind="table").frame()) == 2


def test_a_file_is_known_by_its_content_whatever_its_name(workspace, tmp_path):
    folder = write_pictures(tmp_path / "p", 2)
    first, second = sorted(folder.glob("blob/*"))
    first.with_name("A.FITS.GZ").write_bytes(gzip.compress(first.read_bytes()))
    first.unlink()
    second.rename(second.with_name("no suffix"))
    dataset = workspace.run("d", folder, **QUICK)
    assert (len(dataset.frame()), problems(dataset)) == (4, {})


def test_added_files_are_the_only_ones_read_and_labels_stay(workspace, pictures, tmp_path, monkeypatch):
    pictures.name_cluster(0, "kept")
    before, read, read_batch = labels_by_file(pictures), [], loading.read_batch
    monkeypatch.setattr(
        loading, "read_batch", lambda task, p: read.extend(task.sources) or read_batch(task, p)
    )
    workspace.run("pictures", write_pictures(tmp_path / "pictures", 1, seed=1))
    assert sorted(source.name for source in read) == ["blob/blob-1-000.png", "stripes/stripes-1-000.png"]
    assert len(pictures.frame()) == 26
    assert labels_by_file(pictures) == before


def test_moved_files_and_a_moved_workspace_keep_their_labels(workspace, pictures, tmp_path):
    pictures.label("blob-0-003.png", "mine")
    moved = shutil.move(tmp_path / "pictures", tmp_path / "elsewhere")
    shutil.copytree(workspace.store.root, tmp_path / "copy")
    frame = Workspace(tmp_path / "copy").run("pictures", moved).frame()
    assert frame["item"].tolist() == pictures.frame()["item"].tolist()
    assert frame.dropna(subset="label")["path"].tolist() == [str(moved / "blob" / "blob-0-003.png")]


def test_labels_pass_to_the_new_windows_when_a_recording_is_cut_anew(workspace, tmp_path):
    noise = np.random.default_rng(0).normal(size=(8192, 2)).astype(np.float32)
    path = write_sigmf(tmp_path, noise.tobytes(), sample_rate=1024)
    dataset = workspace.run("d", path, map="pca", settings={"cut_into": "windows", "window_s": 2})
    dataset.label(dataset.frame().set_index("index")["item"][2048], "second")
    frame = workspace.run("d", settings={"window_s": 1}).frame()
    assert len(frame) == 8
    assert frame.dropna(subset="label")["index"].tolist() == [2048, 3072]


def test_a_missing_setting_is_asked_for_by_name(workspace, tmp_path):
    (tmp_path / "capture.bin").write_bytes(np.random.default_rng(0).bytes(20_000))
    with pytest.raises(SigSiftError, match=r"capture\.bin.*datatype"):
        workspace.run("d", tmp_path / "capture.bin", kind="iq")
    assert workspace.names == []
    assert len(workspace.run("d", tmp_path / "capture.bin", kind="iq", settings={"datatype": "cu8"}).frame())


@pytest.mark.parametrize("packer", ["zip", "tar"])
def test_an_archive_never_writes_outside_its_folder(workspace, tmp_path, packer):
    picture = next(write_pictures(tmp_path / "p", 1).glob("blob/*")).read_bytes()
    names = ["good.png", "../../../../up.png", str(tmp_path / "absolute.png"), r"..\..\..\..\back.png"]
    if packer == "zip":
        with zipfile.ZipFile(tmp_path / "a", "w") as packed:
            for name in names:
                packed.writestr(name, picture)
    else:
        with tarfile.open(tmp_path / "a", "w") as packed:
            for name in names:
                (member := tarfile.TarInfo(name)).size = len(picture)
                packed.addfile(member, io.BytesIO(picture))
    dataset = workspace.run("d", tmp_path / "a", **QUICK)
    assert dataset.frame()["file"].tolist() == ["a/good.png"]
    assert ["outside" in problem for problem in problems(dataset).values()] == [True] * 3
    assert not [path for path in tmp_path.rglob("*.png") if path.stem.endswith(("up", "absolute", "back"))]


def test_an_archive_that_expands_past_the_limit_is_refused_unopened(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("zeros.cu8", bytes(10_000))
    with pytest.raises(SigSiftError, match=r"a\.zip.*Unpack it yourself"):
        workspace.run("d", tmp_path / "a.zip")
    assert not list(workspace.store.root.rglob("zeros.cu8"))


@pytest.mark.parametrize("classes", ["labels", "truth", None])
def test_class_folders_become_labels_or_truth_only_when_asked(workspace, tmp_path, classes):
    settings = {"classes": classes} if classes else {}
    dataset = workspace.run("d", write_pictures(tmp_path / "p", 2), settings=settings, **QUICK)
    expected = ["blob", "blob", "stripes", "stripes"]
    assert dataset.frame()["label"].dropna().tolist() == expected * (classes == "labels")
    assert truth(dataset.stored).dropna().tolist() == expected * (classes == "truth")
    assert "truth" not in dataset.frame()


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_a_few_constant_or_unequal_items_work(workspace, tmp_path, count):
    for at in range(count):
        Image.new("L", (1 + 9 * at, 30), 40 * at).save(tmp_path / f"{at}.png")
    frame = workspace.run("d", tmp_path / "*.png", features="texture").frame()
    assert len(frame) == count
    assert np.isfinite(frame[["x", "y"]].to_numpy()).all()


def test_many_files_are_read_in_other_processes_in_order(workspace, tmp_path):
    frame = workspace.run("d", write_pictures(tmp_path / "p", 30), **QUICK).frame()
    assert len(frame) == 60
    assert frame["file"].is_monotonic_increasing


def test_uploads_stay_in_their_folder_and_clashing_names_are_refused(tmp_path):
    folder = keep_uploads(tmp_path, [("../../a.csv", b"1"), (r"C:\b.csv", b"2")])
    assert sorted(tmp_path.rglob("*.csv")) == [folder / "a.csv", folder / "b.csv"]
    assert keep_uploads(tmp_path, [("b.csv", b"2"), ("a.csv", b"1")]) == folder
    with pytest.raises(SigSiftError, match="Two different uploads"):
        keep_uploads(tmp_path, [("a.csv", b"1"), ("a.csv", b"2")])


def test_tables_join_whatever_the_case_of_their_columns_and_another_sort_is_left_out(workspace, tmp_path):
    for name, text in {"a": "Freq,Width\n1.5,7\n", "b": "WIDTH;freq\n1.5;7\n", "c": "x,y\n1.5,7\n"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    dataset = workspace.run("d", tmp_path / "*.csv")
    assert dataset.frame()[["Freq", "Width"]].to_numpy().tolist() == [[1.5, 7], [7, 1.5]]
    assert "are not those of a.csv" in problems(dataset)["c.csv"]


def test_item_ids_never_change_and_take_in_every_byte_of_a_long_file(workspace, tmp_path):
    (tmp_path / "t.csv").write_bytes(b"a,b\n1,2\n")
    assert workspace.run("d", tmp_path / "t.csv").frame()["item"].tolist() == ["idc3460a3054aa99c-0"]
    digests = set()
    for place in (0, (64 << 20) - 1, 64 << 20):
        with (tmp_path / "long").open("wb") as file:
            file.truncate((64 << 20) + 1)
            file.seek(place)
            file.write(b"1")
        digests.add(digest_of(tmp_path / "long"))
    assert len(digests) == 3
