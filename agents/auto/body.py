"""The network that `auto` searches, and what a point of its search means."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...common.jit import Array
from ..base import State
from ..cmaes.topology import Link, Topology, all_pairs
from ..networks import Interface, Networks
from .scaling import Scaling

_LOOP_GAIN = 0.5


@dataclass(frozen=True)
class Body:
    """A point is a change to the `base` weights of the links that are `searched`."""

    topology: Topology
    base: Array
    searched: Array
    """A mask of the links."""
    scaling: Scaling | None = None
    """It needs every neuron that has a searched input link to have all of them, in order."""

    @classmethod
    def first(cls, interface: Interface, start: Networks | None) -> Self:
        """`start`, or else inputs joined to outputs, and a self-loop on each output."""
        if start:
            topology, base = Topology.of(start), start.links.weights.astype(float)
        else:
            net = Topology.empty(interface, "relu")
            topology = net.with_links(all_pairs(net.inputs, net.outputs) + _loops(net.outputs))
            base = np.zeros(len(topology.links))
        return cls(topology, base, np.ones(len(base), bool))

    @property
    def dimension(self) -> int:
        """The length of a point."""
        return int(self.searched.sum())

    @property
    def is_recurrent(self) -> Array:
        """For each coordinate of a point."""
        return np.asarray(self.topology.links[self.searched, 2] != 0)

    def changes(self, points: Array) -> Array:
        """The changes to the searched weights that points stand for, one a row."""
        return self._converted(points, inverse=False)

    def points(self, changes: Array) -> Array:
        """The inverse of `changes`."""
        return self._converted(changes, inverse=True)

    def networks(self, changes: Array) -> Networks:
        """A network for each row."""
        weights = np.tile(self.base.astype(np.float32), (len(changes), 1))
        weights[:, self.searched] += changes
        return self.topology.networks(weights)

    def with_hidden(self, count: int) -> Self:
        """With hidden nodes that have self-loops. Their input links come first in a point."""
        net, new = self.topology, self._next_nodes(count)
        links = all_pairs(net.inputs, new) + all_pairs(new, net.outputs) + _loops(new)
        return self._grown(count, np.zeros(0), links)

    def with_detectors(self, weights: Array) -> Self:
        """With a hidden node for each row of fixed input weights."""
        net, new = self.topology, self._next_nodes(len(weights))
        links = all_pairs(net.inputs, new) + all_pairs(new, net.outputs)
        return self._grown(len(weights), weights.ravel(), links)

    def state(self) -> State:
        """As arrays."""
        scaling = self.scaling and self.scaling._asdict()
        return vars(self) | {"topology": self.topology.state(), "scaling": scaling}

    @classmethod
    def from_state(cls, interface: Interface, state: State) -> Self:
        """The inverse of `state`."""
        topology = Topology.from_state(interface, state["topology"])
        scaling = state["scaling"] and Scaling(**state["scaling"])
        if not state["base"].shape == state["searched"].shape == (len(topology.links),):
            raise ValueError("its weights do not match its links")
        return cls(topology, state["base"], state["searched"], scaling)

    def _next_nodes(self, count: int) -> range:
        return range(self.topology.neurons.stop, self.topology.neurons.stop + count)

    def _grown(self, nodes: int, fixed: Array, links: list[Link]) -> Self:
        """The first of the new links have the `fixed` weights."""
        return replace(
            self,
            topology=self.topology.with_links(links, nodes),
            base=np.concatenate([self.base, fixed, np.zeros(len(links) - len(fixed))]),
            searched=np.append(self.searched, np.arange(len(links)) >= len(fixed)),
        )

    def _converted(self, rows: Array, inverse: bool) -> Array:
        if self.scaling is None:
            return rows
        width = self.topology.interface.first_output
        from_input = self.topology.links[self.searched, 0] < width
        convert = self.scaling.points if inverse else self.scaling.weights
        result = rows * np.where(self.is_recurrent, 1 / _LOOP_GAIN if inverse else _LOOP_GAIN, 1)
        outer = rows[:, from_input]
        result[:, from_input] = convert(outer.reshape(-1, width)).reshape(outer.shape)
        return np.asarray(result)


def _loops(nodes: range) -> list[Link]:
    return [(node, node, True) for node in nodes]
