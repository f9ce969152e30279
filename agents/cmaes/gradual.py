"""The gradual method of Ishikawa, Nagata and Ono (section 3)."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from ...common.jit import Array
from ...common.settings import Probability
from ..base import State
from ..networks import Networks
from .seamless import SeamlessSettings, Switched
from .topology import Growth, Topology, all_pairs

_EDGES_PER_NODE = 4  # in a large growth


class GradualSettings(SeamlessSettings):
    """The settings of `gradual`. The paper calls the first three alpha g, n and e."""

    stage_length: Annotated[float, Field(gt=0, le=1e6)] = 1.0
    """A stage's generations for each dimension of its search."""
    add_node_rate: Probability = 0.5
    """Chance that a stage offers a new node."""
    add_edge_rate: Probability = 1.0
    """Chance that a stage offers a new link."""
    large_growth: Annotated[int, Field(ge=0, le=1000)] = 0
    """After stagnation, add up to this many nodes at once, and four links for each. 0 is off."""
    patience: Annotated[int, Field(ge=1)] = 2
    """The stages without a record that count as stagnation."""


class Gradual(Switched[GradualSettings]):
    """The seamless method in stages. Each keeps the best network's links, and offers a few more."""

    settings_type = GradualSettings

    def _first_topology(self) -> Topology:
        net = Topology.empty(self.interface, self.settings.activation)
        return net.with_links(all_pairs(net.inputs, net.outputs))

    def _begin(self, start: Networks | None) -> None:
        super()._begin(start)
        self.banned = np.zeros((0, 3), np.int32)
        """The links that a stage switched off. They are never offered again."""
        self._stage: list[float] = []  # each generation's best fitness
        self._record, self._stalled = -np.inf, 0

    def _grow(self, points: Array, fitness: Array) -> None:
        settings = self.settings
        self._stage.append(float(fitness.max()))
        if len(self._stage) < settings.stage_length * points.shape[1]:
            return
        level = float(np.mean(self._stage[len(self._stage) // 2 :]))
        self._stalled = 0 if level > self._record else self._stalled + 1
        self._record, self._stage = max(self._record, level), []

        weights, switches = np.split(points[fitness.argmax()], 2)
        on, links = switches >= settings.epsilon, self.topology.links
        if not on.any():
            return  # nothing would be left to search: run the stage again
        self.banned = np.concatenate([self.banned, links[~on]])
        self.topology = self._enlarged(replace(self.topology, links=links[on]))

        kept, size = np.flatnonzero(on), len(self.topology.links)
        mean, origins = self._point(np.zeros(size), True).reshape(2, size), np.full((2, size), -1)
        mean[:, : len(kept)] = weights[kept], switches[kept]
        origins[:, : len(kept)] = kept, kept + len(links)
        self.search = self.search.reshaped(mean.ravel(), origins.ravel())

    def _enlarged(self, topology: Topology) -> Topology:
        settings, growth = self.settings, Growth(self.rng, bias=True, delays_all=False)
        nodes, edges = map(
            int, self.rng.random(2) < [settings.add_node_rate, settings.add_edge_rate]
        )
        if settings.large_growth and self._stalled >= settings.patience:
            nodes, edges = settings.large_growth, _EDGES_PER_NODE * settings.large_growth
            self._stalled = 0
        for _ in range(min(nodes, settings.hidden - topology.hidden)):
            topology = growth.add_node(topology)
        for _ in range(edges):
            topology = growth.add_edge(topology, self.banned)
        return topology

    def state(self) -> State:
        progress = [self._stage.copy(), self._record, self._stalled]
        return super().state() | {"banned": self.banned, "progress": progress}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.banned, (stage, self._record, self._stalled) = state["banned"], state["progress"]
        self._stage = list(stage)
