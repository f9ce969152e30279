"""Runs tasks on local processes or on a Dask cluster, so that one's fault costs no other."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from ..provenance import check_same_software, software
from ..workers import Pool, pickled

Tag = TypeVar("Tag")
Task = Callable[[], Any]
_SECONDS_TO_CONNECT = 15


class WorkerDied(RuntimeError):
    """The process that ran a task is gone."""


def run_tasks(
    tasks: Iterable[tuple[Tag, Task]], jobs: int, scheduler: str | None
) -> Iterator[tuple[Tag, Any]]:
    """Yield each task's tag with its result, or with the exception that ended it."""
    slots = _Cluster(scheduler) if scheduler else _Processes(jobs)
    with closing(slots):
        suspects = []
        for entry, result in _completed(iter(tasks), slots):
            if scheduler and isinstance(result, WorkerDied):
                suspects.append(entry)
            else:
                yield entry[0], result
        # A Dask worker takes all its tasks with it. Alone, only the guilty one fails.
        for entry in suspects:
            yield entry[0], next(_completed(iter([entry]), slots))[1]


def _completed(
    waiting: Iterator[tuple[Tag, Task]], slots: "_Processes | _Cluster"
) -> Iterator[tuple[tuple[Tag, Task], Any]]:
    """Tasks are taken as there is room, so memory does not grow with their number."""
    running: dict[Future[Any], tuple[Tag, Task]] = {}
    while True:
        for entry in islice(waiting, max(slots.capacity() - len(running), 0)):
            running[slots.submit(entry[1])] = entry
        if not running:
            return
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), slots.outcome(future)


class _Processes:
    """Each in a pool of its own, so that it takes no other task with it when it dies."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._idle: list[Pool] = []
        self._busy: dict[Future[Any], Pool] = {}

    def capacity(self) -> int:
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

    def capacity(self) -> int:
        """Two tasks a thread, so that one is always waiting there."""
        try:
            if self._client.status == "running":
                return 2 * max(1, sum(self._client.nthreads().values()))
        except OSError:
            pass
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

    def close(self) -> None:
        self._client.close()


def _run_checked(expected: dict[str, str], task: Task) -> Any:
    check_same_software(expected)
    return task()
