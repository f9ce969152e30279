"""`tweann train` and `tweann resume`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...agents import AGENTS
from .. import runs
from ..config import Measure
from ..evaluation import evaluate
from ..folder import RunFolder
from ..limits import GRACE_SECONDS
from ..run import Run
from .options import (
    EnvId,
    EnvPairs,
    Generations,
    Jobs,
    MaxEpisodes,
    MaxSeconds,
    MaxSteps,
    Pairs,
    Quiet,
    Scheduler,
    Seed,
    Target,
    Wrappers,
    allow_imports,
    folder_for,
    parse,
)

_ENDINGS: dict[str | None, str] = {
    "target_return": "Reached the target",
    "mastered": "Found a network that never loses",
}


def train(
    env_id: EnvId,
    agent: Annotated[str, Option(help=f"One of {', '.join(AGENTS)}, or MODULE:CLASS.")] = "auto",
    env: EnvPairs = None,
    wrappers: Wrappers = None,
    settings: Annotated[
        Pairs, Option("--set", metavar="KEY=VALUE", help="A setting of the agent.")
    ] = None,
    generations: Generations = None,
    max_episodes: MaxEpisodes = None,
    max_steps: MaxSteps = None,
    max_seconds: MaxSeconds = None,
    target_return: Target = None,
    episodes: Annotated[int | None, Option(help="For each network; by default it adapts.")] = None,
    test_episodes: Annotated[int | None, Option(help="For each test.")] = None,
    test_every: Annotated[int, Option(help="Generations between tests.")] = 1,
    measure: Annotated[Measure, Option(help="Whom the tests are of.")] = "champion",
    seed: Seed = 0,
    start: Annotated[
        str | None,
        Option(
            metavar="POLICY", help="A run folder, a policy file or a shipped policy to search from."
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(help="The run folder; by default a new one in runs/.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    gif: Annotated[bool, Option("--gif", help="Also record the champion.")] = False,
    quiet: Quiet = False,
) -> None:
    """Evolve a network.

    Without a limit, the run ends at the env's reward threshold or after 300 generations.
    Ctrl-C stops it, and `tweann resume` goes on.
    """
    allow_imports(env_id, wrappers, agent)
    with nullcontext(out) if out else _fresh_folder(f"{env_id}-{agent}") as path:
        run = runs.train(
            env_id,
            agent,
            env_kwargs=parse(env),
            wrappers=wrappers or (),
            settings=parse(settings),
            generations=generations,
            max_episodes=max_episodes,
            max_steps=max_steps,
            max_seconds=max_seconds,
            target_return=target_return,
            episodes=episodes,
            test_episodes=test_episodes,
            test_every=test_every,
            measure=measure,
            seed=seed,
            start=start,
            out=path,
            jobs=jobs,
            scheduler=scheduler,
            progress=not quiet,
        )
    _sum_up(run, folder := RunFolder(path), jobs, scheduler)
    if gif:
        from ..screen import record

        record(run, folder.episode_file, episodes=3)
        print(f"  episodes  {folder.episode_file}")


def resume(
    folder: Annotated[Path, Argument(metavar="DIR")],
    generations: Generations = None,
    max_episodes: MaxEpisodes = None,
    max_steps: MaxSteps = None,
    max_seconds: MaxSeconds = None,
    target_return: Target = None,
    env_id: Annotated[str | None, Option(metavar="MODULE:ID", help="The run's own, again.")] = None,
    env: EnvPairs = None,
    wrappers: Wrappers = None,
    agent: Annotated[
        str | None, Option(metavar="MODULE:CLASS", help="The run's own, again.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
) -> None:
    """Go on with a run. Limits are new totals, and replace the stored ones."""
    allow_imports(env_id, wrappers, agent)
    run = runs.resume(
        folder,
        generations=generations,
        max_episodes=max_episodes,
        max_steps=max_steps,
        max_seconds=max_seconds,
        target_return=target_return,
        env=env_id,
        env_kwargs=parse(env),
        wrappers=wrappers,
        agent=agent,
        jobs=jobs,
        scheduler=scheduler,
        progress=not quiet,
    )
    _sum_up(run, RunFolder(folder), jobs, scheduler)


def _sum_up(run: Run, folder: RunFolder, jobs: int | None, scheduler: str | None) -> None:
    if not run.metrics:
        command = runs.resume_command(folder.path, run.config)
        raise ValueError(f"no generation ended within --max-seconds: allow more, with {command}")
    last, limit = run.metrics[-1], run.config.max_seconds
    print(
        f"{_ENDINGS.get(run.ending, 'Finished')} after {last['generation']:,} generations, "
        f"{last['episodes']:,} episodes, {last['env_steps']:,} steps and {last['seconds']:.1f} s."
    )
    try:
        seconds = limit and max(limit - last["seconds"], GRACE_SECONDS)
        print(f"Champion: {evaluate(run, jobs=jobs, scheduler=scheduler, max_seconds=seconds)}")
    except TimeoutError:
        print("No time was left to score the champion: tweann evaluate does that.")
    for name, path in {
        "policy": folder.policy_file,
        "curve": folder.curve_file,
        "network": folder.network_file,
        "species": run.diversity.has_species and folder.species_file,
        "behaviors": run.diversity.has_places and folder.behaviors_file,
    }.items():
        if path:
            print(f"  {name:9} {path}")


@contextmanager
def _fresh_folder(name: str) -> Iterator[Path]:
    """Making it is what claims it, so runs that start at once get one each."""
    for number in count(1):
        with suppress(FileExistsError):
            (folder := folder_for(name if number == 1 else f"{name}-{number}")).mkdir(parents=True)
            break
    try:
        yield folder
    finally:
        with suppress(OSError):
            os.removedirs(folder)  # only if it is empty, as after a mistake
