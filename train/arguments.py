"""An env's arguments in a file. Each comes back equal in value and type, or is asked for again."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .fingerprint import fingerprint

NOT_STORED, LOSSY = "$not stored", "$lossy"
_LITERAL, _NUMPY = "$python", "$numpy"
CODE_ARGUMENTS = {"classpath"}
"""Env arguments that name code to run. A stored one is never used."""


def encode(value: Any) -> Any:
    """As JSON: plainly if that loses nothing, or else under a key that says how."""
    mark = fingerprint(value)
    with suppress(RecursionError, TypeError, ValueError):
        if fingerprint(decode(plain := json.loads(json.dumps(value)))) == mark:
            return plain
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return {_NUMPY: value.dtype.name, "value": value.item()}
    with suppress(ValueError):
        if fingerprint(decode(literal := {_LITERAL: repr(value)})) == mark:
            return literal
    return {NOT_STORED: type(value).__name__, "fingerprint": mark}


def decode(stored: Any) -> Any:
    """The inverse of `encode`. It evaluates literals alone, so it runs no code."""
    try:
        match stored:
            case {"$python": text}:
                return ast.literal_eval(text)
            case {"$numpy": name, "value": value}:
                return np.dtype(name).type(value)
            case {"$lossy": value}:
                return value
    except MemoryError, OverflowError, RecursionError, SyntaxError, TypeError, ValueError:
        raise ValueError(f"the env argument {stored!r:.60} is damaged") from None
    if is_missing(stored):
        raise ValueError("it was not stored")
    return stored


def is_missing(stored: Any) -> bool:
    """Whether the user must give it again."""
    return isinstance(stored, dict) and NOT_STORED in stored


def completed(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A run's arguments, where the user's own take precedence."""
    wanted = {k: v for k, v in stored.items() if k not in given and k not in CODE_ARGUMENTS}
    for name in filter(lambda name: is_missing(wanted[name]), wanted):
        raise ValueError(
            f"the env argument {name!r} could not be stored: pass it again in env_kwargs"
        )
    return {name: decode(value) for name, value in wanted.items()} | dict(given)


def is_same(stored: Any, given: Any) -> bool:
    """Whether an argument that is given again is the one that was stored."""
    if is_missing(stored):
        return stored.get("fingerprint") in (None, fingerprint(given))  # version 1 has none
    if isinstance(stored, dict) and LOSSY in stored:
        return json.dumps(given, default=_as_number) == json.dumps(stored[LOSSY])
    value = decode(stored)
    both_numbers = all(isinstance(each, int | float | np.number) for each in (value, given))
    return fingerprint(value) == fingerprint(given) or (both_numbers and bool(value == given))


def _as_number(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else repr(value)
