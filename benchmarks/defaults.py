"""What a step costs in a run with default settings, beside the bare vector env."""

from collections.abc import Iterator
from functools import partial

from tweann.train import train

from .stepping import batch_step
from .timing import cpu_seconds

ENVS = ("KalyanGrid-v0", "ContinuousPursuit-v0", "Platformer-v0")
AGENTS = ("neat", "seamless", "gradual", "auto", "ppo")
SECONDS = 5


def measure() -> Iterator[str]:
    """Lines of a table. Tests cost time, and add no steps."""
    yield f"| Env | Bare | {' | '.join(f'`{agent}`' for agent in AGENTS)} |"
    yield "|---" * (2 + len(AGENTS)) + "|"
    for env_id in ENVS:
        bare = min(batch_step(env_id)() for _ in range(3))
        costs = (_step_in_training(env_id, agent) for agent in AGENTS)
        cells = [f"{cost * 1e9:.0f} ns, x{cost / bare:.1f}" for cost in costs]
        yield f"| `{env_id}` | {bare * 1e9:.0f} ns | {' | '.join(cells)} |"


def _step_in_training(env_id: str, agent: str) -> float:
    run, runs = partial(train, env_id, agent, jobs=1, progress=False), []
    run(max_seconds=1)  # compiles
    seconds = cpu_seconds(lambda: runs.append(run(generations=300, max_seconds=SECONDS)))
    return seconds / runs[0].metrics[-1]["env_steps"]
