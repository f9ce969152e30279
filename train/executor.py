"""Runs tasks on local processes or on a Dask cluster, so that one's fault costs no other."""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from .provenance import check_same_software, software
from .workers import Pool, pickled

type Task = Callable[[], Any]
_SECONDS_TO_CONNECT = 15
_SECONDS_BETWEEN_COUNTS = 0.5  # of a cluster's threads, as each count asks the scheduler


class WorkerDied(RuntimeError):
    """The process that ran a task is gone."""


class Executor:
    """`jobs` local processes, or the workers of a Dask scheduler. Studies and rollouts use it."""

    def __init__(self, jobs: int, scheduler: str | None) -> None:
        self._slots = _Cluster(scheduler) if scheduler else _Processes(jobs)

    @property
    def width(self) -> int:
        """How many tasks can run at once, just now, or 1 while they must wait."""
        return max(self._slots.width(), 1)

    def run[Tag](
        self, tasks: Iterable[tuple[Tag, Task]], while_deserted: Task = lambda: None
    ) -> Iterator[tuple[Tag, Any]]:
        """Yield each task's tag with its result, or with the exception that ended it.

        `while_deserted` is called once a second while a cluster has no worker, and may raise.
        """
        suspects = []
        for entry, result in _completed(iter(tasks), self._slots, while_deserted):
            if isinstance(self._slots, _Cluster) and isinstance(result, WorkerDied):
                suspects.append(entry)
            else:
                yield entry[0], result
        # A Dask worker takes all its tasks with it. Alone, only the guilty one fails.
        for entry in suspects:
            yield entry[0], next(_completed(iter([entry]), self._slots, while_deserted))[1]

    def close(self, farewell: Task | None = None) -> None:
        """Local workers end. A cluster's live on, so each runs `farewell` to tidy up."""
        if farewell and isinstance(self._slots, _Cluster):
            self._slots.broadcast(farewell)
        self._slots.close()


def _completed[Tag](
    waiting: Iterator[tuple[Tag, Task]], slots: _Processes | _Cluster, while_deserted: Task
) -> Iterator[tuple[tuple[Tag, Task], Any]]:
    """Tasks are taken as there is room, so memory does not grow with their number."""
    running: dict[Future[Any], tuple[Tag, Task]] = {}
    while True:
        if not (width := slots.width()):
            while_deserted()
        for entry in islice(waiting, max(slots.depth * max(width, 1) - len(running), 0)):
            running[slots.submit(entry[1])] = entry
        if not running:
            return
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), slots.outcome(future)


class _Processes:
    """Each in a pool of its own, so that it takes no other task with it when it dies."""

    depth = 1

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._idle: list[Pool] = []
        self._busy: dict[Future[Any], Pool] = {}

    def width(self) -> int:
        return self._jobs

    def submit(self, task: Task) -> Future[Any]:
        pool = self._idle.pop() if self._idle else Pool(1)
        self._busy[future := pool.submit(task)] = pool
        return future

    def outcome(self, future: Future[Any]) -> Any:
        pool, error = self._busy.pop(future), future.exception()
        if isinstance(error, BrokenExecutor):
            pool.close()
            return WorkerDied("its worker process died")
        self._idle.append(pool)
        return error or future.result()

    def close(self) -> None:
        with ThreadPoolExecutor(self._jobs) as threads:  # each takes a moment to close its envs
            list(threads.map(Pool.close, [*self._idle, *self._busy.values()]))


class _Cluster:
    """The workers of a Dask scheduler, as they come and go."""

    depth = 2  # tasks for each thread, so that one is always waiting there

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ValueError(
                "a scheduler needs Dask: install tweann with its [dask] extra"
            ) from None
        self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        self._executor = self._client.get_executor(pure=False)
        self._lost = ConnectionError(f"lost the scheduler at {address}")
        self._threads, self._next_count = 1, 0.0

    def width(self) -> int:
        with suppress(OSError):
            if self._client.status == "running":
                if (now := time.monotonic()) > self._next_count:
                    self._threads = sum(self._client.nthreads().values())
                    self._next_count = now + _SECONDS_BETWEEN_COUNTS
                return self._threads
        raise self._lost

    def submit(self, task: Task) -> Future[Any]:
        def run(work: bytes) -> Any:
            """A local function travels whole, so the scheduler need not have tweann."""
            try:
                loaded = pickle.loads(work)
            except (AttributeError, ImportError) as error:
                needs = "this release of tweann, and your own modules"
                raise RuntimeError(f"a worker needs {needs}: {error}") from None
            return loaded()

        work = pickled(partial(_run_checked, software(), task))
        future: Future[Any] = self._executor.submit(run, work)
        return future

    def outcome(self, future: Future[Any]) -> Any:
        from distributed import KilledWorker

        if future.cancelled():
            raise self._lost
        if isinstance(error := future.exception(), KilledWorker):
            return WorkerDied("its worker process died")
        return error or future.result()

    def broadcast(self, task: Task) -> None:
        with suppress(OSError):
            if self._client.status == "running":
                self._client.run(task, on_error="ignore")

    def close(self) -> None:
        self._client.close()


def _run_checked(expected: dict[str, str], task: Task) -> Any:
    check_same_software(expected)
    return task()
