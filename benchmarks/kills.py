"""Kills runs at random moments, and checks that each ends as an unbroken one does.

python -m benchmarks.kills
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.toys import timeless
from tweann.agents import AGENTS
from tweann.train import resume, train
from tweann.train.folder import RunFolder

KILLS_EACH = 9
SETTINGS = {"gradual": {"stage_length": 0.05}}


def survives(agent: str, out: Path, rng: random.Random) -> bool:
    """With 169 inputs, so that searches are above 300 dimensions, and grow."""
    settings = SETTINGS.get(agent, {})
    begin = ["train", "KalyanGrid-v0", "--env=size=14", f"--agent={agent}", f"--out={out}"]
    begin += [
        "--episodes=16",
        "--generations=99999",
        *(f"--set={k}={v}" for k, v in settings.items()),
    ]
    for _ in range(KILLS_EACH):
        words = ["resume", str(out)] if (out / "config.json").exists() else begin
        with subprocess.Popen([sys.executable, "-m", "tweann", *words, "--quiet"]) as process:
            try:
                process.wait(rng.uniform(0.4, 2.6))
                return False  # it can only have failed
            except subprocess.TimeoutExpired:
                process.kill()
    total = len(RunFolder(out).read_metrics()) + 300
    run = resume(out, generations=total, progress=False)
    options = {"env_kwargs": {"size": 14}, "settings": settings, "episodes": 16, "progress": False}
    unbroken = train("KalyanGrid-v0", agent, generations=total, **options)
    is_tidy = not list(out.glob(".*"))
    return is_tidy and (timeless(run.metrics), run.policy) == (
        timeless(unbroken.metrics),
        unbroken.policy,
    )


if __name__ == "__main__":
    for name in AGENTS:
        with tempfile.TemporaryDirectory() as folder:
            same = survives(name, Path(folder), random.Random(name))
        print(f"{name}: {KILLS_EACH} kills, {'the same result' if same else 'FAILED'}", flush=True)
