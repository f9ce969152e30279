"""How varied a run's generations are: their species, and their spread of behaviour and topology."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..agents import Agent, Experience, Networks
from ..agents.base import State
from ..agents.contract import checked_species
from ..agents.neat.behavior import common_sample, profile_on_sample, spread
from ..agents.neat.profiles import recorded
from ..common.jit import Array

SPREADS = ("behavior_spread", "topology_spread")
COLUMNS = ("generation", "episodes", "env_steps", *SPREADS, "species_sizes")
MAX_BEHAVIORS, _MAX_BEHAVIOR_VALUES = 2000, 2**18
_MEASURED = 50  # networks of a generation, at most
_SAMPLE_PERIOD = 10  # generations; collecting observations slows a cheap task
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Population:
    """A generation that has been played. Each array has an entry for each network."""

    networks: Networks
    fitness: Array
    species: Array | None
    """Their numbers, where the agent has species."""
    behaviors: Array | None
    """Shape (networks, values), where the env gives `info["behavior"]`."""


@dataclass(frozen=True, eq=False)
class Diversity:
    """What a run keeps of its generations."""

    rows: list[dict[str, Any]]
    """One for each, as in `diversity.csv`, where the agent `records_diversity`."""
    behaviors: Array
    """The `info["behavior"]` of an even sample of all the networks so far: (networks, values)."""
    behavior_map: Mapping[str, Any] | None = None
    """The env's hint of that name."""

    @property
    def has_species(self) -> bool:
        """Whether `draw_species` can draw it."""
        return any(row["species_sizes"] for row in self.rows)

    @property
    def has_places(self) -> bool:
        """Whether `draw_behaviors` can draw it."""
        return bool(self.behaviors.shape[1] >= 2)

    def to_json(self) -> str:
        """For a study's store."""
        behaviors = [[float(f"{value:.5g}") for value in row] for row in self.behaviors.tolist()]
        return json.dumps(vars(self) | {"behaviors": behaviors})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The inverse of `to_json`, to five digits."""
        document = json.loads(text)
        return cls(**document | {"behaviors": np.array(document["behaviors"], float, ndmin=2)})

    @property
    def species(self) -> dict[int, dict[int, int]]:
        """For each generation that had species, the size of each, by its number."""
        return {
            row["generation"]: {
                int(number): int(size)
                for number, size in (pair.split("=") for pair in row["species_sizes"].split())
            }
            for row in self.rows
            if row["species_sizes"]
        }


class Census:
    """Measures each generation, on few enough networks to cost little. It steers nothing."""

    def __init__(self, agent: Agent[Any]) -> None:
        self._agent = agent
        self.population: Population | None = None
        """The last one played in this process."""
        self._rows: list[dict[str, Any]] = []
        self._sample: Array | None = None
        self._behaviors, self._tickets, self._seen = np.zeros((0, 0)), np.zeros(0), 0

    @property
    def wants_observations(self) -> bool:
        """Whether the next generation should bring some."""
        is_needed = self._agent.records_diversity and not self._seen
        return is_needed and self._renews_sample(self._agent.generation + 1)

    def _renews_sample(self, generation: int) -> bool:
        return self._sample is None or generation % _SAMPLE_PERIOD == 1

    @property
    def diversity(self) -> Diversity:
        """So far. Later generations leave it as it is."""
        behavior_map = _plain_map(self._agent.metadata.get("behavior_map"))
        return Diversity(self._rows.copy(), self._behaviors, behavior_map)

    def take(
        self, networks: Networks, fitness: Array, experience: Experience, row: Mapping[str, Any]
    ) -> dict[str, float | None]:
        """Count in the generation that the agent was last told of. Return its spreads."""
        species, behaviors = checked_species(self._agent, len(networks)), experience.behaviors
        self.population = Population(networks, fitness, species, behaviors)
        if behaviors is not None and np.isfinite(behaviors).all():
            self._draw_from(behaviors)
        if not self._agent.records_diversity:
            return {}
        if self._renews_sample(row["generation"]) and experience.observations is not None:
            self._sample = common_sample(networks.interface, experience.observations)
        spreads = dict(zip(SPREADS, self._spreads(networks, experience), strict=True))
        counted = (
            () if species is None else zip(*np.unique(species, return_counts=True), strict=True)
        )
        sizes = " ".join(f"{number}={size}" for number, size in counted)
        self._rows.append(
            {key: row[key] for key in COLUMNS[:3]} | spreads | {"species_sizes": sizes}
        )
        return spreads

    def _spreads(self, networks: Networks, experience: Experience) -> list[float | None]:
        if (count := min(len(networks), _MEASURED)) < 2:
            return [None, None]
        chosen = np.arange(count) * len(networks) // count
        few = networks if count == len(networks) else networks.take(chosen)
        behavior = None
        if (records := recorded(experience)) is not None:
            is_usable = experience.behaviors is None or np.isfinite(records).all()
            behavior = spread(records[chosen]) if is_usable else None
        elif self._sample is not None:
            behavior = spread(profile_on_sample(few, self._sample))
        return [behavior and float(f"{behavior:.5g}"), float(f"{topology_spread(few):.5g}")]

    def _draw_from(self, behaviors: Array) -> None:
        """Each network gets a ticket, spread evenly over [0, 1), and the lowest are kept."""
        size = behaviors.shape[1]
        if self._seen and size != self._behaviors.shape[1]:
            return
        tickets = np.append(self._tickets, (self._seen + np.arange(len(behaviors))) * _GOLDEN % 1)
        kept = np.argsort(tickets, kind="stable")[
            : min(MAX_BEHAVIORS, _MAX_BEHAVIOR_VALUES // size)
        ]
        self._behaviors = np.concatenate([self._behaviors.reshape(-1, size), behaviors])[kept]
        self._tickets, self._seen = tickets[kept], self._seen + len(behaviors)

    def state(self) -> State:
        """All that `restore` needs."""
        kept = {"behaviors": self._behaviors, "tickets": self._tickets, "seen": self._seen}
        return kept | {"rows": self._rows.copy(), "sample": self._sample}

    def restore(self, state: State) -> None:
        """The inverse of `state`."""
        self._rows, self._sample, self._seen = state["rows"], state["sample"], int(state["seen"])
        self._behaviors, self._tickets = state["behaviors"], state["tickets"]


def topology_spread(networks: Networks) -> float:
    """The mean number of links that only one of two networks has."""
    count, (_, holders) = len(networks), np.unique(networks.links.keys(), return_counts=True)
    return float(holders @ np.maximum(count - holders, 0) / (count * (count - 1) / 2))


def _plain_map(hint: Any) -> dict[str, Any] | None:
    """The hint as plain numbers, or None where it has another form."""
    try:
        lines = np.array(hint.get("lines", ()), float).reshape(-1, 4)
        marks = {str(name): [float(x), float(y)] for name, (x, y) in hint.get("marks", {}).items()}
    except AttributeError, TypeError, ValueError:
        return None
    return {"lines": lines.tolist(), "marks": marks}
