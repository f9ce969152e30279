"""One process at a time in an output folder."""

import errno
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

_NO_LOCKS = (errno.ENOLCK, errno.EOPNOTSUPP)  # as on some network drives


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Hold a folder against other processes. The system frees it if this one dies."""
    folder.mkdir(parents=True, exist_ok=True)
    with _holding(folder / ".tweann.lock") as is_held:
        if not is_held:
            logging.getLogger("tweann").warning(
                f"{folder} is not guarded, as its file system has no locks: "
                "let no other process work in it."
            )
        yield


def has_locks(folder: Path) -> bool:
    """Whether the folder's file system can lock a file."""
    if not os.access(folder, os.W_OK):
        return True
    with _holding(folder / f".tweann.{os.getpid()}.lock") as is_held:
        return is_held


@contextmanager
def _holding(path: Path) -> Iterator[bool]:
    lock = filelock.FileLock(path, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise ValueError(f"another process is working in {path.parent}") from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        yield lock.is_locked
    finally:
        with suppress(PermissionError):  # Windows removes it on release instead
            path.unlink(missing_ok=True)
        lock.release()
