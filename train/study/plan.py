"""What a study asks for, and the runs that follow from it."""

import tomllib
from collections.abc import Callable
from functools import cached_property
from importlib.resources import files
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, field_serializer, field_validator, model_validator

from ...agents import agent_name
from ...common.files import PathLike, read_text, reading
from ...common.imports import name_of, short_name
from ...common.settings import Settings
from ..config import Protocol, RunConfig
from ..rollouts.rollouts import MAX_EPISODES
from .columns import factor_columns

SHIPPED = Path(str(files(__package__))) / "shipped"
MAX_RUNS, MAX_CELLS = 1_000_000, 20_000
_Values = dict[str, JsonValue]
_Choices = dict[str, Annotated[list[JsonValue], Field(min_length=1)]]


class Entrant(Settings):
    """An agent in a study. The same agent may enter twice, under other names and settings."""

    agent: str | type
    """A name, "module:Class" or, from Python, a class."""
    name: str | None = None
    settings: _Values = {}  # noqa: RUF012

    @field_serializer("agent")
    def _name_agent(self, agent: Any) -> str:
        return agent_name(agent)


class Condition(Settings):
    """What all agents are compared under."""

    env_kwargs: _Values = {}  # noqa: RUF012
    settings: _Values = {}  # noqa: RUF012

    @property
    def factors(self) -> _Values:
        """Every value that this condition sets, under the name of its column."""
        return factor_columns(self.env_kwargs, self.settings)

    def __str__(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.factors.items()) or "all"


class Grid(Settings):
    """Lists of values, to be run in every combination."""

    env_kwargs: _Choices = {}  # noqa: RUF012
    settings: _Choices = {}  # noqa: RUF012


class Study(Protocol):
    """The content of a study file."""

    title: str = ""
    env: str | Callable[..., Any]
    """An id or, from Python, a function that makes the env."""
    wrappers: list[str | Callable[..., Any]] = []  # noqa: RUF012
    """Each is "module:Class" or, from Python, a class or a function."""
    agents: Annotated[list[Entrant], Field(min_length=1)]
    seeds: Annotated[int, Field(ge=1, le=MAX_RUNS)] = 5
    first_seed: Annotated[int, Field(ge=0)] = 0
    seed_argument: str | None = None
    """An env argument that takes each run's seed, such as `map_seed`."""
    final_episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)] | None = None
    """Fresh episodes that give a champion's result. By default, as many as `evaluate` plays."""
    env_kwargs: _Values = {}  # noqa: RUF012
    settings: _Values = {}  # noqa: RUF012
    cases: Annotated[list[Condition], Field(min_length=1)] = [Condition()]  # noqa: RUF012
    vary: Grid = Grid()

    @field_validator("agents", mode="before")
    @classmethod
    def _expand_names(cls, agents: Any) -> Any:
        if not isinstance(agents, list):
            return agents
        return [{"agent": entry} if isinstance(entry, str | type) else entry for entry in agents]

    @field_serializer("env")
    def _name_env(self, env: Any) -> str:
        return self.env_name

    @field_serializer("wrappers")
    def _name_wrappers(self, wrappers: list[Any]) -> list[str]:
        return list(map(name_of, wrappers))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.names)) < len(self.names):
            raise ValueError("agents: an agent that enters twice needs another name")
        choices = [*self.vary.env_kwargs.values(), *self.vary.settings.values()]
        cells = len(self.agents) * len(self.cases) * prod(map(len, choices))
        if cells > MAX_CELLS or cells * self.seeds > MAX_RUNS:
            raise ValueError(
                f"agents x cases x vary make {cells:,} cells, and with seeds "
                f"{cells * self.seeds:,} runs; the limits are {MAX_CELLS:,} and {MAX_RUNS:,}"
            )
        if len({str(condition) for condition in self.conditions}) < len(self.conditions):
            raise ValueError("cases and vary give the same condition twice")
        for condition in self.conditions:
            if self.seed_argument in self.env_kwargs | condition.env_kwargs:
                raise ValueError(f"seed_argument: {self.seed_argument!r} is also in env_kwargs")
        return self

    @property
    def env_name(self) -> str:
        """As reports call it."""
        return self.env if isinstance(self.env, str) else short_name(self.env)

    @property
    def total(self) -> int:
        """The number of runs."""
        return len(self.conditions) * len(self.agents) * self.seeds

    @property
    def names(self) -> list[str]:
        """Of the agents, as reports call them."""
        return [entrant.name or short_name(agent_name(entrant.agent)) for entrant in self.agents]

    @property
    def seed_range(self) -> range:
        """The seeds of every cell."""
        return range(self.first_seed, self.first_seed + self.seeds)

    @cached_property
    def conditions(self) -> list[Condition]:
        """Each case, with each combination of the varied values."""

        def combinations(choices: _Choices) -> list[_Values]:
            return [
                dict(zip(choices, values, strict=True)) for values in product(*choices.values())
            ]

        varied = combinations(self.vary.env_kwargs), combinations(self.vary.settings)
        return [
            Condition(env_kwargs=case.env_kwargs | arguments, settings=case.settings | settings)
            for case, arguments, settings in product(self.cases, *varied)
        ]

    def arguments(self, condition: Condition, seed: int) -> _Values:
        """Of the env in one run."""
        seeded = {self.seed_argument: seed} if self.seed_argument else {}
        return self.env_kwargs | condition.env_kwargs | seeded

    def config(self, condition: Condition, entrant: Entrant, seed: int) -> RunConfig:
        """The run of one agent under one condition. Agents share seeds, and so maps and tests."""
        return RunConfig(
            **{name: getattr(self, name) for name in Protocol.model_fields},
            env=self.env if isinstance(self.env, str) else None,
            env_kwargs=self.arguments(condition, seed),
            wrappers=list(map(name_of, self.wrappers)),
            agent=agent_name(entrant.agent),
            settings=self.settings | condition.settings | entrant.settings,
            seed=seed,
        )

    def check_effects(self) -> None:
        """Refuse a value that another would replace, so that it had no effect."""
        if self.final_episodes and self.measure == "generation-best":
            raise ValueError(
                'with measure = "generation-best" the last test is the result, so '
                "final_episodes has no use: give test_episodes"
            )
        for case, kind in product(self.cases, ("env_kwargs", "settings")):
            for name in getattr(case, kind).keys() & getattr(self.vary, kind).keys():
                raise ValueError(f"{name!r} is in both cases and vary: keep one")
        compared = set(self.vary.settings).union(*(case.settings for case in self.cases))
        for label, entrant in zip(self.names, self.agents, strict=True):
            for name in compared & entrant.settings.keys():
                raise ValueError(
                    f"the agent {label!r} sets {name!r}, so the values in cases or vary "
                    "would not run: keep one"
                )


def load_study(source: PathLike, *, quick: bool = False, **changes: Any) -> Study:
    """Read a TOML file, or the shipped study of that name.

    `quick` applies the file's `[quick]` table; `changes` replace keys after that.
    """
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    path = Path(source) if Path(source).is_file() else shipped.get(str(source))
    if path is None:
        raise ValueError(f"{source} is no file, nor one of the studies {', '.join(shipped)}")
    with reading(path, "study"):
        document = tomllib.loads(read_text(path))
        reduced = document.pop("quick", None)
        if (quick or reduced is not None) and not isinstance(reduced, dict):
            raise ValueError("it has no [quick] table")
        forms = [Study(**document | form | changes) for form in ({}, reduced or {})]
        return forms[quick]
