"""The `tweann` command. Each command loads only what it needs."""

import json
import logging
import os
import re
import sys
import tomllib
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import gymnasium as gym
import typer
from typer import Argument, Option

from ..agents import AGENTS, agent_type, load_policy
from . import evaluation, runs
from .config import Measure
from .folder import RunFolder
from .limits import GRACE_SECONDS

app = typer.Typer(
    help="Evolve neural networks for Gymnasium environments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_ENDINGS: dict[str | None, str] = {
    "target_return": "Reached the target",
    "mastered": "Found a network that never loses",
}

Pairs = list[str] | None
EnvId = Annotated[str, Argument(metavar="ENV", help="An id, or MODULE:ID for an env of your own.")]
Source = Annotated[
    str,
    Argument(
        metavar="DIR",
        help="A run folder, a policy file, or one of our env ids for its shipped policy.",
    ),
]
EnvPairs = Annotated[Pairs, Option("--env", metavar="KEY=VALUE", help="An argument of the env.")]
OtherEnv = Annotated[str | None, Option(metavar="ID", help="Use this env, not the stored one.")]
Generations = Annotated[int | None, Option(help="End after this many in all.")]
MaxEpisodes = Annotated[int | None, Option(help="End before training uses more.")]
MaxSteps = Annotated[int | None, Option(help="End before training uses more env steps.")]
MaxSeconds = Annotated[float | None, Option(help="End after this long in all.")]
Target = Annotated[float | None, Option(help="End when the champion's mean return is this.")]
Seed = Annotated[int, Option(help="Fixes the result.")]
Jobs = Annotated[int, Option(help="Processes to play episodes in.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]


@app.command("list")
def list_names(
    agent: Annotated[str | None, Argument(help="Show this agent's settings.")] = None,
) -> None:
    """List the envs, agents and studies."""
    from .study.plan import SHIPPED, load_study

    if agent:
        for name, value in agent_type(agent).settings_type():
            print(f"{name} = {json.dumps(value)}")
        return
    ours = {
        key: spec
        for key, spec in gym.registry.items()
        if str(spec.entry_point).startswith("tweann.")
    }
    sections: dict[str, dict[str, str | None]] = {
        "Envs (any Gymnasium id works too)": {
            key: gym.envs.registration.load_env_creator(str(spec.entry_point)).__doc__
            for key, spec in ours.items()
        },
        "Agents": {name: kind.__doc__ for name, kind in AGENTS.items()},
        "Studies": {path.stem: load_study(path).title for path in sorted(SHIPPED.glob("*.toml"))},
    }
    for title, entries in sections.items():
        print(title)
        for name, text in entries.items():
            print(f"  {name:21} {str(text).splitlines()[0]}")


@app.command()
def train(
    env_id: EnvId,
    agent: Annotated[str, Option(help=f"One of {', '.join(AGENTS)}.")] = "auto",
    env: EnvPairs = None,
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
    start: Annotated[Path | None, Option(help="A policy file to search from.")] = None,
    out: Annotated[
        Path | None, Option(help="The run folder; by default a new one in runs/.")
    ] = None,
    jobs: Jobs = 1,
    gif: Annotated[bool, Option("--gif", help="Also record the champion.")] = False,
    quiet: Quiet = False,
) -> None:
    """Evolve a network.

    Without a limit, the run ends at the env's reward threshold or after 300 generations.
    Ctrl-C stops it, and `tweann resume` goes on.
    """
    out, env_kwargs = out or _fresh_folder(f"{env_id}-{agent}"), _parse(env)
    run = runs.train(
        _importable(env_id),
        agent,
        env_kwargs=env_kwargs,
        settings=_parse(settings),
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
        out=out,
        jobs=jobs,
        progress=not quiet,
    )
    _sum_up(run, RunFolder(out), env_id, env_kwargs, jobs)
    if gif:
        from .screen import record

        record(run.policy, out / "episode.gif", env_id, env_kwargs=env_kwargs, episodes=3)
        print(f"  episodes  {out / 'episode.gif'}")


@app.command()
def resume(
    folder: Annotated[Path, Argument(metavar="DIR")],
    generations: Generations = None,
    max_episodes: MaxEpisodes = None,
    max_steps: MaxSteps = None,
    max_seconds: MaxSeconds = None,
    target_return: Target = None,
    env_id: OtherEnv = None,
    env: EnvPairs = None,
    jobs: Jobs = 1,
    quiet: Quiet = False,
) -> None:
    """Go on with a run. Limits are new totals, and replace the stored ones."""
    run = runs.resume(
        folder,
        generations=generations,
        max_episodes=max_episodes,
        max_steps=max_steps,
        max_seconds=max_seconds,
        target_return=target_return,
        env=_importable(env_id),
        env_kwargs=_parse(env),
        jobs=jobs,
        progress=not quiet,
    )
    _sum_up(run, RunFolder(folder), env_id, _parse(env), jobs)


@app.command()
def evaluate(
    source: Source,
    episodes: Annotated[int | None, Option(help="By default 100, or more where cheap.")] = None,
    seed: Seed = 0,
    env_id: OtherEnv = None,
    env: EnvPairs = None,
    jobs: Jobs = 1,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a policy on fresh episodes."""
    result = evaluation.evaluate(
        source, _importable(env_id), env_kwargs=_parse(env), episodes=episodes, seed=seed, jobs=jobs
    )
    print(json.dumps(asdict(result)) if as_json else result)


@app.command()
def watch(
    source: Source,
    record: Annotated[Path | None, Option(metavar="FILE.gif", help="Save a GIF instead.")] = None,
    episodes: Annotated[int | None, Option(min=1, help="End after this many; a GIF has 1.")] = None,
    seconds: Annotated[float, Option(help="The longest that a GIF may be.")] = 30,
    seed: Seed = 0,
    env_id: OtherEnv = None,
    env: EnvPairs = None,
) -> None:
    """Show a policy playing, beside its network's activity."""
    from . import screen

    where: dict[str, Any] = {"env": _importable(env_id), "env_kwargs": _parse(env), "seed": seed}
    if record:
        screen.record(source, record, **where, episodes=episodes or 1, seconds=seconds)
        print(record)
    else:
        screen.watch(source, **where, episodes=episodes)


@app.command()
def play(env_id: EnvId, env: EnvPairs = None, seed: Seed = 0) -> None:
    """Play an env by keyboard."""
    from . import screen

    screen.play(_importable(env_id), env_kwargs=_parse(env), seed=seed)


@app.command()
def plot(
    folders: Annotated[list[Path], Argument(metavar="DIR...")],
    out: Annotated[Path, Option(help="A .png, .pdf or .svg file.")] = Path("curves.png"),
) -> None:
    """Draw the learning curves of runs in one figure."""
    from .plots import draw_curves

    draw_curves({str(folder): RunFolder(folder).read_metrics() for folder in folders}, out)
    print(out)


@app.command()
def export(
    source: Annotated[Path, Argument(metavar="DIR")],
    out: Annotated[Path, Argument(metavar="FILE.py")],
) -> None:
    """Write a run's policy, or a policy file, as Python that needs only NumPy."""
    load_policy(RunFolder(source).policy_file if source.is_dir() else source).export(out)
    print(out)


@app.command()
def study(
    source: Annotated[str, Argument(metavar="NAME_OR_FILE.toml")],
    out: Annotated[
        Path | None, Option(help="Its folder; by default runs/NAME. It resumes there.")
    ] = None,
    jobs: Annotated[int | None, Option(help="Processes; by default one for each core.")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Run the file's short form.")] = False,
    seeds: Annotated[int | None, Option(help="Run this many seeds, not the file's.")] = None,
    max_episodes: MaxEpisodes = None,
    env_id: Annotated[
        str | None, Option(metavar="ID", help="Train on this env, not the file's.")
    ] = None,
    test_on: Annotated[
        str | None, Option(metavar="ID", help="Also test the champions there.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Compare agents over settings and seeds, and write a report."""
    from .study import load_study, run_study

    given = {"env": env_id, "seeds": seeds, "max_episodes": max_episodes}
    changes = {key: value for key, value in given.items() if value is not None}
    plan = load_study(source, quick=quick, **changes)
    _importable(plan.env)
    out = out or _folder("-".join(filter(None, [Path(source).stem, env_id, "quick" * quick])))
    result = run_study(
        plan, out, jobs=jobs, scheduler=scheduler, test_on=test_on, progress=not quiet
    )
    print(f"Report: {out / 'report.md'}")
    if result.failures:
        raise RuntimeError(
            f"{len(result.failures)} runs failed, as the report lists. First: {result.failures[0]}"
        )


@app.command()
def report(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write a study's report from the runs that have finished so far."""
    from .study import report_study

    print(f"Report: {report_study(folder).out / 'report.md'}")


def main() -> None:
    """Run a command. A failure is one line, unless TWEANN_DEBUG=1 asks for the traceback."""
    debugs, log = bool(os.environ.get("TWEANN_DEBUG")), logging.StreamHandler()
    log.addFilter(lambda record: debugs or not record.exc_info)  # libraries log tracebacks too
    logging.basicConfig(handlers=[log])
    try:
        app(prog_name="tweann")
    except Exception as error:
        if debugs:
            raise
        if isinstance(error, OSError) and error.strerror:
            message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        elif type(error) in (ValueError, RuntimeError):
            message = str(error)
        else:
            message = f"{type(error).__name__}: {error} (TWEANN_DEBUG=1 shows where)"
        sys.exit(f"error: {message}")


def _sum_up(
    run: runs.Run, folder: RunFolder, env_id: str | None, env_kwargs: dict[str, Any], jobs: int
) -> None:
    if not run.metrics:
        raise ValueError(
            f"no generation ended in time: resume {folder.path} with more --max-seconds"
        )
    last, limit = run.metrics[-1], run.config.max_seconds
    print(
        f"{_ENDINGS.get(run.ending, 'Finished')} after {last['generation']:,} generations, "
        f"{last['episodes']:,} episodes, {last['env_steps']:,} steps and {last['seconds']:.1f} s."
    )
    try:
        seconds = limit and max(limit - last["seconds"], GRACE_SECONDS)
        where: dict[str, Any] = {"env_kwargs": env_kwargs, "jobs": jobs, "max_seconds": seconds}
        print(f"Champion: {evaluation.evaluate(folder.path, env_id, **where)}")
    except TimeoutError:
        print("No time was left to score the champion: tweann evaluate does that.")
    for name, path in {
        "policy": folder.policy_file,
        "curve": folder.curve_file,
        "network": folder.network_file,
    }.items():
        print(f"  {name:9} {path}")


def _parse(pairs: Pairs) -> dict[str, Any]:
    """Values are read as in TOML, though True, False and None work too. Anything else is text."""
    words = {"true": True, "false": False, "none": None, "null": None}
    values = {}
    for pair in pairs or []:
        key, equals, text = map(str.strip, pair.partition("="))
        if not key or not equals:
            raise ValueError(f"expected KEY=VALUE, got {pair!r}")
        try:
            bare_point = re.fullmatch(r"-?\.\d+", text)  # as in .4, which TOML refuses
            values[key] = float(text) if bare_point else tomllib.loads(f"v = {text}")["v"]
        except tomllib.TOMLDecodeError:
            values[key] = words.get(text.lower(), text)
    return values


def _importable(env_id: Any) -> Any:
    """Let MODULE:ID find a module in the working folder, as `python -m` would."""
    if ":" in (env_id or ""):
        sys.path.insert(0, str(Path.cwd()))
    return env_id


def _folder(name: str) -> Path:
    return Path("runs", re.sub(r"[^\w.-]", "_", name))


def _fresh_folder(name: str) -> Path:
    folders = (_folder(name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
