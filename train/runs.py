"""`train` and `resume`: a trainer, a folder and a progress bar, run to the end."""

import shlex
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..agents import Networks, Policy, load_policy
from ..common.files import PathLike
from ..common.settings import Settings
from .config import Limits, Measure, RunConfig
from .folder import RunFolder, exclusively, stored_env
from .progress import progress_bar
from .rollouts import EnvLike, Recipe, Rollouts
from .status import Status
from .trainer import Row, Trainer

_SAVE_SECONDS = 1.0
_SAVE_SHARE = 0.05  # of the run's time, at most


@dataclass(frozen=True)
class Run:
    """A run's results so far."""

    config: RunConfig
    metrics: list[Row]
    """One dict a generation, as in `metrics.csv`."""
    champion: Networks
    ending: str | None
    """The name of the limit that ended the run, or "mastered": the champion never loses."""
    out: Path | None

    @cached_property
    def policy(self) -> Policy:
        """The champion, ready to play."""
        return Policy(self.champion)


Callback = Callable[[Run], bool | None]


def train(
    env: EnvLike,
    agent: str = "auto",
    *,
    env_kwargs: Mapping[str, Any] | None = None,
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
    start: Policy | PathLike | None = None,
    out: PathLike | None = None,
    jobs: int = 1,
    callback: Callback | None = None,
    progress: bool = True,
) -> Run:
    """Evolve a network for an env, given by its id or by a function that makes it.

    Args:
        agent: a name in `tweann.agents.AGENTS`; `settings` are that agent's.
        generations, max_episodes, max_steps, max_seconds, target_return: the run ends at the
            first that it meets. With none: the env's `reward_threshold`, or 300 generations.
        episodes: for each network in each generation. By default it follows the noise in fitness.
        test_episodes, test_every, measure: the reported test, how often, and of whom: the
            "champion", or each "generation-best".
        start: a policy, or its file, to search from.
        out: a folder for the run. Without one, nothing is written.
        jobs: processes to play episodes in. The result is the same for any number.
        callback: called with the run after each generation. Returning True ends the run.
    """
    config = RunConfig(
        env=env if isinstance(env, str) else None,
        env_kwargs=dict(env_kwargs or {}),
        agent=agent,
        settings=dict(settings or {}),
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
    if start is not None and not isinstance(start, Policy):
        start = load_policy(start)
    with Rollouts(Recipe(env, env_kwargs), jobs) as rollouts, ExitStack() as stack:
        trainer = Trainer(config, rollouts, start)
        folder = None if out is None else RunFolder(out)
        if folder:
            stack.enter_context(exclusively(folder.path))
            folder.create(trainer.config, start)
        return _finish(trainer, folder, callback, progress)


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
    jobs: int = 1,
    callback: Callback | None = None,
    progress: bool = True,
) -> Run:
    """Go on with a stored run, to the very result of one that never stopped.

    Limits are new totals: if any is given, they replace all the stored ones. `env` and
    `env_kwargs` are for what a file cannot hold, or may not choose: a function, an id that
    imports a module, a classpath.
    """
    folder = RunFolder(out)
    config = folder.read_config()
    limits = Limits(
        generations=generations,
        max_episodes=max_episodes,
        max_steps=max_steps,
        max_seconds=max_seconds,
        target_return=target_return,
    )
    if limits != Limits():
        config = config.with_values(**dict(limits))
    recipe = Recipe(*stored_env(config, env, env_kwargs))
    config = config.with_values(env_kwargs=config.env_kwargs | dict(env_kwargs or {}))
    with exclusively(folder.path), Rollouts(recipe, jobs) as rollouts:
        trainer = Trainer(config, rollouts, folder.read_start())
        folder.load_into(trainer)
        folder.write_config(trainer.config)
        return _finish(trainer, folder, callback, progress)


def _finish(
    trainer: Trainer, folder: RunFolder | None, callback: Callback | None, shown: bool
) -> Run:
    def snapshot() -> Run:
        out = folder.path if folder else None
        return Run(trainer.config, trainer.metrics, trainer.champion, trainer.ending, out)

    # A generation that is cut short is not stored: resuming plays it again, with the same result.
    is_saving, next_save = False, 0.0
    try:
        with progress_bar(trainer.config.agent, shown) as update:
            status = Status(trainer, update)
            for _ in trainer.generations(resumable=folder is not None):
                status.after_generation()
                if callback and callback(snapshot()):
                    break
                if folder and (began := time.monotonic()) >= next_save:
                    is_saving = True  # a save that fails is not tried twice
                    folder.save(trainer)
                    is_saving = False
                    next_save = began + max(_SAVE_SECONDS, (time.monotonic() - began) / _SAVE_SHARE)
            status.after_generation()
    except KeyboardInterrupt:
        if folder and shown:
            print(
                f"Stopped. To go on: tweann resume {shlex.quote(str(folder.path))}", file=sys.stderr
            )
        raise
    finally:
        if folder and not is_saving and trainer.metrics:
            folder.save(trainer)
    run = snapshot()
    if not run.metrics:
        warnings.warn(
            "no generation ended within max_seconds: the policy is untrained", stacklevel=3
        )
    elif folder:
        from .plots import draw_curves, draw_network

        title = f"{trainer.config.agent} on {trainer.recipe.name}"
        draw_curves({title: run.metrics}, folder.curve_file)
        draw_network(run.champion, folder.network_file)
    return run
