"""The gradual method of Ishikawa, Nagata and Ono (section 3)."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...common.jit import Array
from ...common.settings import Probability
from ..base import State
from ..networks import Networks
from .seamless import SURELY_ON, FirstSwitch, SeamlessSettings, Switched
from .topology import Growth, Topology, all_pairs, among

_EDGES_PER_NODE = 4  # in a large growth


class GradualSettings(SeamlessSettings):
    """The settings of `gradual`. The paper calls the stage's length and rates alpha g, n and e."""

    sigma: Annotated[float, Field(gt=0, le=1000)] = 1.0
    """The first step size, and that of each new weight."""
    sigma_floor: Probability = 0.5
    """The step size stays above this share of `sigma`, so that it can leave a local optimum."""
    first_switch: FirstSwitch = SURELY_ON
    """How many times `sigma` above `epsilon` a new link's switch starts. At 0 chance bans half."""
    stage_length: Annotated[float, Field(gt=0, le=1e6)] = 1.0
    """A stage's generations for each dimension of its search."""
    stage_start: Literal["mean", "best"] = "mean"
    """Whose values a stage starts at: those of the last search's mean, or of its best sample."""
    restart_switches: bool = False
    """Whether each stage starts all switches at `first_switch`, or only those of new links."""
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
        self._record, self._stalled, self._ties = -np.inf, 0, 0

    def _grow(self, points: Array, fitness: Array) -> None:
        settings, size = self.settings, len(self.topology.links)
        length = settings.stage_length * points.shape[1]
        self._ties = self._ties + 1 if np.ptp(fitness) == 0 else 0
        if self._ties:  # no evidence against any link, so no part of a stage
            if self._ties >= length:  # yet only a larger network may be able to break the tie
                self._ties = 0
                self._go_on(self.topology, np.arange(size), self.search.mean)
            return
        self._stage.append(float(fitness.max()))
        if len(self._stage) < length:
            return
        level = float(np.mean(self._stage[len(self._stage) // 2 :]))
        self._stalled = 0 if level > self._record else self._stalled + 1
        self._record, self._stage = max(self._record, level), []
        self._end_stage(points[fitness.argmax()])

    def _end_stage(self, best: Array) -> None:
        """Ban the links that the best point has off, and drop the nodes that this leaves dead."""
        links = self.topology.links
        on = best[len(links) :] >= self.settings.epsilon
        live = replace(self.topology, links=links[on]).live_nodes()
        live_links, rows = among(links[on], live)
        if not len(rows):
            return  # nothing would be left to search: run the stage again
        self.banned, _ = among(np.concatenate([self.banned, links[~on]]), live)
        hidden = int(live[self.interface.first_hidden :].sum())
        self._go_on(
            replace(self.topology, hidden=hidden, links=live_links),
            np.flatnonzero(on)[rows],
            self.search.mean if self.settings.stage_start == "mean" else best,
        )

    def _go_on(self, topology: Topology, kept: Array, point: Array) -> None:
        """Search an enlargement of `topology`, whose links are our `kept`, from a point of ours."""
        old_size, self.topology = len(self.topology.links), self._enlarged(topology)
        size = len(self.topology.links)
        origins = np.full(2 * size, -1)
        origins[: len(kept)] = kept
        if not self.settings.restart_switches:
            origins[size : size + len(kept)] = old_size + kept
        mean = np.where(origins >= 0, point[origins], self._point(np.zeros(size), True))
        self.search = self.search.reshaped(mean, origins)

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
        return super().state() | {"banned": self.banned, "progress": progress, "ties": self._ties}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.banned, (stage, self._record, self._stalled) = state["banned"], state["progress"]
        self._stage, self._ties = list(stage), state.get("ties", 0)
