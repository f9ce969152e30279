"""Checks on agents that users write. Kernels trust their networks, and files their states."""

from inspect import signature
from typing import Any, get_args

import numpy as np

from ..common.jit import Array
from ..common.settings import Settings
from .networks import Activation, Links, Networks


def is_ours(kind: type) -> bool:
    """Whether a class is one of this package's, which its tests hold to the contract."""
    return kind.__module__.startswith("tweann.")


def check_class(kind: Any) -> None:
    """Refuse a subclass of `Agent` that the trainer could not make."""
    if missing := sorted(kind.__abstractmethods__):
        raise ValueError(f"{kind.__name__} must define {', '.join(missing)}")
    if not (isinstance(kind.settings_type, type) and issubclass(kind.settings_type, Settings)):
        raise ValueError(f"{kind.__name__}.settings_type must subclass tweann.agents.Settings")
    try:
        signature(kind).bind(None, None, None, seed=0, metadata=None, start=None)
    except TypeError:
        raise ValueError(
            f"{kind.__name__}.__init__ must take Agent's arguments: set it up in _begin instead"
        ) from None


def check_resumable(kind: type) -> None:
    """Refuse an agent that would silently begin its search anew."""
    defined = next(filter({"_begin", "restore"}.intersection, map(vars, kind.__mro__)))
    if "restore" not in defined:
        raise ValueError(
            f"{kind.__name__} cannot resume, as it has no state() and restore() for what its "
            "_begin sets up: add them, and begin a new run with start= this one"
        )


def checked(agent: Any, method: str, networks: Any, count: Any) -> Networks:
    """What one of an agent's methods returned, as a sound batch of `count` networks."""
    if is_ours(type(agent)):
        return networks  # type: ignore[no-any-return]
    name = f"{type(agent).__name__}.{method}"
    parts = networks if isinstance(networks, list | tuple) and networks else [networks]
    if not all(isinstance(part, Networks) for part in parts):
        raise ValueError(f"{name} must return Networks, got {type(networks).__name__}")
    singles = [network for part in parts for network in part]
    if len(singles) != count or not singles:
        wanted = f"population = {count!r:.40} networks" if method == "_propose" else "one network"
        raise ValueError(f"{name} must return {wanted}, got {len(singles)}")
    if any(part.interface != agent.interface for part in parts):
        raise ValueError(f"{name} must return networks for self.interface")
    activation, *others = {part.activation for part in parts}
    if others or activation not in get_args(Activation):
        raise ValueError(f"{name} must give all networks one activation of {get_args(Activation)}")
    try:
        return Networks.join([_sound(network) for network in singles])
    except ValueError as error:
        raise ValueError(f"{name} returned a broken network: {error}") from None


def _sound(network: Networks) -> Networks:
    links = Links(*map(np.asarray, network.links))
    if {column.shape for column in links} != {(network.offsets[1],)}:
        raise ValueError("its links' four arrays must be flat and of one length")
    links = links._replace(delayed=links.delayed.astype(bool))
    return Networks.of_one(network.interface, network.activation, int(network.hidden[0]), links)


def checked_report(agent: Any, taken: set[str]) -> dict[str, Any]:
    """An agent's own metrics, as plain numbers under names that are free."""
    report, name = agent.report(), f"{type(agent).__name__}.report"
    if not isinstance(report, dict):
        raise ValueError(f"{name} must return a dict of numbers, got {report!r:.60}")
    for key, value in report.items():
        if not isinstance(key, str) or key in taken:
            raise ValueError(f"{name} cannot call a metric {key!r}: choose another name")
        if not isinstance(value, int | float | np.integer | np.floating | np.bool_ | None):
            raise ValueError(f"{name} must return numbers, got {value!r:.60} for {key!r}")
    return {key: None if v is None else np.asarray(v).item() + 0 for key, v in report.items()}


def checked_species(agent: Any, count: int) -> Array | None:
    """An agent's `species`, as an array that it cannot change."""
    if agent.species is None:
        return None
    species = np.array(agent.species)
    if species.shape != (count,) or species.dtype.kind not in "iu" or species.min() < 0:
        raise ValueError(
            f"{type(agent).__name__}.species must be None, or a whole number from 0 up for each "
            f"of the {count} networks; got {agent.species!r:.60}"
        )
    return species


def copied_state(agent: Any) -> dict[str, Any]:
    """An agent's state, which a checkpoint can hold and the next generation cannot change."""
    name = f"{type(agent).__name__}.state"

    def copy(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return value.copy()
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {key: copy(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return list(map(copy, value))
        if isinstance(value, int | float | str | None):
            return value
        raise ValueError(
            f"{name} may hold arrays, numbers, text, lists and dicts with text keys, "
            f"but not this {type(value).__name__}"
        )

    state = agent.state()
    if not isinstance(state, dict) or not {"generation", "rng"} <= state.keys():
        raise ValueError(f"{name} must return super().state() | {{...}}")
    return state if is_ours(type(agent)) else copy(state)
