"""Runs tasks on local processes or on a Dask cluster, through one kind of executor."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from typing import Any, TypeVar

from ..workers import start_pool

Tag = TypeVar("Tag")


def run_tasks(
    tasks: Iterable[tuple[Tag, Callable[[], Any]]], jobs: int, scheduler: str | None
) -> Iterator[tuple[Tag, Any]]:
    """Yield each task's tag with its result, or with the exception that ended it.

    Each slot holds one task at a time. So memory does not grow with the number of tasks, and a
    local slot, being a process of its own, takes no other task with it when it dies.
    """
    with ExitStack() as stack:
        if scheduler:
            client = stack.enter_context(_connect(scheduler))
            shared = client.get_executor(pure=False)
            # Two a thread, so that one is always waiting there.
            jobs = 2 * max(1, sum(client.nthreads().values()))

        def new_slot() -> Any:
            if scheduler:
                return shared
            pool = start_pool(1)
            stack.callback(pool.shutdown, kill_workers=True)
            return pool

        waiting = iter(tasks)
        running: dict[Future[Any], tuple[Tag, Any]] = {}

        def fill(slot: Any) -> None:
            if entry := next(waiting, None):
                slot = slot or new_slot()
                running[slot.submit(entry[1])] = (entry[0], slot)

        for _ in range(jobs):
            fill(None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (tag, slot), error = running.pop(future), future.exception()
                lost = isinstance(error, BrokenExecutor)
                fill(None if lost else slot)
                yield (
                    tag,
                    RuntimeError("its worker process died") if lost else error or future.result(),
                )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("a scheduler needs Dask: install tweann with its [dask] extra") from None
    return Client(address, timeout=15, set_as_default=False)
