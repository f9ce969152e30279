"""`auto`: evolution and a policy gradient take turns, and pass the better network on."""

from typing import Any

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..networks import Exploration, Networks, Policy
from ..ppo import Ppo
from .evolution import Evolution
from .settings import AutoSettings
from .trend import Trend

EVOLUTION, GRADIENT = 0, 1
_HEAD_START = 10  # evolution's, in batches of the gradient: an easy task is over by then
_NATIVE_EFFORT = 10  # of a gradient's step beside evolution's, where the env itself costs nothing
_LEAST_SHARE = 0.02  # of the effort, so that a late starter is still noticed
_TIE = 0.02  # a lead that counts for nothing, as a share of the way up from the worst generation
_HOPELESS = 0.01  # the chance to catch up, below which a learner takes the other's network
_HANDING_GAP = 2  # times that the run must grow before it does so again


class Auto(Agent[AutoSettings]):
    """The default: evolution and a policy gradient share the steps by how each is doing."""

    settings_type = AutoSettings

    def _begin(self, start: Networks | None) -> None:
        self.learners = [self._new(kind, start) for kind in (EVOLUTION, GRADIENT)]
        self._histories: list[list[list[float]]] = [[], []]  # (own effort, return) a turn
        self._picks: list[Networks | None] = [None, None]
        self._effort, self._handed = 0, [0, 0]  # of the run: now, and at each learner's last start
        self._owed = -_HEAD_START * float(self.learners[GRADIENT].steps)  # to the gradient
        self._worst = np.inf
        self._turn, self._played = EVOLUTION, EVOLUTION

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
        learner: Agent[Any] = self.learners[self._turn]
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
        self._played = self._turn
        self._picks[self._turn] = contender = self.learner.contender
        if self.may_explore and self.settings.learners == "both":
            # What the generation's best is worth, once its luck is taken off.
            best = fitness.mean() + (experience.reliability or 0) * (fitness.max() - fitness.mean())
            self._choose_next(float(best), experience.steps)
        return contender

    def _choose_next(self, level: float, steps: int) -> None:
        """The gradient's share follows its chance to lead, given the run's effort once more."""
        is_dear = self._turn == GRADIENT and self.metadata.get("parks_lanes")
        effort, history = steps * (_NATIVE_EFFORT if is_dear else 1), self._histories[self._turn]
        history.append([effort + (history[-1][0] if history else 0), level])
        self._effort, self._worst = self._effort + effort, min(self._worst, level)
        evolution, gradient = trends = [Trend.of(each, self._effort) for each in self._histories]
        bar = max(evolution.promise, gradient.level)
        tie = _TIE * (bar - self._worst)
        # The root favours the gradient when in doubt: it needs many turns to show its worth.
        share = np.clip(gradient.chance_to_pass(bar, tie) ** 0.5, _LEAST_SHARE, 1 - _LEAST_SHARE)
        if self._picks[GRADIENT]:
            self._owed += float(effort * (share - self._turn))
        else:
            self._owed = min(self._owed + effort, 1)
        self._turn = turn = GRADIENT if self._owed > 0 else EVOLUTION

        own, other = trends[turn], trends[1 - turn]
        is_due = self.settings.hands_over and self._effort > _HANDING_GAP * self._handed[turn]
        is_behind = own.level + tie < other.level - 2 * other.level_error
        if is_due and is_behind and own.chance_to_pass(other.level, tie) < _HOPELESS:
            self.learners[turn] = self._new(turn, self._picks[1 - turn])
            self._histories[turn], self._handed[turn] = [], self._effort

    def report(self) -> dict[str, float]:
        return {"gradient": self._played, **self.learners[EVOLUTION].report()}

    def state(self) -> State:
        return super().state() | {
            "learners": {str(kind): each.state() for kind, each in enumerate(self.learners)},
            "picks": {str(kind): pick and pick.state() for kind, pick in enumerate(self._picks)},
            "histories": [history.copy() for history in self._histories],
            "turns": [self._worst, self._effort, self._owed, self._turn, *self._handed],
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        for learner, stored in zip(self.learners, state["learners"].values(), strict=True):
            learner.restore(stored)
        picks = state["picks"].values()
        self._picks = [pick and Networks.from_state(self.interface, pick) for pick in picks]
        self._histories = [history.copy() for history in state["histories"]]
        self._worst, self._effort, self._owed, self._turn, *self._handed = state["turns"]
