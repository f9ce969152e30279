"""The commands that play a policy, or let a person play."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import evaluation
from ..sources import find_policy
from .options import (
    EnvId,
    EnvPairs,
    Jobs,
    OtherEnv,
    Scheduler,
    Seed,
    Source,
    Wrappers,
    allow_imports,
    parse,
)


def evaluate(
    source: Source,
    episodes: Annotated[int | None, Option(help="By default 100, or more where cheap.")] = None,
    seed: Seed = 0,
    env_id: OtherEnv = None,
    env: EnvPairs = None,
    wrappers: Wrappers = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a policy on fresh episodes. POLICY may also be `baseline`, the env's script."""
    where = _where(env_id, env, wrappers, seed)
    result = evaluation.evaluate(source, **where, episodes=episodes, jobs=jobs, scheduler=scheduler)
    print(json.dumps(asdict(result)) if as_json else result)


def watch(
    source: Source,
    record: Annotated[
        Path | None, Option(metavar="FILE", help="Save a .gif or .mp4 instead.")
    ] = None,
    episodes: Annotated[
        int | None, Option(min=1, help="End after this many; a recording has 1.")
    ] = None,
    seconds: Annotated[float, Option(help="The longest that a recording may be.")] = 30,
    seed: Seed = 0,
    env_id: OtherEnv = None,
    env: EnvPairs = None,
    wrappers: Wrappers = None,
) -> None:
    """Show a policy playing, beside its network's activity."""
    from .. import screen

    where = _where(env_id, env, wrappers, seed)
    if record:
        screen.record(source, record, **where, episodes=episodes or 1, seconds=seconds)
        print(record)
    else:
        screen.watch(source, **where, episodes=episodes)


def play(env_id: EnvId, env: EnvPairs = None, wrappers: Wrappers = None, seed: Seed = 0) -> None:
    """Play an env by keyboard."""
    from .. import screen

    screen.play(**_where(env_id, env, wrappers, seed))


def export(source: Source, out: Annotated[Path, Argument(metavar="FILE.py")]) -> None:
    """Write a policy as Python that needs only NumPy."""
    find_policy(source).export(out)
    print(out)


def _where(env_id: str | None, env: EnvPairs, wrappers: Wrappers, seed: int) -> dict[str, Any]:
    allow_imports(env_id, wrappers)
    return {"env": env_id, "env_kwargs": parse(env), "wrappers": wrappers, "seed": seed}
