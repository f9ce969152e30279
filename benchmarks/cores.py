"""Two processes against one, by the wall clock, start-up included."""

import tempfile
from collections.abc import Iterator
from functools import partial

from tweann.train import train
from tweann.train.study import load_study, run_study

from .timing import Comparison, wall_seconds


def measure() -> Iterator[Comparison]:
    """One run's rollouts on a slow third-party env, and a study's runs."""

    def one_run(jobs: int) -> None:
        train("BipedalWalker-v3", "neat", generations=2, episodes=1, jobs=jobs, progress=False)

    def study(jobs: int) -> None:
        with tempfile.TemporaryDirectory() as out:
            run_study(load_study("niching-curves", seeds=12), out, jobs=jobs, progress=False)

    for job, work in {
        "neat on BipedalWalker-v3, two jobs": one_run,
        "a study, two jobs": study,
    }.items():
        yield Comparison(
            job, "one job", wall_seconds(partial(work, 2)), wall_seconds(partial(work, 1))
        )
