"""What a run folder says that its run was on, and how that is put together again.

A file never chooses code to run. So whatever names code must be given again by the user.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from ..agents import AgentLike, agent_name
from ..common.imports import short_name
from ..common.settings import Settings
from . import arguments
from .config import RunConfig
from .fingerprint import fingerprint
from .provenance import named_files, versions
from .rollouts import EnvLike, Fitness, Problem, Recipe, Wrappers


class Stored(Settings):
    """The content of `config.json`. The config's env arguments are in their stored form."""

    config: RunConfig
    files: dict[str, str] = {}  # noqa: RUF012
    """For each env argument that names files, a fingerprint of their content."""
    made_by: str | None = None
    """A fingerprint of the env's or the fitness function, where there is no id."""
    versions: dict[str, str] = {}  # noqa: RUF012
    """Those that the run began with."""
    resumed_with: list[dict[str, str | int]] = []  # noqa: RUF012
    """Other versions, each from its generation on."""

    @classmethod
    def of(cls, config: RunConfig, env: Any, out: Path) -> Self:
        """Take it before the env is made, which may change the objects that it is given."""
        encoded = {name: arguments.encode(value) for name, value in config.env_kwargs.items()}
        return cls(
            config=config.with_values(env_kwargs=encoded),
            files=named_files(config.env_kwargs, out),
            made_by=None if config.env else fingerprint(env.source if config.function else env),
            versions=versions(),
        )

    def with_config(self, config: RunConfig) -> Self:
        """With the limits and settings of that config."""
        return self.model_copy(
            update={"config": config.with_values(env_kwargs=self.config.env_kwargs)}
        )

    def problem(
        self, env: EnvLike | None, env_kwargs: Mapping[str, Any], wrappers: Wrappers | None
    ) -> Problem:
        """The run's env or fitness function, as far as the user does not replace it."""
        config = self.config
        if config.function:
            if not callable(env):
                raise ValueError("this run evolved for a function: in Python, pass that again")
            return Fitness(env, config.function)
        if env is None and config.env is None:
            raise ValueError("a function made this run's env: in Python, pass it again as env=")
        if env is None and ":" in str(config.env):
            raise _ask_again("env", str(config.env), "--env-id (env= in Python)")
        if wrappers is None and config.wrappers:
            raise _ask_again("wrappers", ", ".join(config.wrappers), "--wrapper (wrappers=)")
        kwargs = arguments.completed(config.env_kwargs, env_kwargs)
        return Recipe(env or str(config.env), kwargs, wrappers or ())

    def agent(self, given: AgentLike | None) -> AgentLike:
        """The run's agent."""
        name = self.config.agent
        if given is None and ":" in name:
            raise _ask_again("agent", name, "--agent (agent= in Python)")
        if given is not None and short_name(agent_name(given)) != short_name(name):
            raise ValueError(f"this run's agent is {name}, not {agent_name(given)}")
        return given or name

    def changed_files(self, env_kwargs: Mapping[str, Any], out: Path) -> list[str]:
        """The arguments whose files are not what they were."""
        unused = arguments.CODE_ARGUMENTS - env_kwargs.keys()
        watched = {name: self.config.env_kwargs.get(name) for name in self.files.keys() - unused}
        given = {name: env_kwargs[name] for name in watched.keys() & env_kwargs.keys()}
        now = named_files(arguments.completed(watched, given), out)
        return sorted(name for name in watched if now.get(name) != self.files[name])

    def change(
        self, env: EnvLike | None, kwargs: Mapping[str, Any], wrappers: Wrappers | None, out: Path
    ) -> str | None:
        """How what the user gives differs from what the run was on, if it does."""
        config = self.config
        if isinstance(env, str) and config.env and _bare(env) != _bare(config.env):
            return f"the run was on {config.env}, not {env}"
        names = list(map(short_name, config.wrappers))
        if wrappers is not None and list(map(short_name, wrappers)) != names:
            return f"the run had the wrappers {names}"
        for name in sorted(kwargs.keys() - self.files.keys()):
            if name not in config.env_kwargs:
                return f"the run was made with another env_kwargs, without {name}"
            if not arguments.is_same(config.env_kwargs[name], kwargs[name]):
                return f"the run was made with another env_kwargs[{name!r}]"
        for name in self.changed_files(kwargs, out):
            return f"what {name} names has changed since the run began, or is gone"
        return None


def refusal(out: Path, change: str) -> ValueError:
    """Of a resume that would mix two tasks in one curve."""
    return ValueError(
        f"cannot resume {out}: {change}. To go on from its champion on another task, "
        "begin a new run with --start (start= in Python)"
    )


def _ask_again(what: str, name: str, option: str) -> ValueError:
    return ValueError(
        f"this run's {what}, {name!r}, imports a module: if you trust it, pass that as {option}"
    )


def _bare(env_id: str) -> str:
    return env_id.rpartition(":")[2]
