"""Whatever stands for a policy: a run, a folder, a file, a shipped policy's id, or anybody's."""

import logging
import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..agents import Policy, load_policy
from ..common.files import PathLike
from .fingerprint import fingerprint
from .folder import RunFolder
from .rollouts import EnvLike, Fitness, Foreign, Problem, Recipe, Wrappers
from .run import Run

type Source = Policy | Run | PathLike
"""A policy, a run, a run folder, a policy file, or the id of an env with a shipped policy."""
PRETRAINED = Path(str(files(__package__))) / "pretrained"
_SHIPPED = {
    "KalyanGrid-v0": "gridworld",
    "ContinuousPursuit-v0": "pursuit",
    "DoublePole-v0": "pole",
    "Maze-v0": "maze",
    "Platformer-v0": "platformer",
    "MarioAI-v0": "platformer",
}
_Arguments = Mapping[str, Any] | None


def find_policy(source: Source, env_kwargs: _Arguments = None) -> Policy:
    """One of our networks. A `layout` in `env_kwargs` picks a shipped one."""
    if isinstance(source, Policy | Run):
        return source.policy if isinstance(source, Run) else source
    if not isinstance(source, str | os.PathLike):
        raise ValueError(
            f"expected a policy, a run, a folder, a file or an env's id, got {source!r:.60}"
        )
    path = _shipped(source, env_kwargs) or Path(source)
    if not path.exists():
        raise ValueError(
            f"{source} is not a run folder or a policy file, nor one of {', '.join(_SHIPPED)}"
        )
    return load_policy(path)


def open_policy(
    source: Any, env: EnvLike | None, env_kwargs: _Arguments, wrappers: Wrappers | None = None
) -> tuple[Policy | Foreign, Problem]:
    """A policy and where to play it, checked against each other.

    Beside a `Source`, it may be a function, a model with `predict`, or "baseline".
    """
    is_baseline = isinstance(source, str) and source == "baseline" and not Path(source).exists()
    is_foreign = not isinstance(source, Policy) and (callable(source) or hasattr(source, "predict"))
    if is_baseline or is_foreign:
        recipe = _given(env, env_kwargs, wrappers)
        return _foreign(None if is_baseline else source, recipe), recipe
    policy = find_policy(source, env_kwargs)
    problem = _problem_of(source, env, dict(env_kwargs or {}), wrappers)
    try:
        return policy.fitted(problem.interface, problem.name), problem
    except ValueError as error:
        if isinstance(source, str) and (path := _shipped(source, env_kwargs)):
            own = RunFolder(path).read().config.env_kwargs
            raise ValueError(f"{error}. The shipped policy needs the arguments {own}") from None
        raise


def _problem_of(
    source: Source, env: EnvLike | None, kwargs: dict[str, Any], wrappers: Wrappers | None
) -> Problem:
    if isinstance(source, Run):
        return _problem_of_run(source, env, kwargs, wrappers)
    if isinstance(source, Policy) or Path(source).is_file():
        return _given(env, kwargs, wrappers)
    if shipped := _shipped(source, kwargs):
        env = env or (str(source) if source in _SHIPPED else None)
    folder = RunFolder(shipped or source)
    stored = folder.read()
    problem = stored.problem(env, kwargs, wrappers)
    for name in set(stored.changed_files(kwargs, folder.path)) - kwargs.keys():
        logging.getLogger("tweann").warning(f"What {name} names has changed since the run began.")
    return problem


def _problem_of_run(
    run: Run, env: EnvLike | None, kwargs: dict[str, Any], wrappers: Wrappers | None
) -> Problem:
    own = run.problem
    if own and env is None and not kwargs and wrappers is None:
        return own
    if run.config.function and callable(env):
        return Fitness(env, run.config.function)
    if wrappers is None and own:
        wrappers = own.wrappers
    env = env or (own.source if own else None)
    return _given(env, run.config.env_kwargs | kwargs, wrappers)


def _given(env: EnvLike | None, kwargs: _Arguments, wrappers: Wrappers | None) -> Recipe:
    if env is None:
        raise ValueError(
            "a policy alone does not say where to play: give --env-id (env= in Python)"
        )
    return Recipe(env, kwargs, wrappers or ())


def _foreign(policy: Any, recipe: Recipe) -> Foreign:
    """None stands for the env's baseline, which takes a batch of observations."""
    script = recipe.metadata.get("baseline")
    if policy is None and script is None:
        raise ValueError(f"{recipe.name} has no baseline")
    is_alike = type(policy) is type(script) and fingerprint(policy) == fingerprint(script)
    if script and (policy is None or is_alike):
        return Foreign(lambda seen: script(seen[None])[0], recipe.interface.action_space)
    return Foreign(policy, recipe.interface.action_space)


def _shipped(source: PathLike, env_kwargs: _Arguments) -> Path | None:
    """An id's folder for the layout, or a folder by its own name."""
    names = {path.name for path in PRETRAINED.iterdir()}
    if (
        not isinstance(source, str)
        or source not in names | _SHIPPED.keys()
        or Path(source).exists()
    ):
        return None
    name = _SHIPPED.get(source, source)
    given = (env_kwargs or {}) if source in _SHIPPED else {}
    variant = f"{name}-{given.get('layout')}"
    return PRETRAINED / (variant if variant in names else name)
