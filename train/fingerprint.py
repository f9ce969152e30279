"""A short text that stands for a Python value, the same in every process."""

import copyreg
import hashlib
import inspect
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from gymnasium import Space

_RANDOM_STREAMS = (np.random.Generator, np.random.RandomState, random.Random)


def fingerprint(value: Any) -> str:
    """It follows values and their types. The user's own functions and classes count by their code
    and all that it refers to, but not by their comments or layout. A library's count by name.
    """
    return _Fingerprints().of(value)


class _Fingerprints:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, str]] = {}  # holding a value keeps its id from reuse

    def of(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            try:
                parts = list(map(self.of, self._parts(value)))
            except Exception:  # a lock, a connection or the like: its type is all that is known
                parts = []
            text = " ".join([type(value).__name__, *parts])
            self._known[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()[:32]
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Any:
        match value:
            case bytes() | bytearray():
                return [hashlib.sha256(value).hexdigest()]
            case np.ndarray() if not value.dtype.hasobject:
                content = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
                return [str(value.dtype), value.shape, hashlib.sha256(content.data).hexdigest()]
            case _ if hasattr(type(value), "__dlpack__") and hasattr(value, "tolist"):
                return [str(value.dtype), value.tolist()]  # a tensor's pickle holds its address
            case list() | tuple():
                return value
            case set() | frozenset():
                return sorted(map(self.of, value))
            case Mapping():
                return sorted(self.of(item) for item in value.items())
            case Space():
                return [_without_streams({k: v for k, v in vars(value).items() if v is not None})]
            case ModuleType():
                return [value.__name__]
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names]
            case property():
                return [value.fget]
            case type() if _is_own(value.__module__):
                return [value.__name__, value.__bases__, _members(value)]
            case type():
                return [value.__module__, value.__qualname__]
            case _ if inspect.getattr_static(value, "__wrapped__", None):  # numba, caches, ...
                return [value.__wrapped__]
            case FunctionType():
                return _function_parts(value)
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _is_own(module: str | None) -> bool:
    package = str(module).partition(".")[0]
    path = str(getattr(sys.modules.get(package), "__file__", ""))
    is_installed = package != "__main__" and ("site-packages" in path or "dist-packages" in path)
    return not (is_installed or package == "tweann" or package in sys.stdlib_module_names)


def _members(owner: type) -> dict[str, Any]:
    """Other special names hold what Python and libraries keep for themselves."""
    # The function that computes annotations encloses the class's namespace, with its line number.
    members = [(k, v) for k, v in vars(owner).items() if not k.startswith("__annotate")]
    return _without_streams(
        {k: v for k, v in members if not k.startswith("__") or inspect.isfunction(v)}
    )


def _function_parts(function: FunctionType) -> list[Any]:
    enclosed = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            enclosed[name] = cell.cell_contents
    given = [_without_streams(enclosed), function.__defaults__, function.__kwdefaults__]
    if not _is_own(function.__module__):
        return [function.__module__, function.__qualname__, *given]
    names = set(_names_in(function.__code__))
    scopes = [function.__globals__]
    modules = (scopes[0].get(name) for name in sorted(names))
    scopes += [vars(m) for m in modules if isinstance(m, ModuleType) and _is_own(m.__name__)]
    used = [_without_streams({n: scope[n] for n in names & scope.keys()}) for scope in scopes]
    return [function.__code__, used, *given]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from (name for name in code.co_names if not name.startswith("__"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _without_streams(variables: Mapping[str, Any]) -> dict[str, Any]:
    """A generator that code keeps at hand is in another state at every look."""
    return {k: v for k, v in variables.items() if not isinstance(v, _RANDOM_STREAMS)}
