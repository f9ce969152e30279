"""Gymnasium spaces as JSON, with as much of them as a network needs."""

from math import prod
from typing import Any

import numpy as np
from gymnasium import spaces

MAX_VALUES = 2**18
"""The most numbers in one flattened observation or action."""


def describe(space: spaces.Space[Any], *, bounds: bool = False) -> dict[str, Any]:
    """The JSON form of a space. An observation's bounds do not matter; an action's do."""
    match space:
        case spaces.Box() if bounds:
            limits = {"low": space.low.tolist(), "high": space.high.tolist()}
            return {"type": "Box", "shape": list(space.shape), "dtype": space.dtype.name, **limits}
        case spaces.Box() | spaces.MultiBinary():
            kind = "Box" if isinstance(space, spaces.Box) else "MultiBinary"
            return {"type": kind, "shape": list(space.shape)}
        case spaces.Discrete():
            return {"type": "Discrete", "n": int(space.n), "start": int(space.start)}
        case spaces.MultiDiscrete():
            return {
                "type": "MultiDiscrete",
                "n": space.nvec.tolist(),
                "start": space.start.tolist(),
            }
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


def rebuild(description: Any) -> spaces.Space[Any]:
    """The space that `describe` described."""
    try:
        check_size(_size(description))
        return _rebuild(description)
    except (AssertionError, KeyError, OverflowError, TypeError) as error:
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
    match description:
        case {"type": "Box", "shape": shape, "dtype": dtype, "low": low, "high": high}:
            return spaces.Box(np.array(low, dtype), np.array(high, dtype), shape, dtype)
        case {"type": "Box", "shape": shape}:
            return spaces.Box(-np.inf, np.inf, shape)
        case {"type": "MultiBinary", "shape": shape}:
            return spaces.MultiBinary(shape[0] if len(shape) == 1 else shape)
        case {"type": "Discrete", "n": n, "start": start}:
            return spaces.Discrete(n, start=start)
        case {"type": "MultiDiscrete", "n": n, "start": start}:
            return spaces.MultiDiscrete(n, start=start)
        case {"type": "Text", "n": n, "characters": characters}:
            return spaces.Text(n, charset=characters)
        case {"type": "Tuple", "spaces": parts}:
            return spaces.Tuple(map(_rebuild, parts))
        case {"type": "OneOf", "spaces": parts}:
            return spaces.OneOf(map(_rebuild, parts))
        case {"type": "Dict", "keys": keys, "spaces": parts}:
            return spaces.Dict(list(zip(keys, map(_rebuild, parts), strict=True)))
    raise TypeError("unknown type, or missing keys")
