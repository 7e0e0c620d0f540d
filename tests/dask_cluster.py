"""A real Dask scheduler and workers, each a process on loopback, and tasks to give them."""

import asyncio
import json
import os
import subprocess
import sys
import time
from pathlib import Path

HOST = "127.0.0.1"
_LOCAL = {"host": HOST, "dashboard": False, "dashboard_address": f"{HOST}:0"}


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def __enter__(self):
        from distributed import Client

        self.scheduler = self._start("scheduler", self.folder / "address.json")
        until((self.folder / "address.json").exists)
        self.address = json.loads((self.folder / "address.json").read_text())
        self.client = Client(self.address, timeout=300, set_as_default=False)
        return self

    def __exit__(self, *error):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()

    def staff(self, count, threads=1, first=()):
        """Bring the workers up to `count`. New ones look for packages in the folders `first`."""
        for _ in range(count - sum(process.poll() is None for process in self.processes[1:])):
            self._start("worker", self.address, threads, first=first)
        until(lambda: len(self.client.nthreads()) == count)

    def _start(self, *arguments, first=()):
        path = os.pathsep.join(map(str, [*first, Path(__file__).parents[1]]))
        env = os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
        command = [sys.executable, "-m", __name__, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=env))
        return self.processes[-1]


def doom(marker):
    """Of the workers that run this, the first to write a fifth row dies there and then."""
    import psutil

    from sigsift.store.files import RowWriter

    append, rows = RowWriter.append, []

    def dying(writer, row):
        append(writer, row)
        rows.append(None)
        if len(rows) == 5:
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return
            psutil.Process().kill()

    RowWriter.append = dying


def hide(folder):
    """As on a node where `folder` is not mounted."""
    access = os.access
    os.access = lambda path, *more, **options: (
        folder not in Path(path).parents and access(path, *more, **options)
    )


def endless(folder, progress):
    folder.mkdir()
    try:
        until(lambda: progress.step(""), 3600)
    finally:
        (folder / "stopped").touch()


def _stay_on_loopback(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple) and arguments[1][0] != HOST:
        raise OSError(f"{arguments[1]} is not loopback")


async def _serve(role, where, threads="1"):
    from distributed import Scheduler, Worker

    if role == "scheduler":
        server = await Scheduler(port=0, worker_ttl="1 hour", **_LOCAL)
        Path("address.partial").write_text(json.dumps(server.address))
        Path("address.partial").replace(where)
    else:
        server = await Worker(where, nthreads=int(threads), memory_limit=0, local_directory=".", **_LOCAL)
    await server.finished()


if __name__ == "__main__":
    sys.addaudithook(_stay_on_loopback)
    asyncio.run(_serve(*sys.argv[1:]))
