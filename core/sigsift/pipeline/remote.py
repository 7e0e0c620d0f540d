"""Sending work to a Dask cluster whose workers share this machine's files."""

from __future__ import annotations

import asyncio
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigsift.errors import SigSiftError
from sigsift.progress import RUNNER, Progress, R, T

if TYPE_CHECKING:
    from distributed import Client

_ANSWER_S = 10
_FIRST_WORKER_S = 10
_NO_WORKER_S = 120
"""How long all the workers may be gone midway. A restarted one is back well within this."""
_KEPT = "What was done so far is kept"


@contextmanager
def on_cluster(address: str | None, progress: Progress | None = None) -> Iterator[None]:
    """Within the block, reading, features and models run on this scheduler's workers. None: locally."""
    if address is None:
        yield
        return
    progress = progress or Progress()
    with _connected(address, progress) as client:
        cluster = _Cluster(client, address)
        cluster.check(progress)
        token = RUNNER.set(cluster.each)
        try:
            yield
        finally:
            RUNNER.reset(token)


def _connected(address: str, progress: Progress) -> Client:
    try:
        from distributed import Client
    except ImportError as error:
        raise SigSiftError("A scheduler needs Dask. Install it: pip install 'sigsift[cluster]'") from error
    example = "Give the address that the scheduler printed, such as tcp://node1:8786."
    if not address.strip():  # Dask would start a cluster of its own.
        raise SigSiftError(f"The scheduler's address is empty. {example}")
    progress.step("Connecting to the cluster")
    try:
        with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already runs an event loop.
            thread.submit(asyncio.run, _greet(address)).result()
        return Client(address, timeout=_ANSWER_S, set_as_default=False)
    except (OSError, MemoryError) as error:  # Dask takes another server's greeting for a vast length.
        raise SigSiftError(f"No Dask scheduler answers at {address}. {example}") from error
    except (ValueError, TypeError, RuntimeError) as error:
        raise SigSiftError(f"The scheduler '{address}' cannot be used ({error}). {example}") from error


async def _greet(address: str) -> None:
    """A `Client` would wait for ever on a port that listens in silence, such as the dashboard's."""
    from distributed import Security, rpc

    async with rpc(
        address, timeout=_ANSWER_S, connection_args=Security().get_connection_args("client")
    ) as peer:
        role = (await asyncio.wait_for(peer.identity(), _ANSWER_S))["type"]
    if role != "Scheduler":
        raise ValueError(f"it is a {role.lower()}")


class _Cluster:
    def __init__(self, client: Client, address: str) -> None:
        self.client, self.address = client, address
        self.executor = client.get_executor(pure=False)
        self.version = version("sigsift")
        self.count, self.counted, self.staffed = 0, 0.0, time.monotonic()

    def check(self, progress: Progress) -> None:
        """It sends only the standard library's functions, which run where SigSift is missing."""
        from sigsift.pipeline.remote_task import check_version

        while not (threads := self.client.nthreads()):
            if time.monotonic() - self.staffed > _FIRST_WORKER_S:
                raise SigSiftError(
                    f"The scheduler at {self.address} has no workers. Wait until they have joined, or start "
                    f"some: dask worker {self.address} --nthreads 1 --nworkers CORES"
                )
            progress.step("Waiting for workers")
            time.sleep(0.2)
        try:
            check_version("The scheduler", self.client.run_on_scheduler(version, "sigsift"), self.version)
        except PackageNotFoundError:
            check_version("The scheduler", None, self.version)
        for worker, found in self.client.run(version, "sigsift", on_error="return").items():
            if not isinstance(found, OSError):
                check_version(f"The worker {worker}", found if isinstance(found, str) else None, self.version)
        if max(threads.values()) > 1:
            progress.note("A worker does one task at a time. Use --nthreads 1 and a worker for each core.")

    def workers(self) -> int:
        if self.client.status != "running":
            raise self._lost()
        if (now := time.monotonic()) - self.counted > 1:
            try:
                self.count, self.counted = sum(self.client.nthreads().values()), now
            except (OSError, RuntimeError, AttributeError) as error:  # The last: Dask has closed the client.
                raise self._lost() from error
        if self.count:
            self.staffed = now
        elif now - self.staffed > _NO_WORKER_S:
            raise SigSiftError(f"Every worker has left {self.address}. {_KEPT}: start more, and run again.")
        return self.count

    def submit(self, work: Callable[[T, Progress], R], task: T) -> Future[R]:
        from sigsift.pipeline.remote_task import paths_in, perform

        # As one opaque call, which Dask does not search for its own keys and collections.
        call = functools.partial(perform, self.version, Path.cwd(), paths_in((work, task)), work, task)
        return self.executor.submit(call)

    def abandon(self, futures: Sequence[Future[R]]) -> None:
        for future in futures:
            future.cancel()

    def each(self, *arguments: Any) -> Iterator[Any]:
        from distributed import KilledWorker

        from sigsift.features.base import Unavailable
        from sigsift.pipeline.pool import in_order

        self.staffed = time.monotonic()
        try:
            yield from in_order(self, *arguments)
        except KilledWorker as error:
            raise SigSiftError(
                f"One task ended several workers in turn, most likely for lack of memory. {_KEPT}: "
                "give each worker more, and run again."
            ) from error
        except CancelledError as error:
            raise self._lost() from error
        except Unavailable as error:
            raise SigSiftError(
                f"A worker lacks the network's weights. Set HF_HOME to one shared folder everywhere. {error}"
            ) from error

    def _lost(self) -> SigSiftError:
        return SigSiftError(f"The scheduler at {self.address} has gone or was restarted. {_KEPT}: run again.")
