"""A run folder: what is in it, and how it is written so that a kill loses nothing."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..agents import Policy, load_policy
from ..agents.contract import check_resumable
from ..common.files import (
    PathLike,
    opens_with,
    parse_stamped,
    read_text,
    reading,
    stamp,
    unless_held,
    write_text,
)
from . import diversity
from .checkpoint import load_state, save_state
from .config import Limits, RunConfig
from .provenance import versions
from .stored import Stored, refusal
from .tables import read_numbers, write_table
from .trainer import Row, Trainer
from .upgrade import config_from_version_1, from_version_1

REMEDY = "close it and run `tweann resume`"


class RunFolder:
    """The checkpoint is the truth. The metrics, the policy and the pictures follow from it."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.config_file = self.path / "config.json"
        self.start_file = self.path / "start.json"
        self.checkpoint_file = self.path / "checkpoint.npz"
        self.metrics_file = self.path / "metrics.csv"
        self.policy_file = self.path / "policy.json"
        self.curve_file = self.path / "curve.png"
        self.network_file = self.path / "network.png"
        self.diversity_file = self.path / "diversity.csv"
        self.species_file = self.path / "species.png"
        self.behaviors_file = self.path / "behaviors.png"
        self.episode_file = self.path / "episode.gif"

    def create(self, stored: Stored, start: Policy | None) -> None:
        """Begin a run here. It may take the place of one that never finished a generation."""
        if opens_with(self.path / "study.json", "tweann-study"):
            raise ValueError(f"{self.path} holds a study: choose another folder for the run")
        spare = [self.path]
        if opens_with(self.config_file, "tweann-run"):
            spare += [self.config_file, self.start_file]
        for file in (file for file in vars(self).values() if file not in spare and file.exists()):
            if len(spare) > 1:
                raise ValueError(
                    f"{self.path} already holds a run: resume it, or choose another folder"
                )
            raise ValueError(f"the run would replace {file}: choose another folder")
        if start:
            start.save(self.start_file)
        else:
            self.start_file.unlink(missing_ok=True)
        self.write(stored)

    def write(self, stored: Stored) -> None:
        """Replace `config.json`."""
        rest = stored.model_dump()
        document = stamp("run") | rest.pop("config") | rest
        write_text(self.config_file, json.dumps(document, indent=2) + "\n")

    def read(self) -> Stored:
        """The content of `config.json`."""
        if not self.config_file.exists():
            raise ValueError(f"{self.path} is not a run folder: it has no config.json")
        with reading(self.config_file, "run config"):
            version, document = parse_stamped(read_text(self.config_file), "run")
            beside = document.keys() & Stored.model_fields.keys() - {"config"}
            rest = {key: document.pop(key) for key in beside}
            config = config_from_version_1(document) if version == 1 else document
            return Stored(config=RunConfig(**config), **rest)

    def read_start(self) -> Policy | None:
        """The policy that the run began from, if any."""
        return load_policy(self.start_file) if self.start_file.exists() else None

    def read_metrics(self) -> list[Row]:
        """One row a generation."""
        rows = read_numbers(self.metrics_file)
        for column in ("episodes", "test_return", "links", "hidden_nodes"):
            if not rows or column not in rows[0]:
                raise ValueError(f"{self.metrics_file} has no figures in a column {column!r}")
        return rows

    def save(self, trainer: Trainer, stored: Stored, is_last: bool = True) -> None:
        """Store the run as it stands. A file that is open elsewhere waits for the next time."""
        known = {"config": _identity(stored.config), "problem": trainer.recipe.identity()}
        try:
            save_state(self.checkpoint_file, trainer.state() | known)
        except PermissionError:
            if is_last or not self.checkpoint_file.exists():
                raise
            return
        columns = dict.fromkeys(key for row in trainer.metrics for key in row)
        with unless_held(REMEDY if is_last else None):
            Policy(trainer.saved_champion).save(self.policy_file)
        with unless_held(REMEDY if is_last else None):
            write_table(self.metrics_file, trainer.metrics, list(columns))
        if rows := trainer.census.diversity.rows:
            with unless_held(REMEDY if is_last else None):
                write_table(self.diversity_file, rows, diversity.COLUMNS)

    def load_into(self, trainer: Trainer, stored: Stored) -> None:
        """Bring a new trainer to the last checkpoint."""
        if not self.checkpoint_file.exists():
            if self.policy_file.exists():
                raise ValueError(f"{self.path} has lost its checkpoint.npz, so it cannot resume")
            return
        check_resumable(type(trainer.agent))
        with reading(self.checkpoint_file, "checkpoint here"):
            version, state = load_state(self.checkpoint_file)
            try:
                state = from_version_1(state, trainer) if version == 1 else state
                _check_unchanged(state["config"], _identity(stored.config))
                trainer.restore(state)
                change = _change(state.get("problem", {}), trainer.recipe.identity())
            except (AttributeError, IndexError, KeyError, TypeError) as error:
                raise ValueError(f"it is damaged ({error!r})") from None
        if change:
            raise refusal(self.path, change)


def noting_versions(stored: Stored, generation: int) -> Stored:
    """With a record of the libraries now in use, if they are not those last recorded."""
    before, now = stored.resumed_with[-1] if stored.resumed_with else stored.versions, versions()
    changes = [f"{k} {before.get(k)} is now {v}" for k, v in now.items() if before.get(k) != v]
    if not changes:
        return stored
    logging.getLogger("tweann").warning(
        f"Since this run last went on, {', '.join(changes)}. "
        "It may not end exactly as an unbroken run would."
    )
    record = [*stored.resumed_with, {"generation": generation} | now]
    return stored.model_copy(update={"resumed_with": record})


def _identity(config: RunConfig) -> dict[str, Any]:
    """All that may not change within a run."""
    return dict(json.loads(json.dumps(config.model_dump(exclude=set(Limits.model_fields)))))


def _check_unchanged(stored: dict[str, Any], now: dict[str, Any]) -> None:
    for key, value in stored.items():
        # A later release may add settings, whose defaults keep the old behaviour.
        kept = {name: now[key].get(name) for name in value} if key == "settings" else now[key]
        if json.dumps(kept, sort_keys=True) != json.dumps(value, sort_keys=True):
            raise ValueError(f"it was made with another {key}: {value!r:.200}")


def _change(before: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """How an env differs from the run's, as far as both are known."""
    known = before.keys() & now.keys()
    if "made" in known and json.dumps(before["made"]) != json.dumps(now["made"]):
        return "the run was on {}, with the step limit {} and {}".format(*before["made"])
    if "answers" in known:
        steps = min(len(before["answers"]), len(now["answers"]))
        pair = before["answers"][:steps], now["answers"][:steps]
        if not np.allclose(*pair, rtol=1e-4, atol=1e-6, equal_nan=True):
            return "this env answers the same seeds and actions otherwise than the run's did"
    return None
