"""The network that `auto` searches, and what a point of its search means."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...common.jit import Array
from ..base import State
from ..cmaes.topology import Link, Topology, all_pairs
from ..networks import Activation, Interface, Links, Networks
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
    def first(cls, interface: Interface, activation: Activation, start: Networks | None) -> Self:
        """Inputs joined to outputs, and a self-loop on each output, laid over `start`.

        Of `start`, the links into outputs are searched. Its hidden nodes are taken as features.
        """
        net = Topology.empty(interface, start.activation if start else activation)
        direct = net.with_links(all_pairs(net.inputs, net.outputs) + _loops(net.outputs))
        base = np.zeros(len(direct.links))
        if not start:
            return cls(direct, base, np.ones(len(base), bool))
        links = Links.join([direct.networks(base[None]).links, start.links]).merged()
        topology = Topology.of(Networks.of_one(interface, net.activation, start.hidden[0], links))
        return cls(topology, links.weights.astype(float), links.targets < interface.first_hidden)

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
        net = self.topology
        new = range(net.neurons.stop, net.neurons.stop + count)
        links = all_pairs(net.inputs, new) + all_pairs(new, net.outputs) + _loops(new)
        return replace(
            self,
            topology=net.with_links(links, count),
            base=np.pad(self.base, (0, len(links))),
            searched=np.pad(self.searched, (0, len(links)), constant_values=True),
        )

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

    def _converted(self, rows: Array, inverse: bool) -> Array:
        interface, (sources, _, delayed) = self.topology.interface, self.topology.links.T
        # Many features together should be no louder than one.
        features = ~delayed.astype(bool) & (sources >= interface.first_hidden) & self.searched
        loudness = max(features.sum() / interface.num_outputs, 1) ** 0.5
        gains = np.where(features, 1 / loudness, np.where(delayed, _LOOP_GAIN, 1))[self.searched]
        result = rows / gains if inverse else rows * gains
        if self.scaling:
            from_input = sources[self.searched] < interface.first_output
            convert, outer = (
                self.scaling.points if inverse else self.scaling.weights,
                rows[:, from_input],
            )
            converted = convert(outer.reshape(-1, interface.first_output))
            result[:, from_input] = converted.reshape(outer.shape)
        return np.asarray(result)


def _loops(nodes: range) -> list[Link]:
    return [(node, node, True) for node in nodes]
