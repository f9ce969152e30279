"""Moriguchi and Honiden's CMA-TWEANN (2012)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ...common.jit import Array
from ...common.settings import Probability
from ..networks import Activation
from .agent import CmaAgent
from .search import SearchSettings, Style
from .topology import Growth, Topology, all_pairs


class CmaTweannSettings(SearchSettings):
    """The settings of `cma-tweann`. The defaults are its author's."""

    sigma_floor: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The distribution's shortest axis stays above this share of `sigma`."""
    add_node_rate: Probability = 0.01
    """Chance that a generation adds a node."""
    add_edge_rate: Probability = 0.1
    """Chance that a generation adds a link."""
    activation: Activation = "softsign"
    """Of the hidden nodes and the outputs."""
    bias: bool = False
    """Whether neurons may have links from the bias."""


class CmaTweann(CmaAgent[CmaTweannSettings]):
    """CMA-ES over the weights of a recurrent network that gains links at random, and loses none."""

    settings_type = CmaTweannSettings

    @property
    def style(self) -> Style:
        return Style(floors_shortest_axis=True)

    def _first_topology(self) -> Topology:
        net = Topology.empty(self.interface, self.settings.activation)
        inputs = net.inputs if self.settings.bias else net.inputs[:-1]
        return net.with_links(
            all_pairs(inputs, net.outputs) + all_pairs(net.outputs, net.outputs, delayed=True)
        )

    def _grow(self, points: Array, fitness: Array) -> None:
        settings, draw = self.settings, self.rng.random()
        growth = Growth(self.rng, settings.bias, delays_all=True)
        if draw < settings.add_node_rate:
            self._extend(growth.add_node(self.topology))
        elif draw < settings.add_node_rate + settings.add_edge_rate:
            self._extend(growth.add_edge(self.topology, banned=np.zeros((0, 3), int)))

    def _extend(self, topology: Topology) -> None:
        """Go on with a topology that has all the present links, then more, of weight 0."""
        old = len(self.topology.links)
        new = [(0, len(topology.links) - old)]
        origins = np.pad(np.arange(old), new, constant_values=-1)
        self.search = self.search.reshaped(np.pad(self.search.mean, new), origins)
        self.topology = topology
