"""The command line and the worker, killed at 88 seeded moments. Every other kill is a power cut too.

A rehearsal counts the writes of each phase, and the moments are drawn from all along them.
"""

import os
from collections import Counter
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest
from pandas.testing import assert_frame_equal

from sigsift import Workspace
from sigsift.exports.placing import UNFINISHED
from sigsift.jobs.export import submit_export
from sigsift.jobs.submitting import submit_run
from tests.faults.children import Child, command, story_of, worker
from tests.faults.scenes import NAME, content, cut_power, gone, leftovers, on_disk, until
from tests.pictures import labels_by_file


def kills(folder, prepare, counts, seed):
    """Yields the folder of an undisturbed rehearsal, then each folder where a process was just killed.

    `prepare(folder)` sets the stage and returns the work. With each folder comes that work.
    """
    rng = np.random.default_rng(seed)
    work = prepare(folder / "rehearsal")
    rehearsal = story_of(folder, *work)
    assert not rehearsal.error
    yield folder / "rehearsal", work
    writes, landed = Counter(phase for phase, _ in rehearsal.writes), Counter()
    for phase, count in counts.items():
        for stretch in np.array_split(np.arange(writes[phase]), count):
            moment = phase, int(rng.choice(stretch))
            work = prepare(here := folder / f"{phase}-{moment[1]}")
            before = on_disk(here)
            story = story_of(here, *work, halt_at=moment)
            assert len(story.writes) <= len(rehearsal.writes)
            assert Counter(phase for phase, _ in story.writes)[phase] == moment[1] + 1
            landed[story.writes[-1][0]] += 1
            print("Killed before", story.writes[-1], "in", here)
            if landed.total() % 2:
                cut_power(here, before | story.flushed)
            yield here, work
    assert landed == counts


def resume(here, work):
    """As the supervisor or the user would."""
    jobs = Workspace(here / "workspace").store.jobs
    held = jobs.active()
    for job in held:
        jobs.worker_died(job)
    story = story_of(here, *work)
    assert [jobs.get(job.id).state for job in held] == ["done"] * len(held)
    return story


def finished_stages(dataset):
    return {path.name for path in dataset.stored.cache.iterdir() if not path.name.startswith(".")}


@pytest.mark.parametrize(
    ("victim", "counts"),
    [("command", {"loading": 12, "analysis": 12}), ("worker", {"loading": 10, "analysis": 9, "ending": 1})],
)
def test_a_killed_run_resumes_where_it_was_and_ends_as_it_would_have(scene, tmp_path, victim, counts):
    def prepare(here):
        root = scene.copy(here)
        if victim == "command":
            return command, root, "run", NAME, scene.new
        store = Workspace(root).store
        # Another preparation, so that the files loaded earlier are described again as well.
        submit_run(store, store.dataset(NAME), "Load", [scene.new], settings={"prepare.steps": "gamma"})
        return worker, root

    places = kills(tmp_path, prepare, counts, len(victim))
    expected = scene.check_intact(next(places)[0] / "workspace")
    everything = np.arange(expected.stored.count())
    assert len(expected.stored.items.batches) > 3
    for here, work in places:
        dataset = scene.check_intact(here / "workspace")
        loaded, finished = set(dataset.frame()["file"]), finished_stages(dataset)
        story = resume(here, work)
        assert not story.error
        assert sorted(story.files) == sorted(set(expected.frame()["file"]) - loaded)
        assert sorted(story.stages) == sorted(finished_stages(expected) - finished)
        assert_frame_equal(dataset.frame(), expected.frame(), check_exact=True)
        pictures = (each.stored.items.gather("pictures", everything) for each in (dataset, expected))
        assert np.array_equal(*pictures)
        assert len(dataset.stored.runs()) == 2
        assert leftovers(here, dataset) == []


@pytest.mark.parametrize(
    ("victim", "format", "earlier", "counts"),
    [
        ("command", "csv", True, {"export": 3}),
        ("command", "imagefolder", False, {"export": 7}),
        ("command", "imagefolder", True, {"export": 10}),
        ("worker", "parquet", False, {"export": 4, "ending": 1}),
        ("worker", "imagefolder", False, {"export": 6, "ending": 1}),
    ],
)
def test_a_killed_export_leaves_the_old_or_the_new_and_can_be_repeated(
    scene, tmp_path, victim, format, earlier, counts
):
    name = "out" if format == "imagefolder" else f"out.{format}"

    def prepare(here):
        workspace = Workspace(root := scene.copy(here))
        if earlier:
            workspace[NAME].export(here / name, format, labels="first")
        olds.append(content(here / name))
        if victim == "command":
            return command, root, "export", NAME, here / name, "--format", format, "--overwrite"
        submit_export(workspace.store, workspace[NAME].selection(), format, here / name)
        return worker, root

    olds = []
    places = kills(tmp_path, prepare, counts, len(name))
    new = content(next(places)[0] / name)
    assert new and new != olds[0]
    for here, work in places:
        dataset, left = scene.check_intact(here / "workspace"), content(here / name)
        if earlier and format == "imagefolder" and left.pop(Path(UNFINISHED), None) is not None:
            assert all(data in (new.get(path), olds[0].get(path)) for path, data in left.items())
        else:
            assert left in (olds[0], new)
        assert not resume(here, work).error
        assert content(here / name) == new
        assert leftovers(here, dataset) == []


def on_two_cores(*arguments):
    os.environ["LOKY_MAX_CPU_COUNT"] = "2"
    return command(*arguments)


def test_reading_processes_go_with_a_killed_command(scene, tmp_path):
    if joblib.cpu_count() < 2:
        pytest.skip("one core reads without other processes")
    root = scene.copy(tmp_path)
    with Child(root, on_two_cores, root, "run", NAME, scene.new, halt_at=("loading", 12)) as child:
        child.story()
        readers = psutil.Process(child.process.pid).children(recursive=True)
    assert len(readers) >= 2
    until(lambda: all(map(gone, readers)))
    dataset = Workspace(root).run(NAME, scene.new)
    assert (len(dataset.frame()), leftovers(root, dataset)) == (20, [])


def import_in_turn(root, tables):
    for table in tables:
        assert not command(root, "label", NAME, table)
        with (root.parent / "acknowledged").open("a") as said:
            said.write(f"{table.stem}\n")
            said.flush()
            os.fsync(said.fileno())


def test_labels_are_saved_whole_or_not_at_all_and_always_once_acknowledged(scene, tmp_path):
    names = [f"round {round}" for round in range(6)]
    tables = [tmp_path / f"{name}.csv" for name in names]
    for table in tables:
        table.write_text(
            "file,label,tags\n" + "".join(f"{f},{table.stem},{table.stem}\n" for f in scene.labels)
        )

    def prepare(here):
        root = scene.copy(here)
        (here / "acknowledged").touch()
        return import_in_turn, root, tables

    places = kills(tmp_path, prepare, {"labelling": 12}, 0)
    next(places)
    for here, _ in places:
        acknowledged = (here / "acknowledged").read_text().splitlines()
        dataset = Workspace(here / "workspace")[NAME]
        assert list(dataset.stored.ledger.labels.tags) == acknowledged
        latest = dict.fromkeys(scene.labels, acknowledged[-1]) if acknowledged else scene.labels
        assert labels_by_file(dataset) == latest
        assert dataset.import_labels(tables[-1]).changed == len(scene.labels)
