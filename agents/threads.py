"""Linear algebra on one thread, so that results do not depend on the number of cores."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[Any]:
    """A context in which NumPy uses one thread."""
    context: AbstractContextManager[Any] = _controller().limit(limits=1)
    return context
