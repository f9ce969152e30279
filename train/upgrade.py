"""Run configs and checkpoints of format version 1, as today's."""

import json
import re
from typing import Any

from ..agents import Auto, Policy
from ..agents.base import State
from .arguments import LOSSY, NOT_STORED
from .trainer import Trainer

_DROPPED_AUTO_SETTINGS = ("averages", "detectors", "mirrored", "scale_inputs")
_FORMER_GRADUAL_SETTINGS = {"first_switch": 0.0, "stage_start": "best"}


def config_from_version_1(config: dict[str, Any]) -> dict[str, Any]:
    """Its tests were of each generation's best, and its column keeps that meaning."""
    settings = config.get("settings")
    if config.get("agent") == "auto" and isinstance(settings, dict):
        settings = {k: v for k, v in settings.items() if k not in _DROPPED_AUTO_SETTINGS}
    if config.get("agent") == "gradual" and isinstance(settings, dict):
        settings = settings | _FORMER_GRADUAL_SETTINGS
    arguments = config.get("env_kwargs")
    if isinstance(arguments, dict):
        arguments = {name: _argument(value) for name, value in arguments.items()}
    return config | {"settings": settings, "env_kwargs": arguments, "measure": "generation-best"}


def _argument(value: Any) -> Any:
    """It stored tuples as lists, and keys of any type as text."""
    if not isinstance(value, list | dict):
        return value
    doubtful = re.search(r'"(\$not stored|-?[\d.]+|true|false|null)":', json.dumps(value))
    return {NOT_STORED: type(value).__name__} if doubtful else {LOSSY: value}


def from_version_1(state: State, trainer: Trainer) -> State:
    """`trainer` is a new one for the same run. `auto` goes on from its champion."""
    champion, agent = Policy.from_json(state["champion"]), state["agent"]
    last = state["metrics"][-1]
    if isinstance(trainer.agent, Auto):
        spaces = champion.interface.observation_space, champion.interface.action_space
        settings, metadata = trainer.agent.settings, trainer.agent.metadata
        fresh = Auto(*spaces, settings, metadata=metadata, start=champion).state()
        agent = fresh | {key: agent[key] for key in ("generation", "rng")}
    record: dict[str, Any] = {
        "network": champion.network.state(),
        "mean": state["champion_return"],
        "length": last["env_steps"] / last["episodes"],
        "reached": state["reached"],
    }
    referee = {
        "champion": record,
        "noise": {"wanted": state["adaptive_episodes"]},
        "ledger": {"episodes": last["episodes"], "steps": last["env_steps"]},
    }
    return {
        "config": config_from_version_1(state["config"]),
        "agent": agent,
        "referee": referee,
        "finalists": {},
        "spaces": {"text": str(champion.interface), **champion.interface.description},
        "metrics": state["metrics"],
        "closed": None,
    }
