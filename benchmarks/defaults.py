"""What a step costs in a run with default settings, beside the bare vector env."""

from collections.abc import Iterator
from functools import partial

from tweann.train import train

from .stepping import batch_step
from .timing import cpu_seconds, race

ENVS = ("KalyanGrid-v0", "ContinuousPursuit-v0", "Platformer-v0")
AGENTS = ("neat", "seamless", "gradual", "auto", "ppo")
SECONDS, ROUNDS = 5, 3


def measure() -> Iterator[str]:
    """Lines of a table, in nanoseconds. Tests cost time, and add no steps."""
    yield f"| Env | {' | '.join(f'`{agent}`' for agent in AGENTS)} |"
    yield "|---" * (1 + len(AGENTS)) + "|"
    for env_id in ENVS:
        cells, bare = [], batch_step(env_id)
        for agent in AGENTS:
            train(env_id, agent, max_seconds=1, jobs=1, progress=False)  # compiles
            cost, base = race(partial(_step_in_training, env_id, agent), bare, ROUNDS, warm_ups=0)
            cells.append(f"{cost * 1e9:.0f} / {base * 1e9:.0f} = **{cost / base:.1f}**")
        yield f"| `{env_id}` | {' | '.join(cells)} |"


def _step_in_training(env_id: str, agent: str) -> float:
    run, runs = partial(train, env_id, agent, jobs=1, progress=False), []
    seconds = cpu_seconds(lambda: runs.append(run(generations=300, max_seconds=SECONDS)))
    return seconds / runs[0].metrics[-1]["env_steps"]
