"""Worker processes that never outlive the process that started them."""

import _thread
import atexit
import gc
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe, get_context, parent_process
from multiprocessing.reduction import ForkingPickler
from typing import Any

import psutil

MAX_JOBS = 1024
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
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

        self._leash = _Leash()
        self._unfinished: set[Future[Any]] = set()
        self._executor = ProcessPoolExecutor(
            jobs, initializer=_settle_in, initargs=self._leash.far_end, env=_ONE_THREAD
        )

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Start a task."""
        future: Future[Any] = self._executor.submit(task, *arguments)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def close(self) -> None:
        """End the workers, without waiting for their tasks."""
        is_busy = not all(future.done() for future in self._unfinished.copy())
        if is_busy:
            self._leash.pull()
        self._executor.shutdown(kill_workers=is_busy)


def can_fork() -> bool:
    """Elsewhere the system's libraries do not survive it, and another thread may hold a lock."""
    return sys.platform == "linux" and threading.active_count() == 1


class Worker:
    """One process that runs `task(pipe, shared)`: the other end of its `pipe`, and shared memory.

    A forked one is at work in milliseconds, and a fresh one in a second or two.
    """

    def __init__(self, task: Callable[..., None], shared: Any, forked: bool) -> None:
        from loky.backend.process import LokyProcess

        self.pipe, theirs = Pipe()
        self._leash = _Leash()
        work = self._leash.far_end, task, theirs
        if forked:
            self._process = get_context("fork").Process(target=_work, args=(*work, shared))
        else:
            self._process = LokyProcess(
                target=_work, args=(*work, _Handed(shared)), env=_ONE_THREAD
            )
        self._process.daemon = True
        # Python warns of a fork beside any library's threads, which the task must not use.
        with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._process.start()

    def close(self, has_envs: bool) -> None:
        """End it, and at once if it has no envs to close."""
        self.pipe.close()
        if has_envs:
            self._leash.pull()
        with suppress(psutil.NoSuchProcess):
            if self._process.is_alive():
                psutil.Process(self._process.pid).kill()  # loky's own process can only terminate
        self._process.join()


class _Handed:
    """Shared memory on its way to a starting process. loky's own pickler does not know it."""

    def __init__(self, shared: Any) -> None:
        self._shared = shared

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (bytes(ForkingPickler.dumps(self._shared)),)


def _work(leash: tuple[Any, ...], task: Callable[..., None], *arguments: Any) -> None:
    gc.freeze()  # what a fork inherits, the parent alone may finalise
    _settle_in(*leash)
    with suppress(Exception):  # the parent finds the pipe ended
        task(*arguments)


class _Leash:
    """It tells workers to close their envs and leave, as the death of this process also does."""

    def __init__(self) -> None:
        order, self._give_order = Pipe(duplex=False)
        self._all_closed, self._still_open = Pipe(duplex=False)
        self.far_end = os.getpid(), order, self._still_open

    def pull(self) -> None:
        self._give_order.send("leave")
        self._still_open.close()
        with suppress(BrokenPipeError):  # how Windows says that the last worker has let go
            self._all_closed.poll(_SECONDS_TO_CLOSE)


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
