"""The real app, killed at 12 seeded moments. Only the server is killed: its workers must go by themselves."""

import contextlib
import http.client
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from pandas.testing import assert_frame_equal

from sigsift import Workspace
from sigsift.jobs.export import submit_export
from sigsift.jobs.submitting import submit_run
from tests.browser.driving import App
from tests.faults.apps import Trap, act, names_given, naming
from tests.faults.children import PATIENCE_S
from tests.faults.scenes import NAME, content, gone, leftovers, until


@pytest.fixture
def app(scene, tmp_path):
    app = App(scene.copy(tmp_path))
    yield app
    if app.process.poll() is None:
        app.stop()


def kill_server(app):
    server = psutil.Process(app.process.pid)
    workers = server.children(recursive=True)
    server.kill()
    app.process.wait()
    until(lambda: all(map(gone, workers)))


class Labeller:
    """Like a browser, it sends each action until it is acknowledged."""

    def __init__(self, number):
        self.number, self.acknowledged = number, []

    @property
    def next(self):
        return f"{self.number}-{len(self.acknowledged)}"

    def send(self, app, dataset):
        status, reply = act(app, dataset, naming(self.next, self.number))
        assert status == 200 and "error" not in reply
        self.acknowledged.append(self.next)

    def work(self, app, dataset, replies):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                self.send(app, dataset)
                replies.release()


def test_no_acknowledged_label_is_lost_or_saved_twice_when_the_server_is_killed(app, scene, tmp_path):
    team = [Labeller(number) for number in range(4)]
    for moment in np.random.default_rng(0).integers(1, 30, 8):
        dataset, replies = Workspace(tmp_path / "workspace")[NAME], threading.Semaphore(0)
        app.start()
        with ThreadPoolExecutor(len(team)) as pool:
            working = [pool.submit(each.work, app, dataset, replies) for each in team]
            busy = all(replies.acquire(timeout=PATIENCE_S) for _ in range(moment))
            busy = busy and not any(each.done() for each in working)
            kill_server(app)
        assert [each.result() for each in working] and busy
        dataset = Workspace(tmp_path / "workspace")[NAME]
        saved = names_given(dataset)[2:]
        acknowledged = set(itertools.chain(*(each.acknowledged for each in team)))
        assert len(saved) == len(set(saved))
        assert acknowledged <= set(saved) <= acknowledged | {each.next for each in team}
        assert dataset.stored.db.value("PRAGMA integrity_check") == "ok"
        labels = dataset.frame()["label"]
        assert all(labels[e.number] in (e.acknowledged[-1], e.next) for e in team if e.acknowledged)


def test_jobs_outlive_the_server_and_the_worker_and_no_process_is_left(app, scene, tmp_path, monkeypatch):
    expected = Workspace(scene.copy(tmp_path / "undisturbed")).run(NAME, scene.new)
    expected.export(tmp_path / "expected", "imagefolder")
    trap, rng = Trap(tmp_path).install(monkeypatch), np.random.default_rng(0)
    store, out = Workspace(tmp_path / "workspace").store, tmp_path / "workspace" / "out"

    def kill_during(phase, writes):
        trap.set(phase, int(rng.integers(*writes)))
        app.start()
        trap.caught()
        kill_server(app)
        return scene.check_intact(store.root)

    run = submit_run(store, store.dataset(NAME), "Load", [scene.new])
    assert 8 < kill_during("loading", (25, 40)).stored.count() < 20
    assert kill_during("analysis", (2, 10)).stored.count() == 20
    dataset = kill_during("analysis", (10, 20))
    finished = {path: path.stat().st_mtime_ns for path in dataset.stored.cache.glob("[!.]*/*")}
    assert store.jobs.get(run).active

    trap.set("export", int(rng.integers(5, 12)))
    app.start()
    until(lambda: not store.jobs.get(run).active)
    export = submit_export(store, dataset.selection(), "imagefolder", out)
    trap.caught()
    kill_server(app)
    assert content(out) is None

    trap.set("export", 5)
    app.start()
    trap.caught().kill()
    until(lambda: not store.jobs.get(export).active)
    workers = psutil.Process(app.process.pid).children(recursive=True)
    app.process.terminate()
    until(lambda: app.process.poll() is not None and all(map(gone, workers)))

    assert workers
    assert [(job.state, job.crashes) for job in map(store.jobs.get, (run, export))] == [
        ("done", 0),
        ("done", 1),
    ]
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert_frame_equal(dataset.frame(), expected.frame())
    assert content(out) == content(tmp_path / "expected")
    assert leftovers(store.root, dataset) == []
