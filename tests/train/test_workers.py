import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from tweann.train.provenance import check_same_software, software
from tweann.train.study import slots
from tweann.train.workers import Pool

# As on Windows, `getppid` names the parent for ever.
PARENT = """
import atexit, os, sys, time
from pathlib import Path
from tweann.train.workers import Pool

def prepare(parent=os.getpid()):
    os.getppid = lambda: parent
    atexit.register(Path(f"closed-{os.getpid()}").touch)
    os.write(1, b"%d\\n" % os.getpid())  # in one piece, as both write at once

pool = Pool(2, prepare)
pool.submit(time.sleep, 600)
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
        Pool(2, lambda: lock)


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

        results = slots.run_tasks(tasks(), 1, workers.scheduler_address)
        assert sorted(next(results)[1] for _ in range(8)) == list(range(8))
        workers.sync(workers.scheduler.close)
        with pytest.raises(ConnectionError, match="lost the scheduler at tcp://127"):
            list(results)


def test_a_task_that_kills_its_dask_worker_fails_no_other():
    tasks = {"innocent": lambda: time.sleep(0.5) or 7, "guilty": partial(os._exit, 1)}
    strict = {"scheduler_kwargs": {"allowed_failures": 0}}
    with cluster(n_workers=1, threads_per_worker=2, **strict) as workers:
        results = dict(slots.run_tasks(tasks.items(), 1, workers.scheduler_address))
    assert (results["innocent"], str(results["guilty"])) == (7, "its worker process died")


def test_a_worker_with_other_versions_refuses():
    check_same_software(software())
    with pytest.raises(RuntimeError, match=r"has cma 4.*started with 3.0: install the same"):
        check_same_software(software() | {"cma": "3.0"})
