"""MBEANN's population: networks, and what each passes on besides its links."""

from typing import NamedTuple, Self

import numpy as np

from ...common.jit import Array
from ..base import State, restore_array
from ..cmaes.topology import Topology, all_pairs
from ..networks import Interface, Links, Networks
from .settings import MbeannSettings


class Genomes(NamedTuple):
    """Inputs and outputs are module 0. A link belongs to the module of a hidden end, if any."""

    networks: Networks
    modules: Array
    """Each hidden node's module, from 1 up, then zeros: (networks, most hidden nodes allowed)."""
    step_factors: Array
    """What each network's mutation steps are multiplied by: (networks,)."""

    @classmethod
    def minimal(
        cls, interface: Interface, settings: MbeannSettings, rng: np.random.Generator
    ) -> Self:
        """A first generation: every input joined to every output, by random weights."""
        nodes = Topology.empty(interface, settings.activation)
        topology = nodes.with_links(all_pairs(nodes.inputs, nodes.outputs))
        is_bias = topology.links[:, 0] == interface.bias
        spreads = np.where(is_bias, settings.initial_bias, settings.initial_weight)
        weights = rng.normal(0, spreads, (settings.population, len(spreads)))
        limit = settings.weight_limit
        return cls.of(topology.networks(weights.clip(-limit, limit)), settings)

    @classmethod
    def of(cls, networks: Networks, settings: MbeannSettings) -> Self:
        """Networks of no known descent. Any hidden nodes form one module, as links may join all."""
        places = np.arange(max(settings.max_hidden, networks.hidden.max()))
        modules = (places < networks.hidden[:, None]).astype(np.int16)
        return cls(networks, modules, np.ones(len(networks)))

    def state(self) -> State:
        """As arrays."""
        networks = self.networks
        sizes = {"hidden": networks.hidden, "offsets": networks.offsets}
        heritage = {"modules": self.modules, "step_factors": self.step_factors}
        return {"activation": networks.activation, **sizes, **networks.links._asdict(), **heritage}

    @classmethod
    def from_state(cls, interface: Interface, state: State, count: int) -> Self:
        """The inverse of `state`, checked so that it cannot send a kernel out of its arrays."""
        width = state["modules"].shape[1]
        modules = restore_array(state, "modules", (count, width)).astype(np.int16)
        hidden = restore_array(state, "hidden", (count,))
        offsets = restore_array(state, "offsets", (count + 1,))
        is_node = np.arange(width) < hidden[:, None]
        if hidden.max() > width or ((modules < is_node) | (modules > is_node * width)).any():
            raise ValueError("its modules do not fit its networks")
        links = Links(*(state[name] for name in Links._fields))
        stored = Networks(interface, state["activation"], hidden, offsets, links)
        networks = Networks.join([Networks.from_state(interface, one.state()) for one in stored])
        return cls(networks, modules, restore_array(state, "step_factors", (count,)))
