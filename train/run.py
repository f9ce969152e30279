"""What `train`, `evolve` and `resume` return."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..agents import Networks, Policy
from .config import RunConfig
from .diversity import Diversity, Population
from .rollouts import Problem
from .trainer import Row


@dataclass(frozen=True, repr=False)
class Run:
    """A run's results so far."""

    config: RunConfig
    metrics: list[Row]
    """One dict a generation, as in `metrics.csv`."""
    champion: Networks
    ending: str | None
    """The name of the limit that ended the run, or "mastered": the champion never loses."""
    out: Path | None
    title: str
    problem: Problem | None = field(compare=False)
    """The env or the function. A pickle leaves it out, as it may hold anything."""
    population: Population | None = field(compare=False)
    """The last generation, with its fitness. None if this call played none."""
    diversity: Diversity = field(compare=False)
    """Each generation's species and spreads, and a sample of all behaviours."""

    @cached_property
    def policy(self) -> Policy:
        """The champion, ready to play."""
        return Policy(self.champion)

    def __repr__(self) -> str:
        facts = [f"{len(self.metrics):,} generations"]
        if tests := [row["test_return"] for row in self.metrics if row["test_return"] is not None]:
            facts.append(f"test return {tests[-1]:.5g}")
        if self.ending:
            facts.append(f"ended by {self.ending}")
        return f"<Run of {self.title}: {', '.join(facts)}>"

    def _repr_png_(self) -> Any:
        """A notebook shows the curve."""
        from .plots import draw_curves

        figure: Any = draw_curves({self.title: self.metrics}) if self.metrics else None
        return figure and figure._repr_png_()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"problem": None}
