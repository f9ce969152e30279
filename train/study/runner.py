"""Runs a study to its end, from wherever it stopped."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...agents import Policy
from ...common.files import PathLike
from ..diversity import Diversity
from ..executor import Executor
from ..lock import exclusively
from ..progress import progress_bar
from ..provenance import versions
from ..rollouts import Recipe
from ..trainer import Row
from ..workers import check_jobs
from .cells import env_code, jobs_of, set_up
from .folder import take_folder
from .plan import Study, load_study
from .record import Record
from .store import Store, open_store
from .tasks import Job, run_job, run_transfer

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
    _record: Record = field(repr=False)

    def policy(self, agent: str, seed: int, condition: int = 0) -> Policy:
        """The champion of one run. `condition` indexes `study.conditions`."""
        with self._finished(agent, seed, condition) as (store, key):
            return Policy.from_json(store.policy(key))

    def diversity(self, agent: str, seed: int, condition: int = 0) -> Diversity:
        """The species, spreads and behaviours of one run."""
        with self._finished(agent, seed, condition) as (store, key):
            return store.diversity(key)

    @contextmanager
    def _finished(self, agent: str, seed: int, condition: int) -> Iterator[tuple[Store, str]]:
        if agent not in self.study.names:
            raise ValueError(f"the agents are {', '.join(self.study.names)}, not {agent!r}")
        key = self._record.key(condition, self.study.names.index(agent), seed)
        with open_store(self.out) as store:
            if store.result(key) is None:
                raise ValueError(f"the run of {agent} with seed {seed} has not finished")
            yield store, key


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
    cells, baselines = set_up(study, out)
    keys = [[cell.key for cell in row] for row in cells]
    record = Record(study=study, baselines=baselines, cells=keys, versions=versions())
    arguments = study.arguments(study.conditions[0], study.first_seed)
    other = Recipe(test_on, arguments, study.wrappers, plays=False) if test_on else None
    failures: list[str] = []

    def work(title: str, tasks: Callable[[], Iterator[_Task]]) -> Iterator[tuple[str, Any]]:
        """Yield the key and the result of each task that does not fail."""
        done = study.total - sum(1 for _ in tasks())
        with (
            progress_bar(title, progress, done / study.total) as update,
            closing(Executor(jobs, scheduler)) as executor,
        ):
            update(done / study.total, f"{done:,} of {study.total:,}")
            for job, result in executor.run(tasks()):
                if isinstance(result, BaseException):
                    failures.append(f"{job.label}: {type(result).__name__}: {result}")
                else:
                    yield job.key, result
                done += 1
                failed = f", {len(failures)} failed" if failures else ""
                update(done / study.total, f"{done:,} of {study.total:,}{failed}")

    def runs() -> Iterator[_Task]:
        for job in jobs_of(study, cells):
            if store.result(job.key) is None:
                yield job, partial(run_job, job)

    def transfers(recipe: Recipe, code: str) -> Iterator[_Task]:
        for job in jobs_of(study, cells):
            earlier = store.transfers(job.key).get(recipe.name, {})
            if store.result(job.key) and earlier.get("code") != code:
                yield job, partial(run_transfer, recipe.source, job, store.policy(job.key))

    with exclusively(out):
        take_folder(out, record)
        with open_store(out) as store:
            try:
                for key, outcome in work("runs", runs):
                    store.add(key, outcome)
                if other:
                    code = env_code(other)
                    for key, row in work(f"tests on {test_on}", partial(transfers, other, code)):
                        store.add_transfer(key, other.name, row | {"code": code})
            except ConnectionError as error:
                _report(record, store, out, failures)
                kept = f"{out} has the finished runs and their report; the same command goes on"
                raise RuntimeError(f"{error}. {kept}") from None
            return _report(record, store, out, failures)


def report_study(out: PathLike) -> StudyResult:
    """Write the report of a study's folder again, from the runs that have finished so far."""
    record = Record.read(Path(out))
    with open_store(Path(out)) as store:
        record.check_has_runs(store)
        return _report(record, store, Path(out), [])


def _report(record: Record, store: Store, out: Path, failures: list[str]) -> StudyResult:
    from .report import write_report  # loads scipy and matplotlib

    summary, comparisons = write_report(record, store, out, failures)
    return StudyResult(record.study, out, summary, comparisons, failures, record)
