"""CPU time of a step in both platform games. Needs `TWEANN_MARIO_CLASSPATH`.

python -m benchmarks.mario_speed
"""

import os
import subprocess
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium as gym
import psutil

from tweann.envs.mario.jvm import JAVA_FLAGS, find_java, resolve_classpath

WARM_UPS, ROUNDS, STEPS = 4, 5, 200_000
"""The first rounds are left out: the JVM is still compiling in them."""


def measure() -> list[tuple[str, str, float, float]]:
    """Rows of (job, peer, our seconds a step, the peer's), hopping at difficulty 0 with resets."""
    inside = _inside_jvm()
    bridge, platformer = _batch("MarioAI-v0", 64, STEPS), _batch("Platformer-v0", 1024, 5 * STEPS)
    return [
        ("MarioAI-v0 step, 64 lanes", "the same game inside the JVM", bridge, inside),
        ("Platformer-v0 step, 1,024 lanes", "the Java game inside the JVM", platformer, inside),
    ]


def _inside_jvm() -> float:
    classpath = os.pathsep.join(map(str, resolve_classpath(None)))
    source = Path(__file__).with_name("InsideJvm.java")
    command = [find_java(), *JAVA_FLAGS, "-cp", classpath, source, str(WARM_UPS + ROUNDS)]
    output = subprocess.run([*command, str(STEPS)], capture_output=True, text=True, check=True)
    lines = [line for line in output.stdout.splitlines() if line.startswith("seconds ")]
    return median(float(line.split()[1]) for line in lines[WARM_UPS:])


def _batch(env_id: str, lanes: int, steps: int) -> float:
    with closing(gym.make_vec(env_id, lanes, copy=False)) as envs:
        envs.reset(seed=0)
        rounds = [_round(envs, steps // lanes) / lanes for _ in range(WARM_UPS + ROUNDS)]
    return median(rounds[WARM_UPS:])


def _round(envs: Any, steps: int) -> float:
    """Seconds a call of `step`, the JVM's included and the policy's left out."""
    jvm = getattr(envs.task, "jvm", None)
    processes = [psutil.Process(jvm.process.pid)] if jvm else []
    seconds = -sum(sum(process.cpu_times()[:2]) for process in processes)
    for _ in range(steps):
        actions = envs.metadata["baseline"](envs.task.observations)
        start = time.process_time()
        envs.step(actions)
        seconds += time.process_time() - start
    return float(seconds + sum(sum(process.cpu_times()[:2]) for process in processes)) / steps


if __name__ == "__main__":
    for job, peer, ours, theirs in measure():
        print(f"{job}: {1 / ours:,.0f} a CPU second, {theirs / ours:.2f} times {peer}")
