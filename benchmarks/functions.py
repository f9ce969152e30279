"""`evolve` beside neat-python, on the same fitness functions. Building each network counts."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import neat
import numpy as np

from tweann.train import evolve

from . import neat_python
from .timing import Comparison, cpu_seconds, race

XOR = [((0.0, 0.0), 0), ((0.0, 1.0), 1), ((1.0, 0.0), 1), ((1.0, 1.0), 0)]
TABLE = np.random.default_rng(0).normal(size=(150, 4))
WANTED = np.eye(3)[np.digitize(TABLE[:, 0] * TABLE[:, 1] + TABLE[:, 2], (-0.5, 0.5))]
type Fitness = Callable[[Any], float]


def measure() -> Iterator[Comparison]:
    """Both have 150 networks, with no memory."""
    _ours(_xor, 2, 1, 0, 2)
    solvers = (partial(run, _xor, 2, 1, generations=300, target=3.9) for run in (_ours, _theirs))
    times = [median(cpu_seconds(partial(run, seed)) for seed in range(20)) for run in solvers]
    yield Comparison("evolve: XOR row by row, median of 20 seeds", "neat-python", *times)

    for rows, words in [(TABLE, "an array"), (TABLE.tolist(), "lists")]:
        tables = (
            partial(_ours, _table, 4, 3, 0, 30),
            partial(_theirs, partial(_table_row_by_row, rows), 4, 3, 0, 30),
        )
        times = race(*(partial(cpu_seconds, run) for run in tables), rounds=2)
        job = "evolve: a table of 150 rows, 30 generations"
        yield Comparison(job, f"neat-python, given {words}", *times)

    times = race(partial(_game_step, _ours), partial(_game_step, _theirs), rounds=3)
    yield Comparison("evolve: a step of a game in Python", "neat-python", *times)


def _ours(
    fitness: Fitness, inputs: int, outputs: int, seed: int, generations: int, target: Any = None
) -> None:
    limits = {"generations": generations, "target_return": target}
    evolve(fitness, inputs=inputs, outputs=outputs, seed=seed, progress=False, **limits)


def _theirs(
    fitness: Fitness, inputs: int, outputs: int, seed: int, generations: int, target: Any = None
) -> None:
    def assign(genomes: list[tuple[int, Any]], config: Any) -> None:
        for _, genome in genomes:
            genome.fitness = fitness(neat.nn.FeedForwardNetwork.create(genome, config).activate)

    population = neat_python.population(inputs, outputs, 150, seed)
    for _ in range(generations):
        if population.run(assign, 1).fitness >= (target or np.inf):
            return


def _xor(net: Any) -> float:
    return 4 - sum((net(row)[0] - answer) ** 2 for row, answer in XOR)


def _table(net: Any) -> float:
    return -((net(TABLE) - WANTED) ** 2).mean()


def _table_row_by_row(rows: Any, net: Any) -> float:
    """neat-python takes no table. It is faster on rows that are lists."""
    return _table(lambda _: np.array([net(row) for row in rows]))


def _game_step(run: Callable[..., None]) -> float:
    """A bird flaps through gaps, for 300 steps at most."""
    gaps, steps = random.Random(0).choices(range(30, 70), k=8), []

    def fly(net: Any) -> float:
        y, speed = 50.0, 0.0
        for step in range(300):
            gap, distance = gaps[step // 40], 39 - step % 40
            speed = -2 if net(((gap - y) / 50, speed / 5, distance / 40))[0] > 0.5 else speed + 0.3
            y += speed
            if not 0 < y < 100 or (distance < 3 and abs(y - gap) > 15):
                break
        steps.append(step + 1)
        return step

    return cpu_seconds(partial(run, fly, 3, 1, 0, 20)) / sum(steps)
