"""Worker processes that never outlive the process that started them."""

import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

MAX_JOBS = 1024
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def check_jobs(jobs: int) -> None:
    """Refuse a number of workers that cannot be meant."""
    if not isinstance(jobs, int) or not 1 <= jobs <= MAX_JOBS:
        raise ValueError(f"jobs must be a whole number from 1 to {MAX_JOBS}, got {jobs!r}")


def start_pool(jobs: int, prepare: Callable[[], None] | None = None) -> Any:
    """An executor of `jobs` fresh processes. Tasks may be closures, and scripts need no guard."""
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(_THREAD_LIMITS, "1")
    arguments = (os.getpid(), prepare)
    return ProcessPoolExecutor(jobs, initializer=_settle_in, initargs=arguments, env=one_thread)


def _settle_in(parent: int, prepare: Callable[[], None] | None) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=leave_with_parent, daemon=True).start()
    if prepare:
        prepare()
