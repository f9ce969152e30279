"""The seamless method of Ishikawa, Nagata and Ono (section 2)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ...common.jit import Array
from ..networks import Activation, Networks
from .agent import CmaAgent
from .search import SearchSettings
from .topology import Topology, all_pairs

FirstSwitch = Annotated[float, Field(ge=-100, le=100)]
SURELY_ON = 3.0
"""Step sizes above `epsilon`, from where one sample in 740 has a link off."""


class SeamlessSettings(SearchSettings):
    """The settings of `seamless`."""

    hidden: Annotated[int, Field(ge=0, le=1000)] = 5
    """The most hidden nodes that a network may have."""
    activation: Activation = "tanh"
    """Of the hidden nodes and the outputs."""
    epsilon: float = 0.0
    """A link exists when its switch is at least this."""
    first_switch: FirstSwitch = 0.0
    """How many times `sigma` above `epsilon` a new link's switch starts. 0 is an even chance."""


class Switched[SettingsT: SeamlessSettings](CmaAgent[SettingsT]):
    """A search over [weights, switches] for the links of a maximal network."""

    def _point(self, weights: Array, is_new: bool) -> Array:
        margin = self.settings.first_switch if is_new else SURELY_ON
        switch = self.settings.epsilon + margin * self.settings.sigma
        return np.concatenate([weights, np.full(len(weights), switch)])

    def _express(self, points: Array) -> Networks:
        weights, switches = np.hsplit(points, 2)
        return self.topology.networks(weights, switches >= self.settings.epsilon)


class Seamless(Switched[SeamlessSettings]):
    """CMA-ES over the weights and the existence of every link of one fixed maximal network."""

    settings_type = SeamlessSettings

    def _first_topology(self) -> Topology:
        net = Topology.empty(self.interface, self.settings.activation, self.settings.hidden)
        last_layer = [self.interface.bias, *net.hidden_nodes] if net.hidden else net.inputs
        return net.with_links(
            all_pairs(net.inputs, net.hidden_nodes)
            + all_pairs(last_layer, net.outputs)
            + all_pairs(net.neurons, net.neurons, delayed=True)
        )
