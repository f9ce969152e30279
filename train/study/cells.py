"""A study's cells, each set up once and keyed by all that decides its results."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import gymnasium as gym

from ..config import RunConfig
from ..fingerprint import fingerprint
from ..provenance import named_files, own_code, software
from ..rollouts import EnvLike, Recipe, Rollouts
from ..trainer import Trainer
from ..workers import pickled
from .plan import Condition, Entrant, Study
from .record import run_key
from .tasks import Job, baseline


@dataclass(frozen=True)
class Cell:
    """One agent under one condition."""

    label: str
    key: str
    """What was asked for, a slash, and the code and data that it runs on."""
    condition: Condition
    entrant: Entrant
    env: EnvLike
    files: dict[str, str]


def set_up(study: Study, out: Path) -> tuple[list[list[Cell]], list[float | None]]:
    """Each condition's cells and baseline. A wrong name or value stops the study here."""
    study.check_factors()
    cells: list[list[Cell]] = []
    baselines = []
    for condition in study.conditions:
        arguments, row, label = study.arguments(condition, study.first_seed), [], str(condition)
        try:
            files = named_files(arguments, out)
            recipe = Recipe(study.env, arguments)
            pickled(recipe.source)
            basis = [own_code(), software()["cma"], env_code(recipe), files]
            for name, entrant in zip(study.names, study.agents, strict=True):
                label = f"{name}, {condition}"
                with Rollouts(recipe) as rollouts:
                    trainer = Trainer(study.config(condition, entrant, study.first_seed), rollouts)
                key = f"{_asked(study, trainer.config)}/{fingerprint(basis)}"
                row.append(Cell(label, key, condition, entrant, recipe.source, files))
        except ValueError as error:
            raise ValueError(f"{label}: {error}") from None
        cells.append(row)
        baselines.append(baseline(recipe))
    return cells, baselines


def jobs_of(study: Study, cells: list[list[Cell]]) -> Iterator[Job]:
    """Seed by seed, so that an unfinished study already covers every cell."""
    for seed in study.seed_range:
        for cell in chain(*cells):
            yield Job(
                label=f"{cell.label}, seed {seed}",
                key=run_key(cell.key, seed),
                config=study.config(cell.condition, cell.entrant, seed),
                env=cell.env,
                files=cell.files,
                final_episodes=study.final_episodes,
            )


def env_code(recipe: Recipe) -> str:
    """A fingerprint of what makes the env, of its class and wrappers, and of their libraries."""
    with recipe.make() as env:
        layers: list[Any] = [env]
        while isinstance(layers[-1], gym.Wrapper):
            layers.append(layers[-1].env)
    classes = list(map(type, layers))
    packages = (sys.modules.get(kind.__module__.partition(".")[0]) for kind in classes)
    return fingerprint([recipe.source, classes, [getattr(p, "__version__", 0) for p in packages]])


def _asked(study: Study, config: RunConfig) -> str:
    """It leaves out the seed, so that a study can gain seeds."""
    arguments = {k: v for k, v in config.env_kwargs.items() if k != study.seed_argument}
    unseeded = dict(config) | {"seed": study.seed_argument, "env_kwargs": arguments}
    return fingerprint([unseeded, study.final_episodes])
