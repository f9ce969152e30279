"""A run folder: what is in it, and how it is written so that a kill loses nothing."""

import json
import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from ..agents import Policy, load_policy
from ..common.files import PathLike, parse_stamped, read_text, reading, stamp, write_text
from .checkpoint import load_state, save_state
from .config import Limits, RunConfig
from .rollouts import EnvLike
from .tables import read_numbers, write_table
from .trainer import Row, Trainer
from .upgrade import config_from_version_1, from_version_1

_LIBRARIES = ("tweann", "gymnasium", "numpy", "numba", "cma")
_CODE_ARGUMENTS = {"classpath"}
"""Env arguments that name code to run. A stored one is never used."""


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Hold a folder against other processes. The system frees it if this one dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise ValueError(f"another process is working in {folder}") from None
    try:
        yield
    finally:
        with suppress(PermissionError):  # Windows removes it on release instead
            Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def versions() -> dict[str, str]:
    """Of what a result depends on."""
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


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

    def create(self, config: RunConfig, start: Policy | None) -> None:
        """Begin a run here."""
        for file in (file for file in vars(self).values() if file != self.path):
            if file.exists():
                raise ValueError(
                    f"{self.path} already holds a run ({file.name}): "
                    "resume it, or choose another folder"
                )
        if start:
            start.save(self.start_file)
        self.write_config(config)

    def write_config(self, config: RunConfig) -> None:
        """Replace `config.json`."""
        document = stamp("run") | _plain(config) | {"versions": versions()}
        write_text(self.config_file, json.dumps(document, indent=2) + "\n")

    def read_config(self) -> RunConfig:
        """The stored config."""
        if not self.config_file.exists():
            raise ValueError(f"{self.path} is not a run folder: it has no config.json")
        with reading(self.config_file, "run config"):
            document = parse_stamped(read_text(self.config_file), "run")
            document.pop("versions", None)
            return RunConfig(
                **document if "measure" in document else config_from_version_1(document)
            )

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

    def save(self, trainer: Trainer) -> None:
        """Store the run as it stands."""
        save_state(self.checkpoint_file, trainer.state() | {"config": _identity(trainer.config)})
        Policy(trainer.saved_champion).save(self.policy_file)
        columns = dict.fromkeys(key for row in trainer.metrics for key in row)
        write_table(self.metrics_file, trainer.metrics, list(columns))

    def load_into(self, trainer: Trainer) -> None:
        """Bring a new trainer to the last checkpoint."""
        if not self.checkpoint_file.exists():
            if self.policy_file.exists():
                raise ValueError(f"{self.path} has lost its checkpoint.npz, so it cannot resume")
            return
        with reading(self.checkpoint_file, "checkpoint here"):
            state = load_state(self.checkpoint_file)
            try:
                state = state if "referee" in state else from_version_1(state, trainer)
                _check_unchanged(state["config"], _identity(trainer.config))
                trainer.restore(state)
            except (AttributeError, IndexError, KeyError, TypeError) as error:
                raise ValueError(f"it is damaged ({error!r})") from None


def stored_env(
    config: RunConfig, env: EnvLike | None, kwargs: Mapping[str, Any] | None
) -> tuple[Any, dict[str, Any]]:
    """The env and arguments of a stored run, where the user's own take precedence.

    A file never chooses code to run: an id that imports a module must come from the user.
    """
    stored = {k: v for k, v in config.env_kwargs.items() if k not in _CODE_ARGUMENTS}
    if env is None and config.env is None:
        raise ValueError("a function made this run's env: in Python, pass it again as env=")
    if env is None and ":" in str(config.env):
        raise ValueError(
            f"this run's env, {config.env!r}, imports a module: if you trust it, pass that id "
            "as --env-id (env= in Python)"
        )
    for name, value in stored.items():
        if isinstance(value, dict) and _NOT_STORED in value and name not in (kwargs or {}):
            raise ValueError(f"the env argument {name!r} could not be stored: pass it again")
    return env or config.env, stored | dict(kwargs or {})


_NOT_STORED = "$not stored"


def _plain(config: RunConfig) -> dict[str, Any]:
    """As JSON values. Env arguments that have no such form are marked."""

    def simplify(value: Any) -> Any:
        return (
            value.item() if isinstance(value, np.generic) else {_NOT_STORED: type(value).__name__}
        )

    return dict(json.loads(json.dumps(dict(config), default=simplify)))


def _identity(config: RunConfig) -> dict[str, Any]:
    """All that may not change within a run."""
    return {key: value for key, value in _plain(config).items() if key not in Limits.model_fields}


def _check_unchanged(stored: dict[str, Any], now: dict[str, Any]) -> None:
    # A later release may add settings, whose defaults keep the old behaviour.
    now["settings"] = {key: now["settings"].get(key) for key in stored["settings"]}
    for key, value in stored.items():
        if now[key] != value:
            raise ValueError(f"it was made with another {key}: {value!r:.200}")
