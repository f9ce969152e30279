"""A batch's links, arranged by the neuron that they feed, as the kernels read them."""

from typing import NamedTuple

import numpy as np

from ...common.jit import Array, kernel
from ...common.simd import WIDTH, aligned_zeros
from .batch import Networks, check_weights
from .interface import Decoding

_NEURON = np.dtype(
    [
        ("start", np.uint32),  # its links from neurons are `slots[start:stop]`
        ("stop", np.uint32),
        ("listens", np.bool_),  # whether it has a link from an input
        ("is_heard", np.bool_),  # whether anything reads its value
    ],
    align=True,
)


class Wiring(NamedTuple):
    """A network's neurons are its outputs, then its hidden nodes."""

    firsts: Array
    """Network i owns the neurons `firsts[i] : firsts[i + 1]`."""
    table: Array
    """A record for each neuron."""
    dense: Array
    """Shape (neurons, width): the weights of the inputs, then the bias, padded to whole packs."""
    slots: Array
    """For each link between neurons, where its source's pack is: this step's, then the last's."""
    weights: Array


def lay_out(networks: Networks, most_neurons: int) -> Wiring:
    """For scratch memory in which a step takes `most_neurons` packs."""
    interface, links = networks.interface, networks.links
    firsts = np.zeros(len(networks) + 1, np.int64)
    np.cumsum(networks.hidden + interface.num_outputs, out=firsts[1:])
    count, width = int(firsts[-1]), -(-(interface.num_inputs + 1) // WIDTH) * WIDTH
    check_weights(count * width)
    table, inner = np.zeros(count, _NEURON), np.count_nonzero(links.sources > interface.bias)
    # An activation that nothing reads is skipped, but a lone network may be watched.
    is_read = interface.decoding in (Decoding.SCALED, Decoding.ROUNDED)
    table["is_heard"] = is_read or len(networks) == 1
    lists = np.empty(inner, np.uint32), np.empty(inner, np.float32)
    wiring = Wiring(firsts, table, aligned_zeros(count, width), *lists)
    _wire(*links, networks.offsets, interface.bias, most_neurons, *wiring)
    return wiring


@kernel
def _wire(
    sources: Array,
    targets: Array,
    link_weights: Array,
    delayed: Array,
    offsets: Array,
    bias: int,
    most_neurons: int,
    firsts: Array,
    table: Array,
    dense: Array,
    slots: Array,
    weights: Array,
) -> None:
    listed = 0
    for network in range(len(firsts) - 1):
        shift = firsts[network] - (bias + 1)  # from a node's number to its row
        start, stop = np.uint64(offsets[network]), np.uint64(offsets[network + 1])
        for link in range(start, stop):
            source, row = sources[link], np.uint64(targets[link] + shift)
            if source <= bias:
                dense[row, np.uint64(source)] += link_weights[link]
                if source < bias:
                    table[row].listens = True
            else:
                table[row].stop += 1
                table[source + shift].is_heard = True
        if not len(slots):
            continue
        for index in range(firsts[network], firsts[network + 1]):
            neuron = table[index]
            count = neuron.stop
            neuron.start = neuron.stop = listed
            listed += count
        for link in range(start, stop):
            if sources[link] > bias:
                fed = table[targets[link] + shift]
                slots[fed.stop] = (sources[link] - bias - 1 + most_neurons * delayed[link]) * WIDTH
                weights[fed.stop] = link_weights[link]
                fed.stop += 1
