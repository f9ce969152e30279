"""Gymnasium spaces as JSON, with as much of them as a network needs."""

from math import prod
from typing import Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array

MAX_VALUES = 2**18
"""The most numbers in one flattened observation or action."""


def describe(space: spaces.Space[Any], *, bounds: bool = False) -> dict[str, Any]:
    """The JSON form of a space. An observation's bounds do not matter; an action's do."""
    dtype = {"dtype": np.dtype(space.dtype).name}
    match space:
        case spaces.Box():
            limits = {"low": _listed(space.low), "high": _listed(space.high)} if bounds else {}
            return {"type": "Box", "shape": list(space.shape), **dtype, **limits}
        case spaces.MultiBinary():
            return {"type": "MultiBinary", "shape": list(space.shape)}
        case spaces.Discrete():
            return {"type": "Discrete", "n": int(space.n), "start": int(space.start), **dtype}
        case spaces.MultiDiscrete():
            sizes = {"n": space.nvec.tolist(), "start": space.start.tolist()}
            return {"type": "MultiDiscrete", **sizes, **dtype}
        case spaces.Text():
            characters = "".join(space.character_list)
            return {"type": "Text", "n": space.max_length, "characters": characters}
        case spaces.Tuple() | spaces.OneOf():
            kind = "Tuple" if isinstance(space, spaces.Tuple) else "OneOf"
            return {"type": kind, "spaces": [describe(part) for part in space.spaces]}
        case spaces.Dict():
            parts = [describe(part) for part in space.values()]
            return {"type": "Dict", "keys": list(space.keys()), "spaces": parts}
    raise ValueError(
        f"a {type(space).__name__} observation does not flatten to a fixed size; use Box, "
        "Discrete, MultiDiscrete, MultiBinary or Text, or a Tuple, Dict or OneOf of them"
    )


def _listed(bounds: Array) -> Any:
    """JSON has no infinity, so that is written as text."""
    return np.where(np.isinf(bounds), bounds.astype(str), bounds.astype(object)).tolist()


def without_dtypes(description: Any) -> Any:
    """What is left of a description when only the numbers matter, and not how they are held."""
    if isinstance(description, dict):
        return {key: without_dtypes(part) for key, part in description.items() if key != "dtype"}
    return list(map(without_dtypes, description)) if isinstance(description, list) else description


def rebuild(description: Any) -> spaces.Space[Any]:
    """The space that `describe` described."""
    try:
        check_size(_size(description))
        return _rebuild(description)
    except (AssertionError, AttributeError, KeyError, OverflowError, TypeError) as error:
        raise ValueError(f"{description!r:.80} is not a space ({error!r:.80})") from None


def check_size(values: int) -> None:
    """Refuse a space too large for a network."""
    if not 0 < values <= MAX_VALUES:
        raise ValueError(f"a space must flatten to 1 to {MAX_VALUES:,} numbers, got {values:,}")


def _size(description: Any) -> int:
    """A bound on the flat size, found without building arrays of that size."""
    if "spaces" in description:
        return sum(map(_size, description["spaces"]))
    if "shape" in description:
        return prod(abs(int(side)) for side in description["shape"])
    return int(np.abs(np.array(description["n"], float)).sum())


def _rebuild(description: Any) -> spaces.Space[Any]:
    # Format version 1 has a dtype only for a Box of actions.
    dtype = description.get("dtype", "float32" if "shape" in description else "int64")
    match description:
        case {"type": "Box", "shape": shape, "low": low, "high": high}:
            return spaces.Box(np.array(low, dtype), np.array(high, dtype), shape, dtype)
        case {"type": "Box", "shape": shape}:
            return spaces.Box(*_widest(np.dtype(dtype)), shape, dtype)
        case {"type": "MultiBinary", "shape": shape}:
            return spaces.MultiBinary(shape[0] if len(shape) == 1 else shape)
        case {"type": "Discrete", "n": n, "start": start}:
            return spaces.Discrete(n, start=start, dtype=dtype)
        case {"type": "MultiDiscrete", "n": n, "start": start}:
            return spaces.MultiDiscrete(n, start=start, dtype=dtype)
        case {"type": "Text", "n": n, "characters": characters}:
            return spaces.Text(n, charset=characters)
        case {"type": "Tuple", "spaces": parts}:
            return spaces.Tuple(map(_rebuild, parts))
        case {"type": "OneOf", "spaces": parts}:
            return spaces.OneOf(map(_rebuild, parts))
        case {"type": "Dict", "keys": keys, "spaces": parts}:
            return spaces.Dict(list(zip(map(_hashable, keys), map(_rebuild, parts), strict=True)))
    raise TypeError("unknown type, or missing keys")


def _widest(dtype: np.dtype[Any]) -> tuple[Any, Any]:
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (0, 1) if dtype.kind == "b" else (-np.inf, np.inf)


def _hashable(key: Any) -> Any:
    """JSON gives a tuple back as a list."""
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
