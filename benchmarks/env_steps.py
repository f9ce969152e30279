"""Steps with random actions, resets included."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
from mpe2 import simple_tag_v4

from .stepping import OUR_ENVS, batch_step, single_step
from .timing import Comparison, cpu_seconds, race


def measure() -> Iterator[Comparison]:
    """Each env singly, in a batch, and drawn."""
    for job, peer, ours, theirs in [
        (
            "gridworld step",
            "FrozenLake-v1",
            single_step("KalyanGrid-v0"),
            single_step("FrozenLake-v1"),
        ),
        (
            "gridworld step, 1,024 lanes",
            "native CartPole-v1",
            batch_step("KalyanGrid-v0"),
            batch_step("CartPole-v1"),
        ),
        ("pursuit step", "mpe2 simple_tag", single_step("ContinuousPursuit-v0"), _tag()),
        (
            "pursuit step, 1,024 lanes",
            "native CartPole-v1",
            batch_step("ContinuousPursuit-v0"),
            batch_step("CartPole-v1"),
        ),
        (
            "double pole step",
            "CartPole-v1",
            single_step("DoublePole-v0"),
            single_step("CartPole-v1"),
        ),
        (
            "double pole step, 1,024 lanes",
            "native CartPole-v1",
            batch_step("DoublePole-v0"),
            batch_step("CartPole-v1"),
        ),
        (
            "platformer step",
            "CartPole-v1",
            single_step("Platformer-v0"),
            single_step("CartPole-v1"),
        ),
    ]:
        yield Comparison(job, peer, *race(ours, theirs))
    for env_id in OUR_ENVS:
        yield Comparison(
            f"{env_id} frame", "CartPole-v1", *race(_frame(env_id), _frame("CartPole-v1"))
        )


def _frame(env_id: str) -> Callable[[], float]:
    env = gym.make(env_id, render_mode="rgb_array")
    env.reset(seed=0)
    return lambda: cpu_seconds(lambda: [env.render() is None for _ in range(10)]) / 10


def _tag() -> Callable[[], float]:
    env: Any = simple_tag_v4.parallel_env(num_adversaries=4, num_obstacles=0)
    env.reset(seed=0)
    actions = [
        {agent: env.action_space(agent).sample() for agent in env.agents} for _ in range(200)
    ]

    def play() -> None:
        for action in actions:
            env.step(action)
            if not env.agents:
                env.reset()

    return lambda: cpu_seconds(play) / len(actions)
