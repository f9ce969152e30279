"""The source of fitness: the episodes of an env, or a user's function."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from ...agents.networks import Interface, Networks
from .allowance import Allowance
from .results import Plan, Results


class Stage(Protocol):
    """Where one process plays networks."""

    def play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        """Every network's results on the planned episodes."""

    def close(self) -> None:
        """Let go of whatever was opened."""


class Problem(ABC):
    """All that the trainer knows about where fitness comes from."""

    name: str
    source: Any
    """The id, the spec or the function."""
    wrappers: Sequence[Any] = ()
    interface: Interface
    metadata: dict[str, Any]
    max_lanes: int
    """The most lanes to spread a batch's episodes over."""
    reward_threshold: float | None = None
    is_native = False
    """Whether the env's own vector form plays everything. It must give each lane a seed."""
    is_stock = False
    """Whether an id and plain values say all about it, so that any process may play it unasked."""
    is_forkable = False
    """Whether playing it runs only our kernels, and touches nothing outside the process."""
    may_never_end = False
    has_rewards = False
    """Whether each step has one, as a policy gradient needs."""
    is_relative = False
    """Whether a fitness holds only among the networks that played together."""

    @abstractmethod
    def open(self) -> Stage:
        """Prepare to play in this process."""

    def as_played(self, networks: Networks) -> Networks:
        """Without whatever has no effect here."""
        return networks

    def identity(self) -> dict[str, Any]:
        """What tells it from others beyond a run's config, for a resume to compare."""
        return {}

    def files(self) -> dict[str, str]:
        """By argument, a fingerprint of the files that it names on this machine."""
        return {}

    def score(self, mean_return: float) -> float | None:
        """A return on the scale where the worst policy has 0 and the best 1, if there is one."""
        worst, best = self.metadata.get("return_range", (0, 0))
        return float((mean_return - worst) / (best - worst)) if best > worst else None
