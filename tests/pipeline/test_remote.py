import socket
import socketserver
import sys
import threading
from contextvars import copy_context

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from sigsift import SigSiftError, Workspace
from sigsift.cli import main
from sigsift.errors import Cancelled
from sigsift.pipeline import remote
from sigsift.pipeline.pool import spread
from sigsift.pipeline.remote import on_cluster
from sigsift.progress import RUNNER, Progress, in_turn
from tests.dask_cluster import HOST, Cluster, doom, endless, hide, until
from tests.features.test_picture_features import saved_model
from tests.model_files import write_rows
from tests.pictures import QUICK, write_pictures

pytest.importorskip("distributed")
KMEANS = {"clusters": "kmeans", "settings": {"clusters.k": 2}}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(remote, "_ANSWER_S", 300)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(started):
    started.staff(2, threads=2)
    return started


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Three batches, and a damaged file."""
    folder = write_pictures(tmp_path_factory.mktemp("pictures"), 50)
    (folder / "blob" / "cut.png").write_bytes((folder / "blob" / "blob-0-000.png").read_bytes()[:200])
    return folder


@pytest.fixture
def local(tmp_path):
    return Workspace(tmp_path / "local")


def tasks_done(cluster):
    return sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def assert_same(ours, theirs, tolerance=0):
    items, others = ours.stored.items, theirs.stored.items
    np.testing.assert_array_equal(items.spans, others.spans)
    pd.testing.assert_frame_equal(items.facts, others.facts)
    numbers = np.arange(len(items.spans))
    np.testing.assert_array_equal(items.gather("pictures", numbers), others.gather("pictures", numbers))
    np.testing.assert_allclose(ours.stored.run().vectors, theirs.stored.run().vectors, atol=tolerance, rtol=0)
    columns = ["item", "file", "cluster", "predicted", "unknown"]
    pd.testing.assert_frame_equal(ours.frame()[columns], theirs.frame()[columns])


def test_reading_gives_the_local_results(cluster, files, workspace, local):
    before = tasks_done(cluster)
    ours = workspace.run("d", files, scheduler=cluster.address, **QUICK, **KMEANS)
    assert tasks_done(cluster) - before == 3
    assert_same(ours, local.run("d", files, **QUICK, **KMEANS))
    assert [s.name for s in ours.stored.items.sources.values() if s.state == "skipped"] == ["blob/cut.png"]


def test_a_networks_features_are_the_local_ones(cluster, files, workspace, local, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved_model(tmp_path / "network", "resnet")
    choices = {"features": "pretrained", "settings": {"model": "network", "pixels": 32, "clusters.k": 2}}
    for each in (workspace, local):
        each.run("d", files, **QUICK, **KMEANS)
    before = tasks_done(cluster)
    ours = workspace.run("d", scheduler=cluster.address, **choices)
    assert tasks_done(cluster) - before == 6
    assert_same(ours, local.run("d", **choices), tolerance=1e-3)
    assert not list(ours.stored.folder.rglob("*partial*"))


def test_tasks_that_run_twice_change_nothing(workspace, local, tmp_path):
    def twice(*arguments):
        return (second for _, second in zip(in_turn(*arguments), in_turn(*arguments), strict=True))

    def analysed(workspace):
        workspace.run("d", folder, **QUICK)
        return workspace.run("d", features="pretrained", settings={"model": network, "pixels": 32})

    folder, network = write_pictures(tmp_path / "pictures"), saved_model(tmp_path / "network", "resnet")
    (context := copy_context()).run(RUNNER.set, twice)
    ours = context.run(analysed, workspace)
    assert_same(ours, analysed(local))
    (batch,) = (ours.stored.folder / "items").iterdir()
    assert not list(batch.glob(".*"))


def test_applying_from_the_command_line_gives_the_local_verdicts(cluster, workspace, local, tmp_path):
    write_rows(tmp_path / "old.csv", {"a": (0, 0), "b": (5, 0)})
    write_rows(tmp_path / "new.csv", {"a": (0, 0), "b": (5, 0), "c": (0, 9)}, 400, labelled=False)
    local.run("old", tmp_path / "old.csv", map="pca", **KMEANS)
    local.train("old", model := tmp_path / "model")
    for each in (workspace, local):
        each.run("new", tmp_path / "new.csv", map="pca", **KMEANS)
    before = tasks_done(cluster)
    line = ["apply", str(model), "new", "-w", str(workspace.store.root), "--scheduler", cluster.address]
    assert f"{local.apply(model, 'new').unknown} unknown" in CliRunner().invoke(main, line).stdout
    assert tasks_done(cluster) - before == 2
    pd.testing.assert_frame_equal(workspace["new"].frame(), local["new"].frame())


def test_cancelling_stops_tasks_that_have_begun(cluster, tmp_path):
    class Cancelling(Progress):
        def step(self, stage, done=0, total=0):
            if list(tmp_path.iterdir()):
                raise Cancelled

    with pytest.raises(Cancelled), on_cluster(cluster.address):
        list(spread(endless, [tmp_path / str(at) for at in range(50)], [1] * 50, "", Cancelling()))
    until(lambda: not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    until(lambda: not any(cluster.client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()))
    until(lambda: all((task / "stopped").exists() for task in tmp_path.iterdir()))
    assert len(list(tmp_path.iterdir())) < 50


def test_files_that_workers_cannot_see_are_not_blamed(cluster, workspace, tmp_path):
    folder = write_pictures(tmp_path / "unshared", 2)
    cluster.client.run(hide, folder)
    with pytest.raises(SigSiftError, match=r"worker tcp://.* cannot see .*blob-0-000.png"):
        workspace.run("d", folder, scheduler=cluster.address, **QUICK)


def test_a_worker_is_not_taken_for_a_scheduler(cluster):
    with pytest.raises(SigSiftError, match="it is a worker"), on_cluster(min(cluster.client.nthreads())):
        pass


def test_a_worker_killed_while_it_writes_loses_nothing(cluster, files, workspace, local, tmp_path):
    cluster.client.run(doom, tmp_path / "died")
    ours = workspace.run("d", files, scheduler=cluster.address, **QUICK, **KMEANS)
    assert (tmp_path / "died").exists() and len(cluster.client.nthreads()) == 1
    assert_same(ours, local.run("d", files, **QUICK, **KMEANS))
    assert len(list((ours.stored.folder / "items").iterdir())) == 3


def test_no_workers_another_version_and_a_lost_scheduler_are_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "_FIRST_WORKER_S", 0)
    (older := tmp_path / "older" / "sigsift-0.0.1.dist-info").mkdir(parents=True)
    (older / "METADATA").write_text("Name: sigsift\nVersion: 0.0.1\n")
    with Cluster(tmp_path) as cluster:
        with pytest.raises(SigSiftError, match="has no workers"), on_cluster(cluster.address):
            pass
        cluster.staff(1)
        with on_cluster(cluster.address):
            cluster.staff(2, first=[older.parent])
            with pytest.raises(SigSiftError, match=r"has SigSift 0\.0\.1"), on_cluster(cluster.address):
                pass
            cluster.scheduler.kill()
            until(lambda: cluster.client.status != "running")
            with pytest.raises(SigSiftError, match="has gone"):
                list(spread(endless, [tmp_path / "task"], [1], "", Progress()))


@pytest.mark.parametrize(
    ("address", "words"),
    [("tcp://{}", "No Dask scheduler answers"), ("pigeon://{}", "cannot be used"), (" ", "is empty")],
)
def test_a_bad_address_is_explained(address, words, monkeypatch):
    monkeypatch.setattr(remote, "_ANSWER_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        with (
            pytest.raises(SigSiftError, match=words),
            on_cluster(address.format("{}:{}".format(*deaf.getsockname()))),
        ):
            pass


@pytest.mark.parametrize("greeting", [b"", b"HTTP/1.1 400 Bad Request"])
def test_another_sort_of_server_is_not_waited_for(greeting, monkeypatch):
    monkeypatch.setattr(remote, "_ANSWER_S", 0.5)

    finished = threading.Event()

    class Refusing(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(greeting)
            finished.wait()

    with socketserver.TCPServer((HOST, 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with (
                pytest.raises(SigSiftError, match="No Dask"),
                on_cluster("{}:{}".format(*server.server_address)),
            ):
                pass
        finally:
            finished.set()
            server.shutdown()


def test_without_dask_the_install_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SigSiftError, match=r"sigsift\[cluster\]"), on_cluster("unused"):
        pass
