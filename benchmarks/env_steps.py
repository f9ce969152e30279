"""Steps with random actions, resets included."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
from mpe2 import simple_tag_v4

from .timing import Comparison, cpu_seconds, race

LANES = 1024


def measure() -> Iterator[Comparison]:
    """Each env singly, in a batch, and drawn."""
    tag = _tag()
    for job, peer, ours, theirs in [
        ("gridworld step", "FrozenLake-v1", _single("KalyanGrid-v0"), _single("FrozenLake-v1")),
        (
            "gridworld step, 1,024 lanes",
            "native CartPole-v1",
            _batch("KalyanGrid-v0"),
            _batch("CartPole-v1"),
        ),
        ("pursuit step", "mpe2 simple_tag", _single("ContinuousPursuit-v0"), tag),
        ("pursuit step, 1,024 lanes", "mpe2 simple_tag", _batch("ContinuousPursuit-v0"), tag),
        ("double pole step", "CartPole-v1", _single("DoublePole-v0"), _single("CartPole-v1")),
        (
            "double pole step, 1,024 lanes",
            "native CartPole-v1",
            _batch("DoublePole-v0"),
            _batch("CartPole-v1"),
        ),
        ("platformer step", "CartPole-v1", _single("Platformer-v0"), _single("CartPole-v1")),
    ]:
        yield Comparison(job, peer, *race(ours, theirs))
    for env_id in ("KalyanGrid-v0", "ContinuousPursuit-v0", "DoublePole-v0", "Platformer-v0"):
        yield Comparison(
            f"{env_id} frame", "CartPole-v1", *race(_frame(env_id), _frame("CartPole-v1"))
        )


def _single(env_id: str) -> Callable[[], float]:
    env = gym.make(env_id)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(1000)] * 10

    def play() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return lambda: cpu_seconds(play) / len(actions)


def _batch(env_id: str) -> Callable[[], float]:
    envs = gym.make_vec(env_id, LANES)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(50)] * 10

    def play() -> None:
        for action in actions:
            envs.step(action)

    return lambda: cpu_seconds(play) / len(actions) / LANES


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
