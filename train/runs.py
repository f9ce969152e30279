"""`train` and `resume`: a trainer, a folder and a progress bar, run to the end."""

import re
import shlex
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from math import isclose
from pathlib import Path
from typing import Any

from ..agents import AgentLike, agent_name
from ..agents.base import given_settings
from ..common.files import PathLike, unless_held
from ..common.imports import name_of, short_name
from ..common.settings import Settings
from .arguments import completed
from .config import Limits, Measure, RunConfig
from .folder import REMEDY, RunFolder, noting_versions
from .lock import exclusively
from .progress import progress_bar
from .rollouts import EnvLike, Fitness, Purpose, Recipe, Rollouts, Wrappers
from .run import Run
from .sources import Source, find_policy
from .status import Status
from .stored import Stored, refusal
from .trainer import Trainer

_SAVE_SECONDS = 1.0
_SAVE_SHARE = 0.05  # of the run's time, at most

type Callback = Callable[[Run], bool | None]


def train(
    env: EnvLike | Fitness,
    agent: AgentLike = "auto",
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    wrappers: Wrappers = (),
    settings: Mapping[str, Any] | Settings | None = None,
    generations: int | None = None,
    max_episodes: int | None = None,
    max_steps: int | None = None,
    max_seconds: float | None = None,
    target_return: float | None = None,
    episodes: int | None = None,
    test_episodes: int | None = None,
    test_every: int = 1,
    measure: Measure = "champion",
    seed: int = 0,
    start: Source | None = None,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    callback: Callback | None = None,
    progress: bool = True,
) -> Run:
    """Evolve a network for an env, given by its id or by a function that makes it.

    Args:
        agent: a name in `tweann.agents.AGENTS`, or a subclass of `Agent`, also as "module:Class".
            `settings` are that agent's.
        wrappers: classes or functions to wrap the env in, also as "module:Class".
        generations, max_episodes, max_steps, max_seconds, target_return: the run ends at the
            first that it meets. With none: the env's `reward_threshold`, or 300 generations.
        episodes: for each network in each generation. By default it follows the noise in fitness.
        test_episodes, test_every, measure: the reported test, how often, and of whom: the
            "champion", or each "generation-best".
        start: a policy to search from: also a run, a folder, a file, or a shipped policy's id.
        out: a folder for the run. Without one, nothing is written.
        jobs: processes to play episodes in. By default, an env given by its id gets idle cores
            where they pay. The result is the same for any number.
        scheduler: the address of a Dask scheduler, whose workers play the episodes instead.
        callback: called with the run after each generation. Returning True ends the run.
    """
    config = RunConfig(
        env=env if isinstance(env, str) else None,
        env_kwargs=dict(env_kwargs or {}),
        wrappers=list(map(name_of, wrappers)),
        function=env.form if isinstance(env, Fitness) else None,
        agent=agent_name(agent),
        settings=given_settings(settings),
        seed=seed,
        generations=generations,
        max_episodes=max_episodes,
        max_steps=max_steps,
        max_seconds=max_seconds,
        target_return=target_return,
        episodes=episodes,
        test_episodes=test_episodes,
        test_every=test_every,
        measure=measure,
    )
    policy = None if start is None else find_policy(start, env_kwargs)
    stored = None if out is None else Stored.of(config, env, Path(out))
    problem = env if isinstance(env, Fitness) else Recipe(env, env_kwargs, wrappers)
    policy = policy and policy.fitted(problem.interface, problem.name)
    with Rollouts(problem, jobs, scheduler) as rollouts:
        trainer = Trainer(config, rollouts, policy, agent)
        if out is None or stored is None:
            return _finish(trainer, None, callback, progress)
        folder, stored = RunFolder(out), stored.with_config(trainer.config)
        with exclusively(folder.path):
            folder.create(stored, policy)
            return _finish(trainer, (folder, stored), callback, progress)


def resume(
    out: PathLike,
    *,
    generations: int | None = None,
    max_episodes: int | None = None,
    max_steps: int | None = None,
    max_seconds: float | None = None,
    target_return: float | None = None,
    env: EnvLike | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    wrappers: Wrappers | None = None,
    fitness: Callable[[Any], Any] | None = None,
    agent: AgentLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    callback: Callback | None = None,
    progress: bool = True,
) -> Run:
    """Go on with a stored run, to the very result of one that never stopped.

    Limits are new totals: if any is given, they replace all the stored ones. `env`, `env_kwargs`,
    `wrappers`, `fitness` and `agent` are for what a file cannot hold or may not choose: functions,
    objects, and names that import a module. They must be those that the run had.
    """
    folder, kwargs, env = RunFolder(out), dict(env_kwargs or {}), fitness or env
    stored = folder.read()
    config, agent = stored.config, stored.agent(agent)
    limits = Limits(
        generations=generations,
        max_episodes=max_episodes,
        max_steps=max_steps,
        max_seconds=max_seconds,
        target_return=target_return,
    )
    if limits != Limits():
        config = config.with_values(**dict(limits))
    if change := stored.change(env, kwargs, wrappers, folder.path):
        raise refusal(folder.path, change)
    problem = stored.problem(env, kwargs, wrappers)
    config = config.with_values(env_kwargs=completed(config.env_kwargs, kwargs))
    with exclusively(folder.path), Rollouts(problem, jobs, scheduler) as rollouts:
        trainer = Trainer(config, rollouts, folder.read_start(), agent)
        stored = stored.with_config(trainer.config)
        folder.load_into(trainer, stored)
        if isinstance(problem, Fitness) and not _scores_as_before(trainer, rollouts):
            raise refusal(folder.path, "this function gives the champion another fitness")
        folder.write(stored := noting_versions(stored, len(trainer.metrics)))
        return _finish(trainer, (folder, stored), callback, progress)


def _scores_as_before(trainer: Trainer, rollouts: Rollouts) -> bool:
    """Whether the champion still earns its fitness. True where luck leaves that open."""
    if not trainer.metrics or not trainer.referee.is_exact or trainer.recipe.is_relative:
        return True
    first, second = rollouts.play(trainer.champion, 2, Purpose.VALIDATION, ()).totals[0]
    return first != second or isclose(first, trainer.referee.champion.mean, rel_tol=1e-5)


def resume_command(out: Path, config: RunConfig) -> str:
    """What to type to go on with a run, quoted for this system's shell."""
    if config.env is None:
        return f"resume({str(out)!r}, {'fitness' if config.function else 'env'}=...)"
    named = [("--env-id", config.env), ("--agent", config.agent)]
    named += [("--wrapper", wrapper) for wrapper in config.wrappers]
    words = ["tweann", "resume", str(out), *(w for pair in named if ":" in pair[1] for w in pair)]
    if sys.platform == "win32":
        return " ".join(
            word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"' for word in words
        )
    return shlex.join(words)


def _finish(
    trainer: Trainer, home: tuple[RunFolder, Stored] | None, callback: Callback | None, shown: bool
) -> Run:
    folder, problem = home and home[0], trainer.recipe
    title = f"{short_name(trainer.config.agent)} on {problem.name}"

    def snapshot() -> Run:
        results = trainer.metrics, trainer.champion, trainer.ending
        where = folder.path if folder else None, title, problem
        census = trainer.census
        return Run(trainer.config, *results, *where, census.population, census.diversity)

    def save(is_last: bool) -> None:
        if home:
            home[0].save(trainer, home[1], is_last)

    # A generation that is cut short is not stored: resuming plays it again, with the same result.
    is_saving, next_save = False, 0.0
    try:
        with progress_bar(short_name(trainer.config.agent), shown) as update:
            status = Status(trainer, update)
            for _ in trainer.generations(resumable=folder is not None):
                status.after_generation()
                if callback and callback(snapshot()):
                    break
                if folder and (began := time.monotonic()) >= next_save:
                    is_saving = True  # a save that fails is not tried twice
                    save(is_last=False)
                    is_saving = False
                    next_save = began + max(_SAVE_SECONDS, (time.monotonic() - began) / _SAVE_SHARE)
            status.after_generation()
    except KeyboardInterrupt:
        if folder and shown:
            command = resume_command(folder.path, trainer.config)
            print(f"Stopped. To go on: {command}", file=sys.stderr)
        raise
    finally:
        if not is_saving and trainer.metrics:
            save(is_last=True)
    run = snapshot()
    if not run.metrics:
        warnings.warn(
            "no generation ended within max_seconds: the policy is untrained", stacklevel=3
        )
    elif folder:
        _draw(run, folder, problem.metadata)
    return run


def _draw(run: Run, folder: RunFolder, metadata: Mapping[str, Any]) -> None:
    from . import plots

    with unless_held(REMEDY):
        plots.draw_curves({run.title: run.metrics}, folder.curve_file)
    with unless_held(REMEDY):
        plots.draw_network(run.champion, folder.network_file, metadata=metadata)
    if run.diversity.has_species:
        with unless_held(REMEDY):
            plots.draw_species({run.title: run.diversity}, folder.species_file)
    if run.diversity.has_places:
        with unless_held(REMEDY):
            plots.draw_behaviors({run.title: run.diversity}, folder.behaviors_file)
