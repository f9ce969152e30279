"""What random, scripted, shipped and optimal policies get on our tasks, as a Markdown table.

python -m benchmarks.reference_scores
"""

from contextlib import closing
from typing import Any

import gymnasium as gym
import numpy as np

from tweann.train import evaluate

TASKS: list[tuple[str, dict[str, Any], int]] = [
    ("KalyanGrid-v0", {}, 100_000),
    ("ContinuousPursuit-v0", {}, 1000),
    ("DoublePole-v0", {"velocities": False}, 1000),
    ("Maze-v0", {}, 1000),
    ("Maze-v0", {"layout": "medium"}, 1000),
    ("Platformer-v0", {"difficulty": 0}, 1000),
    ("Platformer-v0", {"difficulty": 1}, 1000),
]
"""Each with its number of episodes."""


def play(envs: Any, policy: Any) -> str:
    """One episode a lane."""
    observations, infos = envs.reset(seed=0, options={"episodes": 1})
    returns, playing = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    while playing.any():
        observations, rewards, terminated, truncated, infos = envs.step(policy(observations))
        returns += rewards
        playing &= ~(terminated | truncated)
    successes = infos["is_success"].mean() if "is_success" in infos else None
    return cell(returns.mean(), returns.std(ddof=1) / len(returns) ** 0.5, successes)


def cell(mean: float, error: float | None = None, success_rate: float | None = None) -> str:
    """A mean return, its standard error, and the share of successes."""
    digits = 0 if abs(mean) >= 50 else 2
    text = f"{mean:,.{digits}f}" + (f" ± {error:,.{digits}f}" if error else "")
    return text if success_rate is None else f"{text} ({success_rate:.0%})"


def row(env_id: str, arguments: dict[str, Any], episodes: int) -> list[str]:
    """The shipped policy plays with its own observation."""
    with closing(gym.make_vec(env_id, episodes, **arguments)) as envs:
        hints = envs.metadata
        random = play(envs, lambda _: envs.action_space.sample())
        scripted = play(envs, hints["baseline"]) if "baseline" in hints else "none"
        best = hints["return_range"][1] if "return_range" in hints else envs.spec.reward_threshold
    count = 1 if hints.get("deterministic") else episodes
    result = evaluate(env_id, env_kwargs=arguments, episodes=count)
    shipped = cell(result.mean_return, result.standard_error, result.success_rate)
    name = ", ".join([f"`{env_id}`", *(f"`{key}={value}`" for key, value in arguments.items())])
    return [name, f"{episodes:,}", random, scripted, shipped, cell(best) if best else "unknown"]


if __name__ == "__main__":
    print("| Task | Episodes | Random | Scripted | Shipped | Optimal |\n|---|---|---|---|---|---|")
    for task in TASKS:
        print("|", " | ".join(row(*task)), "|", flush=True)
