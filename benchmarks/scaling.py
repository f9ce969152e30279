"""What ten times the size costs, in time and in memory."""

from collections.abc import Iterator
from typing import Any

from .evolution import PROTOCOL
from .timing import with_peak_memory

_USUAL: dict[str, Any] = {"population": 50, "episodes": 200, "size": 9, "generations": 10}
_TENFOLD = {
    "population": 500,
    "episodes": 2000,
    "size": 26,
    "generations": 100,
}  # 64 and 625 inputs


def measure() -> Iterator[str]:
    """Lines of a table. Each run is a fresh interpreter."""
    yield "| Time, memory | Population | Episodes | Inputs | Generations |\n|---|---|---|---|---|"
    for agent in ("neat-behavior", "neat-novelty", "mbeann", "auto", "ppo"):
        usual = _cost(agent, **_USUAL)
        costs = (_cost(agent, **_USUAL | {key: value}) for key, value in _TENFOLD.items())
        cells = [f"x{time / usual[0]:.1f}, x{memory / usual[1]:.1f}" for time, memory in costs]
        yield f"| `{agent}` | {' | '.join(cells)} |"
    protocol = f"train('KalyanGrid-v0', 'neat-behavior', **{PROTOCOL})"
    pursuit = "train('ContinuousPursuit-v0', 'seamless', generations=3, episodes=10)"
    yield ""
    for name, code in {
        "the first paper's protocol": protocol,
        "seamless on pursuit": pursuit,
    }.items():
        (megabytes,) = with_peak_memory(f"from tweann.train import train; {code}")
        yield f"Peak memory, {name}: {megabytes:.0f} MB"


def _cost(agent: str, population: int, episodes: int, size: int, generations: int) -> list[float]:
    # A larger grid has longer episodes too; a step limit leaves only the inputs to differ.
    arguments = {"env_kwargs": {"size": size, "max_episode_steps": 3}, "episodes": episodes}
    fixed_size = {"max_population": population, "learners": "evolution"} if agent == "auto" else {}
    arguments |= {"settings": {"population": population} | fixed_size}
    if agent == "ppo":  # it has one network, and its batch stands in for a population
        arguments |= {"settings": {}, "episodes": episodes * population}
    call = f"train('KalyanGrid-v0', {agent!r}, progress=False, **{arguments}, generations="
    return with_peak_memory(
        f"import time; from tweann.train import train; {call}2); began = time.process_time(); "
        f"{call}{generations}); print(time.process_time() - began)"
    )
