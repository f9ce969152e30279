"""The numba decorators that every kernel uses."""

import hashlib
from collections.abc import Callable
from functools import Placeholder, cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Self, cast

import numba
import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},  # fused multiply-add, and no other liberty with floats
    "no_cfunc_wrapper": True,
    "_nrt": False,  # kernels allocate nothing, and counting references can double their time
}
_SOURCES = {
    "common": ["common"],
    "envs": ["common", "envs"],
    "agents": ["common", "agents"],
    "train": ["common", "agents", "train"],
}
"""The folders that each folder may import from."""
_entry_points: dict[Any, Callable[..., Any]] = {}


def _take_blas_on_trust() -> None:
    """numba imports `scipy.linalg` only to see that it is there: a fifth of a warm start."""
    linalg: Any = import_module("numba.np.linalg")
    check, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg.ensure_blas = check


_take_blas_on_trust()  # scipy is a dependency, and numba checks again before it calls BLAS


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile a function that Python calls, and cache the machine code on disk."""
    try:
        compiled: Any = numba.njit(cache=True, **_OPTIONS | options)(function)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return cast(Function, numba.njit(**_OPTIONS | options)(function))
    # numba watches only the function's own file, but compiles in code and constants of others.
    layer = function.__module__.removeprefix("tweann.").partition(".")[0]
    index = compiled._cache._cache_file
    index._source_stamp = (index._source_stamp, *map(_digest, _SOURCES.get(layer, _SOURCES)))
    return cast(Function, compiled)


@cache
def _digest(folder: str) -> str:
    paths = sorted((Path(__file__).parents[1] / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()


def bound(function: Any, *arguments: Any, leaving: int = 0) -> Callable[..., Any]:
    """A kernel on fixed arguments. Their types are matched now, not in each call.

    `leaving` so many of the last unbound, the caller must pass values of just their types.
    """
    return partial(_entry_point(function, arguments), *arguments[: len(arguments) - leaving])


class Primed(partial[Any]):
    """A kernel with its last arguments fixed, which matches types in its first call alone.

    So every call must pass values of just the first one's types. Later calls run no Python.
    """

    _recipe: tuple[Any, ...]

    def __new__(cls, function: Any, *arguments: Any) -> Self:
        def prime(*first: Any) -> Any:
            entry_point = _entry_point(function, first + arguments)
            gaps = (Placeholder,) * len(first)
            cast(Any, self).__setstate__((entry_point, gaps + arguments, {}, vars(self)))
            return self(*first)

        self = super().__new__(cls, prime)
        self._recipe = function.__module__, function.__name__, *arguments
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _primed_by_name, self._recipe


def _primed_by_name(module: str, name: str, *arguments: Any) -> Primed:
    return Primed(getattr(import_module(module), name), *arguments)


def _entry_point(function: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    key = (function, *map(_kind, arguments))
    if key not in _entry_points:  # `typeof` takes longer than many calls
        _entry_points[key] = function.compile(tuple(map(numba.typeof, arguments)))
    return _entry_points[key]


def _kind(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_kind, value))
    if not isinstance(value, np.ndarray):
        return type(value)
    return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable


def subroutine[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile a function that only kernels call, into its callers."""
    inlined: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**_OPTIONS | inlined | options)(function))
