"""How well the agents learn. Seeds start at 0; defaults were tuned on seeds from 100 up.

python -m benchmarks.learning xor pole cue mbeann control speed
python -m benchmarks.learning uncut --study runs/pursuit
"""

import argparse
import time
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, count
from statistics import mean, median
from typing import Any

import gymnasium as gym
import numpy as np

from tests.toys import Xor, answers_xor
from tweann.agents import Mbeann, Player
from tweann.train import Run, evaluate, train
from tweann.train.statistics import paired_p_value
from tweann.train.study import report_study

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
        _report_cost(
            f"XOR, neat {settings}", map(_cost, runs), [answers_xor(run.policy) for run in runs]
        )


def pole(agents: list[str] | None) -> None:
    """Evaluations until 100,000 steps are balanced."""
    with_velocities = [(agent, True) for agent in ("neat", "seamless", "gradual", "mbeann")]
    without = [(agent, False) for agent in ("cma-tweann", "auto", "seamless", "gradual", "mbeann")]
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
        _report_cost(f"double pole, {velocities=}, {agent}", map(_cost, runs), solved)


def cue(agents: list[str]) -> None:
    """Generations until a cue is remembered for five steps."""
    for agent in agents:
        runs = [train("DelayedCue-v0", agent, seed=seed, progress=False) for seed in range(5)]
        solved = sum(run.ending == "target_return" for run in runs)
        print(f"cue, {agent}: {solved} of 5, in {[len(run.metrics) for run in runs]}", flush=True)


def mbeann() -> None:
    """Evaluations and CPU seconds, on tasks short enough for its authors' program to run too."""
    xor_example = {"population": 100, "weight_step": 0.5, "initial_bias": 0.05, "weight_limit": 10}
    for job, solve in [
        ("XOR", partial(_fit_xor, {})),
        ("XOR, with the settings of pyMBEANN's example", partial(_fit_xor, xor_example)),
        ("pole for 1,000 steps", partial(_balance_briefly, True)),
        ("pole for 1,000 steps, without velocities", partial(_balance_briefly, False)),
    ]:
        solve(100)  # compiles
        began = time.process_time()
        costs, solved = zip(*map(solve, range(50)), strict=True)
        _report_cost(f"{job} ({(time.process_time() - began) / 50:.3f} s a run)", costs, solved)


def _fit_xor(settings: dict[str, Any], seed: int) -> tuple[int, bool]:
    """A plain loop, as in pyMBEANN's example, until any network gets all four answers right."""
    spaces = Xor.observation_space, Xor.action_space
    agent = Mbeann(*spaces, settings | {"recurrent": False}, seed=seed)
    cases = np.tile(Xor.CASES, (agent.population, 1))
    while True:
        errors = Player(agent.ask(), episodes=4).act(cases).reshape(-1, 4) - (0, 1, 1, 0)
        agent.tell(-np.square(errors).sum(axis=1))
        cost, solved = agent.generation * agent.population, abs(errors).max(axis=1).min() < 0.5
        if solved or cost >= 10_000:
            return cost, bool(solved)


def _balance_briefly(velocities: bool, seed: int) -> tuple[int, bool]:
    arguments = {"velocities": velocities, "max_episode_steps": 1000}
    options: dict[str, Any] = {"target_return": 1000, "max_episodes": 30_000, "progress": False}
    run = train("DoublePole-v0", "mbeann", env_kwargs=arguments, seed=seed, jobs=1, **options)
    return _cost(run), run.ending == "target_return"


def uncut(folder: str) -> None:
    """A pursuit study's champions at the paper's limit of 10,000 steps, and their differences."""
    result = report_study(folder)
    study = result.study
    for index, condition in enumerate(study.conditions):
        play = partial(evaluate, env=study.env, env_kwargs=condition.env_kwargs, episodes=200)
        steps: dict[str, Any] = {}
        for name in study.names:
            tests = [play(result.policy(name, s, index), seed=s) for s in study.seed_range]
            steps[name] = -np.array([test.mean_return for test in tests])
            print(
                f"{condition}, {name}: median {median(steps[name]):.0f}, mean "
                f"{mean(steps[name]):.0f}, captures {mean(t.success_rate for t in tests):.2%}"
            )
        for first, second in combinations(steps, 2):
            gap = steps[second] - steps[first]
            print(f"  {second} - {first}: {gap.mean():+.0f}, p = {paired_p_value(gap):.2g}")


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
        run = train(env_id, "ppo", max_steps=total, jobs=1, progress=False)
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
            seconds, returns, steps = zip(*results, strict=True)
            print(
                f"{env_id} ({threshold}), {agent}: median {median(seconds):.2f} s "
                f"of {np.round(seconds, 1)}, steps {steps}, fresh returns {np.round(returns)}",
                flush=True,
            )


def _we_solve(env_id: str, agent: str, threshold: Any, seed: int) -> tuple[float, float, int]:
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
        jobs=1,
        progress=False,
    )
    seconds = time.process_time() - began
    return seconds, evaluate(run.policy, env_id, jobs=1).mean_return, run.metrics[-1]["env_steps"]


def _peer_solves(env_id: str, agent: str, threshold: Any, seed: int) -> tuple[float, float, int]:
    """A best genome that reaches the threshold must do so on 10 episodes, then on 90 more."""
    env: Any = gym.make(env_id)
    steps = 0
    is_choice, seeds = isinstance(env.action_space, gym.spaces.Discrete), count(seed * 10**7)
    outputs = int(env.action_space.n) if is_choice else env.action_space.shape[0]
    inputs, example = env.observation_space.shape[0], neat_python.LANDER_EXAMPLE
    generation = neat_python.population(inputs, outputs, 150, seed, **example)
    episodes = 5 if env_id == "LunarLander-v3" else 1  # as in the example

    def play(network: Any) -> float:
        nonlocal steps
        (observation, _), total, ended = env.reset(seed=next(seeds)), 0.0, False
        while not ended:
            values = network.activate(observation.tolist())
            action = values.index(max(values)) if is_choice else np.float32(values)
            observation, reward, terminated, truncated, _ = env.step(action)
            total, ended, steps = total + reward, terminated or truncated, steps + 1
        return total

    began = time.process_time()
    while True:
        networks = neat_python.networks(generation)
        fitness = [mean(play(network) for _ in range(episodes)) for network in networks]
        best = networks[int(np.argmax(fitness))]
        rounds = (mean(play(best) for _ in range(size)) >= threshold for size in (10, 90))
        if (
            max(fitness) >= threshold and all(rounds)
        ) or time.process_time() - began > CONTROL_SECONDS:
            seconds, spent = time.process_time() - began, steps
            return seconds, mean(play(best) for _ in range(100)), spent
        neat_python.advance(generation, fitness.copy)


def _cost(run: Run) -> int:
    return run.metrics[-1]["episodes"]


def _report_cost(job: str, evaluations: Iterable[int], solved: Sequence[bool]) -> None:
    costs = list(evaluations)
    print(
        f"{job}: {sum(solved)} of {len(costs)} solved, "
        f"mean {mean(costs):,.0f}, median {median(costs):,.0f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.learning", description=__doc__)
    jobs = ["xor", "pole", "cue", "mbeann", "uncut", "control", "speed"]
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--study", default="runs/pursuit", help="for uncut")
    parser.add_argument("--envs", nargs="+", default=CONTROL, help="for control")
    parser.add_argument("--agents", nargs="+", help="for control, pole and cue")
    parser.add_argument("--seeds", type=int, default=5, help="for control")
    given = parser.parse_args()
    for job in given.jobs:
        if job == "control":
            control(given.envs, given.agents or ["auto", "neat", "neat-python"], given.seeds)
        elif job == "pole":
            pole(given.agents)
        elif job == "cue":
            cue(given.agents or ["gradual"])
        elif job == "uncut":
            uncut(given.study)
        else:
            {"xor": xor, "mbeann": mbeann, "speed": speed}[job]()
