"""What every agent offers: `ask` for networks, `tell` how they did, and a state to store."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from ..common import neat_python
from ..common.jit import Array
from ..common.settings import Settings
from . import contract
from .networks import Exploration, Interface, Networks, Policy, Trajectories

type State = dict[str, Any]
"""Arrays, JSON values, and further states."""


@dataclass(frozen=True, kw_only=True)
class Experience:
    """What a generation's episodes showed besides their returns."""

    behaviors: Array | None = None
    """Each network's mean `info["behavior"]`: (networks, values). NaN where one was unusable."""
    visits: Array | None = None
    """How often each network chose each action in each state: (networks, states, actions)."""
    observations: Array | None = None
    """A sample of what the networks saw, one agent's flat observation a row."""
    lane_returns: Array | None = None
    """Each network's mean return on each set of episodes that all played: (networks, sets)."""
    episodes: int = 1
    """How many each network played."""
    steps: int = 0
    """Of all networks together."""
    reliability: float | None = None
    """The share of the variance in fitness that is not luck: 1 without noise, None if unknown."""
    trajectories: Trajectories | None = None
    """Every step, where the agent asked for `exploration`."""


def restore_array(state: State, name: str, shape: tuple[int, ...]) -> Array:
    """An array of a stored state, once it is known to be sound."""
    array: Array = state[name]
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"its search has a bad {name}")
    return array


def given_settings(settings: Settings | Mapping[str, Any] | None) -> dict[str, Any]:
    """The values that the user chose."""
    if isinstance(settings, Settings):
        return settings.model_dump(exclude_unset=True)
    if settings is not None and not isinstance(settings, Mapping):
        neat_python.refuse_file(settings)
        raise ValueError(f"settings must be a dict of names and values, got {settings!r:.60}")
    return dict(settings or {})


class Agent[SettingsT: Settings](ABC):
    """A search for a network. Higher fitness is better.

    `metadata` is the env's, for its optional hints. `start` is a policy to search from.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    wants_visits = False
    """Whether `tell` uses `Experience.visits`, where the env has states."""
    wants_observations = False
    """Whether the next `tell` uses `Experience.observations`."""
    records_diversity = False
    """Whether runs measure how far the networks of each generation differ."""
    species: Array | None = None
    """After `tell`, each network's species, if it has any: a number that lasts while that lives."""
    may_explore = False
    """Set by a loop that honours `exploration`, and tells `Experience.steps`."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        settings: SettingsT | Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
        metadata: Mapping[str, Any] | None = None,
        start: Policy | None = None,
    ) -> None:
        self.metadata = dict(metadata or {})
        self.interface = Interface(
            observation_space, action_space, self.metadata.get("num_agents", 1)
        )
        if start is not None:
            start.check_fit(self.interface)
        checked: Any = self.settings_type(**given_settings(settings))
        self.settings: SettingsT = checked
        self.rng = np.random.default_rng(seed)
        self.generation = 0
        self._asked: Networks | None = None
        self._contender: Networks | None = None
        self._begin(start.network if start else None)

    def ask(self) -> Networks:
        """This generation's networks. Asking again before `tell` gives the same ones."""
        if self._asked is None:
            self._asked = contract.checked(self, "_propose", self._propose(), self.population)
        return self._asked

    def tell(self, fitness: ArrayLike, experience: Experience | None = None) -> None:
        """Move to the next generation, given each asked network's mean return."""
        if self._asked is None:
            raise ValueError("call ask() before each tell()")
        values = np.asarray(fitness, float)
        if values.shape != (len(self._asked),):
            raise ValueError(
                f"fitness must be {len(self._asked)} numbers, got shape {values.shape}"
            )
        if not (finite := np.isfinite(values)).all():
            index = finite.argmin()
            raise ValueError(f"fitness must be finite, got {values[index]} for network {index}")
        contender = self._learn(self._asked, values, experience or Experience())
        self._contender = contract.checked(self, "_learn", contender, 1)
        self._asked = None
        self.generation += 1

    @property
    def contender(self) -> Networks:
        """The agent's pick from the last generation, as a batch of one."""
        if self._contender is None:
            raise ValueError("there is no contender before the first tell()")
        return self._contender

    @property
    def finalists(self) -> list[Networks]:
        """The networks that a run's end should try against its champion, the contender first."""
        return [self.contender]

    @property
    def exploration(self) -> Exploration | None:
        """If not None, the next `ask` gives one network, which an `Explorer` must play."""
        return None

    def episodes(self, advised: int) -> int:
        """How many each of the next networks should play, given what the noise calls for."""
        return advised

    def report(self) -> dict[str, float]:
        """Figures about the search, for the run's metrics."""
        return {}

    def state(self) -> State:
        """All that `restore` needs to go on exactly from here. Take it between generations."""
        if self._asked is not None:
            raise ValueError("a state can be taken only after tell(), not after ask()")
        return {"generation": self.generation, "rng": self.rng.bit_generator.state}

    def restore(self, state: State) -> None:
        """Go on from the state of an agent with the same spaces and settings."""
        self.generation, self.rng.bit_generator.state = int(state["generation"]), state["rng"]
        self._asked = None

    @property
    @abstractmethod
    def population(self) -> int:
        """How many networks the next `ask` gives."""

    @abstractmethod
    def _begin(self, start: Networks | None) -> None:
        """Set up the first generation."""

    @abstractmethod
    def _propose(self) -> Networks:
        """Build this generation's networks. Your own agent may give a list of them."""

    @abstractmethod
    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        """Update the search, and return the contender."""
