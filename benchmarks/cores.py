"""Two cores against one, by the wall clock, the other processes' start-up included."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from distributed import LocalCluster

from tweann.train import evolve, train
from tweann.train.study import load_study, run_study

from .evolution import PROTOCOL, peer_protocol
from .timing import Comparison, race, wall_seconds

RUNS = [
    ("Platformer-v0", "neat", 60),
    ("ContinuousPursuit-v0", "neat", 30),
    ("Hopper-v5", "neat", 4),
    ("Hopper-v5", "auto", 70),
]
"""Each with the generations that take one job ten to thirty seconds."""


def measure() -> Iterator[Comparison]:
    """Single runs with the default `jobs`, a Dask cluster, and a study's runs."""
    for env_id, agent, generations in RUNS:
        train(env_id, agent, max_seconds=1, jobs=1, progress=False)  # compiles
        run = partial(train, env_id, agent, generations=generations, progress=False)
        yield _against_one_job(f"{agent} on {env_id}, default jobs", run)

    run = partial(train, "KalyanGrid-v0", "neat-behavior", **PROTOCOL)
    job = "the first paper's protocol, default jobs"
    times = race(partial(wall_seconds, run), peer_protocol)
    yield Comparison(job, "neat-python (extrapolated)", *times)

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        run = partial(evolve, _slow, inputs=2, outputs=1, generations=5, progress=False)
        there = {"scheduler": cluster.scheduler_address}
        run(**there, generations=1)  # a cluster's workers are running already
        yield _against_one_job("neat on a function of 20 ms, two Dask workers", run, **there)

    def study(jobs: int | None = None) -> None:
        with tempfile.TemporaryDirectory() as out:
            run_study(load_study("niching-curves", seeds=3), out, jobs=jobs, progress=False)

    yield _against_one_job("a study of 54 runs, default jobs", study, rounds=1)


def _against_one_job(job: str, run: Any, rounds: int = 3, **spread: Any) -> Comparison:
    policies = []

    def timed(**how: Any) -> float:
        return wall_seconds(lambda: policies.append(getattr(run(**how), "policy", None)))

    ours, theirs = race(partial(timed, **spread), partial(timed, jobs=1), rounds, warm_ups=0)
    assert all(policy == policies[0] for policy in policies)
    return Comparison(job, "one job", ours, theirs)


def _slow(net: Any) -> float:
    """It computes, as a sleep would need no second core."""
    end = time.thread_time() + 0.02
    while time.thread_time() < end:
        pass
    return float(-abs(net((0, 1))[0] - 1))
