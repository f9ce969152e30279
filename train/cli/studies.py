"""The commands that compare runs."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..config import Limits
from ..fingerprint import fingerprint
from ..folder import RunFolder
from ..trainer import Row
from .options import MaxEpisodes, MaxSteps, Quiet, Scheduler, Wrappers, allow_imports, folder_for


def study(
    source: Annotated[str, Argument(metavar="NAME_OR_FILE.toml")],
    out: Annotated[
        Path | None, Option(help="Its folder; by default runs/NAME. It resumes there.")
    ] = None,
    jobs: Annotated[int | None, Option(help="Processes; by default one for each core.")] = None,
    scheduler: Scheduler = None,
    quick: Annotated[bool, Option("--quick", help="Run the file's short form.")] = False,
    seeds: Annotated[int | None, Option(help="Run this many seeds, not the file's.")] = None,
    max_episodes: MaxEpisodes = None,
    max_steps: MaxSteps = None,
    env_id: Annotated[
        str | None, Option(metavar="ID", help="Train on this env, not the file's.")
    ] = None,
    wrappers: Wrappers = None,
    test_on: Annotated[
        str | None, Option(metavar="ID", help="Also test the champions there.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Compare agents over settings and seeds, and write a report."""
    from ..study import load_study, run_study

    given = {"env": env_id, "wrappers": wrappers, "seeds": seeds}
    given |= {"max_episodes": max_episodes, "max_steps": max_steps}
    changes = {key: value for key, value in given.items() if value is not None}
    plan = load_study(source, quick=quick, **changes)
    allow_imports(plan.env, plan.wrappers, test_on, *(each.agent for each in plan.agents))
    out = out or folder_for("-".join(filter(None, [Path(source).stem, env_id, "quick" * quick])))
    result = run_study(
        plan, out, jobs=jobs, scheduler=scheduler, test_on=test_on, progress=not quiet
    )
    print(f"Report: {out / 'report.md'}")
    if result.failures:
        raise RuntimeError(
            f"{len(result.failures)} runs failed, as the report lists. First: {result.failures[0]}"
        )


def report(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write a study's report from the runs that have finished so far."""
    from ..study import report_study

    print(f"Report: {report_study(folder).out / 'report.md'}")


def plot(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Run folders, or one study's.")],
    out: Annotated[Path, Option(help="A .png, .pdf or .svg file.")] = Path("curves.png"),
    x: Annotated[
        Literal["episodes", "env_steps", "generation", "seconds"], Option(help="What runs across.")
    ] = "episodes",
    apart: Annotated[bool, Option("--apart", help="Give each seed a curve of its own.")] = False,
) -> None:
    """Draw learning curves in one figure. Runs that differ only in their seed are averaged."""
    from ..plots import draw_curves

    if any((folder / "study.json").exists() for folder in folders):
        from ..study.figures import draw_study

        if len(folders) > 1:
            raise ValueError("a study is drawn alone: give its folder and no other")
        draw_study(folders[0], out, x=x)
    else:
        draw_curves(_by_experiment(folders, apart), out, x=x)
    print(out)


def _by_experiment(folders: list[Path], apart: bool) -> dict[str, list[list[Row]]]:
    """Each group has the name of its first folder."""
    names: dict[str, str] = {}
    groups: dict[str, list[list[Row]]] = {}
    seeds: set[tuple[str, int]] = set()
    for folder in map(RunFolder, dict.fromkeys(folders)):
        stored, name = folder.read(), str(folder.path)
        experiment: Any = stored.config.model_dump(exclude={"seed", *Limits.model_fields})
        key = fingerprint([experiment, stored.made_by, stored.files, stored.versions.get("tweann")])
        if not apart and (key, stored.config.seed) not in seeds:  # one seed twice is no sample
            name = names.setdefault(key, name)
        seeds.add((key, stored.config.seed))
        groups.setdefault(name, []).append(folder.read_metrics())
    return groups
