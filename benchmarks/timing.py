"""What every benchmark reports, and how it is timed."""

import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple


class Comparison(NamedTuple):
    """Seconds for one unit of a job, ours and a peer's."""

    job: str
    peer: str
    ours: float
    theirs: float


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of one call."""
    began = time.process_time()
    work()
    return time.process_time() - began


def wall_seconds(work: Callable[[], object]) -> float:
    """Of one call."""
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int = 5, warm_ups: int = 1
) -> tuple[float, float]:
    """The medians of two measurements after `warm_ups`. They take turns, as speed drifts."""
    pairs = [(ours(), theirs()) for _ in range(warm_ups + rounds)][warm_ups:]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def run_python(code: str, environment: dict[str, str] | None = None) -> str:
    """The output of a fresh interpreter."""
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=environment, check=True, capture_output=True, text=True
    ).stdout


def with_peak_memory(code: str) -> list[float]:
    """The numbers that some code prints in a fresh interpreter, then its peak megabytes (Linux)."""
    peak = "next(int(line.split()[1]) for line in open('/proc/self/status') if 'VmHWM' in line)"
    return [float(word) for word in run_python(f"{code}\nprint({peak} / 1024)").split()]
