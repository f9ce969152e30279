"""The training loop's one step: a generation, the choice of a champion, and a test."""

import time
from math import ceil
from typing import Any

import numpy as np

from ..agents import Experience, Networks, Policy, agent_type
from ..agents.base import State
from ..common.jit import Array
from .config import DEFAULT_GENERATIONS, Limits, RunConfig
from .noise import EpisodeCount, reliability
from .rollouts import Purpose, Results, Rollouts

Row = dict[str, Any]

# A target counts as reached after three rounds of fresh episodes: each round's size, and the
# standard errors by which the mean so far must clear the target.
_CONFIRMATION = ((10, 0.0), (20, 1.0), (70, 2.0))
_TRIAL_SHARE = 0.05
# Where the number of episodes adapts, a generation takes about this many steps at most.
# A run that is several times the default length gets that many times more.
_NATIVE_STEPS, _SEPARATE_STEPS = 4_000_000, 10_000


def size_of(network: Networks) -> Row:
    """A network's links, and its hidden nodes that have a link out."""
    sources = network.links.sources
    hidden = np.unique(sources[sources >= network.interface.first_hidden])
    return {"links": len(sources), "hidden_nodes": len(hidden)}


class Trainer:
    """A run in memory. Its result depends on the config alone, `max_seconds` aside."""

    def __init__(self, config: RunConfig, rollouts: Rollouts, start: Policy | None = None) -> None:
        self._rollouts, self.recipe = rollouts, rollouts.recipe
        interface = self.recipe.interface
        self.agent = agent_type(config.agent)(
            interface.observation_space,
            interface.action_space,
            config.settings,
            seed=config.seed,
            metadata=self.recipe.metadata,
            start=start,
        )
        self.config = self._completed(config)
        self.metrics: list[Row] = []
        self.champion: Networks | None = None
        self._champion_return = -np.inf
        self._reached = -np.inf  # the highest target that the champion is known to clear
        self._exact = bool(self.recipe.metadata.get("deterministic"))
        self._adaptive = EpisodeCount()
        self._episodes = self._steps = 0
        self._unjudged = 0  # training episodes since the last challenge
        self._seconds = 0.0
        if self.config.max_episodes and self._next_cost() > self.config.max_episodes:
            raise ValueError(
                f"max_episodes must cover one generation, which is {self._next_cost()}"
            )

    def _completed(self, config: RunConfig) -> RunConfig:
        """With the limits that apply where the user gave none."""
        values: dict[str, Any] = {}
        limits = {name for name in Limits.model_fields if getattr(config, name) is not None}
        if not limits:
            values["target_return"] = self.recipe.reward_threshold
        if limits <= {"target_return"}:
            values["generations"] = DEFAULT_GENERATIONS
        return config.spelt_out().with_values(**values)

    @property
    def ending(self) -> str | None:
        """The limit that ends the run here, if one does."""
        config = self.config
        if config.target_return is not None and self._reached >= config.target_return:
            return "target_return"
        if config.generations and self.agent.generation >= config.generations:
            return "generations"
        if config.max_episodes and self._episodes + self._next_cost() > config.max_episodes:
            return "max_episodes"
        if config.max_seconds and self._seconds >= config.max_seconds:
            return "max_seconds"
        return None

    def step(self) -> None:
        """Run one generation, and add its row to `metrics`."""
        began, agent = time.perf_counter(), self.agent
        networks, each = agent.ask(), self._episodes_each()
        self._unjudged += len(networks) * each
        trials, tests = self._trials(self._unjudged), self._trials(len(networks) * each)
        results = self._play(
            *(networks, each, Purpose.TRAINING, agent.generation),
            visits=agent.wants_visits,
            observations=agent.wants_observations,
        )
        fitness, sample = results.returns, results.observations
        if sample is not None:
            sample = sample.reshape(-1, networks.interface.num_inputs)
        signal = 1.0 if self._exact else reliability(results.lane_means)
        experience = Experience(
            visits=results.visits,
            observations=sample,
            lane_returns=results.lane_means,
            episodes=each,
            reliability=signal or 0,
        )
        agent.tell(fitness, experience)
        if self.config.episodes is None and signal is not None:
            max_steps = _NATIVE_STEPS if self.recipe.is_native else _SEPARATE_STEPS
            max_steps *= max(agent.generation // DEFAULT_GENERATIONS, 1)
            headroom = min(max_steps / results.steps.sum(), agent.most_episodes / each)
            self._adaptive.adapt(signal, headroom)
        self._clock(began)
        self.metrics.append(self._row(fitness, self._review(float(fitness.max()), trials, tests)))

    def _clock(self, began: float) -> None:
        self._seconds += time.perf_counter() - began

    def _review(self, best_fitness: float, trials: int, tests: int) -> float | None:
        """Update the champion, and return the contender's test, in the generations that are due."""
        began, contender = time.perf_counter(), self.agent.contender
        if self._exact:  # playing again would only repeat the fitness
            self._offer(contender, best_fitness)
            self._reached = self._champion_return
            return best_fitness
        if self.agent.generation % self.config.test_every and self.champion and not self.ending:
            return None
        # As a run grows, challenges become rarer and longer, so that they see rare failures.
        if not self.champion or trials >= min(self._episodes // 200, self._most_trials()):
            self._challenge(contender, trials)
            self._confirm_target()
        episodes, key = self.config.test_episodes or tests, (self.config.seed,)
        test = self._rollouts.play(contender, episodes, Purpose.TEST, key)
        self._clock(began)
        return float(test.returns[0])

    def _episodes_each(self) -> int:
        return self.config.episodes or (1 if self._exact else int(self._adaptive))

    def _trials(self, training_episodes: int) -> int:
        """The episodes of a challenge or a default test, after so many of training."""
        return min(max(ceil(training_episodes * _TRIAL_SHARE), 2), self._most_trials())

    def _most_trials(self) -> int:
        return max(self._episodes_each(), 100)

    def _next_cost(self) -> int:
        training = self.agent.population * self._episodes_each()
        return training if self._exact else training + 2 * self._trials(self._unjudged + training)

    def _play(
        self, networks: Networks, episodes: int, purpose: Purpose, *key: int, **wanted: bool
    ) -> Results:
        """Play episodes that count as training's."""
        results = self._rollouts.play(
            networks, episodes, purpose, (self.config.seed, *key), **wanted
        )
        self._episodes += len(networks) * episodes
        self._steps += int(results.steps.sum())
        return results

    def _challenge(self, contender: Networks, trials: int) -> None:
        """Contender and champion play the same fresh episodes, and the better is the champion.

        The champion plays again each time, so that luck cannot keep it in place.
        """
        self._unjudged = 0
        rivals = [self.champion] if self.champion and self.champion != contender else []
        field = Networks.join([contender, *rivals])
        returns = self._play(field, trials, Purpose.VALIDATION, self.agent.generation).returns
        if self.champion:
            self._champion_return = float(returns[-1])
        self._offer(contender, float(returns[0]))

    def _offer(self, contender: Networks, mean_return: float) -> None:
        if mean_return > self._champion_return:
            self.champion, self._champion_return, self._reached = contender, mean_return, -np.inf

    def _confirm_target(self) -> None:
        target, budget = self.config.target_return, self.config.max_episodes or np.inf
        if target is None or self.champion is None or self._champion_return < target:
            return
        samples = np.zeros(0)
        for round_, (size, margin) in enumerate(_CONFIRMATION, 1):
            if self._episodes + size > budget:
                return
            results = self._play(
                self.champion, size, Purpose.VALIDATION, self.agent.generation, round_
            )
            samples = np.append(samples, results.lane_means)
            if samples.mean() - margin * samples.std() / np.sqrt(len(samples)) < target - 1e-9:
                return
        self._reached = target

    def _row(self, fitness: Array, test_return: float | None) -> Row:
        contender = self.agent.contender
        row: Row = {
            "generation": self.agent.generation,
            "episodes": self._episodes,
            "env_steps": self._steps,
            "best_fitness": float(fitness.max()),
            "mean_fitness": float(fitness.mean()),
            "population": len(fitness),
            "test_return": test_return,
        }
        if self.recipe.score(0) is not None:
            row["test_score"] = None if test_return is None else self.recipe.score(test_return)
        row |= size_of(contender)
        return row | self.agent.report() | {"seconds": round(self._seconds, 3)}

    def state(self) -> State:
        """All that `restore` needs, after at least one generation."""
        assert self.champion is not None
        return {
            "agent": self.agent.state(),
            "champion": Policy(self.champion).to_json(),
            "champion_return": self._champion_return,
            "reached": self._reached,
            "unjudged": self._unjudged,
            "adaptive_episodes": self._adaptive.value,
            "metrics": self.metrics,
        }

    def restore(self, state: State) -> None:
        """Go on from a stored state."""
        self.champion = Policy.from_json(state["champion"]).network
        if self.champion.interface != self.recipe.interface:
            had, has = self.champion.interface, self.recipe.interface
            raise ValueError(f"the run had {had}, but this env has {has}")
        self.agent.restore(state["agent"])
        self._champion_return, self._reached = state["champion_return"], state["reached"]
        self._adaptive.value, self.metrics = state["adaptive_episodes"], state["metrics"]
        self._unjudged, last = state["unjudged"], self.metrics[-1]
        self._episodes, self._steps, self._seconds = (
            last["episodes"],
            last["env_steps"],
            last["seconds"],
        )
