"""The work of a study, as functions that a worker can run with no shared disk."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...agents import AgentLike, Policy
from ..config import RunConfig
from ..evaluation import Evaluation, measure
from ..provenance import check_same_files, named_files
from ..rollouts import EnvLike, Recipe, Rollouts, Wrappers
from ..trainer import Row, Trainer, size_of
from .columns import COSTS, OWN_METRICS, STANDARD
from .store import Outcome


@dataclass(frozen=True)
class Job:
    """One run of a study."""

    label: str
    key: str
    config: RunConfig
    agent: AgentLike
    env: EnvLike
    wrappers: Wrappers
    files: dict[str, str]
    """The fingerprints of the files that the env's arguments named when the study began."""
    final_episodes: int | None


def run_job(job: Job) -> Outcome:
    """Train, and sum up."""
    with _rollouts(job.env, job) as rollouts:
        trainer = Trainer(job.config, rollouts, agent=job.agent)
        for _ in trainer.generations():
            pass
        if not trainer.metrics:
            raise ValueError("no generation ended within max_seconds")
        policy, last = Policy(trainer.champion), trainer.metrics[-1]
        if job.config.measure == "champion":
            result = _figures(measure(policy, rollouts, job.final_episodes, job.config.seed))
            result |= size_of(policy.network)
        else:
            result = {"return": last["test_return"], "score": last.get("test_score")}
            result |= {key: last[key] for key in ("links", "hidden_nodes")}
    result |= {key: last[key] for key in COSTS}
    own = (item for row in trainer.metrics for item in row.items() if item[0] not in STANDARD)
    result[OWN_METRICS] = {key: value for key, value in own if value is not None}
    curve = [row for row in trainer.metrics if row["test_return"] is not None]
    return Outcome(result, curve, policy.to_json(), trainer.census.diversity.to_json())


def run_transfer(env: EnvLike, job: Job, policy_json: str) -> Row:
    """Test a job's champion on another env."""
    with _rollouts(env, job) as rollouts:
        recipe = rollouts.recipe
        policy = Policy.from_json(policy_json).fitted(recipe.interface, recipe.name)
        return _figures(measure(policy, rollouts, job.final_episodes, job.config.seed))


def baseline(recipe: Recipe, episodes: int = 1000) -> float | None:
    """The score of the env's scripted policy, or else its mean return. None if it has none."""
    script = recipe.metadata.get("baseline")
    if script is None or not recipe.is_native:
        return None
    envs = recipe.make_lanes(episodes)
    try:
        observations, _ = envs.reset(seed=0, options={"episodes": 1})
        total, left = 0.0, episodes
        while left:
            observations, rewards, terminated, truncated, _ = envs.step(script(observations))
            total, left = total + rewards.sum(), left - int((terminated | truncated).sum())
        score = recipe.score(total / episodes)
        return float(total / episodes) if score is None else score
    finally:
        envs.close()


@contextmanager
def _rollouts(env: EnvLike, job: Job) -> Iterator[Rollouts]:
    arguments = job.config.env_kwargs
    with Rollouts(Recipe(env, arguments, job.wrappers)) as rollouts:
        atexit.register(rollouts.close)  # for a worker that is stopped midway
        try:
            yield rollouts
        finally:
            atexit.unregister(rollouts.close)
    check_same_files(job.files, named_files({name: arguments[name] for name in job.files}))


def _figures(evaluation: Evaluation) -> Row:
    return {
        "return": evaluation.mean_return,
        "score": evaluation.score,
        "success_rate": evaluation.success_rate,
    }
