"""Everything that decides a run."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ..agents import AgentLike, agent_type
from ..common.settings import Settings
from .rollouts import Form
from .rollouts.rollouts import MAX_EPISODES

_Episodes = Annotated[int, Field(ge=1, le=MAX_EPISODES)]
Measure = Literal["champion", "generation-best"]
DEFAULT_GENERATIONS = 300


class Limits(Settings):
    """When a run ends: at the first limit that it meets."""

    generations: Annotated[int, Field(ge=1, le=10**7)] | None = None
    max_episodes: Annotated[int, Field(ge=1)] | None = None
    max_steps: Annotated[int, Field(ge=1)] | None = None
    max_seconds: Annotated[float, Field(gt=0)] | None = None
    target_return: float | None = None

    @property
    def limits(self) -> dict[str, Any]:
        """These fields alone."""
        return {name: getattr(self, name) for name in Limits.model_fields}


class Protocol(Limits):
    """How networks are evaluated, and for how long."""

    episodes: _Episodes | None = None
    """For each network in each generation. None adapts the number to the noise in fitness."""
    test_episodes: _Episodes | None = None
    test_every: Annotated[int, Field(ge=1)] = 1
    measure: Measure = "champion"
    """Whom the tests are of. The first paper tests each generation's best."""


class RunConfig(Protocol):
    """The content of a run folder's `config.json`."""

    env: str | None
    """None where a function made the env."""
    env_kwargs: dict[str, Any]
    wrappers: list[str] = []  # noqa: RUF012
    function: Form | None = None
    """In a run of `evolve`, which has no env."""
    agent: str
    settings: dict[str, Any]
    seed: Annotated[int, Field(ge=0)]

    def with_values(self, **values: Any) -> RunConfig:
        """A checked copy with some values changed."""
        return RunConfig(**dict(self) | values)

    def spelt_out(self, agent: AgentLike | None = None) -> RunConfig:
        """With every setting of the agent written out, so that it outlives a change of defaults."""
        return self.with_values(
            settings=agent_type(agent or self.agent).settings_type(**self.settings).model_dump()
        )
