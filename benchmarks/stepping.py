"""Timers of steps with random actions, resets included."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym

from .timing import cpu_seconds

OUR_ENVS = ("KalyanGrid-v0", "ContinuousPursuit-v0", "DoublePole-v0", "Maze-v0", "Platformer-v0")


def single_step(env_id: str, **arguments: Any) -> Callable[[], float]:
    """Measures the CPU seconds of one step."""
    env = gym.make(env_id, **arguments)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(1000)] * 10

    def play() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return lambda: cpu_seconds(play) / len(actions)


def batch_step(env_id: str, lanes: int = 1024, **arguments: Any) -> Callable[[], float]:
    """Measures the CPU seconds of one lane's step."""
    envs = gym.make_vec(env_id, lanes, **arguments)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(50)] * 10

    def play() -> None:
        for action in actions:
            envs.step(action)

    return lambda: cpu_seconds(play) / len(actions) / lanes
