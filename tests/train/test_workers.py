import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest
from faulty import Sign

from tweann.agents import Seamless
from tweann.train import evaluate, evolve, train
from tweann.train.executor import Executor
from tweann.train.provenance import check_same_software, software
from tweann.train.rollouts import Purpose, Recipe, Rollouts, crew
from tweann.train.workers import pickled

# As on Windows, `getppid` names the parent for ever.
PARENT = """
import atexit, os, sys, time
from pathlib import Path
from tweann.train.workers import Pool

def work(parent=os.getpid()):
    os.getppid = lambda: parent
    atexit.register(Path(f"closed-{os.getpid()}").touch)
    os.write(1, b"%d\\n" % os.getpid())  # in one piece, as both write at once
    time.sleep(600)

pool = Pool(2)
pool.submit(work), pool.submit(work)
sys.stdin.readline()
pool.close()
"""


@pytest.mark.skipif(not Path("/dev/shm").exists(), reason="looks for Linux's semaphores")
@pytest.mark.parametrize("stop", [None, signal.SIGTERM])
def test_workers_clean_up_and_end_where_there_is_no_pgrep(tmp_path, stop):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    slim = {"env": os.environ | {"PATH": ""}, "cwd": tmp_path, "text": True}
    with subprocess.Popen([sys.executable, "-c", PARENT], **pipes, **slim) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        if stop:
            parent.send_signal(stop)
        parent.communicate("\n", timeout=60)  # the pipes close when every descendant has ended
    assert parent.returncode == -(stop or 0)
    assert {path.name for path in tmp_path.iterdir()} == {f"closed-{w.pid}" for w in workers}
    assert not list(Path("/dev/shm").glob(f"sem.loky-{parent.pid}-*"))


def test_what_cannot_be_sent_is_named():
    lock = threading.Lock()
    with pytest.raises(ValueError, match=r"cannot pickle '_thread.lock' object: make that object"):
        pickled(lambda: lock)


def cluster(**options):
    from distributed import LocalCluster

    return LocalCluster(host="127.0.0.1", dashboard_address=None, **options)


def test_a_cluster_that_grows_is_used_and_one_that_is_lost_is_named(monkeypatch):
    import dask
    import distributed  # noqa: F401  its defaults must be there before one is changed

    impatient = dask.config.set({"distributed.comm.timeouts.connect": "1s"})
    monkeypatch.setattr(sys, "meeting", threading.Barrier(8, timeout=30), raising=False)
    in_process = {"processes": False, "protocol": "tcp"}
    with impatient, cluster(n_workers=0, threads_per_worker=8, **in_process) as workers:

        def tasks():
            workers.scale(1)
            yield from enumerate([lambda: sys.meeting.wait()] * 8)
            yield "last", partial(time.sleep, 1)

        executor = Executor(1, workers.scheduler_address)
        results = executor.run(tasks())
        assert sorted(next(results)[1] for _ in range(8)) == list(range(8))
        workers.sync(workers.scheduler.close)
        with pytest.raises(ConnectionError, match="lost the scheduler at tcp://127"):
            list(results)
        executor.close()


def test_max_seconds_ends_a_run_on_a_cluster_with_no_worker(monkeypatch):
    monkeypatch.setattr("tweann.train.limits.GRACE_SECONDS", 0)
    with (
        cluster(n_workers=0, processes=False, protocol="tcp") as nobody,
        pytest.warns(UserWarning, match="untrained"),
    ):
        run = train(Sign, max_seconds=0.1, scheduler=nobody.scheduler_address, progress=False)
    assert (run.ending, run.metrics) == ("max_seconds", [])


def test_a_task_that_kills_its_dask_worker_fails_no_other():
    tasks = {"innocent": lambda: time.sleep(0.5) or 7, "guilty": partial(os._exit, 1)}
    strict = {"scheduler_kwargs": {"allowed_failures": 0}}
    with (
        cluster(n_workers=1, threads_per_worker=2, **strict) as workers,
        closing(Executor(1, workers.scheduler_address)) as executor,
    ):
        results = dict(executor.run(tasks.items()))
    assert (results["innocent"], str(results["guilty"])) == (7, "its worker process died")


def test_a_worker_with_other_versions_refuses():
    check_same_software(software())
    with pytest.raises(RuntimeError, match=r"has cma 4.*started with 3.0: install the same"):
        check_same_software(software() | {"cma": "3.0"})


BRIEFLY = {"generations": 3, "episodes": 4, "progress": False}


def dying_once(mark):
    """A fitness function. The first worker to find `mark` deletes it and dies."""
    home = os.getpid()

    def fitness(net):
        with suppress(FileNotFoundError):
            if os.getpid() != home:
                mark.unlink()
                os._exit(1)
        return -abs(net((0, 1))[0] - 1)

    return fitness


def test_a_run_on_a_cluster_equals_a_local_one_though_a_worker_is_lost(tmp_path):
    options = {"inputs": 2, "outputs": 1, "settings": {"population": 10}, **BRIEFLY}
    fitness, alone = dying_once(mark := tmp_path / "mark"), train("CartPole-v1", "ppo", **BRIEFLY)
    with cluster(n_workers=2, threads_per_worker=1) as workers:
        there = {"scheduler": workers.scheduler_address}
        assert train("CartPole-v1", "ppo", **there, **BRIEFLY).policy == alone.policy
        assert evaluate(alone, episodes=9, **there) == evaluate(alone, episodes=9)
        mark.touch()
        assert evolve(fitness, **there, **options).policy == evolve(fitness, **options).policy
    assert not mark.exists()


def test_a_lost_local_worker_costs_a_replay_and_a_deadly_piece_is_named(tmp_path, monkeypatch):
    options = {"inputs": 2, "outputs": 1, "settings": {"population": 10}, **BRIEFLY}
    (mark := tmp_path / "mark").touch()
    fitness = dying_once(mark)
    assert evolve(fitness, jobs=2, **options).policy == evolve(fitness, **options).policy
    assert not mark.exists()
    mark.touch()
    monkeypatch.setattr(crew, "_MAX_DEATHS", 1)
    with pytest.raises(RuntimeError, match="worker process died"):
        evolve(fitness, jobs=2, **options)


def test_a_clusters_workers_close_their_envs_and_refuse_other_data(tmp_path):
    log, table = tmp_path / "log", tmp_path / "table.txt"

    def make(data=None):
        return Sign(log=str(log))

    with cluster(n_workers=1, threads_per_worker=2, processes=False, protocol="tcp") as workers:
        there = {"scheduler": workers.scheduler_address}
        train(make, "seamless", **there, **BRIEFLY)
        assert log.read_text().count("open") == log.read_text().count("close") > 2
        table.write_text("ours")
        recipe = Recipe(make, {"data": table})
        with Rollouts(recipe, **there) as rollouts:
            table.write_text("theirs")
            networks = Seamless(Sign.observation_space, Sign.action_space).ask()
            with pytest.raises(ValueError, match="what data names is not what it was"):
                rollouts.play(networks, 1, Purpose.TRAINING, (0,))
