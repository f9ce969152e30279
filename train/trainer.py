"""The training loop: propose, play, learn, judge, record."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ..agents import AgentLike, Experience, Networks, Policy, agent_type
from ..agents.base import State
from ..agents.contract import checked_report, copied_state
from ..agents.networks.spaces import without_dtypes
from .config import DEFAULT_GENERATIONS, RunConfig
from .diversity import SPREADS, Census
from .limits import Budget
from .referee import Referee
from .rollouts import LimitReached, Purpose, Results, Rollouts

type Row = dict[str, Any]

# Where the number of episodes adapts, a generation takes about this many steps at most.
# A run that is several times the default length gets that many times more.
_NATIVE_STEPS, _SEPARATE_STEPS = 4_000_000, 10_000


def size_of(network: Networks) -> Row:
    """A network's links, and its hidden nodes that have a link out."""
    linked = np.bincount(network.links.sources)[network.interface.first_hidden :]
    return {"links": len(network.links.sources), "hidden_nodes": int(np.count_nonzero(linked))}


class Trainer:
    """A run in memory. No generation depends on a limit, so a run can always be extended."""

    def __init__(
        self,
        config: RunConfig,
        rollouts: Rollouts,
        start: Policy | None = None,
        agent: AgentLike | None = None,
    ) -> None:
        """`agent` is the class that the config names, where the name may not lead to it."""
        self.recipe = recipe = rollouts.recipe
        self.config = config = self._completed(config.spelt_out(agent))
        self.agent = agent_type(agent or config.agent)(
            recipe.interface.observation_space,
            recipe.interface.action_space,
            config.settings,
            seed=config.seed,
            metadata=recipe.metadata,
            start=start,
        )
        self.agent.may_explore = recipe.has_rewards
        if self.agent.exploration and not recipe.has_rewards:
            raise ValueError(
                f"{config.agent} learns from the reward of each step, and a fitness function has "
                "none: choose another agent, or write the problem as an env"
            )
        reserves = not recipe.metadata.get("deterministic")
        self.budget = Budget(config, rollouts, config.seed, reserves)
        self.referee = Referee(config, recipe, self.budget, start.network if start else None)
        self.census = Census(self.agent)
        self.ending: str | None = None
        """Once the run has closed: the limit that ended it."""
        self._rows: list[Row] = []
        self._closing_row: Row | None = None
        self._finalists: list[Networks] = []
        self._settled: State = {}
        cost = self.agent.population * self._episodes_each()
        if cost > (config.max_episodes or cost):
            raise ValueError(f"max_episodes must cover one generation, which is {cost}")

    def _completed(self, config: RunConfig) -> RunConfig:
        """With the limits that apply where the user gave none."""
        values: dict[str, Any] = {}
        limits = {name for name, value in config.limits.items() if value is not None}
        if not limits:
            values["target_return"] = self.recipe.reward_threshold
        if limits <= {"target_return"}:
            values["generations"] = DEFAULT_GENERATIONS
        return config.with_values(**values)

    @property
    def champion(self) -> Networks:
        """The network to save. Before any generation has ended, it is an untrained one."""
        return self.recipe.as_played(self.referee.champion.network or self.agent.ask()[0])

    @property
    def saved_champion(self) -> Networks:
        """The one in `state`. After an error in mid-generation, `champion` may be ahead of it."""
        if self.ending:
            return self.champion
        stored = self._settled["referee"]["champion"]["network"]
        return self.recipe.as_played(Networks.from_state(self.recipe.interface, stored))

    @property
    def metrics(self) -> list[Row]:
        """A row for each generation. Once the run has closed, the last one includes the close."""
        return [*self._rows[:-1], self._closing_row] if self._closing_row else self._rows

    def generations(self, resumable: bool = False) -> Iterator[Row]:
        """Run to the end, and yield each generation's row. `resumable` keeps `state` at hand."""
        try:
            while not self.ending and not (ending := self._ending_now()):
                seconds = self._rows[-1]["seconds"] if self._rows else 0.0
                self.budget.start_clock(seconds, grace=not self._rows)
                row = self._generation()
                self._settled = self._state_now() if resumable else {}
                self._rows.append(row)
                yield row
        except LimitReached as cut:  # the generation is dropped, and a resume plays it again
            ending = str(cut)
        if not self.ending:
            self._close(ending)

    def _ending_now(self) -> str | None:
        is_last = len(self._rows) >= (self.config.generations or np.inf)
        return self.referee.ending or ("generations" if is_last else None)

    def _generation(self) -> Row:
        agent, referee = self.agent, self.referee
        networks, episodes, exploration = agent.ask(), self._episodes_each(), agent.exploration
        results = self.budget.play(
            *(networks, episodes, Purpose.TRAINING, agent.generation),
            visits=agent.wants_visits or agent.records_diversity,
            observations=agent.wants_observations or self.census.wants_observations,
            exploration=exploration,
        )
        reliability = referee.observe(networks, results, greedy=exploration is None)
        experience = _experience(networks, results, reliability)
        agent.tell(results.returns, experience)
        self._finalists = agent.finalists
        self._adapt_episodes(results, reliability)
        referee.review(agent.contender, results, networks)
        row = self._row(results)
        row |= self.census.take(networks, results.returns, experience, row)
        return row | {"seconds": round(self.budget.seconds, 3)}

    def _episodes_each(self) -> int:
        advised = 1 if self.referee.is_exact else self.referee.noise.advice(self.agent.generation)
        return self.config.episodes or self.agent.episodes(advised)

    def _adapt_episodes(self, results: Results, reliability: float | None) -> None:
        if reliability is not None:
            max_steps = _NATIVE_STEPS if self.recipe.is_native else _SEPARATE_STEPS
            max_steps *= max(self.agent.generation // DEFAULT_GENERATIONS, 1)
            played = int(results.episodes.sum())
            self.referee.noise.adapt(reliability, played, max_steps / results.steps.sum())

    def _row(self, results: Results) -> Row:
        generation, fitness = self.agent.generation, results.returns
        row: Row = {
            "generation": generation,
            "episodes": self.budget.episodes,
            "env_steps": self.budget.steps,
            "best_fitness": float(fitness.max()),
            "mean_fitness": float(fitness.mean()),
            "population": len(fitness),
        }
        is_due = generation == 1 or generation % self.config.test_every == 0
        row |= self._measures(row, self.agent.contender, is_due)
        measured = SPREADS if self.agent.records_diversity else ()
        return row | checked_report(self.agent, {*row, *measured, "seconds"})

    def _measures(self, row: Row, contender: Networks, is_due: bool) -> Row:
        """The test and the size of the network that the run's `measure` names."""
        of_champion, referee = self.config.measure == "champion", self.referee
        network = self.champion if of_champion else contender
        mean: float | None = None
        error: float | None = None
        if referee.is_exact or referee.ending == "mastered":
            mean = referee.champion.mean if of_champion else row["best_fitness"]
        elif is_due:
            mean, error = referee.test(network)
        figures = {"test_return": mean, "test_error": error}
        if (zero := self.recipe.score(0)) is not None:
            figures["test_score"] = None if mean is None else self.recipe.score(mean)
            figures["test_score_error"] = error and (self.recipe.score(error) or 0) - zero
        return figures | size_of(network)

    def _close(self, ending: str | None) -> None:
        """Make sure of the champion, and test it. This leaves the resumable state as it was."""
        budget = self.budget
        if not self._rows and ending == "max_steps":
            raise ValueError(
                f"max_steps must cover one generation, and {self.config.max_steps:,} did not"
            )
        if self._rows and self._finalists:
            budget.release_reserve()
            row = self._rows[-1]
            if self.config.measure == "champion":
                row = row | {key: None for key in row if key.startswith("test_")}
            with suppress(LimitReached):
                self.referee.close(self._finalists)
            with suppress(LimitReached):
                row = row | self._measures(row, self._finalists[0], is_due=True)
            spent = {"episodes": budget.episodes, "env_steps": budget.steps}
            self._closing_row = row | spent | {"seconds": round(budget.seconds, 3)}
        self.ending = ending

    def _state_now(self) -> State:
        finalists = {str(index): each.state() for index, each in enumerate(self._finalists)}
        return {
            "agent": copied_state(self.agent),
            "referee": self.referee.state(),
            "census": self.census.state(),
            "finalists": finalists,
        }

    def state(self) -> State:
        """All that `restore` needs, as of the last whole generation of a resumable run."""
        closed = self.ending and {
            "limits": self.config.limits,
            "ending": self.ending,
            "row": self._closing_row,
            "champion": self.champion.state(),
        }
        spaces = {"text": str(self.recipe.interface), **self.recipe.interface.description}
        return self._settled | {"spaces": spaces, "metrics": self._rows, "closed": closed}

    def restore(self, state: State) -> None:
        """Go on from a stored state. A run that has closed under the same limits stays closed."""
        interface = self.recipe.interface
        had = {key: state["spaces"][key] for key in interface.description}
        if json.dumps(without_dtypes(had)) != json.dumps(without_dtypes(interface.description)):
            raise ValueError(f"the run had {state['spaces']['text']}, but this env has {interface}")
        self.agent.restore(state["agent"])
        self.referee.restore(state["referee"])
        if "census" in state:  # release 0.1.0 took none
            self.census.restore(state["census"])
        self._finalists = [Networks.from_state(interface, s) for s in state["finalists"].values()]
        self._rows, self._settled = state["metrics"], self._state_now()
        last = self._rows[-1]
        self.budget.episodes, self.budget.steps = last["episodes"], last["env_steps"]
        self.budget.start_clock(last["seconds"], grace=False)
        if (closed := state["closed"]) and closed["limits"] == self.config.limits:
            self.ending, self._closing_row = closed["ending"], closed["row"]
            self.referee.champion.network = Networks.from_state(interface, closed["champion"])


def _experience(networks: Networks, results: Results, reliability: float | None) -> Experience:
    sample = results.observations
    return Experience(
        behaviors=results.mean_behaviors,
        visits=results.visits,
        observations=None if sample is None else sample.reshape(-1, networks.interface.num_inputs),
        lane_returns=results.lane_means,
        episodes=int(results.episodes.sum()),
        steps=int(results.steps.sum()),
        reliability=reliability,
        trajectories=results.trajectories,
    )
