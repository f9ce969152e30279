"""Where a network's nodes, names and links go in a picture, for matplotlib and pygame alike.

Lengths are in pixels, and y grows downward. Signals run from left to right.
"""

from collections.abc import Mapping, Sequence
from math import ceil, sqrt
from typing import Any, Literal, NamedTuple

import numpy as np

from ..agents.networks import Links, Networks
from ..common.jit import Array
from .names import find_grids, input_names, output_names

TEXT_HEIGHT, _LETTER_WIDTH, _MAX_LETTERS = 13, 6.2, 20
_MAX_NAMED, _MAX_HIDDEN_DOTS = 48, 24
"""A column of more nodes than these is packed into a block."""
_MAX_RADIUS, _MAX_CELL, _MAX_PITCH, _GAP = 8, 22, 56, 8
_ROWS_FOR_GRIDS = 14  # of text: the least height that grids get
_MAX_IN_BUNDLE, _SHOWN_OF_BUNDLES, _MAX_LINKS = 60, 40, 300


class Block(NamedTuple):
    """Nodes as the square cells of a grid."""

    nodes: Array
    """Shape (rows, columns); -1 where a cell has none."""
    left: float
    top: float
    cell: float


class Label(NamedTuple):
    """Text that is centred on `y`, with its left end, its right end or its middle at `x`."""

    text: str
    x: float
    y: float
    align: Literal["left", "right", "center"]


class Layout:
    """One network's picture. It grows past `height` if the names need that."""

    def __init__(
        self, network: Networks, metadata: Mapping[str, Any], width: float, height: float
    ) -> None:
        interface, columns = network.interface, _columns(network)
        self.places = np.zeros((len(columns), 2))
        self.radii = np.zeros(len(columns))
        """Of the nodes that are dots; 0 for those in blocks."""
        self.blocks: list[Block] = []
        self.labels: list[Label] = []

        inputs, outputs = input_names(interface, metadata), output_names(interface, metadata)
        grids = find_grids(inputs)
        in_grids = {node for grid in grids.values() for node in grid.ravel().tolist()}
        named = {node: name for node, name in enumerate(inputs) if node not in in_grids}
        if len(named) > _MAX_NAMED:
            title = f"{len(named):,} {'more ' * bool(grids)}inputs, row by row"
            grids[title], named = _packed(list(named), ceil(sqrt(len(named)))), {}
        named[interface.bias] = "bias"
        rows = max(
            len(named) + _ROWS_FOR_GRIDS * bool(grids), len(outputs) * (len(outputs) <= _MAX_NAMED)
        )
        self.width, self.height = width, max(height, TEXT_HEIGHT * rows)

        left = 0.38 * width if grids else _text_width(list(named.values())) + 2.5 * _MAX_RADIUS
        right = width - _text_width(outputs) - 2.5 * _MAX_RADIUS
        self._place_inputs(grids, named, left)
        hidden = columns.max() - 1
        for column, x in enumerate(np.linspace(left, right, hidden + 2)[1:-1], 1):
            nodes = np.flatnonzero(columns == column)
            self._place_hidden(nodes, column, x, (right - left) / (hidden + 1))
        self._place_outputs(np.flatnonzero(columns == hidden + 1), outputs, right)

        self.links, self.strengths, bundles = _drawn_links(network, columns)
        """The links to draw, the weakest first, and the strength of each from 0 to 1."""
        self.bands = [self._band(columns == start, columns == end) for start, end in bundles]
        """Polygons that stand for all the links between two densely joined columns."""

    def span(self) -> tuple[float, float]:
        """The top and the bottom of what is drawn."""
        ys = [*self.places[:, 1], *(label.y for label in self.labels)]
        return min(ys) - _MAX_CELL, max(ys) + _MAX_CELL / 2

    def paths(self) -> list[Array]:
        """The points of each link. A recurrent one is bowed, or a loop over its node."""
        t = np.linspace(0, 1, 20)[:, None]
        circle = np.hstack([np.sin(2 * np.pi * t), np.cos(2 * np.pi * t)])
        paths = []
        for source, target, _, delayed in zip(*self.links, strict=True):
            start, end = self.places[source], self.places[target]
            if source == target:
                radius = max(self.radii[source], 4)
                paths.append(start + radius * (circle - [0.8, 1.1]))
            elif delayed:
                across = (end - start)[::-1] * [0.5, -0.5]
                paths.append(start + t * (end - start) + t * (1 - t) * across)
            else:
                paths.append(np.array([start, end]))
        return paths

    def _place_inputs(self, grids: Mapping[str, Array], named: dict[int, str], x: float) -> None:
        """Grids at the top, as large as they can be, and named inputs below them."""
        top, spare = 0.0, 0.0
        if grids:
            room = self.height - TEXT_HEIGHT * len(named)
            for cell in [*range(_MAX_CELL, 1, -1), *np.geomspace(1.8, 0.01, 40)]:
                corners, bottom = _shelve(grids, cell, x + _MAX_RADIUS)
                if bottom <= room:
                    break
            spare = max(room - bottom - TEXT_HEIGHT * len(named), 0) / 2
            for (title, grid), (left, above) in zip(grids.items(), corners, strict=True):
                self._add_block(grid, left, spare + above + TEXT_HEIGHT, cell)
                self.labels.append(Label(title[:32], left, spare + above + 5, "left"))
            top = bottom + spare
        self._add_dots(list(named), x, top, self.height - spare, list(named.values()), "right")

    def _place_hidden(self, nodes: Array, column: int, x: float, room: float) -> None:
        if len(nodes) > _MAX_HIDDEN_DOTS:
            self._add_layer(nodes, x, 0.3 * room, "hidden")
        else:
            # Columns are offset in turn, so that a link seldom runs through a node.
            shift = _MAX_PITCH / 3 * np.sin(2.4 * column)
            self._add_dots(nodes, x, max(2 * shift, 0), self.height + min(2 * shift, 0))
            self.radii[nodes] = np.minimum(self.radii[nodes], max(room / 3, 1))

    def _place_outputs(self, nodes: Array, names: list[str], x: float) -> None:
        if len(nodes) > _MAX_NAMED:
            self._add_layer(nodes, (x + self.width) / 2, self.width - x, "outputs")
        else:
            self._add_dots(nodes, x, 0, self.height, names, "left")

    def _add_dots(
        self,
        nodes: Sequence[int] | Array,
        x: float,
        top: float,
        bottom: float,
        names: Sequence[str] = (),
        align: Literal["left", "right"] = "left",
    ) -> None:
        pitch = min((bottom - top) / len(nodes), _MAX_PITCH)
        ys = (top + bottom) / 2 + pitch * (np.arange(len(nodes)) - (len(nodes) - 1) / 2)
        self.places[nodes, 0], self.places[nodes, 1] = x, ys
        self.radii[nodes] = radius = min(0.4 * pitch, _MAX_RADIUS)
        beside = x + (radius + 7) * (1 if align == "left" else -1)
        self.labels += [Label(_cut(name), beside, ys[k], align) for k, name in enumerate(names)]

    def _add_layer(self, nodes: Array, x: float, width: float, kind: str) -> None:
        """A tall block, centred on `x`."""
        height = 0.7 * self.height
        grid = _packed(nodes, ceil(sqrt(len(nodes) * width / height)))
        cell = min(width / grid.shape[1], height / len(grid), _MAX_CELL)
        cell = int(cell) or cell
        top = (self.height - cell * len(grid)) / 2
        self._add_block(grid, x - cell * grid.shape[1] / 2, top, cell)
        self.labels.append(Label(f"{len(nodes):,} {kind}", x, top - 8, "center"))

    def _add_block(self, grid: Array, left: float, top: float, cell: float) -> None:
        self.blocks.append(Block(grid, left, top, cell))
        cells = np.argwhere(grid >= 0)[:, ::-1]
        self.places[grid[grid >= 0]] = (cells + 0.5) * cell + [left, top]

    def _band(self, sources: Array, targets: Array) -> Array:
        (_, top), (x, bottom) = self.places[sources].min(axis=0), self.places[sources].max(axis=0)
        (to_x, to_top), to_bottom = self.places[targets].min(axis=0), self.places[targets, 1].max()
        return np.array([(x, top), (to_x, to_top), (to_x, to_bottom), (x, bottom)])


def _columns(network: Networks) -> Array:
    """Each node's column: inputs, hidden nodes by the longest chain that leads to them, outputs."""
    interface, links = network.interface, network.links
    columns = np.ones(interface.first_hidden + network.hidden[0], int)
    columns[: interface.first_output] = 0
    chained = ~links.delayed & (np.minimum(links.sources, links.targets) >= interface.first_hidden)
    for source, target in sorted(np.transpose(links.take(chained)[:2]).tolist()):
        columns[target] = max(columns[target], columns[source] + 1)
    last = columns[interface.first_hidden :].max(initial=0) + 1
    columns[interface.first_output : interface.first_hidden] = last
    return columns


def _drawn_links(network: Networks, columns: Array) -> tuple[Links, Array, list[tuple[int, int]]]:
    """All links, but only the strongest of a large bundle between two columns; and those bundles.

    So the few links of an evolved node are not lost among the many that are direct.
    """
    links = network.links.take(np.argsort(np.abs(network.links.weights), kind="stable"))
    is_layer = np.bincount(columns)[columns] > _MAX_HIDDEN_DOTS
    is_bias = links.sources == network.interface.bias
    links = links.take((links.weights != 0) & ~(is_bias & is_layer[links.targets]))
    sizes, count = np.abs(links.weights), columns.max() + 1
    bundles = (columns[links.sources] * count + columns[links.targets]) * 2 + links.delayed
    keys, counts = np.unique(bundles, return_counts=True)
    dense = keys[counts > _MAX_IN_BUNDLE].tolist()
    shown, strengths = np.ones(len(sizes), bool), sizes / (sizes.max(initial=0) or 1)
    for key in dense:
        members = np.flatnonzero(bundles == key)
        shown[members[: -ceil(_SHOWN_OF_BUNDLES / len(dense))]] = False
        strengths[members] = 0.7 * sizes[members] / sizes[members[-1]]  # layers differ in scale
    chosen = np.flatnonzero(shown)[-_MAX_LINKS:]
    forward = [divmod(key // 2, count) for key in dense if key % 2 == 0]
    return links.take(chosen), strengths[chosen], forward


def _shelve(
    grids: Mapping[str, Array], cell: float, width: float
) -> tuple[list[tuple[float, float]], float]:
    """Set titled grids in rows, against the right edge. Return their corners and their height."""
    corners, x, y, right, bottom = [], 0.0, 0.0, 0.0, 0.0
    for title, grid in grids.items():
        across = max(cell * grid.shape[1], min(_LETTER_WIDTH * len(title), width))
        if x and x + across > width:
            x, y = 0, bottom
        corners.append((x, y))
        right = max(right, x + across)
        x, bottom = x + across + _GAP, max(bottom, y + TEXT_HEIGHT + cell * len(grid) + _GAP)
    too_wide = any(cell * grid.shape[1] > width for grid in grids.values())
    return [(left + width - right, top) for left, top in corners], np.inf if too_wide else bottom


def _packed(nodes: Sequence[int] | Array, columns: int) -> Array:
    return np.pad(nodes, (0, -len(nodes) % columns), constant_values=-1).reshape(-1, columns)


def _cut(name: str) -> str:
    return name if len(name) <= _MAX_LETTERS else name[: _MAX_LETTERS - 2] + ".."


def _text_width(names: Sequence[str]) -> float:
    return _LETTER_WIDTH * max(len(_cut(name)) for name in names)
