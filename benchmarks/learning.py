"""How well the agents learn. Seeds start at 0; defaults were tuned on seeds from 100 up.

python -m benchmarks.learning xor pole control speed
"""

import argparse
import time
from functools import partial
from itertools import count
from statistics import mean, median
from typing import Any

import gymnasium as gym
import numpy as np

from tests.toys import answers_xor
from tweann.train import evaluate, train

from . import neat_python
from .timing import cpu_seconds, with_peak_memory

CONTROL = ["CartPole-v1", "Acrobot-v1", "MountainCarContinuous-v0", "LunarLander-v3"]
CONTROL_SECONDS = 300  # the most that one attempt gets


def xor() -> None:
    """Evaluations until the champion gets all four answers right, each from an empty memory."""
    for settings in ({}, {"recurrent_rate": 0}):
        options: dict[str, Any] = {"settings": settings, "episodes": 1, "progress": False}
        runs = [
            train(
                "Xor-v0", "neat", seed=seed, callback=lambda run: answers_xor(run.policy), **options
            )
            for seed in range(50)
        ]
        _report_cost(f"XOR, neat {settings}", runs, [answers_xor(run.policy) for run in runs])


def pole(agents: list[str] | None) -> None:
    """Evaluations until 100,000 steps are balanced."""
    with_velocities = [(agent, True) for agent in ("neat", "seamless", "gradual")]
    without = [(agent, False) for agent in ("cma-tweann", "auto", "seamless", "gradual")]
    for agent, velocities in with_velocities + without:
        if agents and agent not in agents:
            continue
        options: dict[str, Any] = {
            "target_return": 100_000,
            "max_episodes": 30_000,
            "progress": False,
        }
        runs = [
            train(
                "DoublePole-v0", agent, env_kwargs={"velocities": velocities}, seed=seed, **options
            )
            for seed in range(50)
        ]
        solved = [run.ending == "target_return" for run in runs]
        _report_cost(f"double pole, {velocities=}, {agent}", runs, solved)


def speed() -> None:
    """Steps a CPU second of `ppo` and of Stable-Baselines3's PPO, with like settings."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    from tweann.envs.sb3 import NativeVecEnv

    torch.set_num_threads(1)
    for env_id, envs, (steps, minibatch, epochs), total in [
        ("LunarLander-v3", make_vec_env("LunarLander-v3", 16), (2048, 256, 8), 30_000),
        ("Platformer-v0", NativeVecEnv("Platformer-v0", 1024), (65_536, 1024, 1), 1_000_000),
    ]:
        train(env_id, "ppo", generations=2, progress=False)  # compiles
        began = time.process_time()
        run = train(env_id, "ppo", max_steps=total, progress=False)
        ours = run.metrics[-1]["env_steps"] / (time.process_time() - began)
        shape = {"n_steps": steps // envs.num_envs, "batch_size": minibatch, "n_epochs": epochs}
        model = PPO("MlpPolicy", envs, learning_rate=0.001, seed=0, **shape)
        seconds = cpu_seconds(partial(model.learn, total))
        theirs = model.num_timesteps / seconds
        code = f"from tweann.train import train; train({env_id!r}, 'ppo', max_steps={total // 2})"
        print(
            f"{env_id}: ppo {ours:,.0f}, SB3 {theirs:,.0f} steps a second, ratio "
            f"{ours / theirs:.1f}; our peak {with_peak_memory(code)[0]:.0f} MB",
            flush=True,
        )


def control(env_ids: list[str], agents: list[str], seeds: int) -> None:
    """CPU seconds until a policy is confirmed at the threshold, then its return on 100 episodes."""
    for env_id in env_ids:
        threshold = gym.spec(env_id).reward_threshold
        for agent in agents:
            solve = _peer_solves if agent == "neat-python" else _we_solve
            results = [solve(env_id, agent, threshold, seed) for seed in range(seeds)]
            seconds, returns = zip(*results, strict=True)
            print(
                f"{env_id} ({threshold}), {agent}: median {median(seconds):.2f} s "
                f"of {np.round(seconds, 1)}, fresh returns {np.round(returns)}",
                flush=True,
            )


def _we_solve(env_id: str, agent: str, threshold: Any, seed: int) -> tuple[float, float]:
    train(
        env_id, agent, generations=1, env_kwargs={"max_episode_steps": 2}, progress=False
    )  # compiles
    began = time.process_time()
    run = train(
        env_id,
        agent,
        target_return=threshold,
        max_seconds=CONTROL_SECONDS,
        seed=seed,
        progress=False,
    )
    return time.process_time() - began, evaluate(run.policy, env_id).mean_return


def _peer_solves(env_id: str, agent: str, threshold: Any, seed: int) -> tuple[float, float]:
    """One episode a genome. A best that reaches the threshold must do so on 10, then 90 more."""
    env: Any = gym.make(env_id)
    is_choice, seeds = isinstance(env.action_space, gym.spaces.Discrete), count(seed * 10**7)
    outputs = int(env.action_space.n) if is_choice else env.action_space.shape[0]
    generation = neat_python.population(env.observation_space.shape[0], outputs, 150, seed)

    def play(network: Any) -> float:
        (observation, _), total, ended = env.reset(seed=next(seeds)), 0.0, False
        while not ended:
            values = network.activate(observation.tolist())
            action = values.index(max(values)) if is_choice else 2 * np.float32(values) - 1
            observation, reward, terminated, truncated, _ = env.step(action)
            total, ended = total + reward, terminated or truncated
        return total

    began = time.process_time()
    while True:
        networks = neat_python.networks(generation)
        fitness = [play(network) for network in networks]
        best = networks[int(np.argmax(fitness))]
        rounds = (mean(play(best) for _ in range(size)) >= threshold for size in (10, 90))
        if (
            max(fitness) >= threshold and all(rounds)
        ) or time.process_time() - began > CONTROL_SECONDS:
            return time.process_time() - began, mean(play(best) for _ in range(100))
        neat_python.advance(generation, fitness.copy)


def _report_cost(job: str, runs: list[Any], solved: list[bool]) -> None:
    costs = [run.metrics[-1]["episodes"] for run in runs]
    print(
        f"{job}: {sum(solved)} of {len(runs)} solved, "
        f"mean {mean(costs):,.0f}, median {median(costs):,.0f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.learning", description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=["xor", "pole", "control", "speed"])
    parser.add_argument("--envs", nargs="+", default=CONTROL, help="for control")
    parser.add_argument("--agents", nargs="+", help="for control and pole")
    parser.add_argument("--seeds", type=int, default=5, help="for control")
    given = parser.parse_args()
    for job in given.jobs:
        if job == "control":
            control(given.envs, given.agents or ["auto", "neat", "neat-python"], given.seeds)
        elif job == "pole":
            pole(given.agents)
        else:
            {"xor": xor, "speed": speed}[job]()
