"""The numba decorators that every kernel uses."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},  # fused multiply-add, and no other liberty with floats
    "no_cfunc_wrapper": True,
    "_nrt": False,  # kernels allocate nothing, and counting references can double their time
}


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls, and cache the machine code on disk.

    The cache watches only the function's own file: after editing a `subroutine` that kernels
    in other files call, delete the `__pycache__` folders.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS | options)(function))
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return cast(Function, numba.njit(**_OPTIONS | options)(function))


def bound(function: Any, *arguments: Any) -> Callable[[], Any]:
    """A kernel on fixed arguments. Their types are matched now, not in each call."""
    return partial(function.compile(tuple(map(numba.typeof, arguments))), *arguments)


def subroutine(function: Function, **options: Any) -> Function:
    """Compile a function that only kernels call, into its callers."""
    inlined: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**_OPTIONS | inlined | options)(function))
