"""The one structure that a whole CMA-ES population shares, and the ways it grows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from ...common.jit import Array
from ..base import State
from ..networks import Activation, Interface, Links, Networks
from ..networks.batch import MAX_HIDDEN, check_weights

type Link = tuple[int, int, bool]
"""Source, target, and whether it is delayed."""


def all_pairs(sources: Iterable[int], targets: Iterable[int], delayed: bool = False) -> list[Link]:
    """A link from each source to each target."""
    return [(source, target, delayed) for target, source in product(targets, sources)]


def among(links: Array, kept: Array) -> tuple[Array, Array]:
    """The links that join kept nodes, once those are numbered without gaps, and their rows."""
    rows = np.flatnonzero(kept[links[:, :2]].all(axis=1))
    renumbered = links[rows]
    renumbered[:, :2] = (kept.cumsum() - 1)[renumbered[:, :2]]
    return renumbered, rows


def _reached(marked: Array, origins: Array, ends: Array) -> Array:
    """The marked nodes, and all to which a path leads from them."""
    marked = marked.copy()
    while (frontier := marked[origins] & ~marked[ends]).any():
        marked[ends[frontier]] = True
    return marked


@dataclass(frozen=True)
class Topology:
    """Links without weights. A new hidden node fires after the others."""

    interface: Interface
    activation: Activation
    hidden: int
    links: Array
    """One `Link` a row. Growth appends, so a link keeps its place in the search's vector."""

    @classmethod
    def empty(cls, interface: Interface, activation: Activation, hidden: int = 0) -> Self:
        """Nodes with no links yet."""
        neurons = hidden + interface.num_outputs
        check_weights(
            32 * neurons * (interface.first_hidden + hidden)
        )  # links take more than weights
        return cls(interface, activation, hidden, np.zeros((0, 3), np.int32))

    @classmethod
    def of(cls, network: Networks) -> Self:
        """The structure of one network."""
        sources, targets, _, delayed = network.links
        if not len(sources):
            raise ValueError("the policy to start from has no links")
        links = np.column_stack([sources, targets, delayed])
        return cls(network.interface, network.activation, int(network.hidden[0]), links)

    @property
    def inputs(self) -> range:
        """With the bias, which is the last."""
        return range(self.interface.first_output)

    @property
    def outputs(self) -> range:
        return range(self.interface.first_output, self.interface.first_hidden)

    @property
    def hidden_nodes(self) -> range:
        return range(self.interface.first_hidden, self.interface.first_hidden + self.hidden)

    @property
    def neurons(self) -> range:
        """Outputs and hidden nodes."""
        return range(self.outputs.start, self.hidden_nodes.stop)

    def with_links(self, links: list[Link], new_nodes: int = 0) -> Self:
        """With more links, and perhaps more hidden nodes."""
        joined = np.concatenate([self.links, np.array(links, np.int32).reshape(-1, 3)])
        return replace(self, hidden=self.hidden + new_nodes, links=joined)

    def live_nodes(self) -> Array:
        """Whether each node is live. A dead one is hidden, and always 0 or heard by no output."""
        sources, targets, _ = self.links.T
        nodes = np.arange(self.neurons.stop)
        heard = _reached(nodes < self.outputs.stop, targets, sources)
        # A sigmoid with no input is 1/2, and so serves as a bias.
        sounding = (nodes < self.outputs.stop) | (self.activation == "sigmoid")
        return np.asarray(heard & _reached(sounding, sources, targets))

    def networks(self, weights: Array, present: Array | None = None) -> Networks:
        """A network for each row of `weights`, with the links that `present` marks, or all."""
        count, size = weights.shape
        columns, offsets = np.tile(self.links.T, count), np.arange(count + 1) * size
        links = Links(columns[0], columns[1], weights.astype(np.float32).ravel(), columns[2] != 0)
        if present is not None:
            links, offsets = links.take(present.ravel()), np.append(0, present.sum(axis=1).cumsum())
        return Networks(
            self.interface, self.activation, np.full(count, self.hidden), offsets, links
        )

    def state(self) -> State:
        """As arrays."""
        return {"activation": self.activation, "hidden": self.hidden, "links": self.links}

    @classmethod
    def from_state(cls, interface: Interface, state: State) -> Self:
        """The inverse of `state`, checked."""
        sources, targets, delayed = state["links"].T
        links = Links(sources, targets, np.zeros(len(sources)), delayed != 0)
        if not 0 <= state["hidden"] <= MAX_HIDDEN:
            raise ValueError("it has too many hidden nodes")
        return cls.of(Networks.of_one(interface, state["activation"], state["hidden"], links))


@dataclass(frozen=True)
class Growth:
    """CMA-TWEANN's two operators. Neither splits a link, so new weights of 0 change nothing."""

    rng: np.random.Generator
    bias: bool
    delays_all: bool
    """Whether every link from a neuron is delayed, or only those that must be."""

    def add_node(self, topology: Topology) -> Topology:
        """A hidden node with a link from any node, and one to any neuron."""
        node = topology.neurons.stop
        source = int(self.rng.choice(self._sources(topology)))
        target = int(self.rng.choice(topology.neurons))
        grown = topology.with_links([], new_nodes=1)
        pairs = [(source, node), (node, target)]
        return grown.with_links([(a, b, bool(self._must_delay(grown, a, b))) for a, b in pairs])

    def add_edge(self, topology: Topology, banned: Array) -> Topology:
        """One of the links that are neither present nor banned, if there is any."""
        nodes = topology.neurons.stop
        sources, targets = np.arange(nodes)[:, None], np.array(topology.neurons)
        missing = np.zeros((nodes, len(targets), 2), bool)
        missing[..., 0] = ~self._must_delay(topology, sources, targets)
        missing[topology.neurons.start :, :, 1] = True
        missing[topology.interface.bias] &= self.bias
        for source, target, delayed in (topology.links.T, banned.T):
            missing[source, target - targets[0], delayed] = False
        choices = np.argwhere(missing)
        if not len(choices):
            return topology
        source, slot, delayed = choices[self.rng.integers(len(choices))]
        return topology.with_links([(source, targets[slot], delayed)])

    def _sources(self, topology: Topology) -> list[int]:
        return [*topology.inputs[: None if self.bias else -1], *topology.neurons]

    def _must_delay(self, topology: Topology, source: Array | int, target: Array | int) -> Array:
        from_neuron = np.greater_equal(source, topology.neurons.start)
        return topology.interface.must_delay(source, target) | (from_neuron & self.delays_all)
