"""Whole jobs of evolution, beside neat-python and TensorNEAT."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import gymnasium as gym
import numpy as np

from tweann.agents import Neat, Player, Policy
from tweann.envs.grid.world import GridArguments, make_world
from tweann.train import train

from . import neat_python
from .timing import Comparison, cpu_seconds, race

HARD_GRID = {"size": 9, "action_noise": 0.4, "feature_fraction": 1.0, "observation_noise": 0.4}
PROTOCOL = {"env_kwargs": HARD_GRID, "settings": {"preset": "paper"}, "generations": 50}
PROTOCOL |= {"episodes": 1000, "test_episodes": 10_000, "progress": False}
XOR_CASES, XOR_ANSWERS = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], [0, 1, 1, 0]


def measure(tensorneat: dict[str, float]) -> Iterator[Comparison]:
    """`tensorneat` holds that peer's times, if it was run."""
    protocol = partial(
        cpu_seconds, partial(train, "KalyanGrid-v0", "neat-behavior", jobs=1, **PROTOCOL)
    )
    yield Comparison(
        "the first paper's protocol",
        "neat-python (extrapolated)",
        *race(protocol, peer_protocol, 3),
    )

    _xor(0)
    jobs = {
        "reproduction": (
            "reproduction, 1,000 genomes, 64 inputs",
            race(_reproduction(), _peer_reproduction(), 3),
        ),
        "xor": (
            "XOR, median of 20 seeds",
            [
                median(cpu_seconds(partial(solve, seed)) for seed in range(20))
                for solve in (_xor, _peer_xor)
            ],
        ),
    }
    for key, (job, (ours, theirs)) in jobs.items():
        yield Comparison(job, "neat-python", ours, theirs)
        if tensorneat:
            yield Comparison(job, "TensorNEAT", ours, tensorneat[key])

    yield Comparison(
        "seamless on pursuit, per live step", "neat-python", *race(_pursuit, _peer_pursuit, 3)
    )
    for inputs in (4, 64, 640):
        yield Comparison(
            f"a policy's step, {inputs} inputs", "neat-python", *race(*_policy_steps(inputs))
        )


class PlainGrid:
    """The gridworld as one would write it without a kernel."""

    def __init__(self) -> None:
        self.world, self.rng = make_world(GridArguments(**HARD_GRID)), np.random.default_rng(0)

    def play(self, network: Any) -> float:
        """The return of one episode."""
        x, y, total = random.randrange(8), random.randrange(8), 0.0
        while max(x, y) < 8:
            observation = self.world.features[x + 9 * y] + self.rng.uniform(-0.4, 0.4, 64)
            north, east = network.activate(observation.tolist())
            x, y = (x + 1, y) if (east > north) != (random.random() < 0.4) else (x, y + 1)
            total += self.world.rewards[y, x]
        return total


def peer_protocol() -> float:
    """From 3 first-generation genomes, which are the smallest, and with reproduction left out."""
    grid, networks = PlainGrid(), neat_python.networks(neat_python.population(64, 2, 3))
    seconds = cpu_seconds(lambda: [grid.play(network) for network in networks for _ in range(1000)])
    return seconds / 3000 * 50 * (50 * 1000 + 10_000)


def _reproduction() -> Callable[[], float]:
    agent = Neat(gym.spaces.Box(0, 1, (64,)), gym.spaces.Discrete(2), {"population": 1000})
    rng = np.random.default_rng(0)
    return lambda: cpu_seconds(lambda: agent.tell(rng.random(len(agent.ask()))))


def _peer_reproduction() -> Callable[[], float]:
    generation = neat_python.population(64, 2, 1000)

    def fitness() -> list[float]:
        return [random.random() for _ in generation.population]

    return lambda: cpu_seconds(lambda: neat_python.advance(generation, fitness))


def _xor(seed: int) -> None:
    """To a summed squared error of 0.1. As for both peers: feed-forward, with no env between."""
    agent = Neat(
        gym.spaces.Box(0, 1, (2,)), gym.spaces.Box(0, 1, (1,)), {"recurrent_rate": 0}, seed=seed
    )
    cases = np.tile(XOR_CASES, (agent.population, 1))
    for _ in range(300):
        errors = ((Player(agent.ask(), 4).act(cases).reshape(-1, 4) - XOR_ANSWERS) ** 2).sum(axis=1)
        if errors.min() <= 0.1:
            return
        agent.tell(4 - errors)


def _peer_xor(seed: int) -> None:
    generation = neat_python.population(2, 1, 150, seed)

    def fitness() -> list[float]:
        pairs = list(zip(XOR_CASES, XOR_ANSWERS, strict=True))
        networks = neat_python.networks(generation)
        return [
            4 - sum((network.activate(x)[0] - y) ** 2 for x, y in pairs) for network in networks
        ]

    for _ in range(300):
        neat_python.advance(generation, fitness)
        if generation.best_genome.fitness >= 3.9:
            return


def _pursuit() -> float:
    runs = []
    protocol = {"generations": 2, "episodes": 10, "test_episodes": 20, "progress": False}
    seconds = cpu_seconds(
        lambda: runs.append(train("ContinuousPursuit-v0", "seamless", jobs=1, **protocol))
    )
    return seconds / float(
        runs[0].metrics[-1]["env_steps"]
    )  # the tests cost time, and add no steps


def _peer_pursuit() -> float:
    """Four copies of a recurrent net of the same size: 5 hidden nodes, about 85 links."""
    shape = {"feed_forward": False, "num_hidden": 5, "initial_connection": "partial_direct 0.74"}
    generation, env = neat_python.population(8, 5, 2, **shape), gym.make("ContinuousPursuit-v0")
    hunters = [neat_python.networks(generation)[0] for _ in range(4)]

    def play() -> None:
        observation, _ = env.reset(seed=0)
        for _ in range(1000):
            action = []
            for hunter, sight in zip(hunters, observation.reshape(4, 8).tolist(), strict=True):
                stay, move, *turns = hunter.activate(sight)
                action += [int(move > stay), turns.index(max(turns))]
            observation, _, caught, _, _ = env.step(action)
            if caught:
                observation, _ = env.reset()

    return cpu_seconds(play) / 1000


def _policy_steps(inputs: int) -> list[Callable[[], float]]:
    """From an env's float32 observation to outputs. The peer gets it as a list, its faster way."""
    observation = np.random.default_rng(0).random(inputs, np.float32)
    policy = Policy(Neat(gym.spaces.Box(0, 1, (inputs,)), gym.spaces.Discrete(2)).ask()[0])
    policy = Policy.from_json(policy.to_json())
    network = neat_python.networks(neat_python.population(inputs, 2, 2))[0]
    return [
        lambda: cpu_seconds(lambda: [policy(observation) for _ in range(2000)]) / 2000,
        lambda: (
            cpu_seconds(lambda: [network.activate(observation.tolist()) for _ in range(2000)])
            / 2000
        ),
    ]
