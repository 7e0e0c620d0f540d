"""Real processes that run the command line or a worker, and can be halted just before any write.

They are forked from a server that has the libraries loaded, which is what makes a hundred kills affordable.
"""

import contextlib
import multiprocessing
import os
import pkgutil
import sqlite3
import sys
import traceback
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from sigsift import readers

PATIENCE_S = 600
_LOADED = [
    "pytest", "pandas", "pyarrow.parquet", "pyarrow.dataset", "sklearn.cluster", "sklearn.decomposition",
    "scipy.signal", "skimage.feature", "astropy.io.fits", "PIL.PngImagePlugin", "sigsift.cli", "sigsift.api",
    "sigsift.jobs.worker", "sigsift.jobs.runs", "sigsift.jobs.export", "sigsift.exports.training",
    "click.testing", "scipy.cluster.hierarchy", "PIL.GifImagePlugin", "sigsift.clusters.classic",
    "sigsift.features.texture", "sigsift.views.image",
    *(module.name for module in pkgutil.iter_modules(readers.__path__, "sigsift.readers.")),
]  # fmt: skip
_PHASES = {
    ("loading.py", "load"): "loading",
    ("analysis.py", "analyse"): "analysis",
    ("importing.py", "import_labels"): "labelling",
    ("export.py", "export"): "export",
}
_FILE_EVENTS = {"os.rename", "os.mkdir", "os.remove", "os.rmdir", "shutil.rmtree"}
_WRITES = ("INSERT", "UPDATE", "DELETE", "COMMIT")

if "forkserver" in multiprocessing.get_all_start_methods():
    _CONTEXT = multiprocessing.get_context("forkserver")
    _CONTEXT.set_forkserver_preload(_LOADED)
else:
    _CONTEXT = multiprocessing.get_context("spawn")


def identity(stat):
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


@dataclass
class Story:
    """What a child did until it ended or halted."""

    writes: list = field(default_factory=list)
    """The phase and a description of each write that it began."""
    stages: list = field(default_factory=list)
    """Those that it computed."""
    files: list = field(default_factory=list)
    """The names of those that it read."""
    flushed: set = field(default_factory=set)
    error: str = ""


class Spy:
    def __init__(self, pipe, root, halt_at, on_halt):
        self.pipe, self.root, self.halt_at, self.on_halt = pipe, str(root), halt_at, on_halt
        self.story = Story()

    def install(self):
        from sigsift.pipeline import loading, stages

        loading._BATCH_BYTES = 3000  # so that a few small files make several batches
        sys.addaudithook(self.audit)
        connect, fsync, save, read = sqlite3.connect, os.fsync, stages.save_arrays, loading.read_batch

        def traced(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.set_trace_callback(self.statement)
            return connection

        def flushing(handle):
            fsync(handle)
            self.story.flushed.add(identity(os.fstat(handle)))

        def saving(folder, arrays):
            self.story.stages.append(folder.name)
            save(folder, arrays)

        def reading(task, progress):
            self.story.files += [source.name for source in task.sources]
            return read(task, progress)

        sqlite3.connect, os.fsync, stages.save_arrays, loading.read_batch = traced, flushing, saving, reading

    def audit(self, event, arguments):
        writing = event in _FILE_EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writing and str(arguments[0]).startswith(self.root):
            self.write(f"{event} {arguments[event == 'os.rename']}")

    def statement(self, sql):
        if sql.startswith("UPDATE jobs") and "state = 'done'" in sql:
            self.write("the job's end", "ending")
        elif sql.startswith(_WRITES) and "UPDATE jobs" not in sql:  # progress is saved by the clock
            self.write(sql[:30])

    def write(self, what, phase=None):
        frames = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
        places = ((os.path.basename(code.co_filename), code.co_name) for code in frames)  # noqa: PTH119
        phases = [_PHASES[place] for place in places if place in _PHASES]
        if phase := phase or (phases and phases[-1]):
            self.story.writes.append((phase, what))
            if (phase, sum(each == phase for each, _ in self.story.writes) - 1) == self.halt_at:
                self.on_halt(self)


def stand_still(spy):
    spy.pipe.send(spy.story)
    spy.pipe.recv()


def _main(pipe, root, halt_at, on_halt, work, arguments):
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # so that all the work is done where the spy sees it
    spy = Spy(pipe, root, halt_at, on_halt)
    spy.install()
    spy.story.error = work(*arguments) or ""
    pipe.send(spy.story)


def command(workspace, *words):
    """Runs the command line, and returns all that it said if it failed."""
    from click.testing import CliRunner

    from sigsift.cli import main

    result = CliRunner().invoke(main, [*map(str, words), "-w", str(workspace)], catch_exceptions=False)
    return result.output if result.exit_code else ""


def worker(workspace):
    """Runs the worker's own loop until the queue is empty."""
    from sigsift.jobs.worker import work
    from sigsift.store.workspace import Store

    store = Store(workspace)
    claim = store.jobs.claim

    def claim_or_stop(lane):
        if not store.jobs.active():
            raise StopIteration
        return claim(lane)

    store.jobs.claim = claim_or_stop
    with contextlib.suppress(StopIteration):
        work(store, "long")


class Child:
    """Runs `work(*arguments)`, and halts before the write `halt_at`: a phase and a number within it.

    Only writes to the database and below `root` count.
    """

    def __init__(self, root: Path, work, *arguments, halt_at=None, on_halt=stand_still):
        self.pipe, theirs = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_main, args=(theirs, root, halt_at, on_halt, work, arguments))
        self.process.start()
        theirs.close()

    def story(self):
        """Waits until it halts or ends."""
        assert self.pipe.poll(PATIENCE_S)
        return self.pipe.recv()

    def carry_on(self):
        self.pipe.send(None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Kills it in a way that it cannot catch."""
        with contextlib.suppress(psutil.NoSuchProcess):
            if self.process.is_alive():
                psutil.Process(self.process.pid).kill()
        self.process.join()
        self.pipe.close()


def story_of(root, work, *arguments, **options):
    """Runs a child until it ends, or until it halts and is killed."""
    with Child(root, work, *arguments, **options) as child:
        return child.story()
