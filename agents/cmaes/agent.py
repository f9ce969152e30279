"""What the CMA-ES agents share: a topology, and a search over numbers for its links."""

from abc import abstractmethod

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..networks import Networks
from .search import Search, SearchSettings, Style
from .topology import Topology


class CmaAgent[SettingsT: SearchSettings](Agent[SettingsT]):
    """Each point of the search is one network on `topology`."""

    @property
    def style(self) -> Style:
        """How this agent's search departs from plain CMA-ES."""
        return Style()

    @property
    def population(self) -> int:
        return self.search.population

    @property
    def mean_network(self) -> Networks:
        """The network at the centre of the search."""
        return self._express(self.search.mean[None])

    @abstractmethod
    def _first_topology(self) -> Topology:
        """The structure to begin with, where no policy is given."""

    def _point(self, weights: Array, is_new: bool) -> Array:
        """The point that stands for a network with these weights."""
        return weights

    def _express(self, points: Array) -> Networks:
        return self.topology.networks(points)

    def _grow(self, points: Array, fitness: Array) -> None:
        """Change the topology, if it is time to, after the search has learnt from a generation."""

    def _begin(self, start: Networks | None) -> None:
        self.topology = Topology.of(start) if start else self._first_topology()
        weights = start.links.weights.astype(float) if start else np.zeros(len(self.topology.links))
        self.search = Search(
            self._point(weights, start is None), self.settings, self.style, self.rng
        )

    def _propose(self) -> Networks:
        self._points = self.search.ask()
        return self._express(self._points)

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        self.search.tell(fitness)
        self._grow(self._points, fitness)
        return networks[int(fitness.argmax())]

    def report(self) -> dict[str, float]:
        return {"dimension": len(self.search.mean), "sigma": self.search.step_size}

    def state(self) -> State:
        parts = {"topology": self.topology.state(), "search": self.search.state()}
        return super().state() | parts

    def restore(self, state: State) -> None:
        super().restore(state)
        self.topology = Topology.from_state(self.interface, state["topology"])
        origin = self._point(np.zeros(len(self.topology.links)), True)
        self.search = Search(origin, self.settings, self.style, self.rng)
        self.search.restore(state["search"])
