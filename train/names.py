"""What a network's inputs and outputs are called: by the env's hints, or else by its spaces."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ..agents.networks import Interface
from ..common.jit import Array

_GRID_CELL = re.compile(r"(.*)\[(\d{1,4}), ?(\d{1,4})\]")
_MAX_GRIDS, _MAX_CELLS_PER_INPUT = 16, 1024


def input_names(interface: Interface, metadata: Mapping[str, Any]) -> list[str]:
    """One name for each input of the network."""
    count = interface.num_inputs
    return (
        _fitting(metadata.get("input_names"), count)
        or _fitting(list(_flat_names(interface.observation_space, "")), count)
        or [str(index) for index in range(count)]
    )


def output_names(interface: Interface, metadata: Mapping[str, Any]) -> list[str]:
    """One name for each output of the network."""
    space, count = interface.action_space, interface.num_outputs
    if hinted := _fitting(metadata.get("output_names"), count):
        return hinted
    if isinstance(space, spaces.Discrete):
        return [f"action {space.start + index}" for index in range(count)]
    return [f"output {index}" for index in range(count)]


def find_grids(names: Sequence[str]) -> dict[str, Array]:
    """The grids that names such as "terrain[2,3]" form: each cell's input, or -1 for none."""
    cells: dict[str, list[tuple[int, int, int]]] = {}
    for index, name in enumerate(names):
        if match := _GRID_CELL.fullmatch(name):
            cells.setdefault(match[1], []).append((int(match[2]), int(match[3]), index))
    grids = {}
    for title, entries in cells.items():
        rows, columns, inputs = np.transpose(entries)
        shape = rows.max() + 1, columns.max() + 1
        if np.prod(shape) <= _MAX_CELLS_PER_INPUT * len(inputs):
            grids[title] = np.full(shape, -1)
            grids[title][rows, columns] = inputs
    return grids if len(grids) <= _MAX_GRIDS else {}


def _fitting(names: Any, count: int) -> list[str]:
    """Wrappers pass hints on while they change the spaces, so a wrong count is no error."""
    fits = isinstance(names, list | tuple | np.ndarray) and len(names) == count
    return [" ".join(str(name).split()) for name in names] if fits else []


def _flat_names(space: spaces.Space[Any], prefix: str) -> Iterator[str]:
    """In the order of `spaces.flatten`. An image is a grid for each channel."""
    match space:
        case spaces.Dict() | spaces.Tuple():
            parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
            for key, part in parts:
                yield from _flat_names(part, f"{prefix} {key}")
        case spaces.Discrete():
            yield from (f"{prefix or 'state'} = {space.start + k}" for k in range(space.n))
        case spaces.Box(shape=(height, width)) | spaces.MultiBinary(shape=(height, width)):
            yield from (f"{prefix or 'inputs'}[{y},{x}]" for y, x in np.ndindex(height, width))
        case spaces.Box(shape=(first, _, last)):
            for index in np.ndindex(space.shape):
                channel, y, x = index if first < last else (index[2], *index[:2])
                yield f"{prefix or 'channel'} {channel}[{y},{x}]"
        case _ if prefix and spaces.flatdim(space) == 1:
            yield prefix
        case _:
            yield from (f"{prefix or 'input'} {k}" for k in range(spaces.flatdim(space)))
