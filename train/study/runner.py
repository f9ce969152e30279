"""Runs a study to its end, from wherever it stopped."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from ...agents import Policy
from ...common.files import PathLike, parse_stamped, read_text, reading, stamp, write_text
from ..folder import exclusively, versions
from ..progress import progress_bar
from ..rollouts import EnvLike, Recipe, Rollouts
from ..trainer import Row, Trainer
from ..workers import check_jobs
from .plan import Job, Study, load_study
from .slots import run_tasks
from .store import Store, open_store
from .tasks import baseline, run_job, run_transfer

_Task = tuple[Job, Callable[[], Any]]


@dataclass(frozen=True)
class StudyResult:
    """A study's folder, and what its report says."""

    study: Study
    out: Path
    summary: list[Row]
    """The rows of `summary.csv`."""
    comparisons: list[Row]
    """The rows of `comparisons.csv`."""
    failures: list[str]
    """The runs that failed this time, each with its cause. The next call tries them again."""

    def policy(self, agent: str, seed: int, condition: int = 0) -> Policy:
        """The champion of one run. `condition` indexes `study.conditions`."""
        study = self.study
        job = study.job(study.conditions[condition], study.agents[study.names.index(agent)], seed)
        with open_store(self.out) as store:
            if store.result(job.key) is None:
                raise ValueError(f"the run ({job.label}) has not finished")
            return Policy.from_json(store.policy(job.key))


def run_study(
    study: Study | PathLike,
    out: PathLike,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    test_on: str | None = None,
    progress: bool = True,
) -> StudyResult:
    """Run what `out` does not hold yet, and write the report there.

    Args:
        study: a `Study`, a TOML file, or the name of a shipped study.
        jobs: local processes; by default one for each core.
        scheduler: the address of a Dask scheduler, to use instead.
        test_on: the id of a second env to test every champion on.
    """
    from loky import cpu_count

    study, out = study if isinstance(study, Study) else load_study(study), Path(out)
    check_jobs(jobs := cpu_count() if jobs is None else jobs)
    env = _check(study)
    other = Recipe(test_on, next(study.jobs()).config.env_kwargs).source if test_on else None
    if (out / "config.json").exists():
        raise ValueError(f"{out} holds a single run: choose another folder for the study")

    with exclusively(out), open_store(out) as store:
        baselines = [
            baseline(
                Recipe(
                    env, study.job(condition, study.agents[0], study.first_seed).config.env_kwargs
                )
            )
            for condition in study.conditions
        ]
        document = stamp("study") | {"study": study.model_dump(), "baselines": baselines}
        write_text(out / "study.json", json.dumps(document | {"versions": versions()}, indent=1))

        def runs() -> Iterator[_Task]:
            for job in study.jobs():
                if store.result(job.key) is None:
                    yield job, partial(run_job, env, job)

        def transfers() -> Iterator[_Task]:
            for job in study.jobs():
                if other and store.result(job.key) and test_on not in store.transfers(job.key):
                    yield job, partial(run_transfer, other, job, store.policy(job.key))

        work = partial(_work, study, jobs, scheduler, progress)
        failures = work("runs", runs, store.add)
        if test_on:
            failures += work(
                f"tests on {test_on}",
                transfers,
                lambda key, row: store.add_transfer(key, test_on, row),
            )
        return _report(study, baselines, store, out, failures)


def report_study(out: PathLike) -> StudyResult:
    """Write the report of a study's folder again, from the runs that have finished so far."""
    path = Path(out) / "study.json"
    with reading(path, "study"):
        document = parse_stamped(read_text(path), "study")
        if not isinstance(document.get("study"), dict):
            raise ValueError("it has no study")
        study, baselines = Study(**document["study"]), document.get("baselines")
        if not isinstance(baselines, list) or len(baselines) != len(study.conditions):
            raise ValueError("it does not have a baseline entry for each condition")
    with open_store(Path(out)) as store:
        return _report(study, baselines, store, Path(out), [])


def _check(study: Study) -> EnvLike:
    """Set up every cell once, so that a wrong name or value stops the study before it starts."""
    env: EnvLike = study.env
    for condition, entrant in product(study.conditions, study.agents):
        try:
            config = study.job(condition, entrant, study.first_seed).config
            recipe = Recipe(env, config.env_kwargs)
            Trainer(config, Rollouts(recipe))
        except ValueError as error:
            raise ValueError(f"{entrant.name or entrant.agent} ({condition}): {error}") from None
        env = recipe.source
    return env


def _work(
    study: Study,
    jobs: int,
    scheduler: str | None,
    shown: bool,
    title: str,
    tasks: Callable[[], Iterator[_Task]],
    keep: Callable[[str, Any], None],
) -> list[str]:
    """Run tasks and keep their results. Return the failures."""
    total = len(study.conditions) * len(study.agents) * study.seeds
    done, failures = total - sum(1 for _ in tasks()), []
    with progress_bar(title, shown, done / total) as update:
        update(done / total, f"{done:,} of {total:,}")
        for job, result in run_tasks(tasks(), jobs, scheduler):
            if isinstance(result, BaseException):
                failures.append(f"{job.label}: {type(result).__name__}: {result}")
            else:
                keep(job.key, result)
            done += 1
            update(
                done / total,
                f"{done:,} of {total:,}" + (f", {len(failures)} failed" if failures else ""),
            )
    return failures


def _report(
    study: Study, baselines: list[float | None], store: Store, out: Path, failures: list[str]
) -> StudyResult:
    from .report import write_report  # loads scipy and matplotlib

    return StudyResult(study, out, *write_report(study, baselines, store, out, failures), failures)
