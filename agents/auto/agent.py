"""`auto`: evolution and a policy gradient take turns, and pass the better network on."""

from copy import deepcopy
from typing import Any

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..networks import Exploration, Networks, Policy
from ..ppo import Ppo
from .evolution import Evolution
from .settings import AutoSettings
from .turns import EVOLUTION, GRADIENT, Turns

_HEAD_START = 10  # evolution's, in batches of the gradient: an easy task is over by then
_NATIVE_EFFORT = 4  # of a gradient's step beside evolution's, where the env itself costs nothing


class Auto(Agent[AutoSettings]):
    """The default: evolution and a policy gradient share the steps by how each is doing."""

    settings_type = AutoSettings

    def _begin(self, start: Networks | None) -> None:
        self.learners = [self._new(kind, start) for kind in (EVOLUTION, GRADIENT)]
        self._picks: list[Networks | None] = [None, None]
        self._step_efforts = 1, _NATIVE_EFFORT if self.metadata.get("parks_lanes") else 1
        batch = self.learners[GRADIENT].steps * self._step_efforts[GRADIENT]
        self._turns = Turns(owed=-_HEAD_START * batch)
        self._played = EVOLUTION

    def _new(self, kind: int, start: Networks | None) -> Any:
        method: Any = (Evolution, Ppo)[kind]
        return method(
            self.interface.observation_space,
            self.interface.action_space,
            (self.settings, self.settings.gradient)[kind],
            seed=int(self.rng.integers(2**63)),
            metadata=self.metadata,
            start=start and Policy(start),
        )

    @property
    def learner(self) -> Agent[Any]:
        """Whose turn it is."""
        learner: Agent[Any] = self.learners[self._turns.current]
        return learner

    @property
    def population(self) -> int:
        return self.learner.population

    @property
    def wants_observations(self) -> bool:  # type: ignore[override]
        return self.learner.wants_observations

    @property
    def exploration(self) -> Exploration | None:
        return self.learner.exploration

    @property
    def mean_network(self) -> Networks:
        """The network at the centre of evolution's search."""
        network: Networks = self.learners[EVOLUTION].mean_network
        return network

    @property
    def finalists(self) -> list[Networks]:
        return [pick for pick in (self.contender, self._picks[1 - self._played]) if pick]

    def episodes(self, advised: int) -> int:
        return self.learner.episodes(advised)

    def _propose(self) -> Networks:
        return self.learner.ask()

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        self.learner.tell(fitness, experience)
        self._played = played = self._turns.current
        self._picks[played] = contender = self.learner.contender
        if self.may_explore and self.settings.learners == "both":
            # What the generation's best is worth, once its luck is taken off.
            mean, best = float(fitness.mean()), float(fitness.max())
            level = mean + (experience.reliability or 0) * (best - mean)
            effort = experience.steps * self._step_efforts[played]
            if self._turns.advance(level, best, effort, self.settings.hands_over):
                taker = self._turns.current
                self.learners[taker] = self._new(taker, self._picks[1 - taker])
        return contender

    def report(self) -> dict[str, float]:
        return {"gradient": self._played, **self.learners[EVOLUTION].report()}

    def state(self) -> State:
        return super().state() | {
            "learners": {str(kind): each.state() for kind, each in enumerate(self.learners)},
            "picks": {str(kind): pick and pick.state() for kind, pick in enumerate(self._picks)},
            "turns": self._turns.state(),
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        for learner, stored in zip(self.learners, state["learners"].values(), strict=True):
            learner.restore(stored)
        picks = state["picks"].values()
        self._picks = [pick and Networks.from_state(self.interface, pick) for pick in picks]
        self._turns = Turns(**deepcopy(state["turns"]))
