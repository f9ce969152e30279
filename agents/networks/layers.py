"""Plays wide hidden layers that have no memory, a row at a time.

`Player` puts 16 rows in a pack, which suits small networks of any shape. For dense layers a pack
of neurons is far faster: rows that sleep cost nothing, and neither do inputs that are 0.
"""

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ...common.simd import WIDTH, aligned_zeros, full, load, multiply_add, nonzero_bits, store
from .activations import activate, number_of
from .batch import Networks, check_weights

_MIN_HIDDEN, _MAX_HIDDEN = 48, 1024
_BAND = 4 * WIDTH  # neurons that fire together: their sums fit the registers of any processor


def are_layered(networks: Networks) -> Array:
    """For each network, whether `Layers` plays its hidden nodes. It depends on no other."""
    chosen = (networks.hidden >= _MIN_HIDDEN) & (networks.hidden <= _MAX_HIDDEN)
    if chosen.any():
        sources, targets, _, delayed = networks.links
        loops = np.flatnonzero(delayed)
        loops = loops[np.maximum(sources[loops], targets[loops]) >= networks.interface.first_hidden]
        chosen[np.searchsorted(networks.offsets, loops, "right") - 1] = False
    return np.asarray(chosen)


class Layers:
    """The hidden nodes of the `layered` networks of a batch, and their links to the outputs."""

    def __init__(self, networks: Networks, layered: Array) -> None:
        interface, (sources, targets, weights, _) = networks.interface, networks.links
        first_hidden, most = interface.first_hidden, int(networks.hidden[layered].max())
        shape = (interface.first_output, first_hidden)
        links = (networks.offsets, sources, targets)

        # Each node's place: its band times `_BAND`, plus its position there.
        places = np.zeros((len(networks), first_hidden + most), np.int32)
        self._bands = np.zeros(len(networks) + 1, np.int64)
        _place(*links, networks.hidden * layered, *shape, places, self._bands)
        check_weights(int(self._bands[-1]) * places.shape[1])
        # For each band and source, the row of `_weights` that joins them, or 0.
        self._rows = np.zeros((self._bands[-1], places.shape[1]), np.uint32)
        self._sizes = np.zeros(self._bands[-1], np.int64)
        is_taken = np.zeros(len(sources), bool)
        count = _number(*links, *shape, places, self._bands, self._rows, self._sizes, is_taken)
        check_weights(count * _BAND)
        self._weights = aligned_zeros(count, _BAND)
        _fill(*links, weights, places, self._rows, is_taken, self._weights)

        kept = np.flatnonzero(~is_taken)
        hidden, offsets = networks.hidden * ~layered, np.searchsorted(kept, networks.offsets)
        self.rest = Networks(
            interface, networks.activation, hidden, offsets, networks.links.take(kept)
        )
        """The batch without them."""
        self._scratch = (
            np.zeros(places.shape[1] + 1, np.uint32),
            aligned_zeros(places.shape[1] + 2 * _BAND),
        )
        self._rules = number_of(networks.activation), interface.num_agents

    def arguments(self, carried: Array, memory: Array) -> tuple[object, ...]:
        """What `fire_layers` takes after the observations and `awake`."""
        parts = (self._bands, self._sizes, self._rows, self._weights)
        return (*parts, *self._rules, *self._scratch, carried, memory)


@kernel
def _place(
    offsets: Array,
    sources: Array,
    targets: Array,
    hidden: Array,
    first_output: int,
    first_hidden: int,
    places: Array,
    bands: Array,
) -> None:
    """A band is a run of hidden nodes of which none feeds another, or else of outputs."""
    for network in range(len(hidden)):
        band, place = bands[network], places[network]
        if hidden[network]:
            for link in range(offsets[network], offsets[network + 1]):  # each node's last source
                place[targets[link]] = max(place[targets[link]], sources[link])
            start = first_hidden
            for node in range(first_hidden, first_hidden + hidden[network]):
                if place[node] >= start or node - start == _BAND:
                    band, start = band + 1, node
                place[node] = band * _BAND + node - start
            for node in range(first_output, first_hidden):
                place[node] = (band + 1) * _BAND + node - first_output
            band = place[first_hidden - 1] // _BAND + 1
        bands[network + 1] = band


@kernel
def _number(
    offsets: Array,
    sources: Array,
    targets: Array,
    first_output: int,
    first_hidden: int,
    places: Array,
    bands: Array,
    rows: Array,
    sizes: Array,
    is_taken: Array,
) -> int:
    """Give a row of weights to each source of each band. A band of outputs keeps the size 0."""
    count = 1
    for network in range(len(places)):
        if bands[network + 1] == bands[network]:
            continue
        for node in range(first_hidden, places.shape[1]):
            if node == first_hidden or places[network, node]:
                sizes[places[network, node] // _BAND] += 1
        for link in range(np.uint64(offsets[network]), np.uint64(offsets[network + 1])):
            source, target = np.uint32(sources[link]), np.uint32(targets[link])
            is_taken[link] = max(source, target) >= first_hidden
            band = np.uint32(places[network, target]) // np.uint32(_BAND)
            if is_taken[link] and not rows[band, source]:
                rows[band, source], count = count, count + 1
    return count


@kernel
def _fill(
    offsets: Array,
    sources: Array,
    targets: Array,
    weights: Array,
    places: Array,
    rows: Array,
    is_taken: Array,
    table: Array,
) -> None:
    for network in range(len(places)):
        for link in range(np.uint64(offsets[network]), np.uint64(offsets[network + 1])):
            if is_taken[link]:
                place = np.uint32(places[network, np.uint32(targets[link])])
                row = rows[place // np.uint32(_BAND), np.uint32(sources[link])]
                table[row, place % np.uint32(_BAND)] += weights[link]


@subroutine
def _sum_band(rows: Array, weights: Array, nodes: Array, values: Array, count: int, at: int) -> int:
    """Put a band's sums, from the first `count` nodes, at `values[at:]`. Return 0 if finite."""
    a, b, c, d = full(0), full(0), full(0), full(0)
    for k in range(np.uint64(count)):
        row = np.int64(rows[nodes[k]]) * _BAND
        if row:
            a = multiply_add(load(weights, row, WIDTH), values[k], a)
            b = multiply_add(load(weights, row + WIDTH, WIDTH), values[k], b)
            c = multiply_add(load(weights, row + 2 * WIDTH, WIDTH), values[k], c)
            d = multiply_add(load(weights, row + 3 * WIDTH, WIDTH), values[k], d)
    store(values, at, WIDTH, a)
    store(values, at + WIDTH, WIDTH, b)
    store(values, at + 2 * WIDTH, WIDTH, c)
    store(values, at + 3 * WIDTH, WIDTH, d)
    return int(nonzero_bits(multiply_add(a + b + c + d, 0, 0)))


@kernel
def fire_layers(
    observations: Array,
    awake: Array,
    bands: Array,
    sizes: Array,
    rows: Array,
    weights: Array,
    activation: int,
    agents: int,
    nodes: Array,
    values: Array,
    carried: Array,
    memory: Array,
) -> bool:
    """Write what the hidden nodes add to each output's sum. Return whether all sums were finite.

    `carried` and `memory` are the `Player`'s; the second gets the values of the very first row.
    `nodes` and `values` are scratch: the list of nodes that are not 0 or are hidden.
    """
    inputs, outputs, broken = observations.shape[1], carried.shape[1], 0
    first_hidden = inputs + 1 + outputs
    each = len(observations) // (len(bands) - 1)
    for network in range(len(bands) - 1):
        for index in range(each if bands[network + 1] > bands[network] else 0):
            row = network * each + index
            if not awake[row // agents]:
                continue
            seen, listed = observations[row], np.uint64(0)
            for node in range(np.uint64(inputs)):
                nodes[listed], values[listed] = node, seen[node]
                listed += np.uint64(seen[node] != 0)
            nodes[listed], values[listed] = inputs, 1
            start = count = int(np.int64(listed)) + 1
            block, output = network * -(-each // WIDTH) + index // WIDTH, 0
            for band in range(bands[network], bands[network + 1]):
                broken |= _sum_band(rows[band], weights, nodes, values, count, count)
                size = sizes[band]
                if size:
                    for at in range(count, count + size, WIDTH):
                        store(values, at, WIDTH, activate(activation, load(values, at, WIDTH)))
                    for k in range(np.uint64(count), np.uint64(count + size)):
                        nodes[k] = first_hidden - start + np.int64(k)
                    count += size
                else:
                    for k in range(min(_BAND, outputs - output)):
                        carried[block, output + k, index % WIDTH] = values[count + k]
                    output += _BAND
            for k in range(count - start if row == 0 else 0):
                memory[0, outputs + k, 0] = values[start + k]
    return not broken
