"""Times a table of cases on two sizes of input, each beside its rivals."""

import argparse
import ctypes
import gc
import os
import secrets
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pyarrow

from tests.benchmarks.processes import Measured, measure, watching_memory
from tests.benchmarks.rows import Result, Row, print_table

REPEATS, REPEAT_WITHIN_S = 3, 0.5


class Missing(Exception):
    """What a case needs is not on this machine."""


@dataclass(frozen=True)
class Order:
    """What an input is made from. Whatever joins `stack` is closed when the table ends."""

    folder: Path
    count: int
    rng: np.random.Generator
    stack: ExitStack

    def fresh(self, name="out"):
        """A path that nothing has used."""
        return Path(tempfile.mkdtemp(dir=self.folder.parent), name)


@dataclass(frozen=True)
class Case:
    count: int
    """The size of the large input. The small one is a tenth of it. With 0 there is one, of size `least`."""
    unit: str
    make: Callable
    """An `Order` to the input, untimed. Cases that agree in `make` and `count` share theirs."""
    ours: Callable
    """The input to an output. A `Measured` output is taken at its word for time and memory."""
    score: Callable = lambda given, output: ""
    rivals: Mapping[str, Callable] = field(default_factory=dict)
    command: Callable | None = None
    """The input to the arguments with which `sigsift` does the same."""
    least: int = 1
    """The smallest input that makes sense."""
    warm_up: bool = True
    """Whether an unmeasured call comes first, to leave out imports and compiling."""


def python(*arguments, **options):
    return measure([sys.executable, *map(str, arguments)], stderr=subprocess.PIPE, **options)


sigsift = partial(python, "-m", "sigsift")


def timed(work, clock=time.perf_counter):
    """The best time of a few calls, how far they raised resident memory, and the last one's output."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):  # glibc would serve the work from what it kept
        ctypes.CDLL(None).malloc_trim(0)
    times, process = [], psutil.Process()
    with redirect_stdout(sys.stderr), watching_memory(process) as held:
        while len(times) < REPEATS and sum(times) < REPEAT_WITHIN_S:
            output, began = None, clock()
            output = work()
            times.append(clock() - began)
            if isinstance(output, Measured) and clock is time.perf_counter:
                times[-1] = output.seconds
    return min(times), output.megabytes if isinstance(output, Measured) else max(held) - held[0], output


def processor_time():
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


@dataclass
class Bench:
    options: argparse.Namespace
    root: Path
    stack: ExitStack
    made: dict = field(default_factory=dict)
    failed: bool = False

    def given(self, case, count):
        if (key := (case.make, count)) not in self.made:
            folder = Path(tempfile.mkdtemp(dir=self.root), "input")
            folder.mkdir()
            rng = np.random.default_rng([self.options.seed, count])
            self.made[key] = case.make(Order(folder, count, rng, self.stack))
        return self.made[key]

    def result(self, work, given, score):
        seconds, megabytes, output = timed(lambda: work(given), self.options.clock)
        return Result(seconds, megabytes, score(given, output))

    def rows(self, name, case):
        tenth = max(round(case.count * self.options.scale / 10), case.least)
        counts = (tenth, 10 * tenth if case.count else tenth)
        sizes = [f"{count:,} {case.unit}" * bool(case.unit) for count in counts]
        try:
            small, large = (self.given(case, count) for count in counts)
            if case.warm_up:
                case.ours(small)
            less = self.result(case.ours, small, case.score) if case.count else Result()
            ours = self.result(case.ours, large, case.score)
            for title, rival in case.rivals.items():
                yield Row(name, sizes[1], ours, title, self.rival(rival, small, large, case), less.seconds)
            if not case.rivals:
                yield Row(name, sizes[1], ours, tenth_seconds=less.seconds)
            if case.command and not self.options.python_only:
                arguments, began = case.command(small), self.options.clock()
                megabytes = sigsift(*arguments).megabytes
                seconds = self.options.clock() - began
                yield Row(f"{name}: `sigsift {arguments[0]}`", sizes[0], Result(seconds, megabytes), "")
        except Exception as error:
            self.failed |= not isinstance(error, Missing)
            yield Row(name, sizes[1], _excuse(error), "")

    def rival(self, rival, small, large, case):
        try:
            if case.warm_up:
                with redirect_stdout(sys.stderr):
                    rival(small)
            return self.result(rival, large, case.score)
        except ModuleNotFoundError as error:
            return Result(quality=f"{error.name} is not installed")
        except Exception as error:
            return _excuse(error)


def _excuse(error):
    if isinstance(error, Missing):
        return Result(quality=f"not run: {error}")
    traceback.print_exception(error)
    said = getattr(error, "stderr", None) or error
    return Result(quality=f"FAILED: {type(error).__name__}: {str(said)[-200:]}")


def shared_options():
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every input's size")
    parser.add_argument("--seed", type=int, default=secrets.randbits(31), help="default: a new one")
    parser.add_argument("--only", nargs="+", metavar="CASE", help="these cases alone")
    parser.add_argument("--python-only", action="store_true", help="leave out each case's command")
    parser.add_argument(
        "--processor-time",
        dest="clock",
        action="store_const",
        const=processor_time,
        default=time.perf_counter,
        help="instead of wall time, for a busy machine",
    )
    return parser


def main(title, cases, arguments=None):
    """Exits with 1 if one of SigSift's own cases failed."""
    options = argparse.ArgumentParser(description=title, parents=[shared_options()]).parse_args(arguments)
    chosen = {name: case for name, case in cases.items() if not options.only or name in options.only}
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        bench = Bench(options, root, stack)
        print_table(title, (row for name, case in chosen.items() for row in bench.rows(name, case)))
    sys.exit(int(bench.failed))
