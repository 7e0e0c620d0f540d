"""No room, no permission, no memory, damaged caches and rival runs, through the command line."""

import os
import re
import subprocess

import numpy as np
import psutil
import pytest
from pandas.testing import assert_frame_equal

from sigsift import SigSiftError, Workspace
from sigsift.errors import explain
from sigsift.jobs.reports import progress_text
from sigsift.jobs.submitting import submit_run
from sigsift.pipeline import running
from sigsift.pipeline.recipe import Request
from sigsift.progress import Progress
from sigsift.store.files import save_arrays
from tests.faults.children import Child, command, story_of, worker
from tests.faults.scenes import NAME, content, files_in, leftovers
from tests.faults.shortages import bound_by_permissions, read_only


@pytest.fixture(scope="module")
def expected(scene, tmp_path_factory):
    return Workspace(scene.copy(tmp_path_factory.mktemp("undisturbed"))).run(NAME, scene.new).frame()


def when_full(disk, spare, moment, *words):
    """What a command says if the disk fills at that moment."""
    with Child(disk.folder, command, disk.folder / "workspace", *words, halt_at=moment) as child:
        child.story()
        disk.fill(spare, process := psutil.Process(child.process.pid))
        child.carry_on()
        said = child.story().error
        disk.empty(process)
    assert re.search(r"cannot be (written|used).*(room|space)", said), said
    assert "damaged" not in said and "Traceback" not in said
    return said


@pytest.mark.parametrize(
    ("moment", "spare"),
    [(("loading", 1), 0), (("loading", 3), 8192), (("loading", 15), 0), (("loading", 30), 4096),
     (("analysis", 5), 0), (("analysis", 14), 0), (("analysis", 26), 0)],
)  # fmt: skip
def test_a_run_on_a_full_disk_says_so_and_finishes_once_there_is_room(scene, disk, expected, moment, spare):
    root = scene.copy(disk.folder)
    when_full(disk, spare, moment, "run", NAME, scene.new)
    dataset = scene.check_intact(root)
    assert {source.state for source in dataset.stored.items.sources.values()} == {"read"}
    assert leftovers(root, dataset) == []
    assert_frame_equal(Workspace(root).run(NAME, scene.new).frame(), expected)


@pytest.mark.parametrize(("name", "format"), [("out.csv", "csv"), ("out.npz", "npz"), ("out", "imagefolder")])
def test_an_export_to_a_full_disk_says_so_and_keeps_the_earlier_one(scene, disk, name, format):
    dataset, out = Workspace(scene.copy(disk.folder))[NAME], disk.folder / name
    dataset.export(out, format, labels="first")
    before = content(out)
    assert name in when_full(disk, 0, ("export", 0), "export", NAME, out, "--format", format, "--overwrite")
    assert content(out) == before
    assert leftovers(disk.folder, dataset) == []


def save_a_little_too_much(disk):
    disk.fill(4096, psutil.Process())
    try:
        save_arrays(disk.folder / "arrays", {"values": np.ones(4500, np.uint8)})
    except SigSiftError as error:
        return str(error)


def test_an_array_whose_last_bytes_find_no_room_is_not_kept(disk):
    assert "cannot be written" in story_of(disk.folder, save_a_little_too_much, disk).error
    assert not (disk.folder / "arrays").exists()


def test_labels_that_find_no_room_are_refused_whole(scene, disk, tmp_path):
    root = scene.copy(disk.folder)
    (tmp_path / "new.csv").write_text("file,label\n" + "".join(f"{file},other\n" for file in scene.labels))
    when_full(disk, 0, ("labelling", 0), "label", NAME, tmp_path / "new.csv")
    scene.check_intact(root)


def test_read_only_folders_are_named_and_nothing_changes(scene, tmp_path):
    root, locked = scene.copy(tmp_path), tmp_path / "locked"
    locked.mkdir()

    def refusal(folder, *words):
        with read_only(folder):
            ended = subprocess.run(
                [*bound_by_permissions(), *words, "-w", root], capture_output=True, text=True
            )
        assert ended.returncode == 1 and "Traceback" not in ended.stderr
        assert str(folder) in ended.stderr
        return ended.stderr

    assert "Permission denied" in refusal(locked, "export", NAME, locked / "labels.csv")
    assert "read-only folder" in refusal(root, "run", NAME, scene.new)
    assert (len(scene.check_intact(root).frame()), files_in(locked)) == (8, [])


def ask_too_much(spy):
    np.ones(1 << 60, np.uint8)


def test_a_run_out_of_memory_says_so_and_can_be_tried_again(scene, tmp_path, expected):
    store = Workspace(root := scene.copy(tmp_path)).store
    starved = {"halt_at": ("analysis", 6), "on_halt": ask_too_much}
    assert "not enough memory" in story_of(root, command, root, "run", NAME, scene.new, **starved).error
    id = submit_run(store, store.dataset(NAME), "Load", [scene.new])
    story_of(root, worker, root, **starved)
    assert "not enough memory" in progress_text(store.jobs.get(id))
    store.jobs.again(store.jobs.get(id))
    story_of(root, worker, root)
    assert_frame_equal(scene.check_intact(root).frame(), expected)


def test_torch_running_out_of_memory_is_told_as_such():
    import torch

    with pytest.raises(RuntimeError) as caught:
        torch.empty(1 << 60, dtype=torch.uint8)
    assert "not enough memory" in explain(caught.value)


def test_a_job_fails_only_when_two_workers_are_killed_at_one_stage(scene, tmp_path):
    store = Workspace(root := scene.copy(tmp_path)).store
    id = submit_run(store, store.dataset(NAME), "Load", [scene.new])
    states = []
    for moment in (("loading", 5), ("analysis", 6), ("analysis", 3)):
        story_of(root, worker, root, halt_at=moment)
        store.jobs.worker_died(store.jobs.get(id))
        states.append(store.jobs.get(id).state)
    assert states == ["running", "running", "failed"]
    assert "“Computing features”, most likely for lack of memory" in progress_text(store.jobs.get(id))
    scene.check_intact(root)


@pytest.mark.parametrize("share", [0, 0.9])
def test_damaged_caches_are_named_and_then_computed_again(scene, tmp_path, share):
    root = scene.copy(tmp_path)
    before, folder = Workspace(root)[NAME].frame(), Workspace(root)[NAME].stored.folder
    for path in (*folder.glob("stages/*/*.npy"), *folder.glob("items/*/features-*.npy")):
        os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(SigSiftError, match="Analyse the dataset again"):
        Workspace(root)[NAME].frame()
    assert_frame_equal(Workspace(root).run(NAME).frame(), before)


@pytest.mark.parametrize("first_is_killed", [False, True])
def test_two_runs_of_one_dataset_take_turns(scene, tmp_path, expected, first_is_killed):
    dataset = Workspace(root := scene.copy(tmp_path))[NAME]
    with Child(root, command, root, "run", NAME, scene.new, halt_at=("loading", 30)) as first:
        first.story()
        waits = []

        class Second(Progress):
            def step(self, stage, done=0, total=0):
                if stage.startswith("Waiting") and not waits:
                    waits.append(dataset.stored.count())
                    psutil.Process(first.process.pid).kill() if first_is_killed else first.carry_on()

        outcome = running.run(dataset.stored, [scene.new], None, Request(), Second())
        assert first_is_killed or not first.story().error
    assert 8 < waits[0] < 20
    assert len(outcome.loaded.read) == (20 - waits[0] if first_is_killed else 0)
    assert_frame_equal(dataset.frame(), expected)
    assert leftovers(root, dataset) == []


def test_an_answer_that_is_given_again_reaches_only_the_files_that_asked(workspace, tmp_path):
    for seed, name in enumerate(["asks.cf32", "knows_1000000sps.cf32"]):
        np.random.default_rng(seed).normal(size=20_000).astype("f4").tofile(tmp_path / name)
    workspace.run("iq", tmp_path / "knows_1000000sps.cf32", map="pca")
    (tmp_path / "asks.cf32").rename(tmp_path / "asks.bin")
    with pytest.raises(SigSiftError, match="datatype"):
        workspace.run("iq", tmp_path / "asks.bin")
    for _ in range(2):
        sources = workspace.run("iq", settings={"datatype": "cu8"}).stored.items.sources.values()
        assert [source.details["read"] for source in sources] == [{}, {"datatype": "cu8"}]
