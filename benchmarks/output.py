"""What a run writes: its checkpoint and its pictures."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from functools import partial
from math import nan
from pathlib import Path

import neat

from tweann.train import train
from tweann.train.config import RunConfig
from tweann.train.folder import RunFolder
from tweann.train.plots import draw_curves, draw_network
from tweann.train.rollouts import Recipe, Rollouts
from tweann.train.stored import Stored
from tweann.train.trainer import Trainer

from . import neat_python
from .timing import Comparison, cpu_seconds, race


def measure() -> Iterator[Comparison]:
    """Each at the usual size and at ten times that."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (150, 1500):
            job = f"a checkpoint, {size:,} genomes, 64 inputs"
            yield Comparison(job, "neat-python", *_checkpoints(folder, size))
        for generations, side in ((50, 9), (500, 26)):
            options = {"env_kwargs": {"size": side}, "episodes": 2, "progress": False}
            run = train("KalyanGrid-v0", "neat", generations=generations, **options)
            for job, draw in {
                f"a curve of {generations} generations": partial(draw_curves, {"": run.metrics}),
                f"a diagram of {(side - 1) ** 2} inputs": partial(draw_network, run.champion),
            }.items():
                seconds = min(cpu_seconds(partial(draw, folder / "plot.png")) for _ in range(2))
                yield Comparison(job, "", seconds, nan)


def _checkpoints(folder: Path, size: int) -> tuple[float, float]:
    """Ours includes the policy and the metrics."""
    env, settings = "KalyanGrid-v0", {"population": size}
    config = RunConfig(env=env, env_kwargs={}, agent="neat", settings=settings, seed=0)
    with Rollouts(Recipe(env)) as rollouts:
        trainer = Trainer(config, rollouts)
        next(trainer.generations(resumable=True))
    theirs = neat_python.population(64, 2, size)
    keeper = neat.Checkpointer(1, filename_prefix=str(folder / "peer"))
    saves = (
        partial(RunFolder(folder).save, trainer, Stored(config=trainer.config)),
        partial(keeper.save_checkpoint, theirs.config, theirs.population, theirs.species, 0),
    )
    with contextlib.redirect_stdout(io.StringIO()):
        return race(*(partial(cpu_seconds, save) for save in saves), rounds=2)
