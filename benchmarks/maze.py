"""The hard maze: who solves it within 250,000 evaluations, and what that costs.

python -m benchmarks.maze steps memory defaults published-both
python -m benchmarks.maze published plain --first-seed 40

The defaults were tuned on seeds from 100 up.
"""

import argparse
import time
from statistics import mean, median, stdev

from tweann.train import train

from .stepping import batch_step
from .timing import race, with_peak_memory

EVALUATIONS = 250_000
SEARCHES = {
    "defaults": ("neat-novelty", {}),
    "published": ("neat-novelty", {"preset": "novelty-paper"}),
    "plain": ("neat", {"preset": "novelty-paper"}),
    "published-both": ("neat-novelty", {"preset": "novelty-paper", "inherit": "both"}),
}


def search(name: str, seeds: range) -> None:
    """Evaluations and CPU seconds until the goal. A generation that reaches it counts whole."""
    agent, settings = SEARCHES[name]
    options = {"settings": settings, "target_return": 1.0, "progress": False}
    train("Maze-v0", agent, generations=2, **options)  # compiles
    costs, seconds = [], []
    for seed in seeds:
        began = time.process_time()
        run = train("Maze-v0", agent, max_episodes=EVALUATIONS, seed=seed, jobs=1, **options)
        seconds.append(time.process_time() - began)
        costs += [run.metrics[-1]["episodes"]] * (run.ending == "target_return")
        print("+" if run.ending == "target_return" else "-", end="", flush=True)
    text = f"\n{agent} {settings}: {len(costs)} of {len(seeds)} solved"
    if len(costs) > 1:
        text += f", those in a mean of {mean(costs):,.0f} (sd {stdev(costs):,.0f}"
        text += f", median {median(costs):,.0f}, most {max(costs):,})"
    print(f"{text}; {mean(seconds):.1f} s a run", flush=True)


def steps() -> None:
    """A lane's step in a batch of 1,024, beside pursuit's."""
    maze, pursuit = race(batch_step("Maze-v0"), batch_step("ContinuousPursuit-v0"))
    print(f"maze {maze * 1e9:.0f} ns, pursuit {pursuit * 1e9:.0f} ns, ratio {maze / pursuit:.2f}")


def memory() -> None:
    """Of a search that goes on long after it has reached the goal."""
    archive, megabytes = with_peak_memory(
        "from tweann.train import train\n"
        f"run = train('Maze-v0', 'neat-novelty', max_episodes={EVALUATIONS}, progress=False)\n"
        "print(max(row['archive'] for row in run.metrics))"
    )
    print(f"neat-novelty: peak {megabytes:.0f} MB, at most {archive:.0f} in the archive")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.maze", description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=["steps", "memory", *SEARCHES])
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    for job in given.jobs:
        if job in SEARCHES:
            search(job, range(given.first_seed, given.first_seed + given.seeds))
        else:
            {"steps": steps, "memory": memory}[job]()
