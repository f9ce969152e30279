"""How well `auto` learns a table of tasks, beside Stable-Baselines3's PPO and plain ARS.

python -m benchmarks.tasks runs/tasks --agents auto sb3 ars

It keeps each run's result in the folder's tasks.csv and skips those that are there, so it resumes,
and several processes may share a folder. Defaults were tuned on seeds from 100 up.
"""

import argparse
import csv
import os
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from tweann.train import evaluate, train
from tweann.train.plots.style import AMBER, BLUE, GREEN, GREY, RED, panels

from . import peers
from .evolution import HARD_GRID

WIDE = {"view": 7, "motion": True, "smooth": True, "enemy_motion": True}
PEERS = {"sb3": peers.sb3_ppo, "ars": peers.ars}
COLUMNS = ["task", "agent", "seed", "result", "cpu_seconds"]


class Task(NamedTuple):
    """An env, a budget, and the result to reach on fresh episodes."""

    env: Any
    limit: dict[str, int]
    target: float | None
    episodes: int = 100
    kwargs: dict[str, Any] = {}  # noqa: RUF012
    figure: str = "mean_return"
    seeds: int = 5


def door_key() -> gym.Env[Any, Any]:
    from minigrid.wrappers import ImgObsWrapper

    return ImgObsWrapper(gym.make("MiniGrid-DoorKey-5x5-v0"))


def _steps(thousands: int) -> dict[str, int]:
    return {"max_steps": 1000 * thousands}


def _mario(seconds: int, target: float, **kwargs: Any) -> Task:
    return Task("Platformer-v0", {"cpu_seconds": seconds}, target, 500, kwargs, "success_rate", 3)


_CHASES = {"max_episodes": 200_000}
TASKS = {
    "Pendulum": Task("Pendulum-v1", _steps(300), -170, 300),
    "Blackjack": Task("Blackjack-v1", _steps(300), -0.055, 50_000),
    "CliffWalking": Task("CliffWalking-v1", _steps(300), -15, 2, {"max_episode_steps": 100}),
    "DoorKey": Task(door_key, _steps(300), 0.95),
    "FrozenLake": Task("FrozenLake-v1", _steps(300), 0.73, 4000),
    "MountainCar": Task("MountainCar-v0", _steps(300), -107, 200),
    "LunarLander": Task("LunarLander-v3", _steps(500), 240),
    "Taxi": Task("Taxi-v4", _steps(1000), 5, 1000),
    "HalfCheetah": Task("HalfCheetah-v5", _steps(1000), 4000, 20, seeds=3),
    "Hopper": Task("Hopper-v5", _steps(1000), 3000, 20, seeds=3),
    "Swimmer": Task("Swimmer-v5", _steps(1000), 340, 20, seeds=3),
    "BipedalWalker": Task("BipedalWalker-v3", _steps(2000), 280, 30),
    "Gridworld": Task(
        "KalyanGrid-v0", {"max_episodes": 2_500_000}, 0.96, 500_000, HARD_GRID, "score", 25
    ),
    "Pursuit": Task("ContinuousPursuit-v0", _CHASES, -200, 1000),
    "Pursuit-real": Task("ContinuousPursuit-v0", _CHASES, -200, 1000, {"actions": "real"}),
    "Mario": _mario(600, 0.7),
    "Mario-wide": _mario(7200, 0.95, **WIDE),
    "Mario-wide-1": _mario(7200, 0.6, **WIDE, difficulty=1),
    # Held back: no default was chosen by these.
    "InvertedDoublePendulum": Task("InvertedDoublePendulum-v5", _steps(300), None, 20, seeds=3),
    "LunarLanderContinuous": Task("LunarLanderContinuous-v3", _steps(300), None, 50, seeds=3),
    "Reacher": Task("Reacher-v5", _steps(300), None, seeds=3),
    "FrozenLake8x8": Task("FrozenLake8x8-v1", _steps(300), None, 1000, seeds=3),
}


def run(task: Task, agent: str, seed: int) -> tuple[float, float]:
    """The result, and the CPU seconds of training. Mario is tested on the real game, if set."""
    kwargs = task.kwargs | ({"map_seed": seed} if task.figure == "score" else {})
    began, env = time.process_time(), task.env
    if agent in PEERS:
        make = env if callable(env) else partial(gym.make, env, **kwargs)
        policy: Any = PEERS[agent](make, task.limit["max_steps"], seed)
    else:
        options: dict[str, Any] = dict(task.limit)
        if most := options.pop("cpu_seconds", None):  # not the clock's, as cores may be shared
            options = {
                "generations": 10**6,
                "test_every": 10,
                "callback": lambda _: time.process_time() - began > most,
            }
        options |= {"jobs": 1, "progress": False}  # the seconds are this process's
        policy = train(env, agent, env_kwargs=kwargs, seed=seed, **options).policy
    seconds = time.process_time() - began
    if env == "Platformer-v0" and os.environ.get("TWEANN_MARIO_CLASSPATH"):
        env = "MarioAI-v0"
    scored = evaluate(policy, env, env_kwargs=kwargs, episodes=task.episodes, seed=seed)
    return getattr(scored, task.figure), seconds


def read(path: Path) -> dict[str, dict[str, dict[int, float]]]:
    """Results by task, agent and seed."""
    results: Any = defaultdict(lambda: defaultdict(dict))
    with path.open() as file:
        for row in csv.DictReader(file):
            results[row["task"]][row["agent"]][int(row["seed"])] = float(row["result"])
    return results


def report(path: Path) -> None:
    """Print the medians, and draw every run beside its task's target."""
    results = read(path)
    names = [name for name in TASKS if name in results]
    colours = {"auto": BLUE, "ppo": GREEN, "sb3": RED, "ars": AMBER}
    rows = -(-len(names) // 4)
    inches = 10, 1.25 * rows + 0.3
    with panels(path.with_suffix(".png"), None, inches, len(names), 4) as (drawing, grid):
        for axes, name in zip(grid, names, strict=True):
            by_agent = results[name]
            agents = sorted(by_agent, key=lambda agent: (agent in PEERS, agent == "ars"))
            cells = []
            for y, agent in enumerate(agents):
                values, colour = list(by_agent[agent].values()), colours.get(agent, GREY)
                axes.plot(values, np.full(len(values), y), "o", color=colour, alpha=0.55, ms=5)
                axes.plot(median(values), y, "|", color="black", ms=13)
                cells.append(f"{agent} {median(values):.4g} ({len(values)})")
            if TASKS[name].target is not None:
                axes.axvline(TASKS[name].target, color=GREY, ls="--", lw=1)
            axes.set(title=name, ylim=(len(agents) - 0.4, -0.6))
            axes.set_yticks(range(len(agents)), agents)
            axes.locator_params("x", nbins=3)
            axes.margins(x=0.12)
            print(f"{name}: {', '.join(cells)}")
        drawing.supxlabel(
            "Dots: runs, on fresh episodes. Bar: their median. Dashes: the target.", size=9
        )


def main() -> None:
    """Run what the folder lacks, seed by seed, and report."""
    parser = argparse.ArgumentParser("python -m benchmarks.tasks", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tasks", nargs="*", choices=TASKS, default=list(TASKS))
    parser.add_argument("--agents", nargs="+", default=["auto", *PEERS])
    parser.add_argument("--seeds", type=int, default=25, help="at most")
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if not (path := given.folder / "tasks.csv").exists():
        path.write_text(",".join(COLUMNS) + "\n")
    for count, seed in enumerate(range(given.first_seed, given.first_seed + given.seeds)):
        for name in given.tasks:
            for agent in given.agents:
                task = TASKS[name]
                fits = agent not in PEERS or "max_steps" in task.limit
                if fits and count < task.seeds and seed not in read(path)[name][agent]:
                    result, seconds = run(task, agent, seed)
                    with path.open("a") as file:
                        print(f"{name},{agent},{seed},{result:.5g},{seconds:.0f}", file=file)
    report(path)


if __name__ == "__main__":
    main()
