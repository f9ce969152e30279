"""Times tweann beside its peers, and prints the ratios as Markdown."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from math import isnan
from pathlib import Path

import psutil

import tweann  # noqa: F401

from . import (
    cores,
    defaults,
    env_steps,
    evolution,
    functions,
    mario_speed,
    output,
    scaling,
    start_up,
)
from .timing import Comparison

PARTS = ["envs", "evolution", "functions", "output", "start-up", "mario", "cores"]
TABLES = {"defaults": defaults, "scaling": scaling}


def main() -> None:
    """Run the chosen parts."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*PARTS, *TABLES], default=[*PARTS, *TABLES])
    parser.add_argument("--tensorneat", metavar="PYTHON", help="an interpreter that has TensorNEAT")
    options = parser.parse_args()
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")

    print("| Job | Ours | Peer | Peer's | Ratio |\n|---|---|---|---|---|")
    for job, peer, ours, theirs in _comparisons(options.only, options.tensorneat):
        ratio = f"{theirs / ours:,.0f}" if theirs > 20 * ours else f"{theirs / ours:.2f}"
        versus = "| |" if isnan(theirs) else f"{peer} | {_duration(theirs)} | **{ratio}**"
        print(f"| {job} | {_duration(ours)} | {versus} |", flush=True)
    for name, table in TABLES.items():
        if name in options.only:
            print(*("", *table.measure()), sep="\n", flush=True)


def _comparisons(parts: list[str], interpreter: str | None) -> Iterator[Comparison]:
    if "cores" in parts:
        yield from cores.measure()
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # all the rest, child processes too, gets one core
        process.cpu_affinity(process.cpu_affinity()[:1])
    tensorneat = {}
    if interpreter:
        tensorneat = _run_tensorneat(interpreter)
    if "envs" in parts:
        yield from env_steps.measure()
    if "evolution" in parts:
        yield from evolution.measure(tensorneat)
    if "functions" in parts:
        yield from functions.measure()
    if "output" in parts:
        yield from output.measure()
    if "start-up" in parts:
        yield from start_up.measure(tensorneat)
    if "mario" in parts and os.environ.get("TWEANN_MARIO_CLASSPATH"):
        yield from map(Comparison._make, mario_speed.measure())


def _run_tensorneat(interpreter: str) -> dict[str, float]:
    """Its second start finds what the first compiled in JAX's cache, as ours does in numba's."""
    command = [interpreter, "-P", Path(__file__).with_name("tensorneat_jobs.py")]
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (
            json.loads(subprocess.check_output([*command, cache, *only]).splitlines()[-1])
            for only in ([], ["start-up"])
        )
    return cold | {"later start-up": warm["start-up"]}


def _duration(seconds: float) -> str:
    scale, unit = next(
        (pair for pair in [(1, "s"), (1e-3, "ms"), (1e-6, "µs")] if seconds >= pair[0]),
        (1e-9, "ns"),
    )
    return f"{seconds / scale:.3g} {unit}"


if __name__ == "__main__":
    main()
