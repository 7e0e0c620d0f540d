import importlib
import subprocess
import sys

import pytest

from sigsift.clusters import CLUSTERERS
from sigsift.exports.formats import WRITERS
from sigsift.features import FEATURES
from sigsift.identify.learners import LEARNERS
from sigsift.maps import MAPS
from sigsift.readers import READERS
from tests.benchmarks.processes import measure
from tests.benchmarks.rows import Result, Row
from tests.benchmarks.suite.harness import Case, main

TABLES = {
    "readers": READERS,
    "features": FEATURES,
    "maps": MAPS,
    "clusterers": CLUSTERERS,
    "identifying": LEARNERS,
    "exports": WRITERS,
}


@pytest.mark.parametrize("part", TABLES)
def test_every_entry_of_a_table_has_a_case(part):
    cases = importlib.import_module(f"tests.benchmarks.suite.{part}").CASES
    assert not set(TABLES[part].names) - set(cases), f"Add a case to tests/benchmarks/suite/{part}.py."


def test_a_row_works_out_growth_and_speed_up():
    row = Row("a|b", "10 rows", Result(2, 30, "good"), "other", Result(0.5), tenth_seconds=0.25)
    assert row.cells()[2:] == ("2.0 s, 30 MB, good", "8.00x", "other", "500 ms", "0.25x")


def test_failures_are_shown_and_the_rest_still_runs(capsys):
    def size(order):
        return order.count

    rivals = {"absent": lambda _: importlib.import_module("no_such_rival"), "broken": lambda _: 1 / 0}
    cases = {
        "first": Case(100, "rows", size, lambda _: [][0]),
        "second": Case(100, "rows", size, lambda count: count, lambda _, count: f"saw {count}", rivals),
    }
    with pytest.raises(SystemExit, match="1"):
        main("Trial", cases, ["--scale=2"])
    first, absent, broken = capsys.readouterr().out.splitlines()[-3:]
    assert "FAILED: IndexError" in first
    assert "saw 200" in absent
    assert "no_such_rival is not installed" in absent
    assert "FAILED: ZeroDivisionError" in broken


def test_a_measured_process_may_fill_its_pipe_or_fail():
    assert len(measure([sys.executable, "-c", "print(end='x' * 10**6)"]).output) == 10**6
    with pytest.raises(subprocess.CalledProcessError):
        measure([sys.executable, "-c", "raise SystemExit(3)"])
