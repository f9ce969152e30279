"""Where a network's nodes and links go in a picture."""

import numpy as np

from ..agents.networks import Links, Networks
from ..common.jit import Array

MAX_DRAWN_LINKS = 1500


def node_positions(network: Networks) -> Array:
    """Each node's (x, y) in the unit square: inputs left, outputs right, y growing downward."""
    interface, links = network.interface, network.links
    columns = np.ones(interface.first_hidden + network.hidden[0], int)
    columns[: interface.first_output] = 0
    chained = ~links.delayed & (np.minimum(links.sources, links.targets) >= interface.first_hidden)
    for source, target in sorted(zip(links.sources[chained], links.targets[chained], strict=True)):
        columns[target] = max(columns[target], columns[source] + 1)
    last = columns[interface.first_hidden :].max(initial=0) + 1
    columns[interface.first_output : interface.first_hidden] = last

    heights = np.zeros(len(columns))
    for column in range(last + 1):
        members = np.flatnonzero(columns == column)
        # Alternate columns are offset, so that a link seldom runs through a node.
        shift = 0.5 if column in (0, last) else 0.35 + 0.3 * (column % 2)
        heights[members] = (np.arange(len(members)) + shift) / len(members)
    return np.column_stack([columns / last, heights])


def drawn_links(network: Networks) -> tuple[Links, Array]:
    """The strongest links, weakest first, and the strength of each from 0 to 1."""
    sizes = np.abs(network.links.weights)
    chosen = np.argsort(sizes, kind="stable")[-MAX_DRAWN_LINKS:]
    return network.links.take(chosen), sizes[chosen] / (sizes.max(initial=0) or 1)
