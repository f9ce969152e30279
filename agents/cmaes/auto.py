"""The default agent: CMA-ES made robust to noise, on a network that grows when progress stops."""

from math import isqrt
from typing import Annotated

import numpy as np
from pydantic import Field

from ..._jit import Array
from ..base import Experience, State
from ..networks import Networks
from .agent import CmaAgent
from .scaling import Scaling
from .search import Search, SearchSettings, Style
from .topology import Topology, all_pairs

_NOISELESS = 0.98  # reliability
_NOISY, _NOISE_WINDOW = 0.5, 4
_SMALL_POPULATION = 36


class AutoSettings(SearchSettings):
    """`auto` needs none of these. They exist to measure what each of its parts is worth."""

    sigma_floor: Annotated[float, Field(ge=0, le=1)] = 1.0
    mirrored: bool = True
    """Sample in opposite pairs."""
    scale_inputs: bool = True
    weight_decay: Annotated[float, Field(ge=0, lt=1)] = 0.01
    """Keeps weights that do not matter from wandering."""
    patience: Annotated[int, Field(ge=1)] = 10
    """Progress is judged over at least this many generations, plus twice the dimension's root."""
    max_population: Annotated[int, Field(ge=4, le=100_000)] = 256
    max_hidden: Annotated[int, Field(ge=0, le=1000)] = 32


class Auto(CmaAgent[AutoSettings]):
    """The default: CMA-ES that adds samples, then neurons, whenever progress stops."""

    settings_type = AutoSettings

    @property
    def style(self) -> Style:
        return Style(mirrored=self.settings.mirrored, decay=self.settings.weight_decay)

    def _first_topology(self) -> Topology:
        net = Topology.empty(self.interface, "tanh")
        return net.with_links(all_pairs(net.inputs, net.outputs) + _loops(net.outputs))

    def _begin(self, start: Networks | None) -> None:
        super()._begin(start)
        self._scaling = Scaling.none(self.interface.num_inputs)
        self.wants_observations = self.settings.scale_inputs and start is None
        self._history: list[list[float]] = []  # each generation's median fitness and reliability

    def _express(self, points: Array) -> Networks:
        return self.topology.networks(self._scaling.weights(self.topology, points))

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        best, measures_inputs = networks[int(fitness.argmax())], self.wants_observations
        self.wants_observations = False
        if measures_inputs and experience.observations is not None:
            self._scaling = Scaling.of(experience.observations)
            return best  # this generation's points mean other networks from now on

        self.search.tell(fitness)
        self._history.append([float(np.median(fitness)), experience.reliability])
        levels, reliabilities = np.transpose(self._history)
        noiseless = reliabilities.mean() >= _NOISELESS
        contender = best if noiseless else self.mean_network
        is_noisy = len(levels) >= _NOISE_WINDOW and reliabilities[-_NOISE_WINDOW:].mean() < _NOISY
        is_small = self.population < min(_SMALL_POPULATION, self.settings.max_population)
        if self._has_stalled(levels) or (is_noisy and is_small):
            self._escalate(noiseless)
        return contender

    def _has_stalled(self, levels: Array) -> bool:
        """Whether the last quarter of this stage was no better than the quarter before."""
        least = self.settings.patience + int(2 * np.sqrt(len(self.search.mean)))
        span = max(least, len(levels) // 4)
        return len(levels) >= 2 * span and levels[-span:].sum() <= levels[-2 * span : -span].sum()

    def _escalate(self, noiseless: bool) -> None:
        """Under noise, more samples come first. Without it, a stall is a local optimum: restart."""
        settings, hidden, population = self.settings, self.topology.hidden, self.population
        count = min(
            max(hidden, 2, isqrt(self.interface.num_inputs)), max(settings.max_hidden - hidden, 0)
        )
        if noiseless:
            self.search = Search(0 * self.search.mean, self.search.settings, self.style, self.rng)
            self.wants_observations = settings.scale_inputs
        elif population < settings.max_population:
            count = 0
        larger = int(population * (1.5 if noiseless else 2))
        self._add_hidden(count, max(population, min(larger, settings.max_population)))
        self._history = []

    def _add_hidden(self, count: int, population: int) -> None:
        """New nodes have random inputs and no say yet, so the mean network acts as before."""
        net = self.topology
        new = range(net.neurons.stop, net.neurons.stop + count)
        incoming, others = all_pairs(net.inputs, new), all_pairs(new, net.outputs) + _loops(new)
        weights = np.append(self.rng.standard_normal(len(incoming)), np.zeros(len(others)))
        self._extend(net.with_links(incoming + others, count), weights, population=population)

    def state(self) -> State:
        return super().state() | {
            "history": np.array(self._history),
            "scaling": self._scaling._asdict(),
            "measures": self.wants_observations,
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self._history, self._scaling = state["history"].tolist(), Scaling(**state["scaling"])
        self.wants_observations = state["measures"]


def _loops(nodes: range) -> list[tuple[int, int, bool]]:
    return [(node, node, True) for node in nodes]
