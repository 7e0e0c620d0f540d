import os
from concurrent.futures import Future

import psutil
import pytest

from sigsift.errors import Cancelled, SigSiftError
from sigsift.pipeline import pool
from sigsift.progress import Progress
from tests.dask_cluster import endless, until


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(pool, "_cores", lambda: 2)


def spread(work, tasks, progress=None):
    return pool.spread(work, tasks, [1] * len(tasks), "", progress or Progress())


def test_results_come_in_order_from_other_processes_with_one_thread_each():
    found = list(spread(lambda n, _: (n, os.getpid(), os.environ["OPENBLAS_NUM_THREADS"]), range(30)))
    numbers, processes, threads = zip(*found, strict=True)
    assert numbers == tuple(range(30)) and os.getpid() not in processes and set(threads) == {"1"}


def test_a_slow_reader_of_results_holds_the_tasks_back():
    class Instant:
        given = 0

        def workers(self):
            return 2

        def submit(self, work, task):
            self.given += 1
            (future := Future()).set_result(task)
            return future

    instant = Instant()
    results = pool.in_order(instant, None, range(100), [1] * 100, "", Progress())
    assert max(instant.given - number for number in results) == 16


def test_the_caller_imports_while_it_waits(tmp_path, monkeypatch):
    (tmp_path / "needed_next.py").write_text("import pathlib\npathlib.Path(__file__ + '.imported').touch()")
    monkeypatch.syspath_prepend(tmp_path)
    awaited = [tmp_path, tmp_path / "needed_next.py.imported"]
    results = pool.spread(
        lambda path, _: until(path.exists), awaited, [1, 1], "", Progress(), ["needed_next"]
    )
    assert list(results) == [True, True]


def test_cancelling_does_not_wait_for_a_long_task(tmp_path):
    class Cancelling(Progress):
        def step(self, stage, done=0, total=0):
            if list(tmp_path.iterdir()):
                raise Cancelled

    with pytest.raises(Cancelled):
        list(spread(endless, [tmp_path / "a", tmp_path / "b"], Cancelling()))
    assert not list(tmp_path.glob("*/stopped"))


def test_a_killed_process_is_explained_and_the_next_run_works():
    with pytest.raises(SigSiftError, match="lack of memory"):
        list(spread(lambda *_: psutil.Process().kill(), [1, 2]))
    assert list(spread(lambda n, _: -n, [1, 2])) == [-1, -2]
