"""A study's cells, each set up once and keyed by all that decides its results."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ...agents import AgentLike, agent_type
from ..config import RunConfig
from ..fingerprint import fingerprint
from ..provenance import named_files, own_code, software
from ..rollouts import EnvLike, Recipe, Rollouts, Wrappers
from ..rollouts.calls import layers
from ..team import Team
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
    agent: AgentLike
    env: EnvLike
    wrappers: Wrappers
    files: dict[str, str]


def set_up(study: Study, out: Path) -> tuple[list[list[Cell]], list[float | None]]:
    """Each condition's cells and baseline. A wrong name or value stops the study here."""
    study.check_effects()
    cells: list[list[Cell]] = []
    baselines = []
    for condition in study.conditions:
        arguments, row, label = study.arguments(condition, study.first_seed), [], str(condition)
        try:
            files = named_files(arguments, out)
            recipe = Recipe(study.env, arguments, study.wrappers, plays=False)
            basis = [own_code(), software()["cma"], env_code(recipe), files]
            for name, entrant in zip(study.names, study.agents, strict=True):
                label = f"{name}, {condition}"
                kind = agent_type(entrant.agent)
                pickled([recipe.source, recipe.wrappers, kind])
                config = study.config(condition, entrant, study.first_seed)
                with Rollouts(recipe) as rollouts:
                    trainer = Trainer(config, rollouts, agent=kind)
                key = f"{_asked(study, trainer.config)}/{fingerprint([basis, kind])}"
                row.append(
                    Cell(
                        label, key, condition, entrant, kind, recipe.source, recipe.wrappers, files
                    )
                )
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
                agent=cell.agent,
                env=cell.env,
                wrappers=cell.wrappers,
                files=cell.files,
                final_episodes=study.final_episodes,
            )


def env_code(recipe: Recipe) -> str:
    """A fingerprint of what makes the env, of its class and wrappers, and of their libraries."""
    with recipe.make() as env:
        classes = list(map(type, layers(env)))
        if isinstance(team := layers(env)[-1], Team):
            classes.append(type(team.parallel_env))
    packages = (sys.modules.get(kind.__module__.partition(".")[0]) for kind in classes)
    releases = [getattr(package, "__version__", None) for package in packages]
    return fingerprint([recipe.source, recipe.wrappers, classes, releases])


def _asked(study: Study, config: RunConfig) -> str:
    """It leaves out the seed, so that a study can gain seeds."""
    arguments = {k: v for k, v in config.env_kwargs.items() if k != study.seed_argument}
    unseeded = config.model_dump() | {"seed": study.seed_argument, "env_kwargs": arguments}
    return fingerprint([unseeded, study.final_episodes])
