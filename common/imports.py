"""Code that the user names as `module:name`."""

from functools import reduce
from importlib import import_module
from typing import Any


def load(name: str) -> Any:
    """Import it. The name must come from the user, never from a stored file."""
    module, _, attribute = name.partition(":")
    if not all(map(str.isidentifier, f"{module}.{attribute}".split("."))):
        raise ValueError(f"expected MODULE:NAME, as in my_file:MyClass, got {name!r}")
    try:
        return reduce(getattr, attribute.split("."), import_module(module))
    except (AttributeError, ImportError) as error:
        raise ValueError(f"cannot load {name}: {error}") from error


def name_of(code: Any) -> str:
    """`module:name` for a class or a function. A name stays as it is."""
    if isinstance(code, str):
        return code
    named = getattr(code, "func", code)  # of a partial
    named = named if hasattr(named, "__qualname__") else type(named)
    return f"{named.__module__}:{named.__qualname__}"


def short_name(code: Any) -> str:
    """Without the module, which is `__main__` only while its file is the one that is run."""
    return name_of(code).rpartition(":")[2].rpartition(".")[2]
