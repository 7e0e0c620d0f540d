import time

import psutil

from sigsift.jobs import TASKS
from sigsift.jobs.reports import progress_text
from sigsift.jobs.submitting import submit_run
from sigsift.jobs.supervisor import supervising
from sigsift.jobs.worker import perform
from sigsift.pipeline.pool import kill_tree
from tests.pictures import QUICK, write_pictures


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_every_task_exists():
    assert all(callable(TASKS[name]) for name in TASKS.names)


def test_a_failed_job_says_why(workspace, tmp_path):
    store = workspace.store
    id = submit_run(store, store.create("d"), "Load", [tmp_path / "nowhere"])
    perform(store, store.jobs.claim("long"))
    assert store.jobs.get(id).state == "failed"
    assert "no such file" in progress_text(store.jobs.get(id))


def test_queued_and_running_jobs_can_be_cancelled(workspace, pictures):
    store = workspace.store
    ids = [submit_run(store, pictures.stored, "Again", clusters="gmm") for _ in range(2)]
    running = store.jobs.claim("long")
    for id in ids:
        store.jobs.cancel(id)
    perform(store, running)
    assert [store.jobs.get(id).state for id in ids] == ["cancelled"] * 2
    assert len(pictures.stored.runs()) == 1


def test_a_killed_worker_is_replaced_and_its_job_finishes(workspace, tmp_path):
    store = workspace.store
    id = submit_run(store, store.create("d"), "Load", [write_pictures(tmp_path / "p")], **QUICK)
    with supervising(store):
        until(lambda: store.jobs.get(id).pid)
        kill_tree(store.jobs.get(id).pid)
        until(lambda: not store.jobs.get(id).active)
    job = store.jobs.get(id)
    assert (job.state, job.crashes, len(workspace["d"].frame())) == ("done", 1, 24)
    assert not psutil.pid_exists(job.pid)
