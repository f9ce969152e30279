"""When the champion is challenged, confirmed and tested, and on how many episodes."""

from dataclasses import asdict, dataclass
from math import ceil

import numpy as np

from ..agents import Networks
from ..agents.base import State
from .champion import SURE_WAITS, Champion
from .config import RunConfig
from .limits import CLOSING_SHARE, Budget
from .noise import Noise
from .rollouts import Problem, Purpose, Results
from .rollouts.lanes import MAX_UNLIMITED_STEPS, NEVER_ENDS

_CHALLENGE_SHARE = 0.05  # of the run's episodes and steps
_CHALLENGE_GAP = 0.05  # of the run so far: challenges grow rarer and longer, and see rare failures
_FALSE_HOPE_SHARE = 0.1  # of the run's steps, for targets that are not confirmed
_MIN_CHALLENGE, _MIN_CLOSING, _AMPLE_CLOSING = 3, 8, 40  # episodes
_TEST_STEPS, _NATIVE_TEST_STEPS = 2000, 20_000  # at least


@dataclass
class _Ledger:
    episodes: int = 0
    """Of the run, at the last challenge, as are the steps."""
    steps: int = 0
    size: int = _MIN_CHALLENGE
    """That challenge's episodes for each network."""
    false_hopes: int = 0
    """Steps."""
    trials: int = 0
    """It numbers the sets of validation episodes."""
    mastered: bool = False
    saw_luck: bool = False
    """In an env that calls itself deterministic."""


class Referee:
    """Judges what an agent offers. It knows nothing of how the agent searches."""

    def __init__(
        self, config: RunConfig, recipe: Problem, budget: Budget, start: Networks | None = None
    ) -> None:
        """A `start` is the first champion, and challenges again at the close."""
        self._start = start
        self._config, self._recipe, self._budget = config, recipe, budget
        self.champion, self.noise, self._ledger = Champion(), Noise(), _Ledger()
        self._tested: tuple[Networks, int, tuple[float, float | None]] | None = None

    @property
    def is_exact(self) -> bool:
        """Whether playing a network again would only repeat its fitness."""
        return bool(self._recipe.metadata.get("deterministic")) and not self._ledger.saw_luck

    @property
    def ending(self) -> str | None:
        """Why the champion needs no more training, if so."""
        target = self._config.target_return
        if target is not None and self.champion.reached >= target:
            return "target_return"
        return "mastered" if self._ledger.mastered else None

    def observe(self, networks: Networks, results: Results, greedy: bool = True) -> float | None:
        """Learn from episodes. Return the reliability of the networks' means, if it is known."""
        if greedy and self._recipe.may_never_end:
            self._look_for_masters(networks, results)
        return 1.0 if self.is_exact else self.noise.observe(results)

    def _look_for_masters(self, networks: Networks, results: Results) -> None:
        """In a game with no time limit, never losing is success. Never finishing is not."""
        endless = (results.steps >= results.episodes * MAX_UNLIMITED_STEPS).all(axis=1)
        if endless.any():
            returns = results.returns
            if returns[endless].max() <= (0 if endless.all() else returns[~endless].max()):
                raise ValueError(NEVER_ENDS)
            best = int(returns.argmax())
            self._master, self._ledger.mastered = (networks[best], float(returns[best])), True

    def review(self, contender: Networks, results: Results, played: Networks) -> None:
        """After a generation in which the networks `played` had these results."""
        champion, target = self.champion, self._config.target_return
        best = float(results.returns.max())
        if self._ledger.mastered:
            pass
        elif self._recipe.is_relative:  # no earlier champion's fitness compares with this one
            champion.crown(played[int(results.returns.argmax())], best)
            champion.reached = best
        elif self.is_exact:
            self._review_exactly(contender, results, played)
        else:
            if champion.network is None:
                champion.crown(self._with_start([contender])[-1], -np.inf)
                champion.length = float(results.steps.sum(axis=1).max() / results.episodes.sum())
            challenged = self._challenge_if_due(contender)
            if target is not None and champion.network:
                if challenged and champion.mean >= target:
                    self._confirm(champion.network, target)
                elif best >= target:
                    self._confirm(contender, target)
        if self._ledger.mastered:
            champion.crown(*self._master)

    def _review_exactly(self, contender: Networks, results: Results, played: Networks) -> None:
        champion, best = self.champion, int(results.returns.argmax())
        if results.trajectories is None:
            contender, mean = played[best], float(results.returns[best])
        else:  # exploring is not what the saved policy would do
            mean = float(self._validate(contender, 1).returns[0])
        if mean > champion.mean:
            champion.crown(contender, mean)
            # A wrapper may add luck too rarely for the first inspection to have seen it.
            if self._recipe.is_native or self._validate(contender, 1).returns[0] == mean:
                champion.reached = mean
            else:
                self._ledger.saw_luck = True

    def _challenge_if_due(self, contender: Networks) -> bool:
        budget, ledger = self._budget, self._ledger
        steps, episodes = budget.steps - ledger.steps, budget.episodes - ledger.episodes
        size = int(_CHALLENGE_SHARE * min(episodes, steps / self.champion.length) / 2)
        if size < _MIN_CHALLENGE or steps < _CHALLENGE_GAP * budget.steps:
            return False
        self.champion.challenge([contender], size, self._validate, self.noise)
        ledger.episodes, ledger.steps, ledger.size = budget.episodes, budget.steps, size
        return True

    def _confirm(self, network: Networks, target: float) -> None:
        budget, before = self._budget, self._budget.steps
        if self._ledger.false_hopes <= _FALSE_HOPE_SHARE * before:
            self.champion.confirm(network, target, self._validate, self.noise)
            self._ledger.false_hopes += budget.steps - before

    def close(self, finalists: list[Networks]) -> None:
        """Make sure of the champion, with what the limits kept in reserve."""
        if self.is_exact or self.ending:
            return
        finalists = self._with_start(finalists)
        budget, field, length = self._budget, len(finalists) + 1, self.champion.length
        wanted = CLOSING_SHARE * min(budget.episodes, budget.steps / length) / field
        # As many as show a rare event, unless that would outlast the run itself.
        wanted = max(wanted, min(SURE_WAITS * self.noise.rarity, wanted / CLOSING_SHARE / 4))
        room = min(budget.episodes_left, budget.steps_left / length / 1.5) / field
        if room == np.inf:  # a short run's finalists are erratic, and a few episodes flatter them
            wanted = max(wanted, min(_AMPLE_CLOSING, budget.steps / length / field / 2))
        if (size := int(min(max(wanted, _MIN_CLOSING), room))) > 1:
            self.champion.challenge(finalists, size, self._validate, self.noise, final=True)
            self._ledger.size = max(size, self._ledger.size)

    def _with_start(self, networks: list[Networks]) -> list[Networks]:
        start = self._start  # networks that play together must share an activation
        return (
            [*networks, start] if start and start.activation == networks[0].activation else networks
        )

    def test(self, network: Networks) -> tuple[float, float | None]:
        """A network's mean return on episodes that choose nothing, and its standard error."""
        steps = min(_TEST_STEPS, self._ledger.steps / 4)  # others' steps may be slow
        steps = _NATIVE_TEST_STEPS if self._recipe.is_native else steps
        episodes = self._config.test_episodes or max(
            self._ledger.size, ceil(steps / self.champion.length)
        )
        if self._tested is None or self._tested[:2] != (network, episodes):
            results = self._budget.play(network, episodes, Purpose.TEST)
            self._tested = network, episodes, (float(results.returns[0]), results.standard_error)
        return self._tested[2]

    def _validate(self, networks: Networks, episodes: int) -> Results:
        self._ledger.trials += 1
        results = self._budget.play(networks, episodes, Purpose.VALIDATION, self._ledger.trials)
        self.observe(networks, results)
        return results

    def state(self) -> State:
        """All that `restore` needs, once there is a champion."""
        assert self.champion.network is not None
        champion = vars(self.champion) | {"network": self.champion.network.state()}
        return {"champion": champion, "noise": asdict(self.noise), "ledger": asdict(self._ledger)}

    def restore(self, state: State) -> None:
        """The inverse of `state`."""
        self.champion = Champion(**state["champion"])
        stored = state["champion"]["network"]
        self.champion.network = Networks.from_state(self._recipe.interface, stored)
        self.noise, self._ledger = Noise(**state["noise"]), _Ledger(**state["ledger"])
