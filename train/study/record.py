"""`study.json`: the study as last run, and the keys under which the store holds its runs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import model_validator

from ...common.files import parse_stamped, read_text, reading, stamp, write_text
from ...common.settings import Settings
from ..trainer import Row
from .keys_v1 import key_v1
from .plan import Study
from .store import Store

type Finished = dict[int, tuple[str, Row]]
"""The finished runs of one agent under one condition: each seed's key and result."""


def run_key(cell: str, seed: int) -> str:
    """Of one run in the store."""
    return f"{cell}/{seed}"


class Record(Settings):
    """All that a report needs beside the store. It depends on no agent's present settings."""

    study: Study
    baselines: list[float | None]
    cells: list[list[str]] | None = None
    """A key for each condition and agent. Format version 1 has none."""
    versions: dict[str, str]

    @model_validator(mode="after")
    def _check(self) -> Self:
        shape = [len(self.study.agents)] * len(self.study.conditions)
        if len(self.baselines) != len(shape):
            raise ValueError("it does not have a baseline entry for each condition")
        if self.cells is not None and list(map(len, self.cells)) != shape:
            raise ValueError("it does not have a cell for each condition and agent")
        return self

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The record in a study's folder."""
        with reading(path := folder / "study.json", "study"):
            version, document = parse_stamped(read_text(path), "study")
            if version == 1 and isinstance(study := document.get("study"), dict):
                study["measure"] = "champion" if study.get("final_episodes") else "generation-best"
            return cls(**document)

    def write(self, folder: Path) -> None:
        """Replace the record in a study's folder."""
        write_text(folder / "study.json", json.dumps(stamp("study") | self.model_dump(), indent=1))

    def key(self, condition: int, agent: int, seed: int) -> str:
        """Of one run, given indices into the study's conditions and agents."""
        if self.cells is None:
            study = self.study
            config = study.config(study.conditions[condition], study.agents[agent], seed)
            return key_v1(dict(config), study.final_episodes)
        return run_key(self.cells[condition][agent], seed)

    def check_has_runs(self, store: Store) -> None:
        """Refuse to put nothing in the place of a report."""
        if not any(self.finished(store)):
            raise ValueError("runs.sqlite holds no finished run of this study")

    def finished(self, store: Store) -> Iterator[dict[str, Finished]]:
        """For each condition in turn, the finished runs of each agent that has any."""
        for condition in range(len(self.study.conditions)):
            agents: dict[str, Finished] = {}
            for agent, name in enumerate(self.study.names):
                for seed in self.study.seed_range:
                    if result := store.result(key := self.key(condition, agent, seed)):
                        agents.setdefault(name, {})[seed] = key, result | _transfers(store, key)
            yield agents


def _transfers(store: Store, key: str) -> Row:
    return {
        f"{figure} on {env}": value
        for env, figures in store.transfers(key).items()
        for figure, value in figures.items()
        if value is not None and figure != "code"
    }


def measure_of(cell: Finished) -> str:
    """Scores compare across maps, so they are used where the env has them."""
    return "return" if any(row.get("score") is None for _, row in cell.values()) else "score"
