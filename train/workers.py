"""Worker processes that never outlive the process that started them."""

import _thread
import atexit
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe, parent_process
from typing import Any

import psutil

MAX_JOBS = 1024
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_SECONDS_TO_CLOSE = 5.0


def check_jobs(jobs: int) -> None:
    """Refuse a number of workers that cannot be meant."""
    if not isinstance(jobs, int) or not 1 <= jobs <= MAX_JOBS:
        raise ValueError(f"jobs must be a whole number from 1 to {MAX_JOBS}, got {jobs!r}")


def pickled(work: object) -> bytes:
    """Work in the form in which another process gets it."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(work))
    except (pickle.PicklingError, RuntimeError, TypeError, ValueError) as error:
        raise ValueError(
            f"other processes need a copy of your function, class and arguments, but {error}: "
            "make that object inside the function or the env, not outside it"
        ) from error


class Pool:
    """`jobs` fresh processes. Tasks may be closures, and scripts need no guard.

    However a worker ends, short of a kill, its `atexit` handlers run. So it can close its envs.
    """

    def __init__(self, jobs: int) -> None:
        from loky import ProcessPoolExecutor

        order, self._give_order = Pipe(duplex=False)
        self._all_closed, self._still_open = Pipe(duplex=False)
        self._unfinished: set[Future[Any]] = set()
        self._executor = ProcessPoolExecutor(
            jobs,
            initializer=_settle_in,
            initargs=(os.getpid(), order, self._still_open),
            env=dict.fromkeys(_THREAD_LIMITS, "1"),
        )

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Start a task."""
        future: Future[Any] = self._executor.submit(task, *arguments)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def close(self, has_envs: bool = True) -> None:
        """End the workers, without waiting for their tasks. With no envs to close, at once."""
        is_busy = not all(future.done() for future in self._unfinished.copy())
        if is_busy and has_envs:
            self._give_order.send("leave")
            self._still_open.close()
            with suppress(BrokenPipeError):  # how Windows says that the last worker has let go
                self._all_closed.poll(_SECONDS_TO_CLOSE)
        self._executor.shutdown(kill_workers=is_busy or not has_envs)


class Spare:
    """What the machine has to spare, by what its cores did since the last look."""

    def __init__(self) -> None:
        self._idle, self._time = psutil.cpu_times().idle, time.monotonic()

    def processes(self, started: int) -> int:
        """How many more like this one can run, where it has `started` so many already."""
        from loky import cpu_count

        if parent_process():  # whoever started this one has shared out the cores
            return 0
        idle, now = psutil.cpu_times().idle, time.monotonic()
        cores = round((idle - self._idle) / (now - self._time))
        self._idle, self._time = idle, now
        room = psutil.virtual_memory().available // (2 * psutil.Process().memory_info().rss)
        return int(min(cores, room, cpu_count() - 1 - started))


def _settle_in(parent: int, order: Any, still_open: Any) -> None:
    once = threading.Lock()

    def leave(*_: object) -> None:
        once.acquire()
        threading.Timer(_SECONDS_TO_CLOSE, os._exit, [1]).start()
        atexit._run_exitfuncs()
        still_open.close()
        while _is_alive(parent) and order.poll():  # the first to exit would have the rest killed
            time.sleep(0.2)
        os._exit(1)

    def watch() -> None:
        with suppress(BrokenPipeError):
            while _is_alive(parent) and not order.poll(0.2):
                pass
        _thread.interrupt_main(signal.SIGTERM)
        time.sleep(0.5)  # a main thread that waits or runs a kernel does not notice
        leave()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, leave)
    threading.Thread(target=watch, daemon=True).start()


def _is_alive(parent: int) -> bool:
    """`os.getppid` would not do: on Windows it goes on naming a parent that has died."""
    try:
        return bool(psutil.Process(parent).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
